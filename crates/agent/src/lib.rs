//! forq's own coding agent: a tool-using loop over chat completions or Anthropic Messages.

mod agent;
mod api;
mod args;
mod command;
mod compaction;
mod conversation;
mod error;
mod frames;
mod input;
mod model;
mod modes;
mod permission;
mod progress;
mod rut;
mod screen;
mod session;
mod tools;
mod watcher;

pub use agent::Agent;
pub use args::AgentArgs;
pub use command::{Console, Signal, run, run_on};
pub use error::AgentError;
pub use frames::{FrameError, InputFrame};
