//! Whole runs: one beside mini-swe-agent, and batches of two sizes.

use std::process::Command;
use std::time::{Duration, Instant};

use forq_testkit::model::{Reply, StandInModel};
use forq_testkit::{Finished, Project};
use serde_json::json;

use crate::memory::{Memory, peak_of, peak_of_tree};
use crate::sample;
use crate::table::{Target, median, row};

const ROUNDS: usize = 7;

pub fn timed(mut command: Command) -> Duration {
    let started = Instant::now();
    Finished::from(command.output().unwrap()).exits(0);
    started.elapsed()
}

pub fn one_fix() {
    let (project, model) = (sample::project(), StandInModel::start(sample::model));
    let install = sample::forq().model(&model, "key");
    let forq = || install.command(&["fix", "--repo", project.path_str(), "add subtracts"]);
    let peers_model = StandInModel::start(|request| {
        let command = if request.turn() == 0 {
            sample::EDIT
        } else {
            "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
        };
        Reply::tool("bash", json!({ "command": command }))
    });
    let peers_project = sample::project();
    let peer = || mini_swe_agent(&peers_project, &peers_model, install.dir());

    // The first run of each warms the golden, and Python's caches.
    let times: Vec<_> = (0..=ROUNDS).map(|_| (timed(forq()), timed(peer()))).skip(1).collect();
    assert!(peers_project.git(&["diff"]).contains("$1 + $2"));
    let (ours, theirs) = times.into_iter().unzip();
    let (work, beside) = ("A proven `forq fix`", "mini-swe-agent, no sandbox, no proof");
    row(work, median(ours), beside, median(theirs), Target::TimesBetter(8.0));
    let ours = (0..ROUNDS).map(|_| peak_of_tree(forq())).max().unwrap();
    row(
        &format!("{work}, all processes"),
        ours,
        beside,
        peak_of_tree(peer()),
        Target::TimesBetter(5.0),
    );
}

fn mini_swe_agent(project: &Project, model: &StandInModel, home: &std::path::Path) -> Command {
    project.git(&["checkout", "-q", "."]);
    let mut mini = Command::new(
        std::env::var("FORQ_MINI_SWE_AGENT").expect("scripts/bench sets FORQ_MINI_SWE_AGENT"),
    );
    mini.args([
        "--model",
        "openai/gpt-4o",
        "--task",
        "add subtracts",
        "--yolo",
        "--exit-immediately",
    ]);
    mini.env_clear().current_dir(project.path()).env("PATH", "/usr/bin:/bin").env("HOME", home);
    mini.env("OPENAI_BASE_URL", model.base_url())
        .env("OPENAI_API_KEY", "key")
        .env("MSWEA_CONFIGURED", "true");
    // Its cost tracking fails with current versions of litellm.
    mini.env("MSWEA_COST_TRACKING", "ignore_errors");
    // It would otherwise download a price list.
    mini.env("LITELLM_LOCAL_MODEL_COST_MAP", "True").stdin(std::process::Stdio::null());
    mini
}

pub fn batches() {
    let ((small_time, small_memory), (large_time, large_memory)) = (burn_down(50), burn_down(500));
    row(
        "A batch of 500 proven fixes",
        large_time,
        "a batch of 50",
        small_time,
        Target::AtMost(11.0),
    );
    row(
        "The server's peak in that batch",
        large_memory,
        "in a batch of 50",
        small_memory,
        Target::AtMost(1.25),
    );
}

fn burn_down(issues: usize) -> (Duration, Memory) {
    let (project, model) = (sample::project(), StandInModel::start(sample::model));
    let install = sample::forq().model(&model, "key");
    let server = install.serve();
    sample::queue(&install, &project, issues + 1);
    install.run(&["implement", "calc", "1"]).exits(0);
    let time = timed(install.command(&["burndown", "calc", "--all"]));
    assert_eq!(project.forq_branches().len(), issues + 1);
    (time, peak_of(server.pid()))
}
