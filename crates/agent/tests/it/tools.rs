use std::fs;

use forq_testkit::model::Reply;
use serde_json::json;

use crate::{Desk, assert_each_contains};

fn edit(old: &str, new: &str) -> Reply {
    Reply::tool("edit", json!({ "path": "file", "old": old, "new": new }))
}

fn read(path: &str, offset: u32) -> Reply {
    Reply::tool("read", json!({ "path": path, "offset": offset, "limit": 2 }))
}

#[tokio::test]
async fn it_writes_edits_and_runs_and_shows_each_step() {
    let desk = Desk::replying([
        Reply::tool("write", json!({ "path": "src/greet", "content": "helo\n" })),
        Reply::tool("edit", json!({ "path": "src/greet", "old": "helo", "new": "hello" })),
        Reply::shell("cat src/greet; printf '\\aoops' >&2; exit 3"),
    ]);
    let results = desk.tool_results().await;
    assert_each_contains(&results, &["Wrote 1 line", "1\thello", "oops\n[exit status: 3]"]);
    assert_eq!(
        desk.progress(),
        "▸ write src/greet\n▸ edit src/greet\n▸ $ cat src/greet; printf '\\aoops' >&2; exit 3\n  hello\n  \
         oops\n  [exit status: 3]"
    );
}

#[tokio::test]
async fn a_search_finds_lines_and_files_and_skips_what_git_does() {
    let search = |arguments| Reply::tool("search", arguments);
    let desk = Desk::replying([
        Reply::shell(
            "mkdir src out .git; echo out > .gitignore; printf 'a\\r\\nNeedle\\r\\n' > src/a.py; \
             echo needle | tee notes out/b.py .git/c; printf 'needle\\0' > binary; seq 99999 > many",
        ),
        search(json!({ "pattern": "(?i)^needle$" })),
        search(json!({ "path": ".", "glob": "src/**/*.py" })),
        search(json!({ "pattern": "thread" })),
        search(json!({ "pattern": "(" })),
        search(json!({ "path": "absent" })),
        search(json!({ "pattern": "1" })),
    ]);
    let results = desk.tool_results().await;
    assert_eq!(results[1..3], ["notes:1:needle\nsrc/a.py:2:Needle\n", "src/a.py\n"]);
    let expected = ["nothing found", "unclosed group", "No such file", "narrow the pattern"];
    assert_each_contains(&results[3..], &expected);
    assert!(results[6].len() < 25_000);
}

#[tokio::test]
async fn an_edit_keeps_each_lines_ending_and_the_bom() {
    let desk = Desk::replying([edit("a\nb", "a\nB"), edit("c", "c\nd"), edit("e", "e\nf")]);
    fs::write(desk.path("file"), "\u{feff}a\r\nb\r\nc\r\ne\n").unwrap();
    desk.tool_results().await;
    assert_eq!(
        fs::read_to_string(desk.path("file")).unwrap(),
        "\u{feff}a\r\nB\r\nc\r\nd\r\ne\nf\n"
    );
}

#[tokio::test]
async fn a_failed_edit_says_why_and_changes_nothing() {
    let text = "def f():\n\treturn 1\nx\nx\nx\n";
    let desk = Desk::replying([
        edit("x\nx", "y"),
        edit("  return 1", "y"),
        edit("zzz", "y"),
        edit("", "y"),
    ]);
    fs::write(desk.path("file"), text).unwrap();
    let expected =
        ["first at line 3 and last at line 4", "2\t\treturn 1", "not in the file", "empty"];
    assert_each_contains(&desk.tool_results().await, &expected);
    assert_eq!(fs::read_to_string(desk.path("file")).unwrap(), text);
}

#[tokio::test]
async fn reading_pages_through_text_and_refuses_the_rest() {
    let desk = Desk::replying([
        Reply::shell("seq 5 > five; head -c 9 /dev/zero > binary; mkfifo pipe"),
        read("five", 2),
        read("five", 9),
        read(".", 1),
        read("binary", 1),
        read("pipe", 1),
        read("absent", 1),
    ]);
    let page = "2\t2\n3\t3\n[5 lines in all; go on at offset 4]";
    let expected = [
        "no output",
        page,
        "ends at line 5",
        "binary",
        "not a UTF-8",
        "not a UTF-8",
        "No such file",
    ];
    assert_each_contains(&desk.tool_results().await, &expected);
}

#[tokio::test]
async fn long_output_keeps_its_head_and_tail() {
    let desk = Desk::replying([Reply::shell("seq 500000")]);
    let output = &desk.tool_results().await[0];
    assert!(output.starts_with("1\n2\n") && output.ends_with("500000\n"));
    assert!(output.contains("bytes left out") && output.len() < 25_000);
    assert_eq!(desk.progress().lines().count(), 27);
}

#[tokio::test]
async fn no_command_or_background_child_outlives_its_call() {
    // The lock is free again only when every process that inherited it has ended.
    let holder = "exec 9>lock; flock 9; sleep 600 & echo started";
    let desk = Desk::replying([
        Reply::shell(holder),
        Reply::tool("shell", json!({ "command": format!("{holder}; wait"), "timeout_seconds": 1 })),
        Reply::shell("flock --wait 20 lock echo free"),
    ]);
    assert_each_contains(
        &desk.tool_results().await,
        &["started", "started\n[killed after 1 s", "free"],
    );
}
