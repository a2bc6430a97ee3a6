//! The words after `forq burndown`: perhaps a repository, then issues as `12`, `#12` or `3-9`.

use std::ops::RangeInclusive;

use forq_client::Client;
use forq_shared::{IssueNumber, IssueState, ListIssuesQuery, RepoId};

use super::issues::issue_number;
use super::paging::Amount;
use crate::Failure;

#[derive(Default)]
pub struct Selection {
    pub repo: Option<String>,
    numbers: Vec<IssueNumber>,
    ranges: Vec<RangeInclusive<IssueNumber>>,
}

impl Selection {
    pub fn parse(words: Vec<String>) -> Result<Self, Failure> {
        let names_repo = |word: &String| word.contains(|c: char| !"0123456789#,- ".contains(c));
        let mut words = words.into_iter().peekable();
        let mut selection = Self { repo: words.next_if(names_repo), ..Self::default() };
        for word in words {
            for part in word.split([',', ' ']).filter(|part| !part.is_empty()) {
                selection.add(part).ok_or_else(|| {
                    Failure::Usage(format!(
                        "`{part}` is not an issue's number or a rising range. Write 12, '#12' or 3-9."
                    ))
                })?;
            }
        }
        Ok(selection)
    }

    fn add(&mut self, part: &str) -> Option<()> {
        match part.split_once('-') {
            Some((first, last)) => {
                let range = issue_number(first).ok()?..=issue_number(last).ok()?;
                self.ranges.push(Some(range).filter(|range| !range.is_empty())?);
            }
            None => self.numbers.push(issue_number(part).ok()?),
        }
        Some(())
    }

    pub fn names_issues(&self) -> bool {
        !self.numbers.is_empty() || !self.ranges.is_empty()
    }

    pub fn contains(&self, number: IssueNumber) -> bool {
        self.numbers.contains(&number) || self.ranges.iter().any(|range| range.contains(&number))
    }

    /// Those that are not just within a range.
    pub fn named(&self) -> impl Iterator<Item = IssueNumber> {
        self.numbers.iter().copied()
    }

    /// A range may have gaps, as where pull requests took numbers.
    pub async fn numbers(
        self,
        client: &Client,
        repo: &RepoId,
    ) -> Result<Vec<IssueNumber>, Failure> {
        let Self { mut numbers, ranges, .. } = self;
        if ranges.is_empty() {
            return Ok(numbers);
        }
        let page = async |cursor, limit| {
            let state = Some(IssueState::All);
            let query =
                ListIssuesQuery { state, cursor, limit: Some(limit), ..ListIssuesQuery::default() };
            client.list_issues(repo, &query).await
        };
        let issues = Amount::ALL.fetch(page).await?.items;
        for range in ranges {
            let before = numbers.len();
            numbers.extend(issues.iter().map(|it| it.number).filter(|it| range.contains(it)));
            if numbers.len() == before {
                let (first, last) = range.into_inner();
                return Err(Failure::new(
                    forq_shared::ApiErrorCode::NotFound,
                    format!(
                        "This repository has no issue from #{first} to #{last}. \
                         `forq issues list` shows its queue."
                    ),
                ));
            }
        }
        Ok(numbers)
    }
}
