//! Notices a model that is getting nowhere, before it spends the whole budget.

use std::collections::{HashMap, HashSet};

use crate::conversation::{Outcome, ToolCall};
use crate::error::AgentError;

const MAX_USELESS_REPLIES: u32 = 4;
const WARN_AT_REPEATS: u32 = 3;
const MAX_REPEATS: u32 = 6;
const WARNING: &str = "\n[You keep making this same call, and learn nothing new from it. Do not \
    repeat it: try another way, or say in your answer what stops you.]";

#[derive(Default)]
pub struct Rut {
    /// In a row, with no well-formed call.
    useless_replies: u32,
    seen: HashSet<Step>,
    /// Since the last step that was new.
    repeats: HashMap<Step, u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Step {
    tool: String,
    input: String,
    /// None for a failure, whose text tends to differ by no more than a timing.
    output: Option<String>,
}

impl Rut {
    pub fn note_reply(&mut self) {
        self.useless_replies += 1;
    }

    /// Adds a warning to the outcome of a call that keeps coming back.
    pub fn note_call(&mut self, call: &ToolCall, is_well_formed: bool, outcome: &mut Outcome) {
        if is_well_formed {
            self.useless_replies = 0;
        }
        let step = Step {
            tool: call.name.clone(),
            input: call.input().to_string(),
            output: (!outcome.is_error).then(|| outcome.text.clone()),
        };
        if self.seen.insert(step.clone()) {
            self.repeats.clear();
        }
        let count = self.repeats.entry(step).or_default();
        *count += 1;
        if *count >= WARN_AT_REPEATS {
            outcome.text.push_str(WARNING);
        }
    }

    pub fn check(&self) -> Result<(), AgentError> {
        if self.useless_replies >= MAX_USELESS_REPLIES {
            return Err(AgentError::Incoherent(self.useless_replies));
        }
        match self.repeats.iter().find(|(_, count)| **count >= MAX_REPEATS) {
            Some((step, &times)) => Err(AgentError::Stuck { tool: step.tool.clone(), times }),
            None => Ok(()),
        }
    }
}
