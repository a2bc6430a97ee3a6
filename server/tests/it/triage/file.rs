//! `forq triage --file`.

use super::*;
use crate::scenario::forq;

const EXPORT: &str = r#"{"number": 9, "title": "An empty input crashed the parser", "state": "OPEN"}
{"number": 2, "title": "Dark mode", "body": null}
{"number": 4, "title": "Parser crashes on empty input", "state": "CLOSED"}
"#;

#[test]
fn it_needs_no_server_no_key_and_no_data() {
    let forq = forq();
    let lines = forq.run_with_stdin(&["triage", "--file", "-", "--json"], EXPORT).exits(0).stdout;
    let found = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let found = Vec::from_iter(found.map(|it| json!([it["number"], it["similar"]])));
    assert_eq!(json!(found), json!([[9, [4]], [2, []], [4, []]]));

    let saved = format!("\u{feff}{}", EXPORT.replace('\n', "\r\n\r\n"));
    assert_eq!(forq.run_with_stdin(&["triage", "--file", "-", "--json"], saved).stdout, lines);
    forq.run_with_stdin(&["triage", "--file", "-"], EXPORT)
        .exits(0)
        .says("#4 ")
        .says("No model judged");
    forq.run_with_stdin(&["triage", "--file", "-"], format!("{EXPORT}oops")).says("line 4");
    assert!(!forq.data_dir().exists());
}
