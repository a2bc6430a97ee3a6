//! The short lines that people watch while the agent works. Their marks let a log fold each step.

use forq_shared::{TOOL_CALL_MARK, TOOL_OUTPUT_MARK, counted, head};

use crate::tools::Tool;
use crate::watcher::Event;

const MAX_LINE_BYTES: usize = 240;

pub fn lines(event: Event<'_>) -> Vec<String> {
    match event {
        Event::Remark(text) | Event::Notice(text) => remark(text),
        Event::Abandoned(_) => Vec::new(),
        Event::Call(call, None) => vec![action(&call.name, "")],
        Event::Call(_, Some(tool)) => vec![match tool {
            Tool::Shell { command, .. } => action("$", command),
            Tool::Read { path, .. } => action("read", path),
            Tool::Search { pattern, glob, .. } => {
                action("search", pattern.as_ref().or(glob.as_ref()).map_or("", String::as_str))
            }
            Tool::Edit { path, .. } => action("edit", path),
            Tool::Write { path, .. } => action("write", path),
        }],
        Event::Outcome(_, tool, outcome) => {
            let is_command = matches!(tool, Some(Tool::Shell { .. }));
            let is_news = outcome.is_error || (is_command && !outcome.is_silence());
            if is_news { output(&outcome.text) } else { Vec::new() }
        }
    }
}

/// All of a change, for a person to allow. Nothing in it is cut or can hide.
pub fn proposal(change: &Tool) -> String {
    let marked = |mark: &str, text: &str| -> String {
        let lines =
            text.lines().map(|line| format!("{TOOL_OUTPUT_MARK}{mark} {}\n", visible(line)));
        lines.collect()
    };
    match change {
        Tool::Shell { command, .. } => marked("$", command),
        Tool::Edit { path, old, new } => marked("in", path) + &marked("-", old) + &marked("+", new),
        Tool::Write { path, content } => marked("all of", path) + &marked("+", content),
        Tool::Read { .. } | Tool::Search { .. } => String::new(),
    }
}

fn remark(text: &str) -> Vec<String> {
    // Indented, it would pass for the output of the step before.
    filled_lines(text.trim_start()).take(8).map(|it| line("", it, 3 * MAX_LINE_BYTES)).collect()
}

/// Such as `$ make test` or `edit src/main.rs`.
fn action(verb: &str, object: &str) -> String {
    let mut lines = filled_lines(object);
    let first = lines.next().unwrap_or_default();
    let more = if lines.next().is_some() { " …" } else { "" };
    line(TOOL_CALL_MARK, format!("{verb} {first}{more}").trim_end(), MAX_LINE_BYTES)
}

/// The start and the end, where commands put their verdict.
fn output(text: &str) -> Vec<String> {
    const FIRST: usize = 5;
    const LAST: usize = 20;
    let mut lines: Vec<&str> = filled_lines(text).collect();
    let hidden = lines.len().saturating_sub(FIRST + LAST);
    let gap = format!("… {}", counted(hidden, "more line"));
    if hidden > 1 {
        lines.splice(FIRST..FIRST + hidden, [gap.as_str()]);
    }
    lines.into_iter().map(|it| line(TOOL_OUTPUT_MARK, it, MAX_LINE_BYTES)).collect()
}

fn line(mark: &str, text: &str, max_bytes: usize) -> String {
    let more = if text.len() > max_bytes { "…" } else { "" };
    format!("{mark}{}{more}", printable(head(text, max_bytes)))
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// Without the control characters through which text could drive a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "")
}

/// Spells out control characters, and those that reorder the text around them.
fn visible(line: &str) -> String {
    let hides = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    line.chars().map(|c| if hides(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
