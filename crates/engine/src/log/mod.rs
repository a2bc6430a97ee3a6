//! A run's log. Every line passes through here, and loses its secrets on the way.

mod agent;
mod lines;
pub mod reading;
mod secrets;
mod steps;

use forq_shared::{LogLevel, LogLine, LogSource, NodeId};
use tokio::sync::{mpsc, oneshot};

pub use agent::{AgentLog, Heard};
pub use lines::{CommandLog, Tails};
pub use secrets::Secrets;

/// When the reader falls this far behind, commands wait.
const QUEUED_MESSAGES: usize = 32;

#[derive(Clone)]
pub struct Log {
    sender: mpsc::Sender<Message>,
    node: Option<NodeId>,
    pub secrets: Secrets,
}

enum Message {
    Lines(Vec<LogLine>),
    Flush(oneshot::Sender<()>),
}

pub struct LogReader(mpsc::Receiver<Message>);

impl Log {
    pub fn new(secrets: Secrets) -> (Self, LogReader) {
        let (sender, receiver) = mpsc::channel(QUEUED_MESSAGES);
        (Self { sender, node: None, secrets }, LogReader(receiver))
    }

    pub fn for_node(&self, node: &NodeId) -> Self {
        Self { node: Some(node.clone()), ..self.clone() }
    }

    fn line(&self, level: LogLevel, source: LogSource, message: String) -> LogLine {
        LogLine { level, source, message, node_id: self.node.clone() }
    }

    pub async fn info(&self, message: impl AsRef<str>) {
        self.say(LogLevel::Info, message.as_ref()).await;
    }

    pub async fn warn(&self, message: impl AsRef<str>) {
        self.say(LogLevel::Warn, message.as_ref()).await;
    }

    async fn say(&self, level: LogLevel, message: &str) {
        let line = |line| {
            self.line(level, LogSource::Forq, self.secrets.redact_head(line, lines::MAX_LINE_BYTES))
        };
        self.send(message.lines().map(line).collect()).await;
    }

    async fn send(&self, lines: Vec<LogLine>) {
        if !lines.is_empty() {
            // Without a reader the run is ending.
            let _ = self.sender.send(Message::Lines(lines)).await;
        }
    }

    /// Waits until the reader has dealt with every line so far.
    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let _ = self.sender.send(Message::Flush(done)).await;
        let _ = flushed.await;
    }
}

impl LogReader {
    /// Hands over all the lines that are waiting at once, until the last [`Log`] is dropped.
    pub async fn drain<E, F: Future<Output = Result<(), E>>>(
        mut self,
        mut take: impl FnMut(Vec<LogLine>) -> F,
    ) -> Result<(), E> {
        let mut messages = Vec::new();
        while self.0.recv_many(&mut messages, QUEUED_MESSAGES).await > 0 {
            let (mut lines, mut flushes) = (Vec::new(), Vec::new());
            for message in messages.drain(..) {
                match message {
                    Message::Lines(more) => lines.extend(more),
                    Message::Flush(done) => flushes.push(done),
                }
            }
            if !lines.is_empty() {
                take(lines).await?;
            }
            for done in flushes {
                let _ = done.send(());
            }
        }
        Ok(())
    }
}
