//! Copy-on-write forks that confine untrusted commands.
//!
//! A [`Sandbox`] keeps goldens. A golden is a [`Snapshot`], which never changes and can be forked
//! any number of times. A [`Fork`] runs commands, one at a time, and can be sealed into a further
//! snapshot.

pub mod boxd;
mod command;
mod driver;
mod error;
mod guest;
pub mod local;
mod package_sources;
mod protocol;
pub mod tunnel;

use std::process::ExitCode;
use std::sync::Arc;

use async_trait::async_trait;

pub use command::*;
pub use error::{Error, Result};

/// The working directory of every command.
pub const WORKSPACE: &str = "/workspace";
/// `$HOME` in a fork. With the workspace, it is what a snapshot keeps.
pub const HOME: &str = "/forq/home";
/// Where a fork finds the read-only files that the sandbox was opened with.
pub const TOOLS: &str = "/etc/forq";
/// Where a command that was given a [`Gateway`] reaches it, on the fork's own loopback.
pub const GATEWAY_PORT: u16 = 18787;
/// Where the relay beside an application also takes connections, for [`Fork::publish`].
pub const PUBLIC_PORT: u16 = 18788;

/// Call this first in `main`. It gives an exit code if this process was started as a part of a fork.
pub fn run_if_requested() -> Option<ExitCode> {
    guest::run_if_requested().or_else(tunnel::relay_if_requested).or_else(boxd::bridge_if_requested)
}

/// A golden's name becomes a folder's, or part of a host name.
fn plain_name(name: &str) -> Result<&str> {
    let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if is_plain && (1..=40).contains(&name.len()) {
        Ok(name)
    } else {
        Err(Error::BadName(name.to_owned()))
    }
}

#[async_trait]
pub trait Sandbox: Send + Sync {
    /// Changes when goldens that were built before may no longer work, as with another Python.
    fn fingerprint(&self) -> &str;

    /// How many forks can run at once, where something else than this machine sets a limit.
    fn most_forks(&self) -> Option<usize> {
        None
    }

    /// An empty fork that is thrown away like any other.
    async fn blank(&self) -> Result<Box<dyn Fork>>;

    /// An empty fork that becomes the golden `name` when it is sealed.
    async fn start_golden(&self, name: &str) -> Result<Box<dyn Fork>>;

    /// The same, but a fork of the golden `parent`, if that is there.
    async fn continue_golden(&self, name: &str, parent: &str) -> Result<Option<Box<dyn Fork>>>;

    /// What it takes on disk beyond its parent.
    async fn golden_bytes(&self, name: &str) -> Result<u64>;

    async fn golden(&self, name: &str) -> Result<Option<Arc<dyn Snapshot>>>;

    /// Removes a golden unless it is in use or another stands on it, and says whether it is gone.
    async fn remove_golden(&self, name: &str) -> Result<bool>;

    /// Removes the forks of processes that were killed.
    async fn remove_orphans(&self) -> Result<()>;

    /// Waits until the forks and snapshots that were dropped have left nothing behind.
    async fn settle(&self);
}

#[async_trait]
pub trait Snapshot: Send + Sync {
    async fn fork(&self) -> Result<Box<dyn Fork>>;
}

/// Dropping a fork destroys it: its processes end at once, and its files go soon after.
#[async_trait]
pub trait Fork: Send {
    /// Runs a command to its end. Whatever it started ends with it.
    async fn exec(&mut self, command: Command, output: &mut dyn Output) -> Result<Exit>;

    /// Stops the fork and keeps its files.
    async fn seal(self: Box<Self>) -> Result<Arc<dyn Snapshot>>;

    /// Opens [`PUBLIC_PORT`] to the internet, and gives its URL, if the fork can have one.
    async fn publish(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    async fn capture(&mut self, command: Command) -> Result<(Exit, Captured)> {
        let mut captured = Captured::default();
        Ok((self.exec(command, &mut captured).await?, captured))
    }

    /// The first `max_bytes` of a regular file, if there is one. Links resolve inside the fork.
    async fn read(&mut self, path: &str, max_bytes: usize) -> Result<Option<Vec<u8>>> {
        let command = Command::shell(r#"test -f "$1" && exec head -c "$2" -- "$1""#);
        let (exit, captured) = self.capture(command.args([path, &max_bytes.to_string()])).await?;
        Ok(exit.succeeded().then_some(captured.stdout))
    }

    /// Writes a file, and the folders above it.
    async fn write(&mut self, path: &str, content: Vec<u8>) -> Result<()> {
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        let command = Command::shell(r#"{ test -d "$1" || mkdir -p -- "$1"; } && exec cat >"$2""#);
        let (exit, captured) =
            self.capture(command.args([folder, path]).stdin_bytes(content)).await?;
        if exit.succeeded() {
            Ok(())
        } else {
            Err(Error::Write { path: path.to_owned(), cause: captured.errors() })
        }
    }
}
