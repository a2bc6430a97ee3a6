//! The JSON Schema of `forq.yml` in a real validator, beside forq's own reading. JSON is also YAML.

use std::process::Command;

use serde_json::{Value, json};

use super::installed;
use crate::scenario::forq;

const VALIDATE: &str =
    "const [schema, files] = process.argv.slice(1).map((text) => JSON.parse(text));
    const isValid = new (require('ajv'))({ strict: true, allowUnionTypes: true }).compile(schema);
    console.log(JSON.stringify(files.map((file) => isValid(file))));";

#[test]
fn the_schema_and_the_check_agree_on_good_and_bad_files() {
    let good = [
        json!(null),
        json!({"golden": null, "test": {"command": null}, "funding": {"mode": null}}),
        json!({
            "golden": {"branch": "main", "install": "npm ci", "build": false, "start": "npm start",
                "port": 3000, "env": {"TZ": "UTC", "N": 1}, "deploy": {"auto": true}},
            "test": {"command": "npm test", "junit": "report.xml", "timeout": "1h 30m", "protected": ["e2e/**"]},
            "triage": {"auto": false, "min_confidence": 0.7},
            "actions": {"agent": ["forq", "aider"], "strategy": "single-shot", "width": 3,
                "max_attempts": 8, "trigger_label": "forq", "max_open_prs": 0},
            "funding": {"mode": "owner-funded", "run_usd": 0.5, "day_usd": 25},
        }),
        json!({"actions": {"max-attempts": 2, "maxOpenPrs": 1}, "test": {"timeout": 90, "protected": "e2e/"}}),
    ];
    let bad = [
        json!([]),
        json!({"tests": {}}),
        json!({"test": "make"}),
        json!({"test": {"comand": "make"}}),
        json!({"test": {"command": ""}}),
        json!({"test": {"timeout": "soon"}}),
        json!({"test": {"timeout": 0}}),
        json!({"golden": {"port": 70000}}),
        json!({"golden": {"env": {"1A": "b"}}}),
        json!({"triage": {"auto": "maybe"}}),
        json!({"triage": {"minConfidence": 70}}),
        json!({"actions": {"strategy": "fast"}}),
        json!({"actions": {"width": 1.5}}),
        json!({"actions": {"agent": []}}),
        json!({"funding": {"run-usd": -1}}),
    ];
    let (install, files) = (forq(), [&good[..], &bad].concat());
    let schema = install.run(&["config", "schema"]).exits(0).stdout;
    let mut node = Command::new("node");
    node.args(["-e", VALIDATE, &schema, &json!(files).to_string()]).current_dir(installed("ajv"));
    let output = node.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let verdicts: Value = serde_json::from_slice(&output.stdout).unwrap();

    for (place, file) in files.iter().enumerate() {
        let is_good = place < good.len();
        assert_eq!(verdicts[place], is_good, "{file}");
        std::fs::write(install.dir().join("file.yml"), file.to_string()).unwrap();
        install.run(&["config", "check", "file.yml"]).exits(i32::from(!is_good));
    }
}
