//! Turns what an agent prints, in any dialect, into the same log entries.

use async_trait::async_trait;
use forq_runtimes::{Dialect, Said};
use forq_sandbox::{Output, Stream, WORKSPACE};
use forq_shared::{LogLevel, LogLine, LogSource, abridged};

use super::lines::{MAX_LINE_BYTES, TAIL_BYTES};
use super::{CommandLog, Log, Tails};

/// A frame can hold a whole file. A longer one is logged as text, and cut.
const MAX_FRAME_BYTES: usize = 4 << 20;
const MAX_STEP_LINE_BYTES: usize = 500;
const MAX_WAITING_CALLS: usize = 64;
const MAX_SESSION_BYTES: usize = 128;

#[derive(Default)]
pub struct Heard {
    pub last_words: Option<String>,
    /// Why it gave up, by its own account.
    pub failure: Option<String>,
    pub session: Option<String>,
    /// The end of what it printed besides its frames.
    pub output: String,
}

pub struct AgentLog {
    log: Log,
    dialect: Dialect,
    /// Takes all that is no frame.
    plain: CommandLog,
    unfinished_line: Vec<u8>,
    /// Calls that have given no output yet.
    waiting: Vec<Call>,
    /// The call that the log ends with. Output must follow its own call, to be folded into it.
    last_logged: Option<String>,
    heard: Heard,
}

struct Call {
    id: String,
    action: String,
    is_logged: bool,
}

impl AgentLog {
    pub fn new(log: &Log, dialect: Dialect) -> Self {
        Self {
            log: log.clone(),
            dialect,
            plain: CommandLog::new(log, Some(LogSource::Agent)),
            unfinished_line: Vec::new(),
            waiting: Vec::new(),
            last_logged: None,
            heard: Heard::default(),
        }
    }

    pub async fn finish(mut self) -> Heard {
        self.take(Stream::Stdout, b"\n").await;
        let unseen = self.waiting.iter().filter(|call| !call.is_logged);
        self.log.send(unseen.map(|call| self.step(LogSource::Tool, &call.action)).collect()).await;
        let Tails { stdout, both } = self.plain.finish().await;
        let printed = [stdout, both.clone()].into_iter().find(|words| !words.is_empty());
        Heard { last_words: self.heard.last_words.or(printed), output: both, ..self.heard }
    }

    async fn hear(&mut self, said: Said) {
        let lines = match said {
            Said::Line(line) => return self.print(Stream::Stdout, (line + "\n").as_bytes()).await,
            Said::Session(id) => {
                // It will be an argument.
                let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
                let is_id = id.starts_with(|c: char| c.is_ascii_alphanumeric())
                    && id.len() <= MAX_SESSION_BYTES
                    && id.chars().all(is_plain);
                return self.heard.session = is_id.then_some(id);
            }
            Said::Call { id, action } => self.call(id, &action),
            Said::Output { id, text, is_error } => self.output(&id, &text, is_error),
            Said::Text(text) if text.trim().is_empty() => return,
            Said::Text(text) => {
                self.heard.last_words = Some(self.log.secrets.redact_head(text.trim(), TAIL_BYTES));
                self.words(LogLevel::Info, &text)
            }
            Said::Warning(text) => self.words(LogLevel::Warn, &text),
            Said::Failure(cause) => {
                let first = cause.trim().lines().next().unwrap_or_default();
                self.heard.failure = Some(self.log.secrets.redact_head(first, MAX_STEP_LINE_BYTES));
                self.words(LogLevel::Warn, &cause)
            }
        };
        self.log.send(lines).await;
    }

    async fn print(&mut self, stream: Stream, bytes: &[u8]) {
        self.last_logged = None;
        self.plain.take(stream, bytes).await;
    }

    fn words(&mut self, level: LogLevel, text: &str) -> Vec<LogLine> {
        self.last_logged = None;
        let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let shown = lines.map(|line| self.log.secrets.redact_head(line, MAX_LINE_BYTES));
        shown.map(|line| self.log.line(level, LogSource::Agent, line)).collect()
    }

    /// A call is logged at once, unless that would part another from its output.
    fn call(&mut self, id: String, action: &str) -> Vec<LogLine> {
        // It has gone on after all.
        self.heard.failure = None;
        if self.waiting.len() >= MAX_WAITING_CALLS || self.waiting.iter().any(|it| it.id == id) {
            return Vec::new();
        }
        let (first, more) = action.trim().split_once('\n').map_or((action, ""), |it| (it.0, " …"));
        let action = first.trim().replace(&format!("{WORKSPACE}/"), "") + more;
        let is_logged = self.last_logged.is_none();
        let line = is_logged.then(|| self.step(LogSource::Tool, &action));
        self.last_logged.get_or_insert_with(|| id.clone());
        self.waiting.push(Call { id, action, is_logged });
        line.into_iter().collect()
    }

    fn output(&mut self, id: &str, text: &str, is_error: bool) -> Vec<LogLine> {
        let Some(call) = self.waiting.extract_if(.., |call| call.id == id).next() else {
            return Vec::new();
        };
        // A file's text, and the news that an edit was made, say nothing that the diff does not.
        let is_routine = ["read ", "edit ", "write "].iter().any(|it| call.action.starts_with(it));
        let shown = abridged(if is_routine && !is_error { "" } else { text });
        let follows_its_call = self.last_logged.take().is_some_and(|last| last == id);
        let needs_call = !call.is_logged || !(follows_its_call || shown.is_empty());
        let call = needs_call.then(|| self.step(LogSource::Tool, &call.action));
        call.into_iter().chain(shown.iter().map(|it| self.step(LogSource::Output, it))).collect()
    }

    fn step(&self, source: LogSource, text: &str) -> LogLine {
        let message = self.log.secrets.redact_head(text, MAX_STEP_LINE_BYTES);
        self.log.line(LogLevel::Info, source, message)
    }
}

#[async_trait]
impl Output for AgentLog {
    async fn take(&mut self, stream: Stream, bytes: &[u8]) {
        if stream == Stream::Stderr || self.dialect == Dialect::Plain {
            return self.print(stream, bytes).await;
        }
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            let room = MAX_FRAME_BYTES.saturating_sub(self.unfinished_line.len());
            self.unfinished_line.extend(piece.iter().take(room));
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished_line);
                for said in self.dialect.read(String::from_utf8_lossy(&line).trim_end()) {
                    self.hear(said).await;
                }
            }
        }
    }
}
