//! What one call has used so far, by the provider's count where it gave one.

use forq_shared::{ModelApi, TokenUsage};
use serde_json::Value;

use super::api::kind;

/// For estimates, where the provider gave no count.
const BYTES_PER_TOKEN: usize = 4;

/// Where an API's `usage` has its input, cache reads, cache writes and output.
const fn pointers(api: ModelApi) -> [&'static str; 4] {
    match api {
        ModelApi::Chat => [
            "/prompt_tokens",
            "/prompt_tokens_details/cached_tokens",
            "/prompt_tokens_details/cache_write_tokens",
            "/completion_tokens",
        ],
        ModelApi::Messages => [
            "/input_tokens",
            "/cache_read_input_tokens",
            "/cache_creation_input_tokens",
            "/output_tokens",
        ],
        ModelApi::Responses => [
            "/input_tokens",
            "/input_tokens_details/cached_tokens",
            "/input_tokens_details/cache_write_tokens",
            "/output_tokens",
        ],
    }
}

pub struct Tally {
    api: ModelApi,
    request_bytes: usize,
    /// In the API's own terms. Each count is a total so far, and a later event may leave it out.
    reported: TokenUsage,
    reply_bytes: usize,
    /// What the model has written since the provider last counted its output.
    uncounted_bytes: usize,
}

impl Tally {
    pub fn new(api: ModelApi, request_bytes: usize) -> Self {
        let reported = TokenUsage::default();
        Self { api, request_bytes, reported, reply_bytes: 0, uncounted_bytes: 0 }
    }

    /// Takes a whole reply, or one event of a streamed one.
    pub fn observe(&mut self, reply: &Value) {
        let written = self.written_bytes(reply);
        self.reply_bytes += written;
        self.uncounted_bytes += written;

        let places = ["/usage", "/message/usage", "/response/usage"];
        let Some(usage) = places.into_iter().find_map(|place| reply.pointer(place)) else { return };
        // Some servers write 0 for what they do not know yet, or have already said.
        let update = |count: &mut u64, pointer| {
            let given = usage.pointer(pointer).and_then(Value::as_u64).filter(|given| *given > 0);
            given.map(|given| *count = given).is_some()
        };
        let ([input, read, write, output], reported) = (pointers(self.api), &mut self.reported);
        update(&mut reported.input_tokens, input);
        update(&mut reported.cached_input_tokens, read);
        update(&mut reported.cache_write_tokens, write);
        update(&mut reported.hour_cache_write_tokens, "/cache_creation/ephemeral_1h_input_tokens");
        if update(&mut reported.output_tokens, output) {
            self.uncounted_bytes = 0;
            // Some servers of chat completions count reasoning only in the total.
            if self.api == ModelApi::Chat && reported.input_tokens > 0 {
                let total = usage.get("total_tokens").and_then(Value::as_u64).unwrap_or_default();
                let beyond_input = total.saturating_sub(reported.input_tokens);
                reported.output_tokens = reported.output_tokens.max(beyond_input);
            }
        }
    }

    /// Providers do not bill a call that failed before it produced anything.
    pub fn note_failure(&mut self) {
        if self.reply_bytes == 0 {
            self.request_bytes = 0;
        }
    }

    pub fn usage(&self) -> TokenUsage {
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        let TokenUsage { cached_input_tokens: read, cache_write_tokens: written, .. } =
            self.reported;
        // Anthropic's count of input leaves out the cached tokens, where OpenAI's has them in it.
        let left_out =
            if self.api == ModelApi::Messages { read.saturating_add(written) } else { 0 };
        let input_tokens = match self.reported.input_tokens.saturating_add(left_out) {
            0 => tokens(self.request_bytes),
            counted => counted,
        };
        let cached_input_tokens = read.min(input_tokens);
        let cache_write_tokens = written.min(input_tokens - cached_input_tokens);
        TokenUsage {
            requests: 1,
            input_tokens,
            cached_input_tokens,
            cache_write_tokens,
            hour_cache_write_tokens: self.reported.hour_cache_write_tokens.min(cache_write_tokens),
            output_tokens: self.reported.output_tokens.saturating_add(tokens(self.uncounted_bytes)),
        }
    }

    fn written_bytes(&self, reply: &Value) -> usize {
        let within = |value: &Value, fields: &[&str]| -> usize {
            fields.iter().filter_map(|field| value.get(field)).map(text_bytes).sum()
        };
        match self.api {
            ModelApi::Chat => {
                let choices = reply.get("choices").and_then(Value::as_array).into_iter().flatten();
                choices.map(|choice| within(choice, &["message", "delta"])).sum()
            }
            ModelApi::Messages if kind(reply) == "message_delta" => 0,
            ModelApi::Messages | ModelApi::Responses => {
                within(reply, &["content", "output", "delta"])
            }
        }
    }
}

fn text_bytes(value: &Value) -> usize {
    const NOT_WRITTEN: [&str; 5] = ["type", "role", "id", "signature", "encrypted_content"];
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => {
            let written = fields.iter().filter(|(name, _)| !NOT_WRITTEN.contains(&name.as_str()));
            written.map(|(_, value)| text_bytes(value)).sum()
        }
        _ => 0,
    }
}
