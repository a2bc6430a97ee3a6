//! What a server tidies up: after processes that died, and with age.

use std::time::Duration;

use forq_shared::{BatchStatus, RunStatus};
use forq_store::{Authority, Transition};

use super::report;
use crate::{Engine, Result};

const REAP_EVERY: Duration = Duration::from_secs(10);
const EXPIRE_EVERY: Duration = Duration::from_hours(1);
const KEEP_REQUEST_KEYS: Duration = Duration::from_hours(7 * 24);

impl Engine {
    pub(super) async fn keep_house(self) {
        let (mut reap, mut expire) =
            (tokio::time::interval(REAP_EVERY), tokio::time::interval(EXPIRE_EVERY));
        let chores = async {
            loop {
                report(tokio::select! {
                    _ = reap.tick() => self.reap().await,
                    _ = expire.tick() => self.expire().await,
                });
            }
        };
        let all = async {
            tokio::join!(
                chores,
                self.keep_access_current(),
                Box::pin(self.keep_triaging_arrivals()),
                Box::pin(self.follow_pushes())
            )
        };
        self.workers.stopping.run_until_cancelled(all).await;
    }

    async fn reap(&self) -> Result<()> {
        self.fail_abandoned_runs().await?;
        // A crash may have come half-way through aborting one.
        for batch in self
            .store
            .unfinished_batches()
            .await?
            .iter()
            .filter(|batch| batch.status == BatchStatus::Aborted)
        {
            self.abort_runs(Some(&batch.id)).await?;
        }
        Ok(self.sandbox()?.remove_orphans().await?)
    }

    pub(crate) async fn fail_abandoned_runs(&self) -> Result<()> {
        for id in self.store.abandoned_runs().await? {
            let error = Some(format!(
                "The command that ran this was ended before it finished. `forq runs retry {id}` goes on from it."
            ));
            report(
                self.transition(
                    Authority::Owner(&id),
                    Transition { error, ..Transition::to(RunStatus::Failed) },
                )
                .await,
            );
        }
        Ok(())
    }

    async fn expire(&self) -> Result<()> {
        self.similar.drop_unused();
        self.store.forget_expired_sessions().await?;
        self.store.forget_request_keys(KEEP_REQUEST_KEYS).await?;
        self.store.forget_deliveries(KEEP_REQUEST_KEYS).await?;
        while self.store.shorten_an_old_log(self.settings.keep_logs).await? {}
        for (name, repo) in self.store.goldens_unused_for(self.settings.keep_goldens).await? {
            self.remove_golden(&repo, &name).await?;
        }
        for repo in self.store.repos().await? {
            self.mirror(&repo.id).remove_old_scratch().await?;
        }
        Ok(())
    }
}
