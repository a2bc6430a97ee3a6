//! The starter file and the JSON Schema.

use forq_config::{RepoFiles, json_schema, parse, recipe, starter};
use forq_shared::ForqConfig;
use proptest::prelude::*;
use serde_json::json;

#[test]
fn the_starter_changes_nothing_even_with_its_keys_uncommented() {
    for name in ["Cargo.toml", "go.mod", "setup.py", "package.json"] {
        let text = if name == "package.json" { r#"{"scripts": {"test": "jest"}}"# } else { "" };
        let files = RepoFiles {
            paths: vec![name.to_owned(), "test_a.py".to_owned(), "a.rs".to_owned()],
            contents: [(name.to_owned(), text.to_owned())].into(),
        };
        let written = starter(&files, None).unwrap();
        let keys = ["install", "build", "timeout", "auto", "agent", "run_usd", "day_usd"];
        let uncommented = keys.iter().fold(written.clone(), |text, key| {
            text.replace(&format!("# {key}:"), &format!("{key}:"))
        });
        let plain = ForqConfig::default();
        for text in [written, uncommented] {
            let read = parse(text.as_bytes()).unwrap();
            assert_eq!(recipe(&read, &files), recipe(&plain, &files), "{text}");
            assert_eq!((&read.actions, &read.funding), (&plain.actions, &plain.funding));
        }
    }
}

#[test]
fn the_schema_has_defaults_and_descriptions() {
    let schema = json_schema();
    let key = |section: &str, name: &str| schema["properties"][section]["properties"][name].clone();
    let defaults =
        [("test", "timeout"), ("triage", "auto"), ("actions", "width"), ("funding", "run_usd")]
            .map(|(section, name)| key(section, name)["default"].clone());
    assert_eq!(json!(defaults), json!(["10m", false, 3, 3.0]));
    assert!(key("golden", "port")["description"].as_str().unwrap().contains("port"));
}

proptest! {
    #[test]
    fn a_given_test_command_is_read_back_exactly(command in "[!-~][ -~\n\té]{0,12}[!-~]") {
        let written = starter(&RepoFiles::default(), Some(&command)).unwrap();
        prop_assert_eq!(parse(written.as_bytes()).unwrap().test.command, Some(command));
    }
}
