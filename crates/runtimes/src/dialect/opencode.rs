//! `opencode run --format json`. It tells of a call only once that has ended.

use serde_json::Value;

use super::{Said, call, text};

pub fn read(frame: &Value) -> Vec<Said> {
    let owned = |pointer| text(frame, pointer).to_owned();
    match text(frame, "/type") {
        "step_start" => vec![Said::Session(owned("/sessionID"))],
        "text" => vec![Said::Text(owned("/part/text"))],
        "tool_use" => {
            let id = owned("/part/callID");
            let is_error = text(frame, "/part/state/status") == "error";
            let output = owned(if is_error { "/part/state/error" } else { "/part/state/output" });
            vec![
                call(&id, text(frame, "/part/tool"), frame.pointer("/part/state/input")),
                Said::Output { id, text: output, is_error },
            ]
        }
        "error" => {
            let message = Some(owned("/error/data/message")).filter(|it| !it.is_empty());
            vec![Said::Failure(message.unwrap_or_else(|| owned("/error/name")))]
        }
        _ => Vec::new(),
    }
}
