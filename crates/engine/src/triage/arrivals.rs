//! `triage.auto`: judging issues and pull requests as they arrive.

use chrono::{TimeDelta, Utc};
use forq_shared::limits::MAX_BATCH_ISSUES;
use forq_shared::{
    ActionKind, ActionTarget, BatchActionRequest, FundingMode, QueueItem, Repo, TriageActionRequest,
};

use crate::workers::report;
use crate::{Engine, Result};

/// Older ones are a backlog, whose cost a person should see first.
const NEW_FOR: TimeDelta = TimeDelta::days(1);

impl Engine {
    pub(crate) async fn keep_triaging_arrivals(&self) {
        loop {
            for repo in self.store.repos().await.unwrap_or_default() {
                report(self.triage_arrivals(&repo).await);
            }
            self.arrivals.notified().await;
        }
    }

    async fn triage_arrivals(&self, repo: &Repo) -> Result<()> {
        if self.model().judge.is_err() {
            return Ok(());
        }
        let since = repo.created_at.max(Utc::now() - NEW_FOR);
        let mut new = self.store.untouched_since(&repo.id, since, MAX_BATCH_ISSUES).await?;
        new.retain(|item| !is_forqs_own(item));
        if new.is_empty() {
            return Ok(());
        }
        // The repository's pages tell of a broken file.
        let Ok(config) = self.current_config(repo).await else { return Ok(()) };
        if !config.triage.auto || config.funding.mode != FundingMode::OwnerFunded {
            return Ok(());
        }
        let (forq, repo_id) = (self.itself(&repo.id), repo.id.clone());
        let targets = Vec::from_iter(new.iter().map(ActionTarget::of));
        if let [target] = targets.as_slice() {
            return forq
                .triage(TriageActionRequest { repo_id, target: target.clone() })
                .await
                .map(drop);
        }
        let batch = BatchActionRequest::new(repo_id, ActionKind::Triage);
        forq.start_batch(BatchActionRequest { targets, dry_run: false, ..batch }).await.map(drop)
    }
}

fn is_forqs_own(item: &QueueItem) -> bool {
    item.pull.as_ref().is_some_and(|pull| pull.head_ref.starts_with("forq/"))
}
