//! The `shell` tool: one command, bounded in time and in output.

use std::collections::VecDeque;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use forq_shared::Provider;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::conversation::Outcome;

const DEFAULT_SECONDS: u64 = 180;
const MAX_SECONDS: u64 = 1_800;
/// A daemon that left the process group can hold the pipe open for ever.
const LAST_OUTPUT_WAIT: Duration = Duration::from_millis(200);
const HEAD_BYTES: usize = 8_000;
const TAIL_BYTES: usize = 16_000;

/// What the command printed, and how it ended unless that was well.
pub async fn run(directory: &Path, command: &str, seconds: Option<u64>) -> io::Result<Outcome> {
    let seconds = seconds.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS);
    let (mut child, mut pipe) = spawn(directory, command)?;
    let group = ProcessGroup(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
    let mut output = Output::default();

    let finished = timeout(Duration::from_secs(seconds), async {
        tokio::select! {
            status = child.wait() => status,
            () = output.fill_from(&mut pipe) => child.wait().await,
        }
    })
    .await;
    drop(group);
    let _ = timeout(LAST_OUTPUT_WAIT, output.fill_from(&mut pipe)).await;

    let text = output.into_text();
    let ending = match finished {
        Ok(Ok(status)) if status.success() => return Ok(Outcome::success(text)),
        Ok(status) => status?.to_string(),
        Err(_) => format!("killed after {seconds} s; raise timeout_seconds if it needs longer"),
    };
    Ok(Outcome { text: format!("{}\n[{ending}]", text.trim_end()), is_error: true })
}

/// Standard output and error share one pipe, which keeps their order.
fn spawn(directory: &Path, command: &str) -> io::Result<(Child, Receiver)> {
    let (reader, writer) = io::pipe()?;
    // Models write bash, but a minimal system has only sh.
    let shell = if Path::new("/bin/bash").exists() { "/bin/bash" } else { "/bin/sh" };
    let mut process = Command::new(shell);
    for provider in Provider::ALL.iter().map(|it| it.as_str().to_uppercase()) {
        process
            .env_remove(format!("{provider}_API_KEY"))
            .env_remove(format!("{provider}_BASE_URL"));
    }
    let child = process
        .args(["-c", command])
        .current_dir(directory)
        .envs([("GIT_EDITOR", "true"), ("GIT_TERMINAL_PROMPT", "0")])
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .process_group(0)
        .spawn()?;
    Ok((child, Receiver::from_owned_fd(reader.into())?))
}

/// Kills what is left of a command when dropped.
struct ProcessGroup(Option<Pid>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // It fails when nothing is left.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

/// The start and the end of a stream of any length.
#[derive(Default)]
struct Output {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted: usize,
}

impl Output {
    async fn fill_from(&mut self, pipe: &mut Receiver) {
        let mut chunk = Vec::with_capacity(64 << 10);
        while let Ok(1..) = pipe.read_buf(&mut chunk).await {
            let (head, tail) = chunk.split_at(chunk.len().min(HEAD_BYTES - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            let excess = self.tail.len().saturating_sub(TAIL_BYTES);
            self.tail.drain(..excess);
            self.omitted += excess;
            chunk.clear();
        }
    }

    fn into_text(mut self) -> String {
        if self.omitted > 0 {
            self.head.extend(format!("\n[{} bytes left out]\n", self.omitted).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
