//! Syncs.

use forq_shared::{Golden, GoldenStatus, Outcome};
use forq_testkit::{Install, Project};

use crate::desk::*;
use crate::github::until;
use crate::scenario::*;

/// A test fails unless the install and the build are those of its commit.
const STEPS: &str = "golden: {install: pip install requirements.txt, build: mkdir -p out && cp src/* out}\n\
                     test: {command: cmp requirements.txt ~/installed && diff -r src out && python3 -m unittest}";

fn with_steps(install: Install) -> (Project, Install) {
    let project = calculator_with(STEPS);
    project.commit(&[("requirements.txt", "one"), ("src/a", "a"), (".gitignore", "out\n")]);
    install.program_on_path("pip", "#!/bin/sh\n! grep broken $2 && cp $2 ~/installed\n");
    (project, install)
}

fn sync(install: &Install) -> Golden {
    install.run(&["golden", "sync"]).exits(0).says("2 passed");
    serde_json::from_value(install.run(&["golden", "--json"]).json()).unwrap()
}

#[test]
fn a_sync_installs_only_when_dependencies_change_and_leaves_nothing_stale() {
    let (project, install) = with_steps(forq());
    install.run(&["repos", "add", project.path_str()]).exits(0);
    assert_eq!(sync(&install).generation, 0);
    project.git(&["mv", "src/a", "src/b"]);
    project.commit(&[]);
    assert_eq!(sync(&install).generation, 1);

    project.commit(&[("requirements.txt", "two"), ("src/b", "b")]);
    let golden = sync(&install);
    assert_eq!(
        (golden.generation, golden.last_synced_sha),
        (0, Some(project.git(&["rev-parse", "HEAD"])))
    );
    install.run(&["golden", "sync", "--rebuild"]).exits(0).says("Building the golden");
}

#[tokio::test]
async fn layers_and_disk_stay_bounded() {
    let (project, install) = with_steps(forq());
    let desk = Desk::open(install, &project, 0).await;
    for generation in 0..24 {
        project.commit(&[("src/a", &generation.to_string())]);
        assert_eq!(sync(&desk.install).generation, generation);
        assert!(entries(&desk.install.data_dir().join("sandbox/goldens")).len() <= 10);
    }

    let (project, install) = with_steps(forq().env("FORQ_GOLDEN_DISK_MB", "1"));
    install.run(&["repos", "add", project.path_str()]).exits(0);
    for version in ["a", "b"] {
        project.commit(&[("requirements.txt", &version.repeat(1 << 20))]);
        assert!(sync(&install).disk_bytes > 2 << 20);
        assert_eq!(entries(&install.data_dir().join("sandbox/goldens")).len(), 1);
    }
}

#[tokio::test]
async fn a_push_syncs_while_a_run_keeps_its_golden_and_a_failed_sync_keeps_the_last() {
    let waits =
        format!("echo waiting; until command -v go-on; do sleep 0.05; hash -r; done\n{FIX}");
    let (project, install) =
        with_steps(scripted(REPRODUCE, &waits).env("FORQ_WATCH_EVERY", "50ms"));
    let desk = Desk::open(install, &project, 2).await;
    let reaches = async |status| {
        let tip = Some(project.git(&["rev-parse", "main"]));
        let golden = async || desk.client.get_golden(&desk.repo).await.ok();
        until("it syncs", async || {
            golden().await.filter(|it| it.status == status && it.last_synced_sha == tip)
        })
        .await
    };
    let base_of = async |run| {
        let run = desk.ended(&run).await;
        assert_eq!(run.outcome(), Some(Outcome::Proven), "{run:#?}");
        Some(run.result.unwrap().receipt.unwrap().base_commit)
    };
    let run = desk.implement(1).await;
    desk.until_logged(&run, "waiting", 1).await;
    let (mut first, mut last) = (None, None);
    for version in ["two", "three", "four"] {
        first = first.or(reaches(GoldenStatus::Ready).await.last_synced_sha);
        project.commit(&[("requirements.txt", version)]);
        last = reaches(GoldenStatus::Ready).await.last_synced_sha;
    }
    desk.install.program_on_path("go-on", "");
    assert_eq!(base_of(run).await, first);

    project.commit(&[("requirements.txt", "broken")]);
    assert_eq!(reaches(GoldenStatus::Error).await.healthy_sha, last);
    assert_eq!(base_of(desk.implement(2).await).await, last);
    reaches(GoldenStatus::Error).await;
    project.commit(&[("requirements.txt", "mended")]);
    reaches(GoldenStatus::Ready).await;
}

#[test]
fn what_an_install_script_makes_of_the_source_is_never_stale() {
    let project =
        calculator_with("golden: {install: npm install}\ntest: {command: python3 -m unittest}");
    let manifest = r#"{"scripts": {"prepare": "cp calc.py made.py"}}"#;
    let of_made = "import unittest, made\nclass Made(unittest.TestCase):\n    def test_it(self): assert made.double(1) == 2\n";
    project.commit(&[
        ("package.json", manifest),
        ("test_made.py", of_made),
        (".gitignore", "made.py\n"),
    ]);
    let breaks_one = format!("{FIX}sed -i 's/a \\* 2/a * a/' calc.py");
    let install = scripted(REPRODUCE, &breaks_one);
    install.program_on_path("npm", "#!/bin/sh\ncp calc.py made.py\n");
    attempt_with(&install, &project).is_unproven("Made");

    project.commit(&[("calc.py", "def double(a):\n    return a * a\n")]);
    install.run(&["golden", "sync"]).exits(0).says("1 failed");
}

#[test]
fn a_commit_that_was_pushed_away_is_no_fallback() {
    let (project, install) = with_steps(scripted(REPRODUCE, FIX));
    install.run(&["repos", "add", project.path_str()]).exits(0);
    install
        .run_with_stdin(&["issues", "import", "calc", "-"], r#"{"title": "add subtracts"}"#)
        .exits(0);
    project.commit(&[("oops", "a secret")]);
    sync(&install);
    project.git(&["reset", "-q", "--hard", "HEAD~"]);
    project.commit(&[("requirements.txt", "broken")]);
    install.run(&["golden", "sync"]).exits(1);
    install.run(&["implement", "calc", "1"]).exits(1).says("install");
}
