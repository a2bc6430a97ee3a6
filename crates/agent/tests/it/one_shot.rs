use forq_testkit::model::Reply;
use serde_json::json;

use crate::{Desk, WRITE};

#[tokio::test]
async fn the_answer_goes_to_stdout_and_the_steps_to_stderr() {
    let desk = Desk::replying([Reply::shell("echo hi"), Reply::text("All \u{1b}well.")]);
    let ended = desk.piped(&format!("{WRITE} --print -- --task"), "not read").await;
    assert_eq!((ended.status, ended.stdout.as_str()), (0, "All well.\n"));
    assert_eq!(ended.stderr, "▸ $ echo hi\n  hi\n");
    assert_eq!(desk.history()[0], "--task");
    assert!(!desk.path(".local").exists(), "nobody could resume this session");
}

#[tokio::test]
async fn a_plain_prompt_gets_frames_and_a_failed_turn_exits_1() {
    let desk = Desk::replying([Reply::text("first"), Reply::status(402, "")]);
    let flags = "--print --output-format stream-json";
    let ended = desk.piped(flags, "two\nlines").await;
    let kinds = Vec::from_iter(ended.frames().iter().map(|frame| frame["type"].clone()));
    assert_eq!((ended.status, json!(kinds)), (0, json!(["system", "assistant", "result"])));

    let id = ended.of_results("session_id")[0].as_str().unwrap().to_owned();
    let ended = desk.piped(&format!("{flags} --resume {id}"), "more").await;
    assert_eq!((ended.status, ended.of_results("is_error")), (1, vec![json!(true)]));
    assert_eq!(desk.history(), ["two\nlines", "first", "more"]);
}

#[tokio::test]
async fn json_is_one_object_even_when_the_agent_cannot_start() {
    let desk = Desk::replying([]);
    let ended = desk.piped("--output-format json task", "").await;
    assert_eq!((ended.frames().len(), ended.of_results("result")), (1, vec![json!("done")]));

    let ended = desk.piped("--output-format json --resume unknown task", "").await;
    assert_eq!((ended.status, ended.frames().len()), (1, 1));
    assert!(ended.of_results("error")[0].as_str().unwrap().contains("cannot resume"));
}

#[tokio::test]
async fn a_blank_or_huge_prompt_costs_no_request() {
    let desk = Desk::replying([]);
    for (stdin, status, cause) in
        [(" \n".into(), 2, "no prompt"), ("x".repeat(5 << 20), 1, "4 MiB")]
    {
        let ended = desk.piped("--print", stdin).await;
        assert!(ended.status == status && ended.stderr.contains(cause), "{ended:?}");
    }
    assert!(desk.model.requests().is_empty());
}
