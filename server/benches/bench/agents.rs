//! One scripted edit by each agent, launched as forq launches it, but with no sandbox.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use forq_runtimes::{LaunchRequest, ModelAccess, Registry, Runtime, SessionUse};
use forq_testkit::agents::{program_folders, search_and_replace, shell};
use forq_testkit::model::{Reply, Request, StandInModel};
use forq_testkit::{Finished, Project};

use crate::sample;
use crate::table::{Target, median, row};

const ROUNDS: usize = 5;

fn script(request: &Request) -> Reply {
    let line = |sign| format!("add() {{ sum=$(($1 {sign} $2)); }}\n");
    match shell(request, sample::EDIT) {
        Some(_) if request.turn() > 0 => Reply::text("Done."),
        Some(call) => call,
        None => Reply::text(search_and_replace("add.sh", &line('-'), &line('+'))),
    }
}

pub fn one_edit() {
    let (model, project) = (StandInModel::start(script), sample::project());
    let time_of = |id: &str| {
        let (agent, home) =
            (Registry::load(None).get(&id.into()).unwrap(), tempfile::tempdir().unwrap());
        let home = home.path().to_str().unwrap();
        // The first round fills the agent's caches.
        median(
            (0..=ROUNDS)
                .map(|_| edit(&agent, &model, &project, home))
                .collect::<Vec<_>>()
                .split_off(1),
        )
    };
    let ours = time_of("forq");
    for peer in ["claude-code", "codex", "opencode", "aider"] {
        row("One edit by `forq agent`", ours, peer, time_of(peer), Target::TimesBetter(10.0));
    }
}

fn edit(agent: &Runtime, model: &StandInModel, project: &Project, home: &str) -> Duration {
    project.git(&["checkout", "-q", "."]);
    let (url, session) = (model.base_url(), uuid::Uuid::new_v4().to_string());
    let gateway = url.trim_end_matches("/v1");
    let launch = agent.launch(&LaunchRequest {
        system_prompt: "",
        prompt: "Make add.sh add.",
        reading: &[],
        home,
        model: Some(ModelAccess { gateway, token: "key", model: "m1", api: agent.apis()[0] }),
        session: SessionUse::New(&session),
    });
    for (path, content) in &launch.files {
        project.write(path, content);
    }
    // claude-code refuses to bypass its permissions as root, which a fork never is.
    let args = launch.args.iter().flat_map(|arg| match arg.as_str() {
        "bypassPermissions" => vec!["acceptEdits", "--allowedTools=Bash"],
        arg => vec![arg],
    });
    let outer = std::env::var_os("PATH").unwrap();
    let path =
        std::env::join_paths(program_folders().into_iter().chain(std::env::split_paths(&outer)));
    let mut command =
        Command::new(if agent.is_forq() { env!("CARGO_BIN_EXE_forq") } else { agent.executable() });
    command.args(args).current_dir(project.path()).env_clear().envs(launch.env);
    command.env("PATH", path.unwrap()).env("HOME", home);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

    let started = Instant::now();
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(&launch.stdin).unwrap();
    let finished = Finished::from(child.wait_with_output().unwrap());
    let time = started.elapsed();
    assert!(project.git(&["diff"]).contains("$1 + $2"), "{}: {finished:?}", agent.id());
    time
}
