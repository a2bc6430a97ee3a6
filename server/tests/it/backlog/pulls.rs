//! Which change fixes which issue, and which changes go together.

use serde_json::json;

use super::*;
use crate::github::{Link, Team, honest, number, text, until};

#[test]
fn a_batch_does_not_pay_again_for_a_twin_that_a_fix_covers() {
    let it = Backlog::with(scripted(REPRODUCE, FIX).env("FORQ_WORKERS", "1"), "", 2);
    it.forq.run(&["burndown", "--all", "--reproduce-only", "--yes"]).exits(0);
    it.forq.run(&["burndown", "--all", "--reproduce-only", "--dry-run"]).says("a reproduction");
    it.forq.run(&["burndown", "--all", "--yes"]).exits(0);
    let runs = it.json(&["runs", "list"]);
    let [second, first] = [0, 1].map(|nth| &runs["items"][nth]["result"]);
    assert_eq!((&first["alsoFixes"], &second["outcome"]), (&json!([2]), &json!("covered")));
    assert_eq!(it.project.forq_branches().len(), 1);

    // That fix no longer merges.
    it.edit("a - b", "(a - b)");
    it.forq.run(&["burndown", "--all", "--yes"]).exits(0);
    assert_eq!(it.project.forq_branches().len(), 2);
}

#[test]
fn a_branch_is_credited_only_with_what_it_really_fixes_and_spares_a_new_fix() {
    let it = Backlog::reproduced(REPRODUCE, "");
    it.on_branch("cheat", || it.commit(&[("test_add.py", "")]));
    it.on_branch("careless", || (it.edit("a - b", "a + b"), it.edit("a * 2", "a * 3")));
    let of =
        |branch| it.forq.run(&["check", "--branch", branch, "--json"]).json()["items"][0].clone();
    assert_eq!(of("cheat")["fixes"], json!([]));
    let careless = of("careless");
    assert_eq!((&careless["fixes"], &careless["fault"]["kind"]), (&json!([1]), &json!("breaks")));
    it.forq.run(&["check", "--branch", "absent"]).exits(1).says("not an open pull request");

    it.on_branch("quiet", || {
        (
            it.edit("a - b", "a + b"),
            it.commit(&[(
                "test_calc.py",
                "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n",
            )]),
        )
    });
    it.forq.run(&["check", "--branch", "quiet"]).says("removes or skips 2 tests");
    assert_eq!(it.json(&["implement", "calc", "1"])["result"]["outcome"], "proven");

    it.on_branch("sound", || it.edit("a - b", "a + b"));
    let run = it.json(&["implement", "calc", "1"]);
    assert!(text(&run["result"]["reason"]).starts_with("sound turns"), "{run}");
    it.forq.run(&["runs", "retry", &text(&run["id"])]).exits(0).says("Proven");
}

#[test]
fn pull_requests_that_clash_are_named_and_the_order_stays_green() {
    let it = Backlog::reproduced(REPRODUCE, "");
    let uses_add = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_it(self): calc.add(1, 1)\n";
    it.on_branch("rename", || it.edit("def add", "def plus"));
    it.on_branch("other-name", || it.edit("def add", "def sum_of"));
    it.on_branch("notes", || it.commit(&[("notes", "")]));
    it.on_branch("caller", || it.commit(&[("test_caller.py", uses_add)]));
    let found = it.json(&["check"]);
    assert!(found["items"].as_array().unwrap().iter().all(|it| it["fault"].is_null()), "{found}");
    let (order, clashes) = (
        found["order"]["pulls"].as_array().unwrap(),
        found["order"]["clashes"].as_array().unwrap(),
    );
    assert_eq!((order.len(), clashes.len()), (2, 2), "{found}");
    for clash in clashes {
        let has_caller = clash["pull"] == "caller" || clash["with"] == json!(["caller"]);
        assert_eq!(clash["fault"]["kind"], if has_caller { "breaks" } else { "conflicts" });
        assert!(
            clash["with"].as_array().unwrap().len() == 1 && clash["with"][0] != "notes",
            "{clash}"
        );
    }
}

#[tokio::test]
async fn on_github_a_pull_request_lists_its_twins_and_is_told_when_its_proof_breaks() {
    let team = Team::with(honest().env("FORQ_WATCH_EVERY", "50ms"), Link::Both, "").await;
    let (issue, twin) = (team.issue().await, team.issue().await);
    team.desk.install.run(&["implement", "calc", &twin.to_string(), "--reproduce-only"]).exits(0);
    team.desk.ended(&team.desk.implement(issue).await).await;
    assert!(text(&team.pull()["body"]).contains(&format!("Also fixes #{twin}")));

    let moved = team.repo.push("main", &[("notes", "")]);
    let checked =
        async || team.desk.client.get_pull_checks(&team.desk.repo).await.ok()?.items.pop();
    let check = until("it is proven again", checked).await;
    assert_eq!((check.base, check.is_proven, check.fixes), (moved, Some(true), vec![issue, twin]));

    let pins_the_bug = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_it(self): assert calc.add(1, 1) == 0\n";
    team.repo.push("main", &[("test_pin.py", pins_the_bug)]);
    assert!(team.status(number(&team.pull()), "does not hold").await.contains("test_it"));
}

#[tokio::test]
async fn on_github_a_strangers_pull_request_is_tried_before_a_fix_is_paid_for() {
    let team = Team::with(honest(), Link::Both, "").await;
    let fixed = "def add(a, b):\n    return a + b\n\n\ndef double(a):\n    return a * 2\n";
    let pull = team.repo.open_pull("sam", &[("calc.py", fixed)]);
    until("it arrives", async || team.desk.client.get_issue(&team.desk.repo, pull).await.ok())
        .await;
    let issue = team.issue().await;
    team.repo.comment("alice", issue, "/forq fix");
    assert!(
        team.status(issue, "An open pull request fixes this").await.contains(&pull.to_string())
    );
    assert_eq!(team.repo.pulls().len(), 1);
}
