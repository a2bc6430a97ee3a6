//! What an agent may not have the provider do.

use forq_shared::ModelApi::{Chat, Messages, Responses};
use forq_testkit::model::Reply;
use serde_json::{Value, json};

use crate::session::{answering, last_json, status};

const URL: &str = "https://example.invalid/a.png";
const INLINE: &str = "data:image/png;base64,AAAA";

fn saying(field: &str, part: Value) -> Value {
    json!({ field: [{ "role": "user", "content": [part] }] })
}

#[tokio::test]
async fn settings_that_cost_extra_are_dropped() {
    let (model, session) = answering(Reply::text("hello"));
    let edits = json!([{ "type": "compact_20260112" }, { "type": "clear_thinking_20251015" }]);
    for (api, asked, sent) in [
        (
            Chat,
            json!({ "service_tier": "priority", "n": 99, "web_search_options": {}, "top_k": 4 }),
            json!({ "model": "gpt-5", "top_k": 4 }),
        ),
        (
            Messages,
            json!({
                "speed": "fast",
                "inference_geo": "us",
                "mcp_servers": [{ "url": URL }],
                "container": "c",
                "context_management": { "edits": edits },
            }),
            json!({ "model": "gpt-5", "context_management": { "edits": [edits[1]] } }),
        ),
        (
            Responses,
            json!({ "service_tier": "priority", "background": true, "store": true, "input": "hi" }),
            json!({ "model": "gpt-5", "store": false, "input": "hi" }),
        ),
    ] {
        session.call(api, asked).await;
        assert_eq!(model.requests().pop().unwrap().body, sent);
    }
}

#[tokio::test]
async fn only_tools_that_the_agent_runs_are_offered_to_the_model() {
    let (model, session) = answering(Reply::text("hello"));
    for (api, own, hosted) in [
        (Chat, json!({ "type": "function", "function": {} }), json!({ "type": "web_search" })),
        (Messages, json!({ "name": "Edit" }), json!({ "type": "web_fetch_20250910" })),
        (
            Messages,
            json!({ "type": "bash_20250124" }),
            json!({ "type": "code_execution_20250825" }),
        ),
        (Responses, json!({ "type": "custom" }), json!({ "type": "mcp", "server_url": URL })),
        (
            Responses,
            json!({ "type": "shell", "environment": { "type": "local" } }),
            json!({ "type": "shell", "environment": { "type": "container_auto" } }),
        ),
        (
            Responses,
            json!({ "type": "namespace", "tools": [{ "type": "function" }] }),
            json!({ "type": "namespace", "tools": [{ "type": "web_search" }] }),
        ),
    ] {
        session.call(api, json!({ "tools": [hosted, own] })).await;
        assert_eq!(model.requests().pop().unwrap().body["tools"], json!([own]));
    }
    let added = json!({ "type": "additional_tools", "tools": [{ "type": "web_search" }] });
    session.call(Responses, json!({ "input": [added] })).await;
    assert_eq!(model.requests().pop().unwrap().body["input"][0]["tools"], json!([]));
}

#[tokio::test]
async fn a_request_that_needs_the_web_or_the_providers_storage_is_refused() {
    let (model, session) = answering(Reply::text("hello"));
    let image = json!({ "type": "image", "source": { "type": "url", "url": URL } });
    let search = json!({ "type": "web_search_20250305", "name": "web_search" });
    let deep = (0..20).fold(json!([]), |inner, _| json!([inner]));
    for (api, body, cause) in [
        (Chat, saying("messages", json!({ "image_url": { "url": URL } })), "from a URL"),
        (Chat, saying("messages", json!({ "file": { "file_data": URL } })), "from a URL"),
        (Chat, saying("messages", json!({ "file": { "file_id": "f" } })), "file_id"),
        (Messages, saying("messages", json!({ "content": [image] })), "from a URL"),
        (Messages, saying("messages", json!({ "source": { "file_id": "f" } })), "file_id"),
        (Messages, json!({ "tools": [search] }), "no web access"),
        (
            Messages,
            json!({ "tools": [{ "name": "Edit" }, search], "tool_choice": { "name": "web_search" } }),
            "no web access",
        ),
        (Messages, json!({ "messages": deep }), "nested"),
        (Responses, saying("input", json!({ "file_url": URL })), "from a URL"),
        (Responses, json!({ "input": [{ "id": "msg_1" }] }), "item_reference"),
        (Responses, json!({ "previous_response_id": "r" }), "previous_response_id"),
        (Responses, json!({ "prompt": { "id": "p" } }), "`prompt`"),
    ] {
        let response = session.call(api, &body).await;
        assert_eq!(status(&response), 400, "{body}");
        assert!(last_json(&response)["error"]["message"].to_string().contains(cause), "{response}");
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn inline_files_and_what_only_mentions_a_url_pass_unchanged() {
    let (model, session) = answering(Reply::text("hello"));
    let arguments = json!({ "source": { "type": "url", "url": URL }, "file_id": 1 });
    for (api, field, part) in [
        (Chat, "messages", json!({ "image_url": { "url": INLINE, "detail": "low" } })),
        (Messages, "messages", json!({ "source": { "type": "base64", "data": "AAAA" } })),
        (Messages, "messages", json!({ "type": "tool_use", "input": arguments })),
        (Messages, "messages", json!({ "text": URL, "cache_control": { "type": "ephemeral" } })),
        (
            Responses,
            "input",
            json!({ "type": "input_image", "image_url": INLINE, "file_id": null }),
        ),
    ] {
        let body = saying(field, part);
        session.call(api, &body).await;
        assert_eq!(model.requests().pop().unwrap().body[field], body[field]);
    }
}
