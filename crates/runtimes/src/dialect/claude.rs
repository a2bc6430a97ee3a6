//! Claude Code nests tool results in `user` frames. Coven's contract gives them frames of their own.

use serde_json::Value;

use super::{Said, call, items, text};

pub fn read(frame: &Value) -> Vec<Said> {
    let is_set = |key| frame.get(key).is_some_and(|value| value == true);
    match (text(frame, "/type"), text(frame, "/subtype")) {
        ("system", "init") => vec![Said::Session(text(frame, "/session_id").to_owned())],
        ("system", "api_retry") => {
            vec![Said::Warning(format!("Asking the model again after: {}", text(frame, "/error")))]
        }
        ("assistant", _) => items(frame, "/message/content").filter_map(block).collect(),
        ("user", _) => items(frame, "/message/content").filter_map(result).collect(),
        ("tool_result", _) => result(frame).into_iter().collect(),
        // Claude Code calls a failed request to the model a `success`, with `is_error`.
        ("result", subtype) if is_set("is_error") => {
            let causes = ["/error", "/result", "/errors/0"].map(|pointer| text(frame, pointer));
            let cause = causes.into_iter().find(|cause| !cause.is_empty());
            vec![Said::Failure(cause.unwrap_or(subtype).to_owned())]
        }
        _ => Vec::new(),
    }
}

fn block(block: &Value) -> Option<Said> {
    match text(block, "/type") {
        "text" => Some(Said::Text(text(block, "/text").to_owned())),
        "tool_use" => Some(call(text(block, "/id"), text(block, "/name"), block.get("input"))),
        _ => None,
    }
}

fn result(block: &Value) -> Option<Said> {
    let parts = items(block, "/content").map(|part| text(part, "/text"));
    (text(block, "/type") == "tool_result").then(|| Said::Output {
        id: text(block, "/tool_use_id").to_owned(),
        text: text(block, "/content").to_owned() + &parts.collect::<Vec<_>>().join("\n"),
        is_error: block.get("is_error").is_some_and(|value| value == true),
    })
}
