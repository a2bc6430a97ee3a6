//! Reads issues from JSON Lines, from `gh issue list --json`, or from GitHub's REST API.

mod dates;
mod record;

use std::collections::HashMap;
use std::path::Path;

use forq_shared::limits::MAX_IMPORT_BYTES;
use forq_shared::{IssueNumber, NewIssue, counted, head};
use serde_json::value::RawValue;

pub use self::record::issue_number;
use crate::render::terminal;
use crate::{Failure, input};

pub const MAX_FILE_BYTES: usize = 1 << 30;
/// `gh api --paginate --slurp` prints an array of pages.
const MAX_ARRAY_DEPTH: usize = 2;
/// How many issues `gh` lists unless it is told otherwise.
const GH_DEFAULT_LIMIT: usize = 30;
const MAX_NEAR_BYTES: usize = 20;

#[derive(Debug, Default, PartialEq)]
pub struct Parsed {
    pub issues: Vec<NewIssue>,
    /// How many records were left out for being pull requests.
    pub pull_requests: usize,
}

/// Where a record is: its first line and, within an array, which item it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub line: usize,
    pub item: Option<usize>,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.item {
            Some(item) => write!(f, "item {item} (line {})", self.line),
            None => write!(f, "line {}", self.line),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct ImportError {
    pub place: Place,
    pub problem: Problem,
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("it is empty; check the command that wrote it")]
    Empty,
    #[error("not valid JSON ({0}); write one JSON object on each line, or one array of them")]
    Syntax(#[from] serde_json::Error),
    #[error(
        "not valid JSON at `{near}` ({error}); write one JSON object on each line, or one array of them"
    )]
    SyntaxAt { near: String, error: serde_json::Error },
    #[error("an issue must be a JSON object, such as {{\"number\": 1, \"title\": \"...\"}}")]
    NotAnObject,
    #[error("the issue has no `title`")]
    NoTitle,
    #[error("`{field}` is {found}, but must be {expected}")]
    Field { field: &'static str, found: String, expected: &'static str },
    #[error("{0}; shorten it")]
    TooLong(String),
    #[error("issue #{number} is also at {first}; keep one of them")]
    Repeated { number: IssueNumber, first: Place },
}

/// The issues of a file or of standard input. `consequence` ends the message of a fault in them.
pub fn read(file: &Path, consequence: &str) -> Result<Vec<NewIssue>, Failure> {
    let parsed = parse(&input::read(file, MAX_FILE_BYTES)?).map_err(|error| {
        Failure::bad_input(format!("{}, {error}.{consequence}", input::name(file)))
    })?;
    if parsed.pull_requests > 0 {
        terminal::note(&format!("Skipped {}.", counted(parsed.pull_requests, "pull request")));
    }
    if parsed.issues.len() == GH_DEFAULT_LIMIT {
        terminal::warn(
            "Exactly 30 issues came. If they are from `gh`, it needs --limit to list more.",
        );
    }
    Ok(parsed.issues)
}

/// Reads and checks every issue of `text`.
pub fn parse(text: &str) -> Result<Parsed, ImportError> {
    let mut reader = Reader { text, line: 1, ..Reader::default() };
    if text.trim().is_empty() {
        return Err(ImportError { place: reader.place_of(text, None), problem: Problem::Empty });
    }
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
    loop {
        let rest = text.get(values.byte_offset()..).unwrap_or_default().trim_start();
        match values.next() {
            Some(Ok(value)) => reader.read(value, 0)?,
            Some(Err(error)) => {
                let place = reader.place_of(rest, None);
                return Err(ImportError { place, problem: syntax_problem(text, error) });
            }
            None => return Ok(reader.parsed),
        }
    }
}

/// A column is no help in an export that is one long line, so this quotes the text there.
fn syntax_problem(text: &str, error: serde_json::Error) -> Problem {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    match line.get(error.column().saturating_sub(1)..).map(str::trim) {
        Some(rest) if error.is_syntax() && !rest.is_empty() => {
            Problem::SyntaxAt { near: head(rest, MAX_NEAR_BYTES).to_owned(), error }
        }
        _ => error.into(),
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    /// How far lines have been counted, and the line there.
    offset: usize,
    line: usize,
    items: usize,
    numbers: HashMap<IssueNumber, Place>,
    parsed: Parsed,
}

impl Reader<'_> {
    fn read(&mut self, value: &RawValue, depth: usize) -> Result<(), ImportError> {
        let json = value.get();
        if json.starts_with('[') && depth < MAX_ARRAY_DEPTH {
            let place = self.place_of(json, None);
            let items: Vec<&RawValue> = serde_json::from_str(json)
                .map_err(|error| ImportError { place, problem: error.into() })?;
            return items.into_iter().try_for_each(|item| self.read(item, depth + 1));
        }
        self.items += 1;
        let place = self.place_of(json, (depth > 0).then_some(self.items));
        self.add(json, place).map_err(|problem| ImportError { place, problem })
    }

    fn add(&mut self, json: &str, place: Place) -> Result<(), Problem> {
        let Some(issue) = record::issue(serde_json::from_str(json)?)? else {
            self.parsed.pull_requests += 1;
            return Ok(());
        };
        if let Some(number) = issue.number
            && let Some(first) = self.numbers.insert(number, place)
        {
            return Err(Problem::Repeated { number, first });
        }
        self.parsed.issues.push(issue);
        Ok(())
    }

    /// `part` is a slice of the text, at or after the last one placed.
    fn place_of(&mut self, part: &str, item: Option<usize>) -> Place {
        let offset = part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        self.line += self.text.get(self.offset..offset).unwrap_or_default().matches('\n').count();
        self.offset = offset;
        Place { line: self.line, item }
    }
}

/// Splits `issues` into requests that the server accepts.
pub fn batches(mut issues: Vec<NewIssue>) -> Vec<Vec<NewIssue>> {
    const WRAPPER_BYTES: usize = r#"{"issues":[]}"#.len();
    // Otherwise an issue could be given a number that a later one brings, and be replaced by it.
    issues.sort_by_key(|issue| issue.number.is_none());
    let (mut batches, mut batch, mut bytes) = (Vec::new(), Vec::new(), WRAPPER_BYTES);
    for issue in issues {
        let size = serde_json::to_vec(&issue).map_or(0, |json| json.len() + 1);
        if bytes + size > MAX_IMPORT_BYTES && !batch.is_empty() {
            batches.push(std::mem::take(&mut batch));
            bytes = WRAPPER_BYTES;
        }
        bytes += size;
        batch.push(issue);
    }
    batches.push(batch);
    batches
}
