//! A reply in OpenAI's Responses API.

use serde_json::json;

use super::Request;
use super::reply::{INPUT_TOKENS, Said, Tokens, Worded, fresh_id, with};

pub(super) fn word(request: &Request, said: Said, tokens: Tokens) -> Worded {
    let (item, emptied, deltas) = match said {
        Said::Text(text) => {
            let part = |text| json!({ "type": "output_text", "text": text, "annotations": [] });
            (
                json!({ "type": "message", "id": fresh_id("msg"), "role": "assistant", "content": [part(text.as_str())] }),
                json!({ "content": [] }),
                vec![
                    json!({ "type": "response.content_part.added", "content_index": 0, "part": part("") }),
                    json!({ "type": "response.output_text.delta", "content_index": 0, "delta": text }),
                ],
            )
        }
        Said::Tool { name, arguments } => (
            json!({
                "type": "function_call",
                "id": fresh_id("fc"),
                "call_id": fresh_id("call"),
                "name": name,
                "arguments": arguments.to_string(),
            }),
            json!({ "arguments": "" }),
            vec![
                json!({ "type": "response.function_call_arguments.delta", "delta": arguments.to_string() }),
            ],
        ),
    };
    let item = with(&item, json!({ "status": "completed" }));
    let opening = json!({
        "id": fresh_id("resp"),
        "object": "response",
        "created_at": 0,
        "model": request.body["model"],
        "status": "in_progress",
        "error": null,
        "output": [],
        "usage": null,
    });
    let usage = json!({
        "input_tokens": INPUT_TOKENS,
        "input_tokens_details": {
            "cached_tokens": tokens.cache_read,
            "cache_write_tokens": tokens.cache_written,
        },
        "output_tokens": tokens.output,
        "output_tokens_details": { "reasoning_tokens": 0 },
        "total_tokens": INPUT_TOKENS + tokens.output,
    });
    let whole = with(&opening, json!({ "status": "completed", "output": [item], "usage": usage }));

    let mut events = vec![
        json!({ "type": "response.created", "response": opening }),
        json!({ "type": "response.output_item.added", "output_index": 0, "item": with(&item, emptied) }),
    ];
    let place = json!({ "item_id": item["id"], "output_index": 0 });
    events.extend(deltas.into_iter().map(|delta| with(&place, delta)));
    events.push(json!({ "type": "response.output_item.done", "output_index": 0, "item": item }));
    events.push(json!({ "type": "response.completed", "response": whole }));
    for (number, event) in events.iter_mut().enumerate() {
        event["sequence_number"] = number.into();
    }
    Worded { whole, events }
}
