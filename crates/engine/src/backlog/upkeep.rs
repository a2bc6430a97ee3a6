//! When the golden has moved, a server sweeps, and proves its open pull requests again.

use forq_shared::{ActionKind, GoldenStatus, PullChecks, Repo};

use crate::engine::lock;
use crate::run::Job;
use crate::{Engine, Result};

impl Engine {
    pub(crate) async fn sweep_if_moved(&self, repo: &Repo) -> Result<()> {
        let target = if repo.golden_status == GoldenStatus::Ready {
            self.store.golden_target(&repo.id).await?
        } else {
            None
        };
        let Some(target) =
            target.filter(|it| lock(&self.goldens.swept).get(&repo.id) != Some(&it.commit))
        else {
            return Ok(());
        };
        // One that is under way may be of an older commit.
        for action in [ActionKind::Sweep, ActionKind::Check] {
            if self.latest_run(&repo.id, action).await?.is_some_and(|run| !run.status.is_terminal())
            {
                return Ok(());
            }
        }
        let (commit, itself) = (&target.commit, self.itself(&repo.id));
        lock(&self.goldens.swept).insert(repo.id.clone(), commit.clone());
        // A `forq fix` on another branch, or a follow-up, also moves the golden.
        if !self.plan_at_tip(repo).await.is_ok_and(|plan| plan.base_commit == *commit) {
            return Ok(());
        }
        if self
            .store
            .reproductions(&repo.id, None)
            .await?
            .iter()
            .any(|it| it.finding.checked_commit != *commit)
        {
            itself.sweep(&repo.id).await?;
        }
        let checked: PullChecks = self.store.report(&repo.id, ActionKind::Check).await?;
        for change in self.open_changes(repo, target.branch.as_deref(), commit, true).await? {
            let is_checked =
                checked.items.iter().any(|it| it.name == change.name && it.base == *commit);
            let Some(run) = change.run_id.filter(|_| !is_checked && !change.is_draft) else {
                continue;
            };
            if self
                .store
                .run(&run)
                .await?
                .result
                .and_then(|it| it.receipt)
                .is_some_and(|it| it.base_commit != *commit)
            {
                let job = Job { checks_own_only: true, ..Job::default() };
                return itself.start_check(repo, None, &job, None).await.map(drop);
            }
        }
        Ok(())
    }
}
