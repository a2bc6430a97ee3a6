//! A reply as a chat completion.

use serde_json::{Value, json};

use super::Request;
use super::reply::{INPUT_TOKENS, Said, Tokens, Worded};

pub(super) fn word(request: &Request, said: Said, tokens: Tokens) -> Worded {
    let (message, finish_reason) = match said {
        Said::Text(text) => (json!({ "role": "assistant", "content": text }), "stop"),
        Said::Tool { name, arguments } => {
            let call = json!({
                "index": 0,
                "id": format!("call_{}", request.messages().len()),
                "type": "function",
                "function": { "name": name, "arguments": arguments.to_string() },
            });
            (json!({ "role": "assistant", "content": null, "tool_calls": [call] }), "tool_calls")
        }
    };
    let usage = json!({
        "prompt_tokens": INPUT_TOKENS,
        "prompt_tokens_details": {
            "cached_tokens": tokens.cache_read,
            "cache_write_tokens": tokens.cache_written,
        },
        "completion_tokens": tokens.output,
        "total_tokens": INPUT_TOKENS + tokens.output,
    });
    let envelope = |object: &str, choices: Value, usage: &Value| {
        json!({
            "id": "stand-in",
            "object": object,
            "created": 0,
            "model": request.body["model"],
            "choices": choices,
            "usage": usage,
        })
    };
    let choices = |key: &str| json!([{ "index": 0, key: message, "finish_reason": finish_reason }]);
    let mut events = vec![envelope("chat.completion.chunk", choices("delta"), &Value::Null)];
    if request.body["stream_options"]["include_usage"] == true {
        events.push(envelope("chat.completion.chunk", json!([]), &usage));
    }
    Worded { whole: envelope("chat.completion", choices("message"), &usage), events }
}
