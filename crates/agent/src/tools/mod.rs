//! What the model can do. Results and errors alike are text for the model to act on.

mod edit;
mod files;
mod search;
mod shell;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::conversation::{Outcome, ToolCall};

const DEFINITIONS: &str = include_str!("definitions.json");
const NAMES: [&str; 5] = ["read", "search", "shell", "edit", "write"];
/// How many of [`NAMES`], from the first, can change nothing.
const READ_ONLY_COUNT: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("the arguments are not valid JSON ({0}). If they were cut off, send less at a time")]
    NotJson(serde_json::Error),
    #[error("{0}. Call a tool again, as its definition says")]
    BadCall(serde_json::Error),
    #[error("this session is read-only. Describe the change in your answer")]
    ReadOnly,
    #[error("the reply was cut off inside this call, so it was not run. Send less at a time")]
    CutOff,
    #[error("the user declined this. Do not try it another way: ask what they want")]
    Declined,
    #[error("the user declined this, and said: {0}")]
    Redirected(String),
    #[error("this needs permission, and nobody can give it. Describe the change in your answer")]
    NobodyToAsk,
    #[error("{0}")]
    BadPattern(#[from] regex::Error),
    #[error("{0}")]
    BadGlob(#[from] ignore::Error),
    #[error("it is not a UTF-8 text file of at most {} MiB. Use `shell`", files::MAX_FILE_BYTES >> 20)]
    NotText,
    #[error("the file ends at line {0}")]
    PastTheEnd(usize),
    #[error(transparent)]
    Edit(#[from] edit::EditError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub name: String,
    pub description: String,
    /// Kept as written, since models fill arguments in the order of the schema.
    pub parameters: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Shell { command: String, timeout_seconds: Option<u64> },
    Read { path: String, offset: Option<usize>, limit: Option<usize> },
    Search { pattern: Option<String>, path: Option<String>, glob: Option<String> },
    Edit { path: String, old: String, new: String },
    Write { path: String, content: String },
}

impl Tool {
    pub fn parse(ToolCall { name, arguments, .. }: &ToolCall) -> Result<Self, ToolError> {
        let arguments: Value = serde_json::from_str(arguments).map_err(ToolError::NotJson)?;
        // A list would be read by position, and shown to watchers as no arguments at all.
        let arguments = if arguments.is_object() { arguments } else { json!({}) };
        serde_json::from_value(json!({ name: arguments })).map_err(ToolError::BadCall)
    }
}

pub struct Toolbox {
    directory: PathBuf,
    is_read_only: bool,
}

impl Toolbox {
    pub fn new(directory: &Path, is_read_only: bool) -> Self {
        Self { directory: directory.to_owned(), is_read_only }
    }

    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// Of the tools that the model is offered.
    pub fn names(&self) -> Vec<&'static str> {
        let count = if self.is_read_only { READ_ONLY_COUNT } else { NAMES.len() };
        NAMES.into_iter().take(count).collect()
    }

    pub fn definitions(&self) -> Vec<Definition> {
        let mut definitions: Vec<Definition> =
            serde_json::from_str(DEFINITIONS).unwrap_or_default();
        definitions.retain(|it| self.names().contains(&it.name.as_str()));
        definitions
    }

    pub async fn run(&self, tool: &Tool) -> Result<Outcome, ToolError> {
        let locate = |path: &str| self.directory.join(path);
        let text = match tool {
            Tool::Read { path, offset, limit } => files::read(&locate(path), *offset, *limit),
            Tool::Search { pattern, path, glob } => {
                // Without any `./`, which no glob would match.
                let root = PathBuf::from_iter(&locate(path.as_deref().unwrap_or_default()));
                search::search(&self.directory, &root, pattern.as_deref(), glob.as_deref()).await
            }
            Tool::Edit { path, old, new } => edit::edit(&locate(path), old, new),
            Tool::Write { path, content } => files::write(&locate(path), content),
            Tool::Shell { command, timeout_seconds } => {
                return Ok(shell::run(&self.directory, command, *timeout_seconds).await?);
            }
        };
        text.map(Outcome::success)
    }
}
