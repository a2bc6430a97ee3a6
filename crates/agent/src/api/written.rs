//! Tool calls that a model wrote as text, as happens when its server does not parse them.

use serde_json::Value;

use super::text_at;
use crate::conversation::{Reply, ToolCall};
use crate::tools::Tool;

const OPEN: &str = "<tool_call>";
const CLOSE: &str = "</tool_call>";
const MARKUP: [&str; 5] = [OPEN, "<function=", "<invoke name=", "<TOOLCALL>", "[TOOL_CALLS]"];

/// Only a reply that is a call, or ends in tagged calls: an answer that quotes one runs nothing.
pub fn calls(text: &str) -> Option<Reply> {
    let unfenced = text.strip_prefix("```").and_then(|it| it.strip_suffix("```"));
    if let Some(call) = call(unfenced.map_or(text, |it| it.trim_start_matches("json"))) {
        return Some(Reply { calls: vec![call], ..Reply::default() });
    }
    let (remark, tagged) = text.split_once(OPEN).filter(|_| has_markup(text))?;
    let calls = tagged.split(OPEN).map(|it| call(it.trim_end().strip_suffix(CLOSE)?));
    Some(Reply {
        text: remark.trim().to_owned(),
        calls: calls.collect::<Option<_>>()?,
        original: None,
    })
}

/// Whether a line outside any code block starts like a call.
pub fn has_markup(text: &str) -> bool {
    let mut lines = text.split("```").step_by(2).flat_map(str::lines);
    lines.any(|line| MARKUP.iter().any(|markup| line.trim_start().starts_with(markup)))
}

fn call(json: &str) -> Option<ToolCall> {
    let written: Value = serde_json::from_str(json).ok()?;
    let arguments = ["arguments", "parameters", "input"].iter().find_map(|key| written.get(key))?;
    let call = ToolCall::new(None, text_at(&written, "/name"), Some(arguments));
    Tool::parse(&call).is_ok().then_some(call)
}
