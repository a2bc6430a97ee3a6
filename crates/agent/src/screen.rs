//! What goes to which stream in each output format, and the question before a change.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use crate::agent::{Agent, Answer};
use crate::args::{AgentArgs, Mode, OutputFormat};
use crate::command::Console;
use crate::error::AgentError;
use crate::frames::Frames;
use crate::input::Input;
use crate::progress::{self, printable};
use crate::tools::Tool;
use crate::watcher::{Event, Verdict, Watcher};

/// Lines that reach a terminal closer together than this were not typed one by one.
const BURST_GAP: Duration = Duration::from_millis(20);

pub struct Screen {
    pub input: Input,
    pub is_terminal: bool,
    stdout: Box<dyn Write + Send>,
    stderr: Box<dyn Write + Send>,
    format: OutputFormat,
    frames: Frames,
    may_ask: bool,
    /// Why standard output took no more.
    broken: Option<io::Error>,
}

impl Screen {
    pub fn new(args: &AgentArgs, Console { stdin, stdout, stderr, is_terminal }: Console) -> Self {
        let may_ask = match args.mode() {
            Mode::Once => is_terminal,
            Mode::Stream => false,
            Mode::Chat => true,
        };
        Self {
            input: Input::new(stdin),
            is_terminal,
            stdout,
            stderr,
            format: args.output_format,
            frames: Frames { session_id: args.named_session().map(ToString::to_string) },
            may_ask,
            broken: None,
        }
    }

    pub fn open(&mut self, agent: &Agent) {
        self.frames.session_id = Some(agent.session.id.to_string());
        if self.format == OutputFormat::StreamJson {
            self.print(&self.frames.init(agent).to_string());
        }
    }

    /// Says how a turn ended.
    pub fn close_turn(
        &mut self,
        ended: Result<&Answer, &AgentError>,
        replies: u32,
        took: Duration,
    ) {
        let mut result = self.frames.result(ended.err(), replies, took);
        match (self.format, ended) {
            (OutputFormat::Text, Ok(answer)) => self.print(&printable(&answer.text)),
            (OutputFormat::StreamJson, Ok(answer)) => {
                self.print(&self.frames.answer(answer).to_string());
            }
            (OutputFormat::Text, Err(error)) => self.warn(&error.to_string()),
            _ => {}
        }
        if let (OutputFormat::Json, Value::Object(fields)) = (self.format, &mut result) {
            fields.insert("result".to_owned(), json!(ended.ok().map(|answer| &answer.text)));
        }
        if self.format != OutputFormat::Text {
            self.print(&result.to_string());
        }
    }

    /// Reports an error outside any turn, and returns the exit status.
    pub fn give_up(&mut self, error: &AgentError) -> u8 {
        self.close_turn(Err(error), 0, Duration::ZERO);
        if self.format != OutputFormat::Text {
            self.warn(&error.to_string());
        }
        error.exit_status()
    }

    /// Fails once nobody reads standard output.
    pub fn check(&mut self) -> Result<(), AgentError> {
        self.broken.take().map(AgentError::io("write to standard output")).map_or(Ok(()), Err)
    }

    pub fn warn(&mut self, warning: &str) {
        self.say(&printable(&format!("forq agent: {warning}\n")));
    }

    /// To standard error. The work goes on if nobody is watching.
    pub fn say(&mut self, text: &str) {
        let _ = self.stderr.write_all(text.as_bytes());
    }

    /// The lines that a terminal has ready: the rest of a paste, or what was typed ahead.
    pub async fn waiting_lines(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        while self.is_terminal
            && let Ok(Ok(Some(line))) = timeout(BURST_GAP, self.input.line()).await
        {
            lines.push(line);
        }
        lines
    }

    fn print(&mut self, line: &str) {
        let written = self.stdout.write_all(format!("{line}\n").as_bytes());
        if let Err(error) = written.and_then(|()| self.stdout.flush()) {
            self.broken = Some(error);
        }
    }
}

impl Watcher for Screen {
    fn show(&mut self, event: Event<'_>) {
        if self.format == OutputFormat::StreamJson
            && let Some(frame) = self.frames.step(event)
        {
            return self.print(&frame.to_string());
        }
        for line in progress::lines(event) {
            self.say(&format!("{line}\n"));
        }
    }

    async fn ask(&mut self, change: &Tool, always: &str) -> Verdict {
        if !self.may_ask {
            return Verdict::NobodyToAsk;
        }
        // What was typed before the question is no answer to it.
        if !self.waiting_lines().await.is_empty() {
            self.warn("ignored what was typed before this question");
        }
        self.say(&progress::proposal(change));
        self.say(&format!(
            "Allow this? [y]es, [N]o, [a]lways for {always}, or say what to do instead: "
        ));
        let answer = self.input.line().await.ok().flatten();
        if answer.is_none() || !self.is_terminal {
            self.say("\n");
        }
        let Some(answer) = answer else { return Verdict::NobodyToAsk };
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Verdict::Yes,
            "a" | "always" => Verdict::Always,
            "" | "n" | "no" => Verdict::No(None),
            _ if self.is_terminal => Verdict::No(Some(answer)),
            // Written before the question was, so it is the next prompt.
            _ => {
                self.input.put_back(&answer);
                Verdict::NobodyToAsk
            }
        }
    }
}
