//! `forq triage --file`: the similar issues in an export, with no server and no model.

use std::collections::HashMap;
use std::path::Path;

use forq_cli::render::layout::{clipped, grouped};
use forq_cli::render::terminal::{self, FAINT, STRONG, line, paint};
use forq_cli::{Exit, Failure, import};
use forq_shared::limits::SIMILAR_ISSUES;
use forq_shared::{IssueNumber, IssueState, NewIssue, TargetType};
use forq_triage::index::{Document, IndexError, Match, SimilarIndex};
use rayon::prelude::*;
use serde_json::json;

const PAIRS_SHOWN: usize = 30;
const TITLE_COLUMNS: usize = 80;

pub fn run(file: &Path, json: bool) -> Result<Exit, Failure> {
    let issues = numbered(import::read(file, "")?)?;
    let found = similar(&issues).map_err(|error| Failure::unavailable(error.to_string()))?;
    if json {
        let as_line = |((number, _), similar): (&(IssueNumber, NewIssue), &Vec<Match>)| {
            let likeness = |it: &Match| (f64::from(it.likeness) * 1e3).round() / 1e3;
            let record = json!({
                "number": number,
                "similar": Vec::from_iter(similar.iter().map(|it| it.number)),
                "likeness": Vec::from_iter(similar.iter().map(likeness)),
            });
            format!("{record}\n")
        };
        terminal::print_exactly(&String::from_iter(issues.iter().zip(&found).map(as_line)))?;
    } else {
        terminal::print(&closest_pairs(&issues, &found))?;
    }
    Ok(Exit::Success)
}

/// As an import does, it gives the next free number to an issue that has none.
fn numbered(issues: Vec<NewIssue>) -> Result<Vec<(IssueNumber, NewIssue)>, Failure> {
    let highest = issues.iter().filter_map(|issue| issue.number).max().unwrap_or(0);
    let mut free = (highest..=IssueNumber::MAX).skip(1);
    let number = |issue: NewIssue| Some((issue.number.or_else(|| free.next())?, issue));
    let numbered = issues.into_iter().map(number).collect::<Option<_>>();
    numbered.ok_or_else(|| {
        Failure::bad_input("No number is left for an issue that has none.".to_owned())
    })
}

fn similar(issues: &[(IssueNumber, NewIssue)]) -> Result<Vec<Vec<Match>>, IndexError> {
    let mut index = SimilarIndex::default();
    index.put(issues.iter().map(document))?;
    issues.par_iter().map(|issue| index.similar(document(issue), SIMILAR_ISSUES)).collect()
}

fn document((number, issue): &(IssueNumber, NewIssue)) -> Document<'_> {
    let body = issue.body.as_deref().unwrap_or_default();
    Document { number: *number, kind: TargetType::Issue, title: &issue.title, body }
}

/// Of open issues, unless the export has none.
fn closest_pairs(issues: &[(IssueNumber, NewIssue)], found: &[Vec<Match>]) -> String {
    let is_closed = |issue: &NewIssue| issue.state == Some(IssueState::Closed);
    let has_open = issues.iter().any(|(_, issue)| !is_closed(issue));
    let asked = issues.iter().zip(found).filter(|((_, issue), _)| !(has_open && is_closed(issue)));
    let mut pairs =
        Vec::from_iter(asked.filter_map(|((number, _), it)| Some((*number, it.first()?))));
    pairs.sort_by(|(_, one), (_, other)| other.likeness.total_cmp(&one.likeness));
    pairs.truncate(PAIRS_SHOWN);

    let by_number: HashMap<_, _> = issues.iter().map(|(number, issue)| (*number, issue)).collect();
    let described = |number: IssueNumber| {
        let issue = by_number.get(&number)?;
        let state = if is_closed(issue) { paint(FAINT, "  closed") } else { String::new() };
        Some(format!("#{number:<6} {}{state}", clipped(&line(&issue.title), TITLE_COLUMNS)))
    };
    let pair = |(number, twin): &(IssueNumber, &Match)| {
        let likeness = paint(STRONG, &format!("{:.2}", twin.likeness));
        Some(format!("{likeness}  {}\n      {}\n\n", described(*number)?, described(twin.number)?))
    };
    format!(
        "{}The {} closest pairs among {} issues. No model judged them: likeness, from 0 to 1, only \
         compares their words.\n--json gives every issue's {SIMILAR_ISSUES} closest earlier ones.",
        String::from_iter(pairs.iter().filter_map(pair)),
        pairs.len(),
        grouped(issues.len() as u64),
    )
}
