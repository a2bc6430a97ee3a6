//! What people see. Every function here returns or writes text that is safe for a terminal.

pub mod backlog;
pub mod batch;
pub mod board;
pub mod checks;
pub mod config;
pub mod cost;
mod diff;
mod evidence;
pub mod layout;
pub mod live;
pub mod next_steps;
pub mod plan;
pub mod progress;
pub mod runtimes;
pub mod summary;
pub mod terminal;
pub mod tree;
pub mod triage;

pub use diff::diff;
