//! Looking at a repository's queue.

use forq_shared::limits::{MAX_BATCH_ISSUES, MAX_SEARCH_BYTES, MAX_SEARCH_WORDS};
use forq_shared::{
    ForgeKind, HistorySpan, IssueNumber, IssueSort, Label, ListIssuesQuery, Paginated, Progress,
    QueueHistory, QueueItem, RepoId, TargetType,
};
use forq_store::{IssueCursor, IssueFilter};

use super::paging::{PageSize, parse_cursor};
use crate::{Caller, Error, Result};

impl Caller {
    pub async fn list_issues(
        &self,
        repo: &RepoId,
        query: ListIssuesQuery,
    ) -> Result<Paginated<QueueItem>> {
        self.list_queue(repo, TargetType::Issue, query).await
    }

    /// A local repository's pull requests are the branches that forq has published. Each has the
    /// number and the state of its issue.
    pub async fn list_pulls(
        &self,
        repo: &RepoId,
        query: ListIssuesQuery,
    ) -> Result<Paginated<QueueItem>> {
        if query.progress.is_some() {
            return Err(Error::BadRequest(
                "`progress` filters issues, not pull requests".to_owned(),
            ));
        }
        self.list_queue(repo, TargetType::Pr, query).await
    }

    async fn list_queue(
        &self,
        repo: &RepoId,
        kind: TargetType,
        query: ListIssuesQuery,
    ) -> Result<Paginated<QueueItem>> {
        self.must_see(repo)?;
        let size = PageSize::new(query.limit)?;
        let filter = IssueFilter { limit: Some(size.rows_to_read()), ..filter(query)? };
        let sort = filter.sort;
        let items = match kind {
            TargetType::Issue => self.issues_in_order(repo, &filter).await?,
            TargetType::Pr => match self.may_read(repo).await?.forge {
                ForgeKind::Local => {
                    self.engine
                        .store
                        .branches(
                            repo,
                            &IssueFilter { progress: Some(Progress::PrOpened), ..filter },
                        )
                        .await?
                }
                ForgeKind::GitHub => {
                    self.issues_in_order(repo, &IssueFilter { pulls: true, ..filter }).await?
                }
            },
        };
        if items.is_empty() {
            self.may_read(repo).await?;
        }
        Ok(size.page(items, |item| IssueCursor::of(item, sort).to_string()))
    }

    pub(super) async fn issues_in_order(
        &self,
        repo: &RepoId,
        filter: &IssueFilter,
    ) -> Result<Vec<QueueItem>> {
        if filter.sort != IssueSort::Match {
            return Ok(self.engine.store.issues(repo, filter).await?);
        }
        let all = self.engine.best_matches(repo, filter).await?;
        let passed = filter.after.map_or(0, |cursor| {
            all.iter().position(|item| cursor.is_at(item)).map_or(all.len(), |place| place + 1)
        });
        let limit = filter.limit.map_or(usize::MAX, |limit| limit as usize);
        Ok(all.into_iter().skip(passed).take(limit).collect())
    }

    /// Every issue that the query lets through, if one batch or one change can take them.
    pub async fn matching_issues(
        &self,
        repo: &RepoId,
        query: ListIssuesQuery,
    ) -> Result<Vec<IssueNumber>> {
        self.must_see(repo)?;
        let filter = IssueFilter { limit: Some(MAX_BATCH_ISSUES as u32 + 1), ..filter(query)? };
        let numbers: Vec<_> = match filter.sort {
            IssueSort::Match => {
                self.issues_in_order(repo, &filter).await?.iter().map(|it| it.number).collect()
            }
            _ => self.engine.store.issue_numbers(repo, &filter).await?,
        };
        if numbers.len() > MAX_BATCH_ISSUES { Err(too_many()) } else { Ok(numbers) }
    }

    /// Those in use, commonest first.
    pub async fn list_labels(&self, repo: &RepoId) -> Result<Vec<Label>> {
        self.may_read(repo).await?;
        Ok(self.engine.store.labels(repo).await?)
    }

    pub async fn queue_history(&self, repo: &RepoId, span: HistorySpan) -> Result<QueueHistory> {
        let forge = self.may_read(repo).await?.forge;
        let mut history = self.engine.store.queue_history(repo, span).await?;
        if forge == ForgeKind::Local {
            history.now.open_pulls = history.now.pr_opened;
        }
        Ok(history)
    }
}

pub fn filter(query: ListIssuesQuery) -> Result<IssueFilter> {
    let ListIssuesQuery {
        state,
        label,
        search,
        progress,
        verdict,
        reproduction,
        sort,
        cursor,
        limit: _,
    } = query;
    let filled =
        |text: Option<String>| Some(text?.trim().to_owned()).filter(|text| !text.is_empty());
    let search = filled(search);
    let is_too_long = |search: &String| {
        search.len() > MAX_SEARCH_BYTES || search.split_whitespace().count() > MAX_SEARCH_WORDS
    };
    if search.iter().any(is_too_long) {
        return Err(Error::BadRequest(format!(
            "a search takes {MAX_SEARCH_WORDS} words and {MAX_SEARCH_BYTES} bytes at most"
        )));
    }
    let sort = sort.filter(|sort| *sort != IssueSort::Match || search.is_some());
    Ok(IssueFilter {
        state: state.unwrap_or_default(),
        label: filled(label),
        search,
        progress,
        verdict,
        reproduction,
        sort: sort.unwrap_or_default(),
        after: parse_cursor(cursor.as_deref())?,
        ..IssueFilter::default()
    })
}

pub fn too_many() -> Error {
    Error::BadRequest(format!(
        "a batch or a change takes {MAX_BATCH_ISSUES} issues at most. Choose fewer, by label or by number."
    ))
}
