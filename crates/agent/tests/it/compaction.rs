use std::sync::atomic::{AtomicU32, Ordering};

use forq_testkit::model::{Reply, Request};
use serde_json::json;

use crate::{Desk, WRITE};

fn long_output(step: usize) -> Reply {
    Reply::shell(format!("seq {step} 9000"))
}

fn size(request: &Request) -> usize {
    request.body.to_string().len()
}

fn largest_request(desk: &Desk) -> usize {
    desk.model.requests().iter().map(size).max().unwrap()
}

#[tokio::test]
async fn old_output_is_dropped_before_the_context_overflows() {
    let desk = Desk::replying((0..20).map(long_output));
    let results = desk.tool_results().await;
    assert!(results[0].contains("dropped") && results[19].ends_with("9000\n"));
    assert!(largest_request(&desk) <= 400_000);
}

#[tokio::test]
async fn when_that_is_not_enough_the_model_takes_notes_and_the_task_stays() {
    for model in ["gpt-5", "claude-sonnet-4-6"] {
        let steps = AtomicU32::new(0);
        let desk = Desk::new(move |request| {
            if request.tools().is_empty() {
                return Reply::text("My notes.");
            }
            match steps.fetch_add(1, Ordering::SeqCst) {
                step @ 0..12 => Reply::shell(format!("echo {step} # {}", "long ".repeat(600))),
                _ => Reply::text("done"),
            }
        });
        let flags = format!("{WRITE} --compact-at 5000 --model {model}");
        assert_eq!(desk.run(&flags, "The task.").await.unwrap(), "done");
        assert!(largest_request(&desk) <= 20_000);
        let request = desk.last_request();
        assert!(
            request.prompt().starts_with("The task.") && request.prompt().contains("My notes.")
        );
        assert_eq!(request.tool_results().last().unwrap(), "11\n");
    }
}

#[tokio::test]
async fn the_providers_count_of_tokens_beats_the_estimate() {
    let desk = Desk::new(|request| {
        let function = json!({ "name": "shell", "arguments": { "command": format!("seq {} 9000", request.turn()) } });
        let message = match request.turn() {
            0..8 => json!({ "tool_calls": [{ "function": function }] }),
            _ => json!({ "content": "done" }),
        };
        let usage = json!({ "prompt_tokens": size(request) });
        Reply::raw(json!({ "choices": [{ "message": message }], "usage": usage }))
    });
    assert_eq!(desk.tool_results().await.len(), 8);
    assert!(largest_request(&desk) <= 100_000);
}

#[tokio::test]
async fn a_model_with_a_small_context_gets_a_shorter_conversation() {
    for room in [70_000, 15_000] {
        let desk = Desk::new(move |request| match request.turn() {
            _ if size(request) > room => Reply::status(400, "prompt is too long"),
            step @ 0..6 => long_output(step),
            _ => Reply::text("done"),
        });
        let results = desk.tool_results().await;
        assert!(results.len() == 6 && results[5].ends_with("9000\n"));
    }
}

#[tokio::test]
async fn a_huge_prompt_that_the_model_takes_is_sent_whole_and_not_compacted_at_each_step() {
    let (desk, prompt) = (Desk::replying((0..3).map(long_output)), "word ".repeat(200_000));
    desk.run(WRITE, &prompt).await.unwrap();
    assert_eq!(desk.model.requests().len(), 4);
    assert!(desk.last_request().prompt() == prompt && !desk.progress().contains("context"));
}
