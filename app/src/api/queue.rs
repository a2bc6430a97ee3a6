//! Reading a repository's queue.

use forq_shared::{ChangeId, HistorySpan, Paginated, QueueHistory, QueueItem, Repo, RepoId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::request::as_caller,
    forq_engine::{Caller, Error},
    forq_shared::{IssueNumber, ListIssuesQuery},
};

use super::{Activity, Done, Failure};
use crate::queue_query::QueueFilter;

#[cfg(feature = "ssr")]
const LABELS_IN_A_MENU: usize = 100;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueuePage {
    pub repo: Repo,
    /// With the unfinished batches, oldest first.
    pub activity: Activity,
    pub summary: QueueSummary,
    pub done: Option<Done>,
    pub has_agent: bool,
    pub rights: forq_shared::Rights,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueueSummary {
    pub history: QueueHistory,
    /// The commonest, in alphabetical order.
    pub labels: Vec<String>,
    pub sync_problem: Option<String>,
}

#[cfg(feature = "ssr")]
async fn summary(caller: &Caller, repo: &RepoId) -> Result<QueueSummary, Error> {
    let commonest = caller.list_labels(repo).await?.into_iter().take(LABELS_IN_A_MENU);
    let mut labels: Vec<_> = commonest.map(|label| label.name).collect();
    labels.sort_by_cached_key(|name| name.to_lowercase());
    let sync_problem = caller.find_repo(repo).await?.sync_problem().map(str::to_owned);
    Ok(QueueSummary {
        history: caller.queue_history(repo, HistorySpan::Auto).await?,
        labels,
        sync_problem,
    })
}

/// The rows on all of a list's pages.
#[cfg(feature = "ssr")]
pub(super) async fn matching(
    caller: &Caller,
    repo: &RepoId,
    filter: QueueFilter,
) -> Result<Vec<IssueNumber>, Error> {
    match filter.pulls {
        true => caller.matching_pulls(repo, filter.into()).await,
        false => caller.matching_issues(repo, filter.into()).await,
    }
}

#[server(prefix = "/_fn", endpoint = "get_queue_page", protocol = super::Wire)]
pub async fn get_queue_page(id: RepoId, change: Option<ChangeId>) -> Result<QueuePage, Failure> {
    as_caller(async |caller| {
        let activity = Activity::in_repo(&caller, &id).await?;
        let (repo, summary) = (caller.find_repo(&id).await?, summary(&caller, &id).await?);
        let done = match change {
            Some(change) => Some(caller.get_change(&id, &change).await?.into()),
            None => None,
        };
        Ok(QueuePage {
            rights: caller.rights_in(&repo.id).await?,
            repo,
            activity,
            summary,
            done,
            has_agent: !caller.list_agents().await?.is_empty(),
        })
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "get_queue_summary", protocol = super::Wire)]
pub async fn get_queue_summary(repo: RepoId) -> Result<QueueSummary, Failure> {
    as_caller(async |caller| summary(&caller, &repo).await).await
}

#[server(prefix = "/_fn", endpoint = "get_history", protocol = super::Wire)]
pub async fn get_history(repo: RepoId, span: HistorySpan) -> Result<QueueHistory, Failure> {
    as_caller(async |caller| caller.queue_history(&repo, span).await).await
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub page: Paginated<QueueItem>,
    /// On all pages. It is counted for a search or a label, up to what one batch can take.
    pub matching: Option<usize>,
}

#[server(prefix = "/_fn", endpoint = "list_queue", protocol = super::Wire)]
pub async fn list_queue(
    repo: RepoId,
    filter: QueueFilter,
    cursor: Option<String>,
) -> Result<Listing, Failure> {
    as_caller(async |caller| {
        let (is_first, query) =
            (cursor.is_none(), ListIssuesQuery { cursor, ..filter.clone().into() });
        let page = match filter.pulls {
            true => caller.list_pulls(&repo, query).await?,
            false => caller.list_issues(&repo, query).await?,
        };
        let matching = match () {
            () if is_first && page.next_cursor.is_none() => Some(page.items.len()),
            () if filter.is_narrowed() => {
                matching(&caller, &repo, filter).await.ok().map(|all| all.len())
            }
            () => None,
        };
        Ok(Listing { page, matching })
    })
    .await
}
