//! Replaying past fixes.

use serde_json::json;

use super::*;

const REAL_TEST: &str = "import unittest, calc\nclass Real(unittest.TestCase):\n    \
                         def test_hidden(self): self.assertEqual(calc.add(7, 8), 15)\n";

/// It gives the fix's commit. Later ones change only the source, only tests, and both but turn nothing.
fn with_a_past_fix(it: &Backlog) -> String {
    it.project.write("test_real.py", REAL_TEST);
    let fix = it.edit("a - b", "a + b");
    it.project.git(&["tag", "v2"]);
    it.edit("def add", "# Later.\ndef add");
    it.commit(&[("test_more.py", "")]);
    it.project.write("test_more.py", "# Nothing.");
    it.edit("# Later.", "# Later still.");
    fix
}

#[test]
fn agents_are_scored_by_the_real_tests() {
    let forq = scripted(REPRODUCE, FIX).agent("idle", "", "").agent(
        "narrow",
        REPRODUCE,
        "sed -i 's/a - b/5/' calc.py",
    );
    let it = Backlog::with(forq, "", 1);
    let fix = with_a_past_fix(&it);
    let report = it.json(&[
        "backtest",
        "--agent",
        "script",
        "--agent",
        "idle",
        "--agent",
        "narrow",
        "--strategy",
        "single-shot",
    ]);
    assert_eq!(
        (&report["fixes"][0]["skipped"], &report["fixes"][1]["sha"]),
        (&json!("it turns no test green"), &json!(fix))
    );
    let rates = report["scores"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["agent"], it["solveRate"], it["falseProofRate"]]));
    assert_eq!(
        json!(Vec::from_iter(rates)),
        json!([["script", 1.0, 0.0], ["idle", 0.0, null], ["narrow", 0.0, 1.0]])
    );
    assert_eq!(it.json(&["backtest", "--dry-run"])["items"].as_array().unwrap().len(), 2);
    it.forq.run(&["backtest", "--last"]).exits(0).says("1 of 1 (100%)");

    assert!(it.project.forq_branches().is_empty() && it.sweep().is_null());
    assert_eq!(it.json(&["runs", "list"])["items"], json!([]));
}

#[test]
fn the_agent_cannot_reach_the_fix_from_its_fork() {
    let it = Backlog::with(scripted("", ""), "", 1);
    let fix = with_a_past_fix(&it);
    // A golden of the tip is there to be built on, or to leak.
    it.forq.run(&["golden", "sync"]).exits(0);
    let search = format!(
        r#"for git in .git ~/.forq-git; do git --git-dir=$git cat-file --batch-all-objects --batch; git --git-dir=$git for-each-ref; done >/tmp/seen
        grep -rsa '' /workspace /forq/home >>/tmp/seen; echo "$*" >>/tmp/seen
        grep -qa 'a - b' /tmp/seen && echo "It is reached $(grep -ca -e 'a + b' -e test_hidden -e {fix} -e tags/v2 /tmp/seen) times." >.forq/summary.md
        ls {0} && echo 'It has the repository.' >.forq/summary.md; true"#,
        it.project.path_str()
    );
    let forq = it.forq.agent("script", &search, "");
    let report = forq.run(&["backtest", "--json"]).exits(0).json();
    let run = report["fixes"][1]["replays"][0]["runId"].as_str().unwrap();
    forq.run(&["runs", "view", run]).says("It is reached 0 times.");
}
