//! Bringing one repository's copy up to date. It also finds all that a lost webhook would have told.

use std::collections::BTreeSet;

use chrono::Utc;
use forq_forge::github::{Comment, Issue, IssueEvent, Listing, Pull, Remote};
use forq_shared::{IssueNumber, NewIssue, Repo, RepoId, Timestamp};
use forq_store::{Mirrored, PullState, Write};
use serde::{Deserialize, Serialize};

use super::asks::{Ask, SAME_MOMENT, Standing};
use super::walk::Walk;
use crate::engine::lock;
use crate::{Engine, Result};

/// How far each list has been read.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Marks {
    /// What was asked before this is history.
    connected_at: Option<Timestamp>,
    issues: Option<Timestamp>,
    pulls: Option<Timestamp>,
    comments: Option<Timestamp>,
    events: Option<Timestamp>,
    /// Of the last push that was fetched; `None` before the first fetch.
    pushed_at: Option<Option<Timestamp>>,
    /// Issues with a text that is new since requests were last looked for.
    rewritten: BTreeSet<IssueNumber>,
    has_unread_events: bool,
}

impl Engine {
    pub(super) async fn poll(&self, id: &RepoId, pushed_at: Option<Timestamp>) -> Result<()> {
        let (repo, mut marks) =
            (self.repo(id).await?, self.store.sync_marks::<Marks>(id).await?.unwrap_or_default());
        let polled = self.poll_lists(&repo, &mut marks, pushed_at).await;
        Ok(self
            .store
            .set_sync_marks(id, &marks, polled.err().map(|error| error.to_string()))
            .await?)
    }

    async fn poll_lists(
        &self,
        repo: &Repo,
        marks: &mut Marks,
        pushed_at: Option<Timestamp>,
    ) -> Result<()> {
        let (remote, is_first) = (self.remote(repo)?, marks.connected_at.is_none());
        let since = *marks.connected_at.get_or_insert_with(|| {
            Timestamp::from_timestamp(Utc::now().timestamp(), 0).unwrap_or_default()
        });
        if is_first {
            self.store
                .set_sync_marks(
                    &repo.id,
                    marks,
                    repo.sync_error.clone().or(Some("The first sync is under way.".to_owned())),
                )
                .await?;
        }

        let mut issues = Walk::new(&self.github, &remote, Listing::Issues, marks.issues)?;
        while let Some(mut page) = issues.changed(|issue: &Issue| issue.updated_at).await? {
            marks.has_unread_events = true;
            page.retain(|issue| issue.pull_request.is_none());
            for issue in page.iter().filter(|issue| issue.updated_at >= since) {
                if self.is_rewritten(&repo.id, issue).await? {
                    marks.rewritten.insert(issue.number);
                }
            }
            let _no_edits = issues.drop_stale(&repo.id, &mut page, |issue| issue.number).await;
            self.mirror_issues(&repo.id, page).await?;
        }
        marks.issues = issues.finish();

        let mut pulls = Walk::new(&self.github, &remote, Listing::Pulls, marks.pulls)?;
        while let Some(mut page) = pulls.changed(|pull: &Pull| pull.issue.updated_at).await? {
            let _no_edits = pulls.drop_stale(&repo.id, &mut page, |pull| pull.issue.number).await;
            self.mirror_pulls(&repo.id, page).await?;
        }
        marks.pulls = pulls.finish();

        let (mut comments, mut asks) =
            (Walk::new(&self.github, &remote, Listing::Comments, marks.comments)?, Vec::new());
        while let Some(page) = comments.changed(|comment: &Comment| comment.updated_at).await? {
            self.mirror_comments(&repo.id, &page).await?;
            asks.extend(page.iter().filter_map(Ask::in_comment));
        }

        if lock(&self.github.due).pushed.remove(&repo.id) || marks.pushed_at != Some(pushed_at) {
            marks.pushed_at = None;
            // The time is in whole seconds, so a second push could still hide behind a fresh one.
            let is_settled = pushed_at.is_none_or(|at| Utc::now() - at > SAME_MOMENT);
            self.forge(repo).refresh().await?;
            marks.pushed_at = is_settled.then_some(pushed_at);
            self.goldens.pushes.notify_one();
        }

        let mut events =
            Walk::new(&self.github, &remote, Listing::IssueEvents, marks.events.or(Some(since)))?;
        if marks.has_unread_events {
            asks.extend(self.label_asks(repo, &mut events).await?);
        }
        asks.retain(|ask| ask.at >= since);
        asks.sort_by_key(|ask| ask.at);
        for ask in asks {
            // It may have been opened since the issues were read.
            if self.store.issue(&repo.id, ask.number).await?.is_none() {
                match remote.issue(ask.number).await {
                    Ok(issue) if issue.pull_request.is_none() => {
                        marks.rewritten.insert(issue.number);
                        self.mirror_issues(&repo.id, vec![issue]).await?;
                    }
                    Err(error) if !error.is_missing() => return Err(error.into()),
                    _ => {}
                }
            }
            let standing = if marks.rewritten.contains(&ask.number) {
                Standing::Rewritten
            } else {
                Standing::Unchanged
            };
            Box::pin(self.obey(repo, &remote, ask, standing)).await?;
        }
        (marks.comments, marks.events, marks.has_unread_events) =
            (comments.finish(), events.finish(), false);
        marks.rewritten.clear();

        Box::pin(self.tend_pulls(repo, &remote)).await
    }

    async fn label_asks(&self, repo: &Repo, events: &mut Walk<'_>) -> Result<Vec<Ask>> {
        let mut asks = Vec::new();
        while let Some(mut page) = events.changed(|event: &IssueEvent| event.created_at).await? {
            page.retain(|event| event.event == "labeled");
            let trigger = if page.is_empty() { continue } else { self.trigger_label(repo).await? };
            let ask = |event: IssueEvent| {
                Ask::in_label(
                    &trigger,
                    &event.label?,
                    event.actor?,
                    event.issue?.number,
                    event.created_at,
                )
            };
            asks.extend(page.into_iter().filter_map(ask));
        }
        Ok(asks)
    }

    async fn tend_pulls(&self, repo: &Repo, remote: &Remote) -> Result<()> {
        for pull in self.store.open_pulls(&repo.id).await? {
            self.heed_feedback(repo, remote, pull).await?;
        }
        self.fill_free_places(repo).await
    }

    pub(crate) async fn is_rewritten(&self, repo: &RepoId, issue: &Issue) -> Result<bool> {
        let known = self.store.issue(repo, issue.number).await?;
        Ok(known.is_none_or(|known| {
            known.item.title != issue.title
                || known.body != issue.body.as_deref().unwrap_or_default()
        }))
    }

    pub(super) async fn mirror_issues(&self, repo: &RepoId, issues: Vec<Issue>) -> Result<()> {
        let mirrored =
            |issue: Issue| Mirrored { number: issue.number, issue: issue.into(), pull: None };
        if !issues.is_empty() {
            self.store.mirror_issues(repo, issues.into_iter().map(mirrored).collect()).await?;
            self.arrivals.notify_one();
        }
        Ok(())
    }

    pub(super) async fn mirror_pulls(&self, repo: &RepoId, pulls: Vec<Pull>) -> Result<()> {
        let mirrored = |pull: &Pull| Mirrored {
            number: pull.issue.number,
            issue: NewIssue::from(pull.issue.clone()),
            pull: Some(pull.fields()),
        };
        if !pulls.is_empty() {
            self.store.mirror_issues(repo, pulls.iter().map(mirrored).collect()).await?;
            self.arrivals.notify_one();
        }
        self.goldens.pushes.notify_one();
        for pull in pulls.iter().filter(|pull| pull.head.name.starts_with("forq")) {
            let state = match (pull.is_open(), pull.merged_at) {
                (true, _) => PullState::Open,
                (false, Some(_)) => PullState::Merged,
                (false, None) => PullState::Closed,
            };
            if let Some(issue) = self.store.set_pull_state(repo, pull.issue.number, state).await? {
                self.renew_status(repo, issue).await?;
            }
        }
        Ok(())
    }

    /// forq's own comments are left out: it has those that people wrote through it.
    pub(super) async fn mirror_comments(&self, repo: &RepoId, comments: &[Comment]) -> Result<()> {
        let others = comments.iter().filter(|comment| !self.is_own(comment));
        let others: Vec<_> = others
            .filter_map(|comment| Some((comment.issue()?, comment.id, Some(comment.into()))))
            .collect();
        if !others.is_empty() {
            self.store.mirror_comments(repo, others).await?;
        }
        Ok(())
    }

    pub(crate) fn is_own(&self, comment: &Comment) -> bool {
        let own = lock(&self.github.info).as_ref().map(|info| format!("{}[bot]", info.slug));
        comment.user.as_ref().is_some_and(|user| Some(&user.login) == own.as_ref())
    }

    /// Only if the issue has a status comment.
    pub(super) async fn renew_status(&self, repo: &RepoId, issue: IssueNumber) -> Result<()> {
        if self.store.status_comment(repo, issue).await?.is_some() {
            self.store.enqueue(repo, issue, Write::Status).await?;
            self.github.has_write.notify_one();
        }
        Ok(())
    }
}
