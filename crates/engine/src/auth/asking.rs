//! Who may ask for a run. Where each person's own key pays, a reader may too, but gets in no
//! writer's way.

use chrono::Utc;
use forq_shared::{
    Asker, FundingMode, IssueState, QueueItem, Repo, RepoId, Rights, Run, RunId, RunStatus,
};

use super::{Caller, OWNER};
use crate::{Engine, Error, Result};

impl Caller {
    /// Whose personal key is theirs. The operator's outlasts a change of the owner's token.
    pub(crate) fn person(&self) -> &str {
        if self.is_operator() { OWNER } else { &self.holder }
    }

    pub(crate) fn asker(&self, repo: &RepoId) -> Asker {
        let (id, login) = (self.person().to_owned(), self.login().to_owned());
        Asker { id, login, is_writer: self.writes(repo) }
    }

    pub async fn rights_in(&self, repo: &RepoId) -> Result<Rights> {
        let (repo, write) = (self.may_read(repo).await?, self.writes(repo));
        let steer =
            write || self.engine.funding_mode(&repo).await == Some(FundingMode::ContributorByo);
        Ok(Rights { steer, write })
    }

    pub fn rights_over(&self, run: &Run) -> Rights {
        let write = self.writes(&run.repo_id);
        let is_own = run.asker.as_ref().is_some_and(|asker| asker.id == self.person());
        // What they began as a writer may be cleared for publishing, so they can only stop it.
        Rights {
            steer: write || (is_own && (run.is_a_readers() || !run.status.is_terminal())),
            write,
        }
    }

    /// Fails unless the caller may start a run in the repository. `what` goes into the audit log.
    pub(crate) async fn may_ask(&self, repo: &RepoId, what: &str) -> Result<()> {
        if !self.rights_in(repo).await?.steer {
            self.must_be_writer(repo).await?;
        }
        self.engine.audit(self.login(), Some(repo), what).await
    }

    /// Fails unless the caller may abort, retry and answer the run.
    pub(crate) async fn may_steer_run(&self, id: &RunId, verb: &str) -> Result<()> {
        let run = self.get_run(id).await?;
        if !self.rights_over(&run).steer {
            self.must_be_writer(&run.repo_id).await?;
        }
        let what = format!("{verb} run {id} on #{}", run.target.number);
        self.engine.audit(self.login(), Some(&run.repo_id), &what).await
    }
}

impl Engine {
    /// `None` while `forq.yml` cannot be read.
    pub(crate) async fn funding_mode(&self, repo: &Repo) -> Option<FundingMode> {
        Some(self.current_config(repo).await.ok()?.funding.mode)
    }

    /// A new run takes over from the issue's last, which a reader must not do to someone else's.
    pub(crate) async fn admit(&self, asker: &Asker, issue: &QueueItem) -> Result<()> {
        if asker.is_writer {
            return Ok(());
        }
        let refusal = |why| {
            Err(Error::Forbidden(format!("#{} {why}, so this needs write access", issue.number)))
        };
        if issue.state == IssueState::Closed {
            return refusal("is closed");
        }
        let Some(latest) = &issue.latest_run else { return Ok(()) };
        let is_void = matches!(latest.status, RunStatus::Failed | RunStatus::Aborted);
        if is_void || self.store.run(&latest.id).await?.asker.is_some_and(|it| it.id == asker.id) {
            return Ok(());
        }
        refusal("has someone else's run")
    }

    /// For a run whose turn has come, since its request may be days old.
    pub(crate) async fn still_has_access(&self, asker: &Asker, repo: &Repo) -> Result<bool> {
        if asker.id == OWNER || asker.id == super::FORQ {
            return Ok(true);
        }
        let known = self.store.user(&asker.id).await?;
        let has = known.as_ref().is_some_and(|user| {
            let repos = if asker.is_writer { &user.access.writable } else { &user.access.readable };
            repos.contains(&repo.id)
        });
        let is_current = known.is_some_and(|user| {
            (Utc::now() - user.confirmed_at).to_std().unwrap_or_default() < self.keyring.access_time
        });
        Ok(match (has, asker.is_writer) {
            (true, _) if is_current => true,
            // A request on GitHub needs no session, and so no record that is kept current.
            (_, true) => self.remote(repo)?.is_writer(&asker.login).await?,
            (true, false) => self.remote(repo)?.is_reader(&asker.login).await?,
            (false, false) => false,
        })
    }
}
