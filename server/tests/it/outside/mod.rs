//! forq against real coding agents, and what others have written of GitHub and boxd.
//! `scripts/test --all` installs them.

mod agents;
mod boxd;
mod config_schema;
mod description;
mod emulate;
mod gitea;
mod lfs;
mod openapi;
mod steps;
mod webhook_examples;

use std::path::{Path, PathBuf};

fn installed(name: &str) -> PathBuf {
    let folder =
        std::env::var("FORQ_OUTSIDE").expect("FORQ_OUTSIDE is set by `scripts/test --all`");
    Path::new(&folder).join(name)
}

fn json_in(file: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}
