//! A reply in Anthropic's Messages API.

use serde_json::json;

use super::Request;
use super::reply::{INPUT_TOKENS, Said, Tokens, Worded, fresh_id, with};

pub(super) fn word(request: &Request, said: Said, tokens: Tokens) -> Worded {
    let (block, emptied, delta, stop_reason) = match said {
        Said::Text(text) => (
            json!({ "type": "text", "text": text }),
            json!({ "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            "end_turn",
        ),
        Said::Tool { name, arguments } => (
            json!({ "type": "tool_use", "id": fresh_id("toolu"), "name": name, "input": arguments }),
            json!({ "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": arguments.to_string() }),
            "tool_use",
        ),
    };
    let usage = json!({
        "input_tokens": INPUT_TOKENS - tokens.cache_read - tokens.cache_written,
        "cache_read_input_tokens": tokens.cache_read,
        "cache_creation_input_tokens": tokens.cache_written,
        "output_tokens": tokens.output,
    });
    let opening = json!({
        "id": fresh_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [],
        "stop_reason": null,
        "stop_sequence": null,
        "usage": with(&usage, json!({ "output_tokens": 1 })),
    });
    let events = vec![
        json!({ "type": "message_start", "message": opening }),
        json!({ "type": "content_block_start", "index": 0, "content_block": with(&block, emptied) }),
        json!({ "type": "ping" }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({
            "type": "message_delta",
            "delta": { "stop_reason": stop_reason, "stop_sequence": null },
            "usage": { "output_tokens": tokens.output },
        }),
        json!({ "type": "message_stop" }),
    ];
    let finished = json!({ "content": [block], "stop_reason": stop_reason, "usage": usage });
    Worded { whole: with(&opening, finished), events }
}
