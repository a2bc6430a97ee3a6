//! A sweep of 200 pytest reproductions, beside the same commands with no forq.

use std::process::Command;

use forq_testkit::Project;

use crate::fixes::timed;
use crate::sample;
use crate::table::{Target, median, row};

const ISSUES: usize = 200;
const ROUNDS: usize = 3;
const PYTEST: &str = "python3 -m pytest -q";

/// For the issue whose title has `bug$n`.
const WRITE_TEST: &str =
    r#"printf 'import bugs\n\ndef test_it():\n    assert bugs.bug%s() == 1\n' $n >test_$n.py"#;

pub fn measure() {
    let bin = std::env::var("FORQ_PYTEST_BIN").expect("scripts/bench sets FORQ_PYTEST_BIN");
    let path = format!("{bin}:{}", std::env::var("PATH").unwrap());
    let source = String::from_iter((1..=ISSUES).map(|n| format!("def bug{n}():\n    return 0\n")));
    let config = format!(
        "golden: {{install: false}}\ntest: {{command: {PYTEST}}}\nactions: {{agent: script}}\n"
    );
    let project = Project::with(&[
        ("bugs.py", &source),
        ("forq.yml", &config),
        ("test_base.py", "def test_it(): pass\n"),
    ]);
    let reproduce = format!(
        r#"n=$(echo "$*" | sed -n 's/.*bug\([0-9][0-9]*\).*/\1/p' | head -n 1); {WRITE_TEST}; echo "{PYTEST} test_$n.py" >.forq/repro.sh"#
    );
    let install = sample::forq();
    let path = format!("{}:{path}", install.dir().join("bin").display());
    let install = install.env("PATH", &path).agent("script", &reproduce, "");
    install.run(&["repos", "add", project.path_str()]).exits(0);
    let issues =
        String::from_iter((1..=ISSUES).map(|n| format!("{{\"title\": \"bug{n} gives 0\"}}\n")));
    install.run_with_stdin(&["issues", "import", "calc", "-"], issues).exits(0);
    install.run(&["burndown", "--all", "--reproduce-only", "--yes"]).exits(0);

    let shell = |script: String| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &script]).current_dir(project.path()).env_clear().env("PATH", &path);
        shell
    };
    timed(shell(format!("for n in $(seq {ISSUES}); do {WRITE_TEST}; done")));
    let cores = std::thread::available_parallelism().unwrap();
    // xargs gives 123 when its commands fail, as these do.
    let bare = || {
        timed(shell(format!(
            "seq {ISSUES} | xargs -P {cores} -I N {PYTEST} test_N.py >/dev/null; [ $? = 123 ]"
        )))
    };
    let (ours, theirs) = (0..ROUNDS).map(|_| (timed(install.command(&["sweep"])), bare())).unzip();
    assert_eq!(install.run(&["sweep", "--last"]).stdout.matches("reproduces").count(), ISSUES);
    row(
        "A sweep of 200 pytest reproductions",
        median(ours),
        "the same commands, bare",
        median(theirs),
        Target::AtMost(1.5),
    );
}
