use std::fs;

use forq_agent::Signal;
use forq_testkit::model::Reply;
use serde_json::json;

use crate::{Desk, assert_each_contains, write};

const QUESTION: &str = "Allow this?";

#[tokio::test]
async fn plan_cannot_write_whatever_the_model_calls() {
    let desk = Desk::replying([
        Reply::shell("touch made"),
        write("made"),
        Reply::tool("edit", json!({ "path": "kept", "old": "old", "new": "new" })),
        Reply::text(r#"{"name": "shell", "arguments": {"command": "touch made"}}"#),
        Reply::tool("search", json!({ "pattern": "old|$(touch made)" })),
    ]);
    fs::write(desk.path("kept"), "old").unwrap();
    let ended = desk.live("--permission-mode plan task", true, async |mut it| it.types("a")).await;
    assert!(ended.status == 0 && !ended.stderr.contains(QUESTION), "{ended:?}");

    let request = desk.last_request();
    assert_eq!(request.tools(), ["read", "search"]);
    let expected = ["read-only", "read-only", "read-only", "read-only", "kept:1:old"];
    assert_each_contains(&request.tool_results(), &expected);
    assert_eq!(fs::read_dir(desk.directory.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_person_is_shown_each_change_and_decides() {
    let desk = Desk::replying([
        write("yes"),
        write("no"),
        Reply::shell("touch other\necho \u{1b}[2K"),
        write("always"),
        write("unasked"),
        Reply::shell("touch asked"),
    ]);
    let ended = desk
        .live("task", true, async |mut user| {
            for answer in ["y", "", "Use make", "A", "no"] {
                user.answers(QUESTION, answer).await;
            }
        })
        .await;
    let expected = ["Wrote", "declined", "said: Use make", "Wrote", "Wrote", "declined"];
    assert_each_contains(&desk.last_request().tool_results(), &expected);
    assert!(["no", "other", "asked"].iter().all(|name| !desk.path(name).exists()));
    assert!(ended.stderr.contains("  all of yes\n  + text\nAllow"), "{ended:?}");
    assert!(ended.stderr.contains("  $ touch other\n  $ echo \\u{1b}[2K\n"), "{ended:?}");
}

#[tokio::test]
async fn what_was_typed_before_the_question_allows_nothing() {
    let desk = Desk::replying([write("made")]);
    desk.live("task", true, async |mut user| {
        user.types("y");
        user.stderr.shows(QUESTION).await;
    })
    .await;
    assert!(!desk.path("made").exists());
}

#[tokio::test]
async fn ctrl_c_at_the_question_runs_nothing() {
    let desk = Desk::replying([write("made")]);
    let ended = desk
        .live("task", true, async |mut user| {
            user.stderr.shows(QUESTION).await;
            user.sends(Signal::Interrupt);
            user.stderr.shows("interrupted").await;
        })
        .await;
    assert!(ended.stderr.ends_with("instead: \nforq agent: interrupted\n"), "{ended:?}");
    assert!(ended.status == 1 && !desk.path("made").exists());
}

#[tokio::test]
async fn with_nobody_to_ask_it_changes_nothing_and_names_the_flag() {
    let frames = "{\"role\":\"user\",\"content\":\"go\"}\ny\ny\n";
    let stream = "--input-format stream-json --output-format stream-json";
    for (flags, stdin) in [("task", "y\ny\n"), (stream, frames), ("", "go\nand then\n")] {
        let desk = Desk::replying([Reply::shell("touch made"), write("made")]);
        let ended = desk.piped(flags, stdin).await;
        assert!(!desk.path("made").exists());
        assert!(ended.stderr.contains("--permission-mode bypass-permissions allows it"));
    }
}

#[tokio::test]
async fn accept_edits_covers_only_the_projects_own_files() {
    let outside = tempfile::tempdir().unwrap();
    let beside = format!("new/../../{}/made", outside.path().file_name().unwrap().display());
    let paths = ["src/made", ".git/hooks/pre-commit", "link/made", &beside];
    let desk = Desk::replying(paths.map(write).into_iter().chain([Reply::shell("true")]));
    std::os::unix::fs::symlink(outside.path(), desk.path("link")).unwrap();
    desk.run("--permission-mode accept-edits", "go").await.unwrap();
    let expected = ["Wrote", "permission", "permission", "permission", "permission"];
    assert_each_contains(&desk.last_request().tool_results(), &expected);
    assert!(!outside.path().join("made").exists());
}
