//! Both sides of the Coven contract: forq launches coven-code, and a daemon launches forq.

use forq_shared::{LogSource, Outcome};
use forq_testkit::model::{Reply, StandInModel};
use serde_json::{Value, json};

use crate::desk::*;
use crate::scenario::*;

/// Its binary cannot be had for tests, so this prints the frames that its source documents.
fn coven_code() -> String {
    let calls = ["one", "two"].map(|id| {
        let call = json!({ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": format!("echo {id}") } });
        json!({ "type": "assistant", "message": { "role": "assistant", "content": [call] }, "stop_reason": null })
    });
    let results = ["two", "one"].map(|id| {
        json!({ "type": "tool_result", "tool_use_id": id, "content": [{ "type": "text", "text": id }], "is_error": false })
    });
    let said = json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": "Done." }] }, "stop_reason": "end_turn" });
    let ended = json!({ "type": "result", "subtype": "success", "is_error": false, "num_turns": 2, "error": null });
    let frames = calls.iter().chain(&results).chain([&said, &ended]);
    let frames: String = frames.map(|frame| format!("{frame}\n")).collect();
    format!(
        r#"#!/bin/sh
case "$*" in *"--permission-mode bypass-permissions"*"--print --input-format stream-json --output-format stream-json --session-id "*) ;; *) exit 2 ;; esac
python3 -c 'import json; frame = json.loads(input()); assert frame["type"] == frame["message"]["role"] == "user"' || exit
if [ $FORQ_STAGE = reproduce ]; then {REPRODUCE}
else {FIX}
fi
cat <<'FRAMES'
{frames}FRAMES
"#
    )
}

#[tokio::test]
async fn coven_codes_frames_become_steps_with_their_own_output() {
    let model = StandInModel::start(|_| Reply::text("Not asked."));
    let install =
        forq().env("ANTHROPIC_BASE_URL", model.base_url()).env("ANTHROPIC_API_KEY", "key");
    install.program_on_path("coven-code", &coven_code());
    let project = calculator_with("actions: {agent: coven-code@1.0.2}");
    let desk = Desk::open(install, &project, 1).await;
    let id = desk.implement(1).await;
    let (events, run) = (desk.events(&id).await, desk.ended(&id).await);
    assert_eq!(
        (run.outcome(), run.agent),
        (Some(Outcome::Proven), Some("coven-code@1.0.2".into()))
    );
    let log = events.iter().map(message).collect::<Vec<_>>().join("|");
    assert!(log.contains("$ echo two|two|$ echo one|one|Done."), "{log}");
    assert_eq!(lines_from(&events, LogSource::Agent), ["Done."; 2]);
}

#[test]
fn a_coven_daemon_can_launch_forq_from_its_manifest() {
    let manifest: Value =
        serde_json::from_str(include_str!("../../../../crates/runtimes/registry/forq/1.0.0.json"))
            .unwrap();
    let adapter = &manifest["adapters"][0];
    let words = |pointer: &str| match adapter.pointer(pointer).unwrap() {
        Value::Array(words) => words.iter().map(|word| word.as_str().unwrap()).collect(),
        word => vec![word.as_str().unwrap()],
    };
    let model = StandInModel::start(|_| Reply::text("Hello."));
    let install = forq().model(&model, "key");
    let frame = json!({ "type": "user", "message": { "role": "user", "content": "Hi" } });
    let launch = |mode: &str, tail: &[Vec<&str>]| {
        let flags = [words("/model_flag"), vec!["m1"], words("/sandbox/flag"), words(mode)];
        let system = [words("/system_prompt_flag"), vec!["agent"]];
        let args = [flags.concat(), system.concat(), tail.concat()].concat();
        install.run_with_stdin(&args, format!("{frame}\n")).exits(0).says("Hello.");
    };
    for (mode, [one_shot, stream]) in
        [("/sandbox/full", ["a", "b"]), ("/sandbox/read_only", ["c", "d"])]
    {
        launch(mode, &[words("/non_interactive_prompt_prefix_args"), vec!["--", "Hi"]]);
        launch(mode, &[words("/interactive_prompt_prefix_args"), vec!["--", "Hi"]]);
        for (prefix, flag) in
            [("init_prefix_args", "session_id_flag"), ("resume_prefix_args", "resume_flag")]
        {
            let [prefix, named] =
                [prefix, flag].map(|key| words(&format!("/continuity_args/{key}")));
            launch(mode, &[prefix, named, vec![one_shot, "--", "Hi"]]);
            let named = words(&format!("/stream_args/{flag}"));
            launch(mode, &[words("/stream_args/prefix_args"), named, vec![stream]]);
        }
    }
    assert!(model.requests().iter().all(|request| request.body["model"] == "m1"));
}
