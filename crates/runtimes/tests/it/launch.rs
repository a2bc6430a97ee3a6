use std::sync::Arc;

use forq_runtimes::{LaunchRequest, ModelAccess, Registry, Runtime, SessionUse};
use forq_shared::ModelApi;
use serde_json::{Value, json};

use crate::{load, manifest, problems};

const ACCESS: ModelAccess = ModelAccess {
    gateway: "http://gateway",
    token: "token",
    model: "lab/big/m1",
    api: ModelApi::Chat,
};
const REQUEST: LaunchRequest = LaunchRequest {
    system_prompt: "RULES",
    prompt: "TASK",
    reading: &[],
    home: "/home",
    model: Some(ACCESS),
    session: SessionUse::New("s1"),
};

fn runtime(fields: Value) -> Arc<Runtime> {
    load(&[("mine.json", &manifest(fields))]).get(&"mine".into()).unwrap()
}

fn args(runtime: &Runtime, request: LaunchRequest) -> String {
    runtime.launch(&request).args.join(" ")
}

#[test]
fn every_shipped_agent_has_its_profile_and_can_resume() {
    let registry = Registry::load(None);
    assert_eq!(registry.all().count(), 6);
    for agent in registry.all() {
        assert!(agent.needs_model() && agent.can_resume(), "{}", agent.id());
    }
}

#[test]
fn a_plain_command_needs_no_model_but_is_told_of_one() {
    let plain = runtime(json!({}));
    assert!(!plain.needs_model() && !plain.can_resume());
    let launch = plain.launch(&LaunchRequest { model: None, prompt: "a\0b", ..REQUEST });
    assert_eq!(launch.args, ["--", "RULES\n\na\u{fffd}b"]);
    assert!(launch.env.is_empty() && launch.stdin.is_empty());

    let env: Vec<_> = plain.launch(&REQUEST).env.iter().map(|(k, v)| format!("{k}={v}")).collect();
    assert_eq!(
        env,
        ["OPENAI_API_KEY=token", "OPENAI_BASE_URL=http://gateway/v1", "FORQ_MODEL=lab/big/m1"]
    );
}

#[test]
fn arguments_come_in_covens_order() {
    let full = runtime(json!({
        "nonInteractivePromptPrefixArgs": ["run"],
        "promptFlag": "--ask",
        "system_prompt_flag": "--rules",
        "model_flag": "--ignored",
        "model_arg_template": "-c model={model}",
        "sandbox": { "fullArgs": ["--yes"], "read_only_args": ["--no"] },
        "capabilities": { "preassignedSessionId": true },
        "continuity_args": { "init_prefix_args": ["new"], "session_id_flag": "--id", "resume_prefix_args": ["again"] },
    }));
    for (session, tail) in
        [(SessionUse::New("s1"), "new --id s1"), (SessionUse::Resume("s1"), "again s1")]
    {
        let expected = format!("-c model=big/m1 --yes --rules RULES {tail} --ask=TASK");
        assert_eq!(args(&full, LaunchRequest { session, ..REQUEST }), expected);
    }
}

#[test]
fn a_model_id_that_could_pass_for_a_flag_is_replaced() {
    let model = Some(ModelAccess { model: "--help", ..ACCESS });
    let request = LaunchRequest { model, system_prompt: "", ..REQUEST };
    assert_eq!(args(&runtime(json!({ "model_flag": "-m" })), request), "-m model -- TASK");
}

#[test]
fn a_profile_says_what_a_manifest_cannot() {
    let profile = json!({
        "prompt": "stdin",
        "args": ["--json"],
        "apis": [{ "api": "chat-completions", "env": { "KEY": "{token}" } }],
        "files": { "{home}/mine.toml": ["url = {gateway}"] },
    });
    let registry = load(&[
        ("mine.json", &manifest(json!({}))),
        ("../forq-profiles/mine.json", &profile.to_string()),
        ("../forq-profiles/aider.json", r#"{ "promt": "stdin" }"#),
    ]);
    let launch = registry.get(&"mine".into()).unwrap().launch(&REQUEST);
    assert_eq!((launch.args, launch.stdin), (vec!["--json".to_owned()], b"RULES\n\nTASK".to_vec()));
    let env: Vec<_> = launch.env.iter().map(|(k, v)| format!("{k}={v}")).collect();
    assert_eq!(env, ["KEY=token", "FORQ_MODEL=lab/big/m1"]);
    assert_eq!(launch.files, [("/home/mine.toml".to_owned(), "url = http://gateway\n".to_owned())]);
    assert!(problems(&registry)[0].contains("unknown field `promt`"));
}
