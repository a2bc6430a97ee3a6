//! The real coding agents that `scripts/test --all` installs, and what a model says to each.

use std::path::PathBuf;

use serde_json::json;

use crate::model::{Reply, Request};

/// The folders that hold their programs.
pub fn program_folders() -> Vec<PathBuf> {
    let outside = std::env::var("FORQ_OUTSIDE").expect("the scripts set FORQ_OUTSIDE");
    let npm = ["claude-code", "opencode", "codex"].map(|name| format!("{name}/node_modules/.bin"));
    npm.into_iter()
        .chain(["aider/bin".to_owned()])
        .map(|it| PathBuf::from(&outside).join(it))
        .collect()
}

/// Calls whichever shell tool the agent has offered. aider offers none.
pub fn shell(request: &Request, command: &str) -> Option<Reply> {
    request.tools().iter().find_map(|tool| match tool.as_str() {
        "shell" => Some(Reply::shell(command)),
        "Bash" | "bash" => {
            Some(Reply::tool(tool, json!({ "command": command, "description": "Work" })))
        }
        "exec_command" => Some(Reply::tool(tool, json!({ "cmd": command, "login": false }))),
        _ => None,
    })
}

/// aider's way to change a file. With an empty `old`, it makes one.
pub fn search_and_replace(path: &str, old: &str, new: &str) -> String {
    format!("{path}\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n\n")
}
