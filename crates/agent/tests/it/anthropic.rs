use forq_testkit::model::Reply;
use serde_json::{Value, json};

use crate::Desk;

const CLAUDE: &str = "--model claude-sonnet-4-6 --permission-mode bypass-permissions";

fn thought_and_call() -> Value {
    json!([
        { "type": "thinking", "thinking": "Hm.", "signature": "signed" },
        { "type": "tool_use", "id": "t1", "name": "shell", "input": { "command": "echo no; false" } },
    ])
}

fn thinking() -> Reply {
    Reply::raw(json!({ "content": thought_and_call(), "stop_reason": "tool_use" }))
}

#[tokio::test]
async fn it_speaks_messages_and_returns_signed_thinking_untouched() {
    let desk = Desk::replying([thinking()]);
    assert_eq!(desk.run(CLAUDE, "go").await.unwrap(), "done");
    let request = desk.last_request();
    assert_eq!((&*request.path, request.header("x-api-key")), ("/v1/messages", "stand-in-key"));
    assert_eq!(request.body["tools"][2]["input_schema"]["required"], json!(["command"]));
    assert_eq!(request.messages()[1]["content"], thought_and_call());
    let result = &request.messages()[2]["content"][0];
    assert_eq!((&result["tool_use_id"], &result["is_error"]), (&json!("t1"), &json!(true)));
}

#[tokio::test]
async fn the_system_prompt_and_the_last_two_requests_are_marked_for_the_cache() {
    let desk = Desk::replying((0..3).map(|it| Reply::shell(format!("echo {it}"))));
    desk.run(CLAUDE, "go").await.unwrap();
    let request = desk.last_request();
    let is_marked = |blocks: &Value| blocks[0]["cache_control"] == json!({ "type": "ephemeral" });
    assert!(is_marked(&request.body["system"]));
    let marked = Vec::from_iter(request.messages().iter().map(|it| is_marked(&it["content"])));
    assert_eq!(marked, [false, false, false, false, true, false, true]);
}

#[tokio::test]
async fn thinking_takes_the_form_that_the_model_accepts() {
    let budget = |tokens: u32| json!({ "type": "enabled", "budget_tokens": tokens });
    for (flags, thinking, output_config) in [
        ("", Value::Null, Value::Null),
        ("--thinking 5", budget(1_024), Value::Null),
        ("--thinking 40000 --effort max", budget(40_000), json!({ "effort": "max" })),
        ("--thinking 9000 --model claude-opus-4-7", json!({ "type": "adaptive" }), Value::Null),
    ] {
        let desk = Desk::replying([]);
        desk.run(&format!("{CLAUDE} {flags}"), "go").await.unwrap();
        let body = desk.last_request().body;
        assert_eq!((&body["thinking"], &body["output_config"]), (&thinking, &output_config));
        assert!(body["max_tokens"].as_u64() > thinking["budget_tokens"].as_u64());
    }
}

#[tokio::test]
async fn a_session_moves_between_providers() {
    let desk = Desk::replying([thinking(), Reply::text("one"), Reply::shell("echo two")]);
    desk.run(&format!("{CLAUDE} --session-id s"), "first").await.unwrap();
    desk.run(&format!("{CLAUDE} --resume s --model gpt-5"), "second").await.unwrap();
    assert_eq!(desk.history()[3..], ["one", "second", "two\n"]);

    desk.run(&format!("{CLAUDE} --resume s"), "third").await.unwrap();
    let request = desk.last_request();
    assert_eq!(request.tool_results(), ["no\n[exit status: 1]", "two\n"]);
    let [call, result] = [5, 6].map(|at| &request.messages()[at]["content"][0]);
    assert_eq!(call["id"].as_str().unwrap(), result["tool_use_id"]);
    assert!(!request.text().contains("signed"));
}

#[tokio::test]
async fn a_refusal_is_an_error_and_not_an_answer() {
    let desk = Desk::replying([Reply::raw(json!({ "content": [], "stop_reason": "refusal" }))]);
    assert!(desk.run(CLAUDE, "go").await.unwrap_err().to_string().contains("declined to answer"));
}
