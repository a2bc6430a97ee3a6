//! Proven fixes that wait, unpushed.

use std::collections::BTreeSet;

use forq_forge::github::Remote;
use forq_shared::{Hold, IssueDetail, Repo, Run, RunId, RunStatus};
use forq_store::{RequestKey, RunFilter};

use crate::run::Job;
use crate::{Caller, Engine, Error, Result};

impl Engine {
    /// With the reason, for a person.
    pub(super) async fn hold(
        &self,
        repo: &Repo,
        remote: &Remote,
        job: &Job,
    ) -> Result<Option<(Hold, String)>> {
        let is_vouched_for = job.is_vouched_for || job.draft.is_some();
        if let Some(reader) = job.reader.as_ref().filter(|_| !job.is_cleared && !is_vouched_for) {
            let why = format!(
                "{reader} has no write access, and asked for this fix. A pushed branch runs CI with the repository's secrets, so a writer must read the diff and approve it."
            );
            return Ok(Some((Hold::Reader, why)));
        }
        if job.is_cleared || job.follow_up.is_some() {
            return Ok(None);
        }
        if self.settings.github.holds_strangers
            && !is_vouched_for
            && let Some(stranger) =
                stranger(remote, job.issue.as_ref().ok_or(Error::IncompleteJob)?).await?
        {
            let why = format!(
                "{stranger} has no write access, and wrote some of this issue. A pushed branch runs CI with the repository's secrets, so read the diff before you approve it."
            );
            return Ok(Some((Hold::Stranger, why)));
        }
        let most = job.plan.as_ref().ok_or(Error::IncompleteJob)?.actions.max_open_prs;
        let is_full =
            job.draft.is_none() && self.store.pull_counts(&repo.id).await?.open >= most.into();
        Ok(is_full.then(|| (Hold::MaxOpenPrs, format!("`actions.max_open_prs` allows {most} open pull requests of forq's. This one opens when there is room, or when you approve it."))))
    }

    /// Oldest first.
    pub(super) async fn fill_free_places(&self, repo: &Repo) -> Result<()> {
        let _turn = self.github.obeying.take(&repo.id).await;
        let waiting = RunFilter {
            repo_id: Some(repo.id.clone()),
            status: Some(RunStatus::NeedsHuman),
            unanswered: true,
            ..RunFilter::default()
        };
        let mut runs = self.store.runs(&waiting).await?;
        runs.retain(|run| {
            run.result.as_ref().is_some_and(|result| result.held == Some(Hold::MaxOpenPrs))
        });
        if runs.is_empty() {
            return Ok(());
        }
        let (most, open) = (
            self.current_plan(repo).await?.actions.max_open_prs,
            self.store.pull_counts(&repo.id).await?.open,
        );
        let on_their_way = self.store.repo_totals(&repo.id).await?.working;
        let mut room = u64::from(most).saturating_sub(open).saturating_sub(if open > 0 {
            on_their_way
        } else {
            0
        });
        for run in runs.iter().rev() {
            if room == 0 {
                break;
            }
            // One whose release has failed waits for a person.
            let latest = self.store.runs_of_issue(&repo.id, run.target.number, 1).await?;
            if latest.iter().all(|latest| latest.id == run.id) {
                self.itself(&repo.id).release(run, Some(most), None).await?;
                room -= 1;
            }
        }
        Ok(())
    }
}

impl Caller {
    /// Publishes a held fix in a new run. With `max_open_prs`, only if there is then room for it.
    pub(crate) async fn release(
        &self,
        run: &Run,
        max_open_prs: Option<u32>,
        key: Option<RequestKey>,
    ) -> Result<RunId> {
        self.may_write(&run.repo_id, &format!("released the fix for #{}", run.target.number))
            .await?;
        let mut job: Job =
            self.engine.store.checkpoint(&run.id).await?.ok_or(Error::IncompleteJob)?;
        job.earlier_spend = job.earlier_spend.plus(&self.engine.store.run_spend(&run.id).await?);
        (job.is_vouched_for, job.is_cleared) = (true, max_open_prs.is_none());
        if let Some((plan, most)) = job.plan.as_mut().zip(max_open_prs) {
            plan.actions.max_open_prs = most;
        }
        self.continue_run(run, None, job, key).await
    }
}

/// All who wrote in the thread count, since the agent has read it all.
async fn stranger(remote: &Remote, issue: &IssueDetail) -> Result<Option<String>> {
    let commenters = issue
        .comments
        .iter()
        .filter(|comment| comment.id.is_some())
        .map(|comment| comment.author.as_deref());
    let authors: BTreeSet<_> = commenters
        .chain([issue.item.author.as_ref().map(|author| author.login.as_str())])
        .collect();
    for author in Vec::from_iter(authors) {
        match author {
            Some(login) if remote.is_writer(login).await? => {}
            _ => return Ok(Some(author.unwrap_or("A deleted account").to_owned())),
        }
    }
    Ok(None)
}
