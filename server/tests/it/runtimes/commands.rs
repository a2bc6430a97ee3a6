//! `forq runtimes`.

use forq_testkit::Project;
use forq_testkit::model::{Reply, StandInModel};
use serde_json::json;

use crate::desk::*;
use crate::scenario::*;

#[test]
fn the_list_says_what_is_installed_and_how_to_get_the_rest() {
    let install = scripted("", "");
    let listed = install.run(&["runtimes", "--json"]).exits(0).json();
    let find = |id| listed["items"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap();
    assert_eq!(
        (&find("script")["installed"], &find("coven-code")["installed"]),
        (&json!(true), &json!(false))
    );
    assert_eq!(find("claude-code")["capabilities"]["preassignedSessionId"], true);
    install
        .run(&["runtimes"])
        .says("npm install -g @opencoven/coven-code")
        .says("forq: no model key");
    install.run(&["runtimes", "run", "coven-code", "Hello"]).says("is not installed");
    install.run(&["runtimes", "run", "forq@9.0.0", "Hello"]).says("Choose one of: forq@1.0.0");
}

#[tokio::test]
async fn one_json_file_adds_an_agent_to_a_running_server() {
    let project = calculator_with("actions: {agent: late}");
    let desk = Desk::open(scripted("", ""), &project, 1).await;
    desk.install.run(&["runtimes", "doctor"]).exits(0);
    let desk = Desk { install: desk.install.agent("late", REPRODUCE, FIX), ..desk };
    let run = desk.ended(&desk.implement(1).await).await;
    assert_eq!(run.result.unwrap().receipt.unwrap().agent.as_str(), "late");
}

#[test]
fn the_doctor_lists_every_mistake_and_starts_each_agent() {
    let install = scripted("", "").agent("broken", "", "exit 3");
    let bad = json!({ "adapters": [{ "id": "Bad one", "executable": "/bin/x", "lable": "X" }] });
    std::fs::write(install.dir().join("bad.json"), bad.to_string()).unwrap();
    let checked = install.run(&["runtimes", "doctor", "bad.json"]).exits(1);
    checked
        .says(".id may hold")
        .says(".label is missing")
        .says("bare name")
        .says("lable is unknown");
    install.run(&["runtimes", "doctor", "script"]).exits(0).says("starts in a fork");
    install.run(&["runtimes", "doctor", "forq"]).exits(0).says("starts in a fork\n");
    install.run(&["runtimes", "doctor"]).exits(1).says("it exited with 3").says("1 problem");
}

#[test]
fn a_prompt_is_answered_in_a_fork_that_is_thrown_away() {
    let model = StandInModel::start(|request| match request.turn() {
        0 => Reply::shell("echo '# Sums.' >>calc.py; mkdir __pycache__; touch __pycache__/x"),
        _ => Reply::text("It is commented."),
    });
    let install =
        forq().model(&model, "key").env("FORQ_MODEL", "m1").env("FORQ_PRICES", "m1=10/100");
    let project = Project::calculator();
    install.run(&["repos", "add", project.path_str()]).exits(0);
    let trial = install
        .run(&["runtimes", "run", "forq", "Comment", "--repo", "calc", "--json"])
        .exits(0)
        .json();
    assert_eq!((&trial["answer"], &trial["costUsd"]), (&json!("It is commented."), &json!(0.006)));
    let diff = trial["diff"].as_str().unwrap();
    assert!(diff.ends_with("     return a * 2\n+# Sums.\n") && !diff.contains("pycache"), "{diff}");
    assert_eq!(project.git(&["status", "--short"]), "");

    install
        .run(&["runtimes", "run", "forq", "Comment"])
        .exits(0)
        .says("empty folder")
        .says("new file");
    let poor = install.env("FORQ_MAX_RUN_USD", "0.0001");
    poor.run(&["runtimes", "run", "forq", "Comment"]).exits(1).says("is spent");
    assert_eq!(leftovers(&poor), [] as [std::path::PathBuf; 0]);
}
