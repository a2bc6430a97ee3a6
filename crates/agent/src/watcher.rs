//! Whoever follows a turn: what they are told, and what they are asked.

use crate::conversation::{Outcome, ToolCall};
use crate::tools::Tool;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// What the model said on its way to the answer.
    Remark(&'a str),
    /// The agent's own words, on a retry, a compaction or a refusal.
    Notice(&'a str),
    /// A malformed call has no tool.
    Call(&'a ToolCall, Option<&'a Tool>),
    Outcome(&'a ToolCall, Option<&'a Tool>, &'a Outcome),
    /// The turn was stopped before this call had an outcome.
    Abandoned(&'a ToolCall),
}

pub enum Verdict {
    Yes,
    /// Yes, and to all of its kind from now on.
    Always,
    /// With what the person wants instead, if they said.
    No(Option<String>),
    NobodyToAsk,
}

pub trait Watcher {
    fn show(&mut self, event: Event<'_>);

    /// `always` is what that answer would allow.
    async fn ask(&mut self, _change: &Tool, _always: &str) -> Verdict {
        Verdict::NobodyToAsk
    }
}

/// Takes each line of progress, and cannot be asked.
pub struct Onlooker<'a>(pub &'a (dyn Fn(&str) + Sync));

impl Watcher for Onlooker<'_> {
    fn show(&mut self, event: Event<'_>) {
        crate::progress::lines(event).iter().for_each(|line| (self.0)(line));
    }
}
