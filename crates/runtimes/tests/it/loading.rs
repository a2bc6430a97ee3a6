use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::{adapter, added, load, manifest, problems};

#[test]
fn a_manifest_loads_as_editors_save_it() {
    let text = manifest(json!({ "id": " Mine ", "from_the_future": 1, "prompt_flag": null }));
    let text = format!("\u{feff}{}\r\n", text.replace(',', ",\r\n"));
    let registry = load(&[("Mine.JSON", &text), ("notes.txt", "not a manifest")]);
    assert_eq!(problems(&registry), [""; 0]);
    assert_eq!(registry.reports()[0].unknown_keys, ["adapters[0].from_the_future"]);
    assert_eq!(registry.get(&"MINE".into()).unwrap().executable(), "my-agent");
}

#[test]
fn broken_files_stop_no_other_and_are_named_when_an_agent_is_missing() {
    let registry = load(&[
        ("a.json", "{ oops"),
        ("b.json", &manifest(json!({}))),
        ("c.json", &manifest(json!({ "executable": "second" }))),
        ("d.json", &manifest(json!({ "id": "forq" }))),
        ("e.json", r#"{"adapters":[]}"#),
        ("f.json", &" ".repeat(2 << 20)),
        ("g.json", &"[".repeat(100_000)),
        ("h.json", &json!({ "adapters": [adapter(json!({})), adapter(json!({}))] }).to_string()),
    ]);
    assert_eq!(added(&registry), ["my-agent"]);
    let error = registry.get(&"other".into()).unwrap_err().to_string();
    for expected in [
        "Choose one of: forq, claude-code, opencode, aider, codex-cli, coven-code, mine",
        "a.json: it is not JSON",
        "c.json: the id `mine` is taken",
        "d.json: the id `forq` is taken",
        "e.json: it must be",
        "at most 1 MiB",
        "g.json: it is not JSON",
        "h.json: adapters[1].id is used twice",
    ] {
        assert!(error.contains(expected), "{expected} in {error}");
    }
}

#[test]
fn every_violation_is_reported_in_one_pass() {
    let registry = load(&[(
        "bad.json",
        &manifest(json!({
            "id": "claude",
            "label": 7,
            "executable": "/bin/agent",
            "install_hint": null,
            "non_interactive_prompt_prefix_args": "run",
            "prompt_flag": " ",
            "model_arg_template": "--model",
            "model_id_transform": "shout",
            "version": "1.02.0",
            "sandbox": { "flag": "--mode", "full_args": ["--yes"] },
            "capabilities": { "stream": true, "preassigned_session_id": true, "think": "yes" },
            "continuity_args": {},
        })),
    )]);
    let violations = problems(&registry);
    let mut fields: Vec<_> = violations
        .iter()
        .filter_map(|it| it.strip_prefix("adapters[0].")?.split(' ').next())
        .collect();
    fields.sort();
    assert_eq!(
        fields.join(" "),
        "capabilities.think continuity_args executable id install_hint label model_arg_template \
         model_id_transform non_interactive_prompt_prefix_args prompt_flag sandbox.flag \
         sandbox.read_only_args stream_args stream_args.session_id_flag version"
    );
}

const KEYS: &[&str] = &[
    "id",
    "executable",
    "sandbox",
    "capabilities",
    "stream",
    "stream_args",
    "continuity_args",
    "flag",
    "full_args",
    "version",
    "model_arg_template",
    "session_id_flag",
    "promptFlag",
];

fn object_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((select(KEYS), values), 0..4).prop_map(Value::from_iter)
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        ".{0,6}".prop_map(Value::from)
    ];
    leaf.prop_recursive(2, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            object_of(inner)
        ]
    })
}

proptest! {
    #[test]
    fn any_adapter_either_loads_or_is_explained(fields in object_of(any_json())) {
        let registry = load(&[("any.json", &manifest(fields))]);
        prop_assert_eq!(added(&registry).is_empty(), !problems(&registry).is_empty());
        prop_assert!(registry.all().all(|it| !it.executable().is_empty() && !it.executable().contains('/')));
    }
}
