//! Sweeps, and the commits that they name.

use forq_shared::ReproductionState;
use serde_json::json;

use super::*;
use crate::desk::Desk;
use crate::github::until;

#[test]
fn a_fix_and_then_a_regression_are_each_traced_to_their_commit() {
    let it = Backlog::reproduced(REPRODUCE, "");
    assert_eq!((&it.sweep()["state"], it.project.forq_branches().len()), (&json!("reproduces"), 0));
    let pad = || (0..3).for_each(|_| drop(it.edit("def add", "# Padding.\ndef add")));
    pad();
    let fix = it.on_branch("side", || (pad(), it.edit("a - b", "a + b"), pad()).1);
    it.commit(&[("test_add.py", "# Someone else's file of that name.")]);
    it.project.git(&["merge", "-q", "--no-ff", "-m", "Merge", "side"]);
    pad();
    let found = it.sweep();
    assert_eq!(
        (&found["issue"], &found["state"], &found["fixedBy"]),
        (&json!(1), &json!("fixed"), &json!(fix))
    );
    let comment = it.json(&["proposals", "list"])["items"][0]["verdict"]["comment"].to_string();
    assert!(comment.contains(fix.get(..7).unwrap()) && comment.contains("test_sum"), "{comment}");
    assert_eq!(
        it.json(&["issues", "list", "--reproduction", "fixed"])["items"][0]["reproduction"],
        "fixed"
    );
    it.forq.run(&["burndown", "--all", "--dry-run"]).says("fixed already");

    let breakage = (pad(), it.edit("a + b", "b - a"), pad()).1;
    let found = it.sweep();
    assert_eq!(
        (&found["state"], &found["brokenBy"], &found["fixedBy"]),
        (&json!("regressed"), &json!(breakage), &json!(null))
    );
    assert_eq!(it.json(&["proposals", "list"])["items"], json!([]));
}

#[test]
fn commits_that_do_not_build_are_skipped_and_leave_a_range() {
    let it = Backlog::reproduced(REPRODUCE, "golden: {build: '! grep -q broken calc.py'}");
    it.edit("def add", "# broken\ndef add");
    it.edit("# broken", "# mended");
    let first = it.edit("# mended", "# broken");
    it.edit("a - b", "a + b");
    let last = it.edit("# broken", "# mended");
    it.commit(&[]);
    let found = it.sweep();
    assert_eq!((&found["state"], &found["fixedBy"]), (&json!("fixed"), &json!(null)));
    let range = &found["range"];
    assert_eq!(
        (&range["first"]["sha"], &range["last"]["sha"], &range["count"]),
        (&json!(first), &json!(last), &json!(3))
    );
}

#[test]
fn what_cannot_run_or_is_skipped_is_stale_and_never_fixed() {
    let it = Backlog::reproduced(REPRODUCE, "");
    for (from, to) in [
        ("def add", "import gone\ndef add"),
        ("import gone", "import unittest; raise unittest.SkipTest"),
    ] {
        it.edit(from, to);
        assert_eq!(it.sweep()["state"], "stale");
    }
    it.edit("; raise unittest.SkipTest", "");
    assert_eq!(it.sweep()["state"], "reproduces");

    it.edit("def add", "def plus");
    assert_eq!(it.sweep()["state"], "stale");
    it.edit("def plus", "def add");

    // No commit of the branch has had the bug.
    it.project.git(&["checkout", "-q", "--orphan", "anew"]);
    it.edit("a - b", "a + b");
    it.project.git(&["branch", "-qM", "main"]);
    assert_eq!(it.sweep()["state"], "stale");
}

#[test]
fn one_that_now_passes_on_its_old_commit_too_is_flaky() {
    let by_the_weather = REPRODUCE
        .replace("calc.add(2, 3), 5", "bool(__import__('shutil').which('sunshine')), True");
    let it = Backlog::reproduced(&by_the_weather, "");
    it.forq.program_on_path("sunshine", "");
    it.commit(&[]);
    assert_eq!(it.sweep()["state"], "flaky");
    assert_eq!(it.json(&["proposals", "list"])["items"], json!([]));
}

#[test]
fn a_test_inside_a_rust_source_file_runs_beside_that_files_later_code() {
    let reproduce = r#"
        echo '#[test] fn sum() { assert_eq!(add(2, 3), 5) }' >>lib.rs
        echo 'rustc --test -o /tmp/tests lib.rs && /tmp/tests' >.forq/repro.sh"#;
    let it = Backlog::with(
        scripted(reproduce, ""),
        "test: {command: rustc --test -o /tmp/tests lib.rs && /tmp/tests}",
        1,
    );
    it.commit(&[("lib.rs", "pub fn add(a: i8, b: i8) -> i8 { a - b }\n")]);
    it.forq.run(&["implement", "calc", "1", "--reproduce-only"]).exits(0);
    let fix = it.commit(&[("lib.rs", "pub fn add(a: i8, b: i8) -> i8 { a + b }\n")]);
    assert_eq!(it.sweep()["fixedBy"], json!(fix));
}

#[test]
fn a_later_run_pays_for_no_new_reproduction_unless_the_issue_was_rewritten() {
    let it = Backlog::reproduced(REPRODUCE, "");
    let forq = it.forq.agent("script", "exit 1", FIX);
    forq.run(&["implement", "calc", "1"]).exits(0).says("saved reproduction").says("Proven");
    forq.run_with_stdin(
        &["issues", "import", "calc", "-"],
        r#"{"number": 1, "title": "double is wrong"}"#,
    )
    .exits(0);
    forq.run(&["implement", "calc", "1"]).exits(1);
}

#[tokio::test]
async fn a_server_sweeps_by_itself_when_the_branch_moves() {
    let project = calculator_with("");
    let desk =
        Desk::open(scripted(REPRODUCE, FIX).env("FORQ_WATCH_EVERY", "50ms"), &project, 1).await;
    desk.ended(&desk.implement(1).await).await;
    project.git(&["merge", "-q", &project.forq_branches()[0]]);
    let fixed = async || {
        let saved = desk.client.list_reproductions(&desk.repo).await.unwrap().items.pop();
        saved.filter(|it| it.state == ReproductionState::Fixed)
    };
    assert_eq!(
        until("it is swept", fixed).await.fixed_by,
        Some(project.git(&["rev-parse", "HEAD"]))
    );
}

#[test]
fn an_amended_fix_is_named_anew_and_a_person_can_overrule_it() {
    let it = Backlog::reproduced(REPRODUCE, "");
    it.edit("a - b", "a + b");
    it.sweep();
    it.project.git(&["commit", "-q", "--amend", "-m", "In other words"]);
    assert_eq!(it.sweep()["fixedBy"], it.project.git(&["rev-parse", "HEAD"]));
    it.forq.run(&["proposals", "list"]).says("In other words");
    it.forq.run(&["proposals", "dismiss", "calc", "1"]).exits(0);
    assert!(!it.forq.run(&["burndown", "--all", "--dry-run"]).stdout.contains("fixed already"));

    let breakage = it.edit("a + b", "b - a");
    it.forq.run(&["implement", "calc", "1", "--reproduce-only"]).exits(0);
    assert_eq!(it.sweep()["brokenBy"], breakage);
}

#[test]
fn a_test_that_passes_at_once_shows_a_fix_only_if_it_failed_for_the_bug() {
    let after = |from, to, test: &str| {
        let it = Backlog::with(scripted(test, ""), "", 1);
        // It comes after the issue was filed.
        it.edit(from, to);
        let amend = ["commit", "-q", "--amend", "--no-edit"];
        let mut git = std::process::Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(amend);
        assert!(
            git.env("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z")
                .current_dir(it.project.path())
                .status()
                .unwrap()
                .success()
        );
        let last = it.project.git(&["rev-parse", "HEAD"]);
        it.forq.run(&["implement", "calc", "1"]).exits(1);
        (it.sweep()["fixedBy"].clone(), json!(last))
    };
    let (named, fix) = after("a - b", "a + b", REPRODUCE);
    assert_eq!(named, fix);
    let misses_the_bug = REPRODUCE.replace("calc.add(2, 3), 5", "calc.plus(2, 0), 2");
    assert_eq!(after("def add", "def plus", &misses_the_bug).0, json!(null));
}
