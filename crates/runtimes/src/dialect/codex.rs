//! `codex exec --json`. It reports errors that it goes on from; only `turn.failed` is the end.

use serde_json::Value;

use super::{Said, call, items, text};

pub fn read(frame: &Value) -> Vec<Said> {
    let item = frame.get("item").unwrap_or(&Value::Null);
    let owned = |pointer| text(frame, pointer).to_owned();
    let id = owned("/item/id");
    let command = || call(&id, "shell", Some(item));
    match (text(frame, "/type"), text(item, "/type")) {
        ("thread.started", _) => vec![Said::Session(owned("/thread_id"))],
        ("turn.failed", _) => vec![Said::Failure(owned("/error/message"))],
        ("error", _) => vec![Said::Warning(owned("/message"))],
        ("item.completed", "error") => vec![Said::Warning(owned("/item/message"))],
        ("item.completed", "agent_message") => vec![Said::Text(owned("/item/text"))],
        ("item.started", "command_execution") => vec![command()],
        ("item.completed", "command_execution") => {
            let is_error = text(item, "/status") != "completed";
            let text = owned("/item/aggregated_output");
            vec![command(), Said::Output { id, text, is_error }]
        }
        ("item.completed", "file_change") => {
            let paths: Vec<_> = items(item, "/changes").map(|it| text(it, "/path")).collect();
            let action = format!("edit {}", paths.join(", "));
            let is_error = text(item, "/status") != "completed";
            let output = Said::Output { id: id.clone(), text: String::new(), is_error };
            vec![Said::Call { id, action }, output]
        }
        _ => Vec::new(),
    }
}
