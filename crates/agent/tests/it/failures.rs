use std::time::{Duration, Instant};

use forq_testkit::model::Reply;
use serde_json::json;

use crate::{Desk, WRITE, write};

fn busy(retry_after: &str) -> Reply {
    Reply::status(429, "slow down").with_header("retry-after", retry_after)
}

#[tokio::test]
async fn a_hopeless_model_ends_the_agent_after_few_requests() {
    let no_credit = json!({ "error": { "code": "insufficient_quota" } });
    let from_gateway =
        json!({ "error": { "source": "forq_gateway", "message": "Check NEBIUS_API_KEY" } });
    for (reply, requests, expected) in [
        (Reply::status(400, "prompt is too long"), 1, "too long"),
        (Reply::status(401, ""), 1, "OPENAI_API_KEY"),
        (Reply::status(401, from_gateway), 1, "NEBIUS_API_KEY"),
        (Reply::status(402, ""), 1, "Add credit"),
        (Reply::status(404, ""), 1, "FORQ_MODEL"),
        (Reply::status(429, no_credit), 1, "quota"),
        (busy("3600"), 1, "slow down"),
        (busy("Sun, 06 Nov 1994 08:49:37 GMT"), 6, "slow down"),
        (Reply::raw("<html>"), 4, "not a chat completion"),
        (Reply::text(" "), 4, "empty, cut off or malformed"),
        (Reply::tool("dance", json!({})), 4, "empty, cut off or malformed"),
        (Reply::shell("true"), 6, "the same `shell` call 6 times"),
        (Reply::shell("echo $$; false"), 6, "the same `shell` call 6 times"),
        (Reply::shell("echo $$"), 9, "Raise --max-turns"),
    ] {
        let desk = Desk::new(move |_| reply.clone());
        let error =
            desk.run(&format!("{WRITE} --max-turns 9"), "go").await.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
        assert_eq!(desk.model.requests().len(), requests, "{error}");
    }
}

#[tokio::test]
async fn it_waits_as_long_as_it_is_told_and_goes_on() {
    let desk = Desk::replying([busy("1")]);
    let start = Instant::now();
    assert_eq!(desk.run(WRITE, "go").await.unwrap(), "done");
    assert!(start.elapsed() >= Duration::from_secs(1));
    assert!(desk.progress().starts_with("Retrying in 1.0s"));
}

#[tokio::test]
async fn a_model_that_goes_in_circles_is_warned_and_then_stopped() {
    let desk = Desk::new(|request| Reply::shell(format!("echo {}", request.turn() % 2)));
    let error = desk.run(WRITE, "go").await.unwrap_err().to_string();
    assert!(error.contains("got no further"), "{error}");
    let results = desk.last_request().tool_results();
    assert_eq!(results.iter().position(|it| it.contains("Do not repeat it")), Some(5));
}

#[tokio::test]
async fn running_the_tests_again_after_each_new_change_is_no_circle() {
    let steps = (0..8).map(|it| [write(&format!("try{it}")), Reply::shell("false")]);
    let results = Desk::replying(steps.flatten()).tool_results().await;
    assert!(results.len() == 16 && !results.concat().contains("Do not repeat it"));
}
