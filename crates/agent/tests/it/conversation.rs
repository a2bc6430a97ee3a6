use forq_testkit::model::Reply;
use serde_json::{Value, json};

use crate::{Desk, WRITE, assert_each_contains, parse};

fn message(message: &Value) -> Reply {
    Reply::raw(json!({ "choices": [{ "message": message }] }))
}

#[tokio::test]
async fn flags_reach_the_model() {
    let desk = Desk::replying([]);
    desk.run("--model lab/m1 --append-system-prompt -Hush", "the task").await.unwrap();
    let request = desk.last_request();
    assert_eq!(request.authorization, "Bearer stand-in-key");
    assert_eq!(request.body["model"], "lab/m1");
    assert_eq!(request.prompt(), "the task");
    assert!(request.messages()[0]["content"].as_str().unwrap().ends_with("\n\n-Hush"));
}

#[tokio::test]
async fn unknown_fields_go_back_untouched() {
    let function = json!({ "name": "shell", "arguments": "{ \"command\": \"true\" }" });
    let call = json!({ "id": "a", "type": "function", "function": function, "signature": "s" });
    let said =
        json!({ "role": "assistant", "content": null, "reasoning": [1], "tool_calls": [call] });
    let desk = Desk::replying([message(&said)]);
    desk.tool_results().await;
    assert_eq!(desk.last_request().messages()[2], said);
}

#[tokio::test]
async fn malformed_calls_are_explained_and_the_history_stays_valid() {
    let calls = json!([
        { "id": "a", "function": { "name": "shell", "arguments": "{\"command\": \"ec" } },
        { "id": "b", "function": { "name": "browse", "arguments": "{}" } },
        { "id": "c", "function": { "name": "edit", "arguments": "{\"path\":\"x\"}" } },
        null,
        { "function": { "name": "shell", "arguments": { "command": "echo fine" } } },
    ]);
    let desk = Desk::replying([Reply::text(""), message(&json!({ "tool_calls": calls }))]);
    let expected =
        ["not valid JSON", "expected one of `shell`", "missing field `old`", "unnamed", "fine"];
    assert_each_contains(&desk.tool_results().await, &expected);

    let request = desk.last_request();
    let (said, results) = request.messages()[3..].split_first().unwrap();
    for (call, result) in said["tool_calls"].as_array().unwrap().iter().zip(results) {
        assert_eq!(call["id"].as_str().unwrap(), result["tool_call_id"]);
        serde_json::from_str::<Value>(call["function"]["arguments"].as_str().unwrap()).unwrap();
    }
}

#[tokio::test]
async fn a_call_written_as_text_runs_and_a_quoted_one_does_not() {
    let call =
        |word| json!({ "name": "shell", "arguments": { "command": format!("echo {word}") } });
    let quoting =
        format!("A call looks like this:\n```\n<tool_call>{}</tool_call>\n```", call("no"));
    let desk = Desk::replying([
        Reply::text(format!("```json\n{}\n```", call("fenced"))),
        Reply::text(format!("Next:\n<tool_call>{}</tool_call>", call("tagged"))),
        Reply::text("<function=shell>echo garbled"),
        Reply::text(&quoting),
    ]);
    assert_eq!(desk.run(WRITE, "go").await.unwrap(), quoting);
    let request = desk.last_request();
    assert_eq!(request.tool_results(), ["fenced\n", "tagged\n"]);
    assert!(request.prompt().contains("written as text, so nothing ran"));
}

#[tokio::test]
async fn the_last_call_of_a_cut_off_reply_is_not_run() {
    let write = |path| json!({ "function": { "name": "write", "arguments": { "path": path, "content": "x" } } });
    let message = json!({ "tool_calls": [write("whole"), write("half")] });
    let cut_off = json!({ "choices": [{ "message": message, "finish_reason": "length" }] });
    let desk = Desk::replying([Reply::raw(cut_off)]);
    assert_each_contains(&desk.tool_results().await, &["Wrote", "cut off"]);
    assert!(!desk.path("half").exists());
}

#[tokio::test]
async fn each_request_starts_with_the_one_before_so_that_it_can_be_cached() {
    let desk = Desk::replying([Reply::shell("echo 1"), Reply::shell("echo 2")]);
    desk.run(&format!("{WRITE} --session-id s"), "first").await.unwrap();
    desk.run(&format!("{WRITE} --resume s"), "second").await.unwrap();
    let requests = desk.model.requests();
    assert_eq!(requests.len(), 4);
    for pair in requests.windows(2) {
        assert!(pair[1].messages().starts_with(pair[0].messages()));
        assert_eq!(pair[1].body["tools"], pair[0].body["tools"]);
    }
}

#[tokio::test]
async fn thinking_and_effort_become_a_level_of_reasoning() {
    for (flags, level) in [
        ("", Value::Null),
        ("--thinking 0", Value::Null),
        ("--thinking 8000", json!("medium")),
        ("--thinking 8000 --effort low", json!("low")),
        ("--effort max --model gpt-5", json!("high")),
        ("--effort low --effort max --model gpt-5.2", json!("xhigh")),
    ] {
        let desk = Desk::replying([]);
        desk.run(flags, "go").await.unwrap();
        assert_eq!(desk.last_request().body["reasoning_effort"], level, "{flags}");
    }
}

#[tokio::test]
async fn a_session_resumes_even_after_a_failure() {
    let desk = Desk::replying([Reply::shell("echo found"), Reply::status(401, "")]);
    desk.run(&format!("{WRITE} --session-id s1"), "first").await.unwrap_err();
    desk.run("--resume s1", "second").await.unwrap();
    desk.run("--resume s1", "third").await.unwrap();
    let stopped = "[This turn was stopped before it was finished.]";
    assert_eq!(desk.history(), ["first", "found\n", stopped, "second", "done", "third"]);

    desk.run("--session-id s1", "afresh").await.unwrap();
    assert_eq!(desk.history(), ["afresh"]);

    let error = desk.run("--resume s2", "go").await.unwrap_err().to_string();
    assert!(error.contains("cannot resume") && error.contains("s2.json"), "{error}");
    assert!(parse("--session-id ../s1").is_err() && parse("--session-id a --resume b").is_err());
}
