//! Turns a command's output into log lines. Whole lines are redacted, so it does not matter where
//! the chunks end.

use async_trait::async_trait;
use forq_sandbox::{Output, Stream};
use forq_shared::{LogLevel, LogSource, tail};

use super::Log;
use super::steps::Steps;

pub const MAX_LINE_BYTES: usize = 8 << 10;
/// One chunk of output can hold thousands of short lines, and the queue counts only messages.
const LINES_PER_MESSAGE: usize = 256;
/// How much of a command's end is kept for evidence and error messages.
pub const TAIL_BYTES: usize = 6 << 10;

pub struct CommandLog {
    log: Log,
    /// `None` keeps the output out of the log, for a command that repeats another.
    source: Option<LogSource>,
    steps: Steps,
    stdout: Text,
    stderr: Text,
    both: String,
}

#[derive(Default)]
struct Text {
    unfinished_line: Vec<u8>,
    tail: String,
}

/// The end of a command's output.
pub struct Tails {
    pub stdout: String,
    pub both: String,
}

impl CommandLog {
    pub fn new(log: &Log, source: Option<LogSource>) -> Self {
        Self {
            log: log.clone(),
            source,
            steps: Steps::default(),
            stdout: Text::default(),
            stderr: Text::default(),
            both: String::new(),
        }
    }

    pub async fn finish(mut self) -> Tails {
        self.take(Stream::Stdout, b"\n").await;
        self.take(Stream::Stderr, b"\n").await;
        let end =
            |text: &str| tail(text, TAIL_BYTES).trim_end().trim_start_matches('\n').to_owned();
        Tails { stdout: end(&self.stdout.tail), both: end(&self.both) }
    }
}

#[async_trait]
impl Output for CommandLog {
    async fn take(&mut self, stream: Stream, bytes: &[u8]) {
        let text = if stream == Stream::Stdout { &mut self.stdout } else { &mut self.stderr };
        let room = MAX_LINE_BYTES + self.log.secrets.longest() + 1;
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            text.unfinished_line
                .extend(piece.iter().take(room.saturating_sub(text.unfinished_line.len())));
            if !piece.ends_with(b"\n") {
                continue;
            }
            let line = String::from_utf8_lossy(&text.unfinished_line);
            // A progress bar redraws its line after each carriage return.
            let shown = line.trim_end().rsplit('\r').next().unwrap_or_default();
            let redrawn = line.trim_end().len() - shown.len();
            let message =
                self.log.secrets.redact_head(shown, MAX_LINE_BYTES.saturating_sub(redrawn));
            text.unfinished_line.clear();
            keep_tail(&mut text.tail, &message);
            keep_tail(&mut self.both, &message);
            if let Some(source) = self.source.filter(|_| !message.is_empty()) {
                let (source, message) = match source {
                    LogSource::Agent => self.steps.read(message),
                    other => (other, message),
                };
                lines.push(self.log.line(LogLevel::Info, source, message));
            }
            if lines.len() >= LINES_PER_MESSAGE {
                self.log.send(std::mem::take(&mut lines)).await;
            }
        }
        self.log.send(lines).await;
    }
}

fn keep_tail(kept: &mut String, line: &str) {
    kept.extend([line, "\n"]);
    if kept.len() > 4 * TAIL_BYTES {
        *kept = tail(kept, TAIL_BYTES).to_owned();
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::log::Secrets;

    const SECRET: &str = "SECRET-0123456789";

    proptest! {
        #[test]
        fn no_part_of_a_secret_survives_wherever_chunks_and_lines_are_cut(
            filler in prop_oneof![0..20_usize, MAX_LINE_BYTES - 40..MAX_LINE_BYTES + 5],
            around in "[é\r x]{0,4}",
            repeats in 1..4_usize,
            chunk_bytes in 1..40_usize,
        ) {
            let output = format!("{}{around}{}{around}", "x".repeat(filler), SECRET.repeat(repeats));
            let (log, _reader) = Log::new(Secrets::new([SECRET]));
            let tails = tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
                let mut lines = CommandLog::new(&log, None);
                for chunk in output.as_bytes().chunks(chunk_bytes) {
                    lines.take(Stream::Stdout, chunk).await;
                }
                lines.finish().await
            });
            prop_assert!(!tails.both.contains(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit()), "{}", tail(&tails.both, 60));
        }
    }
}
