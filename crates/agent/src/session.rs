//! Saved conversations. They live under `HOME`, which a fork of a fork inherits.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::args::AgentArgs;
use crate::conversation::Conversation;
use crate::error::AgentError;

/// Safe to use as a file name.
#[derive(Debug, Clone)]
pub struct SessionId(String);

impl FromStr for SessionId {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let is_valid = (1..=128).contains(&id.len())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        is_valid
            .then(|| Self(id.to_owned()))
            .ok_or("use up to 128 letters, digits, `.`, `_` or `-`")
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub struct Session {
    pub id: SessionId,
    /// None if nobody named the session, and either nobody sees its id or there is no home.
    path: Option<PathBuf>,
    fingerprint: String,
}

#[derive(Serialize, Deserialize)]
struct Transcript<C> {
    /// Of the model, tools and system prompt under which the replies were given.
    fingerprint: String,
    messages: C,
}

impl Session {
    pub fn new(
        args: &AgentArgs,
        home: Option<String>,
        fingerprint: String,
    ) -> Result<Self, AgentError> {
        let named = args.named_session();
        let id = named.cloned().unwrap_or_else(|| SessionId(Uuid::new_v4().to_string()));
        let home = home.filter(|home| !home.is_empty());
        if named.is_some() && home.is_none() {
            return Err(AgentError::NoHome);
        }
        let path = home
            .filter(|_| named.is_some() || args.shows_session())
            .map(|home| Path::new(&home).join(format!(".local/state/forq/sessions/{id}.json")));
        Ok(Self { id, path, fingerprint })
    }

    pub fn is_saved(&self) -> bool {
        self.path.as_deref().is_some_and(Path::exists)
    }

    pub fn load(&self) -> Result<Conversation, AgentError> {
        let path = self.path.as_ref().ok_or(AgentError::NoHome)?;
        let mut saved: Transcript<Conversation> = fs::read(path)
            .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?))
            .map_err(|source| AgentError::Resume { path: path.clone(), source })?;
        if saved.fingerprint != self.fingerprint {
            saved.messages.make_portable();
        }
        Ok(saved.messages)
    }

    pub fn save(&self, messages: &Conversation) -> Result<(), AgentError> {
        let Some(path) = &self.path else { return Ok(()) };
        replace(path, &Transcript { fingerprint: self.fingerprint.clone(), messages })
            .map_err(|source| AgentError::Save { path: path.clone(), source })
    }
}

/// By renaming, so that an agent killed midway leaves the previous step whole.
fn replace(path: &Path, transcript: &impl Serialize) -> io::Result<()> {
    if let Some(directory) = path.parent() {
        DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    }
    let draft = path.with_extension("draft");
    fs::write(&draft, serde_json::to_vec(transcript)?)?;
    fs::rename(draft, path)
}
