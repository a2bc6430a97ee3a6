use forq_agent::{InputFrame, Signal};
use forq_testkit::model::Reply;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::Desk;

const STREAM: &str = "--print --input-format stream-json --output-format stream-json \
    --permission-mode bypass-permissions";

fn frame(role: &str, content: impl Into<Value>) -> String {
    json!({ "type": role, "message": { "role": role, "content": content.into() } }).to_string()
}

fn prompts(texts: &[&str]) -> String {
    texts.iter().map(|text| frame("user", *text) + "\n").collect()
}

#[tokio::test]
async fn a_turn_gives_exactly_the_contracts_frames() {
    let desk = Desk::replying([Reply::shell("echo out; echo err >&2")]);
    let flags = format!("{STREAM} --session-id s --model m ignored-prompt");
    let ended = desk.piped(&flags, prompts(&["go"])).await;
    let frames = ended.frames();
    let assistant = |block: Value, stop_reason: Value| {
        let message = json!({ "role": "assistant", "content": [block] });
        json!({ "type": "assistant", "message": message, "session_id": "s", "stop_reason": stop_reason })
    };
    let input = json!({ "command": "echo out; echo err >&2" });
    let expected = [
        json!({
            "type": "system", "subtype": "init", "cwd": desk.directory.path(), "session_id": "s",
            "tools": ["read", "search", "shell", "edit", "write"], "model": "m",
            "agent_mode": null, "permission": null,
        }),
        assistant(
            json!({ "type": "tool_use", "id": "call_2", "name": "shell", "input": input }),
            Value::Null,
        ),
        json!({
            "type": "tool_result", "tool_use_id": "call_2", "is_error": false, "session_id": "s",
            "content": [{ "type": "text", "text": "out\nerr\n" }],
        }),
        assistant(json!({ "type": "text", "text": "done" }), json!("end_turn")),
        json!({
            "type": "result", "subtype": "success", "is_error": false, "num_turns": 2,
            "duration_ms": frames[4]["duration_ms"].as_u64().unwrap(), "session_id": "s",
            "error": null,
        }),
    ];
    assert_eq!(frames, expected);
    assert_eq!((ended.status, ended.stderr.as_str()), (0, ""));
    assert_eq!(desk.history()[0], "go");
}

#[tokio::test]
async fn blocks_prefill_and_the_legacy_shape_join_one_conversation() {
    let blocks = json!([{ "type": "text", "text": "a" }, { "type": "image" }, { "type": "text", "text": "b" }]);
    let lines = [
        format!("\u{feff}{}", frame("user", blocks)),
        frame("assistant", "prefill"),
        json!({ "role": "assistant", "content": "old prefill" }).to_string(),
        json!({ "role": "user", "content": "old prompt" }).to_string(),
    ];
    let desk = Desk::replying([]);
    let ended = desk.piped(STREAM, lines.join("\r\n")).await;
    assert_eq!(ended.of_results("subtype"), ["success"; 2]);
    assert_eq!(desk.history(), ["a\nb", "done", "prefill", "old prefill", "old prompt"]);
}

#[tokio::test]
async fn bad_lines_and_retries_are_reported_on_stderr_alone() {
    let desk = Desk::replying([Reply::status(503, "").with_header("retry-after", "0")]);
    let too_long = frame("user", "x".repeat(5 << 20));
    let lines = ["{oops", "", r#"{"type":"control"}"#, &frame("user", " "), &too_long];
    let ended = desk.piped(STREAM, lines.join("\n") + "\n" + &prompts(&["go"])).await;
    assert_eq!((ended.status, ended.frames().len()), (0, 3));
    let warnings = Vec::from_iter(ended.stderr.lines().map(str::to_owned));
    let expected = ["not JSON", "not a `user`", "no text", "over 4 MiB", "Retrying"];
    crate::assert_each_contains(&warnings, &expected);
}

#[tokio::test]
async fn a_model_error_ends_the_turn_and_not_the_process() {
    let desk = Desk::replying([Reply::status(401, "")]);
    let ended = desk.piped(STREAM, prompts(&["first", "second"])).await;
    assert_eq!(ended.status, 0);
    assert_eq!(ended.of_results("subtype"), ["error_during_execution", "success"]);
    assert_eq!(ended.of_results("is_error"), [true, false]);
    assert!(ended.of_results("error")[0].as_str().unwrap().contains("OPENAI_API_KEY"));
}

#[tokio::test]
async fn a_prompt_that_cannot_fit_does_not_spoil_the_next() {
    let desk = Desk::new(|request| match request.text().contains("enormous") {
        true => Reply::status(400, "prompt is too long"),
        false => Reply::text("done"),
    });
    let ended = desk.piped(STREAM, prompts(&["first", "enormous", "third"])).await;
    assert_eq!(ended.of_results("is_error"), [false, true, false]);
    assert_eq!(desk.history(), ["first", "done", "third"]);
}

#[tokio::test]
async fn the_transcript_is_saved_by_the_time_of_each_result() {
    let desk = Desk::replying([]);
    desk.live(&format!("{STREAM} --session-id s"), false, async |mut host| {
        host.stdout.shows("init").await;
        host.types(&frame("user", "first"));
        host.stdout.shows("duration_ms").await;
        desk.piped(&format!("{STREAM} --resume s"), prompts(&["second"])).await;
    })
    .await;
    assert_eq!(desk.history(), ["first", "done", "second"]);
}

#[tokio::test]
async fn an_interrupt_cancels_a_turn_and_a_termination_ends_the_process() {
    let desk = Desk::replying(vec![Reply::shell("sleep 600"); 2]);
    let ended = desk
        .live(STREAM, false, async |mut host| {
            for signal in [Signal::Interrupt, Signal::Terminate] {
                host.types(&frame("user", "go"));
                host.stdout.shows("sleep 600").await;
                host.sends(signal);
                host.stdout.shows("duration_ms").await;
            }
        })
        .await;
    assert_eq!((ended.status, ended.of_results("subtype")), (1, vec![json!("error_cancelled"); 2]));
    assert_eq!(ended.frames()[2]["type"], "tool_result");
    assert!(desk.last_request().tool_results()[0].contains("interrupted"));
}

#[tokio::test]
async fn frames_in_need_frames_out() {
    let ended = Desk::replying([]).piped("--print --input-format stream-json", "").await;
    assert_eq!((ended.status, ended.stdout.as_str()), (2, ""));
    assert!(ended.stderr.contains("needs --output-format stream-json"));
}

proptest! {
    #[test]
    fn any_text_survives_each_shape_of_frame(text in "(?s)x.*") {
        let legacy = json!({ "role": "user", "content": text }).to_string();
        let blocks = frame("user", json!([{ "type": "text", "text": text }]));
        for line in [frame("user", text.as_str()), legacy, blocks] {
            prop_assert_eq!(line.parse::<InputFrame>().unwrap(), InputFrame::User(text.clone()));
        }
    }

    #[test]
    fn a_damaged_frame_never_turns_prefill_into_a_prompt(at in 0..60usize, junk in "[ -~]{1,6}") {
        let mut line = frame("assistant", "words");
        line.insert_str(at, &junk);
        prop_assert!(!matches!(line.parse(), Ok(InputFrame::User(_))));
    }
}
