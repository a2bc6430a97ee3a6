//! A run as it happens, on stderr.

use std::collections::HashMap;
use std::pin::pin;

use anstyle::{AnsiColor, Style};
use chrono::Utc;
use forq_shared::{
    EventBody, LogLevel, LogLine, LogSource, RunEvent, RunStatus, Timestamp, TreeNode,
    TreeNodeStatus, head,
};
use futures::{Stream, TryStreamExt};

use super::layout::{between, width};
use super::live::{LiveArea, REDRAW_EVERY};
use super::terminal::{self, ACCENT, BAD, CAUTION, FAINT, PLAIN, STRONG, paint};
use super::tree::standing;
use crate::Failure;

const TIME_WIDTH: usize = 8;
const MAX_STATUS_BYTES: usize = 400;
/// Tells attempts apart where their lines mingle.
const ATTEMPT_COLOURS: [AnsiColor; 4] =
    [AnsiColor::Green, AnsiColor::Magenta, AnsiColor::Blue, AnsiColor::Yellow];

/// Something that happened, in a run or in a replay.
pub struct Step {
    at: Timestamp,
    body: EventBody,
}

impl From<RunEvent> for Step {
    fn from(event: RunEvent) -> Self {
        Self { at: event.at, body: event.body }
    }
}

impl From<LogLine> for Step {
    fn from(line: LogLine) -> Self {
        Self { at: Utc::now(), body: EventBody::Log(line) }
    }
}

/// Shows `steps` until they end. Without `verbose`, the output of installs, tests and an
/// agent's tools only passes through a status line, and only on a terminal.
pub async fn follow(
    steps: impl Stream<Item = Result<impl Into<Step>, Failure>>,
    verbose: bool,
) -> Result<(), Failure> {
    let (mut progress, animated) =
        (Progress { verbose, ..Progress::default() }, LiveArea::is_possible());
    let mut steps = pin!(steps);
    let mut redraw = tokio::time::interval(REDRAW_EVERY);
    loop {
        tokio::select! {
            step = steps.try_next() => match step? {
                Some(step) => progress.show(step.into()),
                None => break,
            },
            _ = redraw.tick(), if animated => progress.draw_status(),
        }
    }
    progress.write("");
    Ok(())
}

#[derive(Default)]
struct Progress {
    verbose: bool,
    started: Option<Timestamp>,
    /// The newest line of output that is not kept on the screen.
    passing_line: String,
    attempts: HashMap<u32, TreeNodeStatus>,
    status: LiveArea,
}

impl Progress {
    fn show(&mut self, step: Step) {
        let elapsed = between(*self.started.get_or_insert(step.at), step.at);
        let time = paint(FAINT, &format!("{elapsed:>TIME_WIDTH$}"));
        match step.body {
            EventBody::Status { status, message } if !status.is_terminal() => {
                let unnamed = if status == RunStatus::Queued { "Queued" } else { status.as_str() };
                let phase = terminal::line(message.as_deref().unwrap_or(unnamed));
                self.write(&format!("{time} {} {}", paint(ACCENT, "●"), paint(STRONG, &phase)));
            }
            EventBody::Tree { node, .. } if node.attempt > 0 => self.attempt(&time, &node),
            EventBody::Log(line) => self.log(&line),
            // The summary tells how it ended.
            _ => {}
        }
    }

    /// One line when it starts, and one when it ends.
    fn attempt(&mut self, time: &str, node: &TreeNode) {
        if self.attempts.insert(node.attempt, node.status) == Some(node.status) {
            return;
        }
        let (style, mark, word) = standing(node);
        let news = match node.parent_id.as_ref().filter(|_| node.depth > 1) {
            _ if node.status != TreeNodeStatus::Exploring => format!("is {word}"),
            Some(parent) => format!("goes on from attempt {}", terminal::line(parent.as_str())),
            None => "starts".to_owned(),
        };
        let name = paint(attempt_style(node.attempt).bold(), &format!("Attempt {}", node.attempt));
        let hypothesis = node.hypothesis.as_ref().filter(|_| node.status != TreeNodeStatus::Pruned);
        let hypothesis =
            hypothesis.map(|it| format!(": {}", terminal::line(it))).unwrap_or_default();
        self.write(&format!("{time} {} {name} {news}{hypothesis}", paint(style, mark)));
    }

    fn log(&mut self, line: &LogLine) {
        if self.verbose || !is_background(line) {
            return log_lines(line).iter().for_each(|line| self.write(line));
        }
        let message = terminal::program_output(&line.message);
        if let Some(last) = message.lines().rfind(|line| !line.trim().is_empty()) {
            self.passing_line = terminal::line(head(last, MAX_STATUS_BYTES));
        }
    }

    fn write(&mut self, line: &str) {
        self.passing_line.clear();
        self.status.note(line);
    }

    fn draw_status(&mut self) {
        let elapsed = self.started.map(|start| between(start, Utc::now())).unwrap_or_default();
        let status =
            format!("{elapsed:>TIME_WIDTH$} {} {}", self.status.spinner(), self.passing_line);
        self.status.draw(&paint(FAINT, &status));
    }
}

fn is_background(line: &LogLine) -> bool {
    matches!(line.source, LogSource::Golden | LogSource::Test | LogSource::Output)
        || line.level == LogLevel::Debug
}

/// Every line names its source, so an agent cannot pass for forq, and the attempt that it is from.
pub(crate) fn log_lines(line: &LogLine) -> Vec<String> {
    let style = match line.level {
        _ if is_background(line) => FAINT,
        LogLevel::Debug | LogLevel::Info => PLAIN,
        LogLevel::Warn => CAUTION,
        LogLevel::Error => BAD,
    };
    let voice = if line.source == LogSource::Forq { ACCENT } else { FAINT };
    let mut source = paint(voice, line.source.as_str());
    if let Some(attempt) = line.node_id.as_ref().and_then(|node| node.as_str().parse().ok()) {
        source += &paint(attempt_style(attempt), &format!(" {attempt}"));
    }
    let indent = " ".repeat(TIME_WIDTH.saturating_sub(width(&source)));
    let gutter = format!("{indent}{source} {}", paint(voice, "│"));
    let painted = |text: &str| format!("{gutter} {}", paint(style, text));
    terminal::program_output(&line.message).lines().map(painted).collect()
}

fn attempt_style(attempt: u32) -> Style {
    let colour = ATTEMPT_COLOURS.get(attempt as usize % ATTEMPT_COLOURS.len());
    colour.map_or(PLAIN, |colour| colour.on_default())
}
