//! Keeps goldens, and previews, at the tips of their branches.

use forq_shared::{ActionKind, GoldenStatus, Repo, RunResult, RunStatus, SyncGoldenRequest};

use super::Builder;
use crate::engine::lock;
use crate::run::{Ending, Job, RunContext};
use crate::workers::report;
use crate::{Engine, Result};

pub async fn sync(context: &RunContext, job: &Job) -> Result<Ending> {
    let RunContext { engine, run, log, .. } = context;
    context.advance(RunStatus::Triaging, "Finding the tip of the branch", job).await?;
    let repo = engine.repo(&run.repo_id).await?;
    let forge = engine.forge(&repo);
    forge.refresh().await?;
    let plan = engine.plan_at_tip(&repo).await?;
    context.advance(RunStatus::Provisioning, "Preparing the golden", job).await?;
    let base = engine.base(&repo.id, forge.as_ref(), &plan.base_commit).await?;
    let builder = Builder::new(engine, &repo.id, base, &plan.golden, log).await?;
    let golden = engine.open_golden(builder, job.rebuilds).await?;
    let (commit, reason) =
        (Some(plan.base_commit), Some(format!("Baseline: {}.", golden.baseline)));
    Ok(Ending::Completed(RunResult { commit, reason, ..RunResult::default() }))
}

impl Engine {
    /// GitHub tells of its pushes. A local repository has to be looked at.
    pub(crate) async fn follow_pushes(&self) {
        loop {
            let _ = tokio::time::timeout(self.settings.watch_every, self.goldens.pushes.notified())
                .await;
            report(self.tend_previews().await);
            for repo in self.store.repos().await.unwrap_or_default() {
                report(self.sync_if_behind(&repo).await);
                report(self.sweep_if_moved(&repo).await);
            }
        }
    }

    /// A commit that has failed is not tried again unasked.
    async fn sync_if_behind(&self, repo: &Repo) -> Result<()> {
        if !matches!(repo.golden_status, GoldenStatus::Ready | GoldenStatus::Error) {
            return Ok(());
        }
        // The repository's pages tell of a broken file, or of a folder that has gone.
        let Ok(config) = self.current_config(repo).await else { return Ok(()) };
        let branch = config.golden.branch.as_deref().unwrap_or(&repo.default_branch);
        let Ok(tip) = self.forge(repo).tip(branch).await else { return Ok(()) };
        let is_behind =
            self.store.golden_target(&repo.id).await?.is_some_and(|it| it.commit != tip);
        let is_new = || {
            lock(&self.goldens.tried).insert(repo.id.clone(), tip.clone()).as_ref() != Some(&tip)
        };
        let is_busy = async || {
            Result::Ok(
                self.latest_run(&repo.id, ActionKind::Sync)
                    .await?
                    .is_some_and(|it| !it.status.is_terminal()),
            )
        };
        if config.golden.deploy.auto && is_behind && !is_busy().await? && is_new() {
            self.itself(&repo.id).sync_golden(&repo.id, SyncGoldenRequest::default()).await?;
        }
        Ok(())
    }
}
