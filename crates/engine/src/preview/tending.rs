//! Stops previews that are over, lets idle ones sleep, and rebuilds those whose commit has moved.

use std::sync::Arc;
use std::time::Instant;

use chrono::Utc;
use forq_shared::{IssueState, PreviewActionRequest, RunStatus};
use forq_store::{Authority, PreviewRecord, Transition};

use crate::engine::lock;
use crate::workers::report;
use crate::{Engine, Error, Result};

impl Engine {
    pub(crate) async fn tend_previews(&self) -> Result<()> {
        lock(&self.previews.running).retain(|_, running| {
            let mut last_visit = lock(&running.last_visit);
            // Someone has a connection open, or may have one that forq does not see.
            if Arc::strong_count(running) > 1 || running.process.public_url.is_some() {
                *last_visit = Instant::now();
            }
            running.process.crash.get().is_some()
                || (running.process.is_alive()
                    && last_visit.elapsed() < self.settings.previews.idle_time)
        });
        for record in self.store.previews(None).await? {
            report(self.tend(record).await);
        }
        Ok(())
    }

    async fn tend(&self, record: PreviewRecord) -> Result<()> {
        let item = self.store.items(&record.repo_id, record.number.as_slice()).await?.pop();
        if record.expires_at <= Utc::now()
            || item.as_ref().is_some_and(|it| it.state == IssueState::Closed)
        {
            return self.end_preview(&record).await;
        }
        // A pull request's head takes a request to GitHub, so it is fetched only after a change.
        let changed_at = item.filter(|_| record.branch.is_none()).map(|it| it.updated_at);
        let (looked_at, tried) = lock(&self.previews.seen).get(&record.id).cloned().unzip();
        let is_old_news = changed_at.is_some_and(|at| looked_at == Some(Some(at)));
        if is_old_news || !self.store.run(&record.run_id).await?.status.is_terminal() {
            return Ok(());
        }
        let head = match self.head_of(&self.repo(&record.repo_id).await?, &record).await {
            Err(Error::Forge(
                forq_forge::Error::NoSuchBranch(_) | forq_forge::Error::NoSuchFolder(_),
            )) => {
                return self.end_preview(&record).await;
            }
            head => head?,
        };
        // Its times are in whole seconds, so a second push could still hide behind a fresh one.
        let settled = changed_at.filter(|at| (Utc::now() - *at).num_seconds() >= 2);
        lock(&self.previews.seen).insert(record.id.clone(), (settled, head.clone()));
        if tried.or(record.commit.clone()) != Some(head) {
            let request = PreviewActionRequest {
                repo_id: record.repo_id.clone(),
                target: record.target(),
                public: record.is_public,
            };
            self.itself(&record.repo_id).preview(request).await?;
        }
        Ok(())
    }

    /// Also in the middle of its build.
    pub(crate) async fn end_preview(&self, record: &PreviewRecord) -> Result<()> {
        report(
            self.transition(Authority::Owner(&record.run_id), Transition::to(RunStatus::Aborted))
                .await,
        );
        self.workers.cancel(&record.run_id);
        self.store.forget_preview(&record.id).await?;
        for id in [&record.id, &record.id.before()] {
            self.previews.put_to_sleep(id);
            lock(&self.previews.waking).remove(id);
        }
        lock(&self.previews.seen).remove(&record.id);
        Ok(())
    }
}
