//! The JSON Lines of the Coven runtime contract, in both directions.

use std::time::Duration;

use serde_json::{Value, json};

use crate::agent::{Agent, Answer};
use crate::conversation::{Outcome, ToolCall};
use crate::error::AgentError;
use crate::watcher::Event;

/// One line of `--input-format stream-json`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum InputFrame {
    /// Starts a turn.
    User(String),
    /// Words to take as the model's own. They start nothing.
    Prefill(String),
}

#[derive(Debug, thiserror::Error)]
pub enum FrameError {
    #[error("it is not JSON ({0})")]
    NotJson(#[from] serde_json::Error),
    #[error("it is not a `user` or an `assistant` frame")]
    NotAMessage,
    #[error("its `content` has no text")]
    NoText,
}

impl std::str::FromStr for InputFrame {
    type Err = FrameError;

    fn from_str(line: &str) -> Result<Self, FrameError> {
        let frame: Value = serde_json::from_str(line)?;
        let kind = frame.get("type");
        let message = match kind.map(Value::as_str) {
            None => &frame,
            Some(Some("user" | "assistant")) => frame.get("message").unwrap_or(&frame),
            Some(_) => return Err(FrameError::NotAMessage),
        };
        let with_text = match message.get("role").or(kind).and_then(Value::as_str) {
            Some("user") => Self::User,
            Some("assistant") => Self::Prefill,
            _ => return Err(FrameError::NotAMessage),
        };
        let text = crate::api::texts(message.get("content")).join("\n");
        if text.trim().is_empty() { Err(FrameError::NoText) } else { Ok(with_text(text)) }
    }
}

/// Makes the frames of one session.
pub struct Frames {
    /// Unknown if the agent could not start, and none was named.
    pub session_id: Option<String>,
}

impl Frames {
    pub fn init(&self, agent: &Agent) -> Value {
        json!({
            "type": "system",
            "subtype": "init",
            "cwd": agent.toolbox.directory().to_string_lossy(),
            "session_id": self.session_id,
            "tools": agent.toolbox.names(),
            "model": agent.model.id(),
            "agent_mode": null,
            "permission": null,
        })
    }

    /// None for what is not part of the conversation.
    pub fn step(&self, event: Event<'_>) -> Option<Value> {
        Some(match event {
            Event::Notice(_) => return None,
            Event::Remark(text) => self.assistant(&text_block(text), None),
            Event::Call(call, _) => self.assistant(&call.as_block(), None),
            Event::Outcome(call, _, outcome) => self.tool_result(call, outcome),
            Event::Abandoned(call) => self.tool_result(call, &call.outcome),
        })
    }

    pub fn answer(&self, answer: &Answer) -> Value {
        let stop_reason = if answer.is_cut_off { "max_tokens" } else { "end_turn" };
        self.assistant(&text_block(&answer.text), Some(stop_reason))
    }

    pub fn result(&self, error: Option<&AgentError>, replies: u32, took: Duration) -> Value {
        let subtype = match error {
            None => "success",
            Some(AgentError::Interrupted) => "error_cancelled",
            Some(_) => "error_during_execution",
        };
        json!({
            "type": "result",
            "subtype": subtype,
            "duration_ms": u64::try_from(took.as_millis()).unwrap_or(u64::MAX),
            "is_error": error.is_some(),
            "num_turns": replies,
            "session_id": self.session_id,
            "error": error.map(ToString::to_string),
        })
    }

    fn tool_result(&self, call: &ToolCall, outcome: &Outcome) -> Value {
        json!({
            "type": "tool_result",
            "tool_use_id": call.id,
            "content": [text_block(&outcome.text)],
            "is_error": outcome.is_error,
            "session_id": self.session_id,
        })
    }

    fn assistant(&self, block: &Value, stop_reason: Option<&str>) -> Value {
        json!({
            "type": "assistant",
            "message": { "role": "assistant", "content": [block] },
            "session_id": self.session_id,
            "stop_reason": stop_reason,
        })
    }
}

pub fn text_block(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}
