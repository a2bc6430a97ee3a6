//! The demo's repository, its queue of issues, and the scripted model that works on them.

mod model;
mod queue;
mod repository;
mod scripts;
mod verdicts;

use std::io;
use std::path::PathBuf;

pub use model::{MODEL, ScriptedModel};
pub use queue::issues;
pub use repository::create_repository;

#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error(
        "cannot create the demo's repository in {path}: {source}. Use an empty, writable directory"
    )]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot run git: {0}. Install git, and put it on PATH")]
    NoGit(io::Error),
    #[error("git could not create the demo's repository: {0}. It needs git 2.28 or later")]
    Git(String),
    #[error("the demo's model cannot listen on 127.0.0.1: {0}. Check that loopback is up")]
    Listen(io::Error),
}
