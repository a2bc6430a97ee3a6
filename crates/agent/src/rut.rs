//! Notices a model that is getting nowhere, before it spends the whole budget.

use std::collections::HashMap;

use crate::conversation::{Outcome, ToolCall};
use crate::error::AgentError;
use crate::tools::Tool;

const MAX_USELESS_REPLIES: u32 = 4;
const WARN_AT_REPEATS: u32 = 3;
const MAX_REPEATS: u32 = 5;
const WARNING: &str = "\n[This same call keeps failing, and nothing has changed since. Do not \
    repeat it: try another way, or say in your answer what stops you.]";

#[derive(Default)]
pub struct Rut {
    /// In a row, with no well-formed call.
    useless_replies: u32,
    /// Of each call, since something last changed.
    failures: HashMap<(String, String), u32>,
}

impl Rut {
    pub fn note_reply(&mut self) {
        self.useless_replies += 1;
    }

    /// Adds a warning to the outcome of a call that keeps failing.
    pub fn note_call(&mut self, call: &ToolCall, tool: Option<&Tool>, outcome: &mut Outcome) {
        if tool.is_some() {
            self.useless_replies = 0;
        }
        if outcome.is_error {
            let key = (call.name.clone(), call.input().to_string());
            let count = self.failures.entry(key).or_default();
            *count += 1;
            if *count >= WARN_AT_REPEATS {
                outcome.text.push_str(WARNING);
            }
        } else if !matches!(tool, Some(Tool::Read { .. } | Tool::Search { .. })) {
            self.failures.clear();
        }
    }

    pub fn check(&self) -> Result<(), AgentError> {
        if self.useless_replies >= MAX_USELESS_REPLIES {
            return Err(AgentError::Incoherent(self.useless_replies));
        }
        match self.failures.iter().find(|(_, count)| **count >= MAX_REPEATS) {
            Some(((tool, _), &times)) => Err(AgentError::Stuck { tool: tool.clone(), times }),
            None => Ok(()),
        }
    }
}
