use std::io;
use std::path::PathBuf;

use forq_gateway::{ModelFailure, ProviderError};

use crate::input::MAX_INPUT_MIB;

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("there is no prompt. Give it as an argument or on standard input")]
    NoPrompt,
    #[error(
        "the prompt is over {MAX_INPUT_MIB} MiB. Put the bulk in a file, and name that instead"
    )]
    InputTooLong,
    #[error("--input-format stream-json needs --output-format stream-json")]
    StreamNeedsStream,
    #[error(
        "the prompt does not fit the model's context, even with all else removed. Shorten it, or \
         use a model with more room. The cause: {0}"
    )]
    DoesNotFit(ModelFailure),
    #[error("the model's provider declined to answer. Reword the task, or use another model")]
    Refused,
    #[error(
        "the model made the same `{tool}` call {times} times, and got no further. Narrow the \
         task, or use a stronger model"
    )]
    Stuck { tool: String, times: u32 },
    #[error(transparent)]
    Provider(#[from] ProviderError),
    #[error(transparent)]
    Model(#[from] ModelFailure),
    #[error("the work was not finished after {0} turns. Raise --max-turns, or narrow the task")]
    OutOfTurns(u32),
    #[error(
        "the model's last {0} replies were empty, cut off or malformed. Set FORQ_MODEL to a \
         model that can call tools"
    )]
    Incoherent(u32),
    #[error("HOME is not set, so there is nowhere to keep the session. Set HOME")]
    NoHome,
    #[error(
        "cannot resume the session in {path}: {source}. Check the id, or start one with --session-id"
    )]
    Resume { path: PathBuf, source: io::Error },
    #[error("cannot save the session in {path}: {source}. Set HOME to a writable directory")]
    Save { path: PathBuf, source: io::Error },
    #[error("cannot {action}: {source}")]
    Io { action: &'static str, source: io::Error },
    #[error("interrupted")]
    Interrupted,
}

impl AgentError {
    /// 2 for wrong usage.
    pub(crate) fn exit_status(&self) -> u8 {
        if matches!(self, Self::NoPrompt | Self::StreamNeedsStream) { 2 } else { 1 }
    }

    pub(crate) fn io(action: &'static str) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { action, source }
    }
}
