//! The fields and beta features that a fork may ask for.

use forq_shared::ModelApi;
use http::HeaderMap;

/// Each stands for a part of the conversation, so dropping it would change the question.
pub const STORED_STATE: [&str; 5] =
    ["conversation", "previous_response_id", "prompt", "resumption", "thread"];

/// Every server of chat completions has settings of its own, so only these are dropped: ways to
/// another model, a dearer tier, the web, the provider's storage, or a reply too large to meter.
const NOT_CHAT: [&str; 18] = [
    "audio",
    "best_of",
    "enable_search",
    "fallbacks",
    "logprobs",
    "modalities",
    "models",
    "moderation",
    "n",
    "plugins",
    "prompt_cache_options",
    "provider",
    "search_parameters",
    "service_tier",
    "speed",
    "store",
    "top_logprobs",
    "web_search_options",
];

/// These two APIs keep gaining fields that cost money, so what is not listed is dropped.
const MESSAGES: [&str; 15] = [
    "cache_control",
    "context_management",
    "max_tokens",
    "messages",
    "metadata",
    "output_config",
    "output_format",
    "stop_sequences",
    "stream",
    "system",
    "temperature",
    "thinking",
    "tool_choice",
    "top_k",
    "top_p",
];
const RESPONSES: [&str; 17] = [
    "include",
    "input",
    "instructions",
    "max_output_tokens",
    "metadata",
    "parallel_tool_calls",
    "prompt_cache_key",
    "prompt_cache_retention",
    "reasoning",
    "safety_identifier",
    "stream",
    "stream_options",
    "temperature",
    "text",
    "tool_choice",
    "top_p",
    "truncation",
];

/// What Claude Code and opencode need for the fields that they send. None changes a token's price,
/// as `context-1m` and `fast-mode` do.
const BETAS: [&str; 11] = [
    "advanced-tool-use-2025-11-20",
    "claude-code-20250219",
    "context-management-2025-06-27",
    "effort-2025-11-24",
    "fine-grained-tool-streaming-2025-05-14",
    "interleaved-thinking-2025-05-14",
    "mid-conversation-tool-changes-2026-07-01",
    "per-turn-control-2026-07-01",
    "structured-outputs-2025-11-13",
    "thinking-display-updates-2026-08-18",
    "thinking-token-count-2026-05-13",
];

pub fn is_field(api: ModelApi, field: &str) -> bool {
    match api {
        _ if field == "tools" => true,
        ModelApi::Chat => !NOT_CHAT.contains(&field),
        ModelApi::Messages => MESSAGES.contains(&field),
        ModelApi::Responses => RESPONSES.contains(&field),
    }
}

pub fn betas(headers: &HeaderMap) -> Vec<&'static str> {
    let values = headers.get_all("anthropic-beta").iter().filter_map(|value| value.to_str().ok());
    let asked: Vec<_> = values.flat_map(|value| value.split(',')).map(str::trim).collect();
    BETAS.into_iter().filter(|beta| asked.contains(beta)).collect()
}
