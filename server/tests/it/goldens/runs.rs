//! Which commit and which settings a run starts from, and when the install runs.

use forq_shared::{Golden, GoldenStatus};
use forq_testkit::{Install, Project};

use crate::desk::*;
use crate::scenario::*;

const WITH_INSTALL: &str = "golden:\n  install: cp requirements.txt ~/installed\n  env: {GREETING: hello}\n\
                            test:\n  command: cmp requirements.txt ~/installed && test $GREETING = hello && python3 -m unittest\n";

fn with_dependencies() -> Project {
    let project = Project::calculator();
    project.commit(&[("forq.yml", WITH_INSTALL), ("requirements.txt", "one\n")]);
    project
}

#[test]
fn the_golden_and_its_baseline_are_made_once_for_a_commit() {
    let (project, install) = (with_dependencies(), scripted(REPRODUCE, FIX));
    let first_run = ["Building the golden", "Running the suite on the base:"];
    let log = || attempt_with(&install, &project).is_proven().finished.stderr;
    let (first, second) = (log(), log());
    assert!(
        first_run.iter().all(|words| first.contains(words) && !second.contains(words)),
        "{first}\n{second}"
    );
}

#[test]
fn a_new_commit_gets_its_own_dependencies_and_old_goldens_go() {
    let (project, install) = (with_dependencies(), scripted(REPRODUCE, FIX));
    for version in ["two\n", "three\n", "four\n"] {
        project.commit(&[("requirements.txt", version)]);
        assert_eq!(
            attempt_with(&install, &project).is_proven().published("requirements.txt"),
            version.as_bytes()
        );
    }
    assert_eq!(entries(&install.data_dir().join("sandbox/goldens")).len(), 2);
}

#[test]
fn a_patch_that_changes_a_manifest_is_installed_before_it_is_tested() {
    let project = with_dependencies();
    let attempt =
        attempt(&project, REPRODUCE, &format!("{FIX}echo two >>requirements.txt")).is_proven();
    assert_eq!(attempt.changed(), ["calc.py", "requirements.txt", "test_add.py"]);
}

#[test]
fn the_default_branch_gives_the_golden_the_settings_and_the_base() {
    let project = Project::with(&[("forq.yml", "test:\n  command: exit 127\n")]);
    project.git(&["branch", "-m", "master"]);
    project.git(&["checkout", "-qb", "develop"]);
    let calculator = Project::calculator();
    for name in ["calc.py", "test_calc.py", "forq.yml"] {
        project.write(name, std::fs::read(calculator.path().join(name)).unwrap());
    }
    project.commit(&[]);
    let install = scripted(REPRODUCE, FIX);
    assert_eq!(
        install.run(&["repos", "add", "--json", project.path_str()]).json()["defaultBranch"],
        "develop"
    );

    // What is checked out later, or lies in the working tree, does not count.
    project.git(&["checkout", "-q", "master"]);
    install
        .run_with_stdin(
            &["issues", "import", "calc", "-"],
            r#"{"number": 7, "title": "add subtracts"}"#,
        )
        .exits(0);
    let attempt = Attempt::of(
        &project,
        install.run(&["implement", "calc", "7", "--agent", "script", "--json"]),
    )
    .is_proven();
    let receipt = attempt.result.receipt.unwrap();
    assert_eq!(receipt.base_branch.as_deref(), Some("develop"));
    assert_eq!(receipt.base_commit, project.git(&["rev-parse", "develop"]));
}

#[test]
fn a_clone_takes_its_default_branch_from_its_origin() {
    let project = Project::calculator();
    project.git(&["branch", "develop"]);
    project.git(&["update-ref", "refs/remotes/origin/develop", "HEAD"]);
    project.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop"]);
    assert_eq!(
        forq().run(&["repos", "add", "--json", project.path_str()]).json()["defaultBranch"],
        "develop"
    );
}

fn golden(install: &Install) -> Golden {
    serde_json::from_value(install.run(&["golden", "--json"]).exits(0).json()).unwrap()
}

#[test]
fn a_golden_is_described_before_it_is_built_once_it_is_and_when_it_falls_behind() {
    let (project, install) = (with_dependencies(), scripted(REPRODUCE, FIX));
    let failing =
        "import unittest\nclass Old(unittest.TestCase):\n    def test_it(self): self.fail()\n";
    project.commit(&[("test_old.py", failing)]);
    install.run(&["repos", "add", project.path_str()]).exits(0);
    let unbuilt = golden(&install);
    assert_eq!((unbuilt.status, unbuilt.last_synced_sha), (GoldenStatus::NotConfigured, None));
    assert_eq!(unbuilt.config.install.as_deref(), Some("cp requirements.txt ~/installed"));
    install.run(&["golden", "--all"]).says("No goldens");

    attempt_with(&install, &project).is_proven();
    let built = golden(&install);
    assert_eq!(
        (built.status, built.is_outdated, &built.config),
        (GoldenStatus::Ready, false, &unbuilt.config)
    );
    assert_eq!(built.last_synced_sha, Some(project.git(&["rev-parse", "main"])));
    install.run(&["golden"]).says("2 passed, 1 failed").says("test_it");
    assert_eq!(
        install.run(&["golden", "--all", "--json"]).json()["items"],
        serde_json::json!([built])
    );

    attempt_with(&install, &project).is_proven();
    project.commit(&[]);
    let behind = golden(&install);
    assert!(behind.is_outdated && behind.last_used_at > built.last_used_at);
    assert_eq!(behind.last_synced_at, built.last_synced_at);
}

#[tokio::test]
async fn a_build_that_fails_keeps_its_error_and_one_that_is_aborted_is_not_left_building() {
    let project =
        calculator_with("golden:\n  install: stall install; echo no such package; exit 3");
    let desk = Desk::open(scripted(REPRODUCE, FIX), &project, 1).await;
    let golden = async || desk.client.get_golden(&desk.repo).await.unwrap();
    desk.stall_at("install");
    let run = desk.implement(1).await;
    desk.until_logged(&run, "stalled", 1).await;
    assert_eq!(golden().await.status, GoldenStatus::Provisioning);
    desk.client.abort_run(&run).await.unwrap();
    assert_eq!(golden().await.status, GoldenStatus::NotConfigured);

    desk.stop_stalling_at("install");
    desk.ended(&desk.implement(1).await).await;
    let failed = golden().await;
    assert_eq!((failed.status, failed.baseline), (GoldenStatus::Error, None));
    assert!(failed.error.unwrap().contains("exited with 3:\nno such package"));
}
