//! `forq init` and `forq config check`.

use std::fs;

use forq_testkit::{Finished, Install, Project};
use serde_json::{Value, json};

use crate::scenario::*;

fn run_in(install: &Install, project: &Project, args: &[&str]) -> Finished {
    install.command(args).current_dir(project.path()).output().unwrap().into()
}

fn value<'a>(checked: &'a Value, key: &str) -> &'a Value {
    checked["values"].as_array().unwrap().iter().find(|it| it["key"] == key).unwrap()
}

#[test]
fn init_writes_what_detection_finds_and_replaces_nothing_unasked() {
    let (install, project) = (forq(), Project::empty());
    run_in(&install, &project, &["init"]).exits(1).says("pass --test");
    assert!(!project.path().join("forq.yml").exists());

    project.write("Cargo.toml", "");
    run_in(&install, &project, &["init"]).exits(0).says("# install: cargo fetch");
    let checked = run_in(&install, &project, &["config", "check", "--json"]).exits(0).json();
    assert_eq!(value(&checked, "test.command")["value"], "cargo test --workspace");
    assert_eq!(value(&checked, "test.command")["origin"]["kind"], "file");
    assert_eq!(value(&checked, "golden.install")["origin"]["files"], json!(["Cargo.toml"]));

    fs::remove_file(project.path().join("forq.yml")).unwrap();
    project.write("forq.yaml", "# mine\n");
    let kept = || fs::read_to_string(project.path().join("forq.yaml")).unwrap();
    run_in(&install, &project, &["init"]).exits(1).says("--force");
    assert_eq!(kept(), "# mine\n");
    run_in(&install, &project, &["init", "--force", "--test", "make check"]).exits(0);
    assert!(kept().contains("command: make check") && !project.path().join("forq.yml").exists());
    assert!(!install.data_dir().exists());
}

#[test]
fn check_reads_the_uncommitted_file_and_fails_on_what_would_stop_a_run() {
    let (install, project) = (forq().env("FORQ_MAX_WIDTH", "2"), Project::calculator());
    let check = |file: &str| {
        project.write("forq.yml", file);
        run_in(&install, &project, &["config", "check", "--json"])
    };
    let checked = check("actions:\n  width: 5\ntriage: {auto: true}\n").exits(0).json();
    assert_eq!(checked["config"]["actions"]["width"], 2);
    assert_eq!(value(&checked, "triage.auto")["value"], "true");
    run_in(&install, &project, &["config"]).exits(0).says("line 2 asks for 5");

    let broken = check("test:\n  comand: make\n").exits(1).says("Did you mean `command`?").json();
    assert_eq!(broken["error"]["details"]["line"], 2);
    let unknown = check("\nactions: {agent: [forq, clod]}\n").exits(1).says("no agent `clod`");
    assert_eq!(unknown.json()["problem"]["line"], 2);
}

#[test]
fn check_takes_a_file_outside_any_repository() {
    let install = forq();
    fs::write(install.dir().join("draft.yml"), "funding: {run_usd: 1}\n").unwrap();
    install.run(&["config", "check", "draft.yml"]).exits(0).says("$1.00");
    install.run(&["config", "check", "missing.yml"]).exits(1).says("cannot read missing.yml");
}
