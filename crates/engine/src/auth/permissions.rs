//! What a caller may see and do. What they may not see is refused just as what does not exist.

use std::time::Duration;

use forq_shared::{BatchId, Repo, RepoId, Run, RunId};
use forq_store::{Among, BatchRecord};
use futures::StreamExt;
use futures::stream::BoxStream;

use super::Caller;
use crate::{Error, Result};

const RECHECK_STREAMS_EVERY: Duration = Duration::from_secs(1);

impl Caller {
    pub(crate) fn sees(&self, repo: &RepoId) -> bool {
        self.access().is_none_or(|access| access.readable.contains(repo))
    }

    pub fn writes(&self, repo: &RepoId) -> bool {
        self.access().is_none_or(|access| access.writable.contains(repo))
    }

    pub(crate) fn readable(&self) -> Among {
        self.access().map_or(Among::All, |it| Among::Only(it.readable.iter().cloned().collect()))
    }

    /// For a list with an optional filter.
    pub(crate) fn narrowed_to(&self, repo: Option<&RepoId>) -> Result<Among> {
        match repo {
            Some(repo) => self.must_see(repo).map(|()| Among::Only(vec![repo.clone()])),
            None => Ok(self.readable()),
        }
    }

    pub(crate) fn writable(&self) -> Among {
        self.access().map_or(Among::All, |it| Among::Only(it.writable.iter().cloned().collect()))
    }

    /// Unlike [`Self::may_read`], it costs no query, and so passes an id that names nothing.
    pub(crate) fn must_see(&self, repo: &RepoId) -> Result<()> {
        if self.sees(repo) { Ok(()) } else { Err(Error::NoSuchRepo(repo.clone())) }
    }

    pub(crate) async fn may_read(&self, repo: &RepoId) -> Result<Repo> {
        self.must_see(repo)?;
        self.engine.repo(repo).await
    }

    /// Gives the run's repository.
    pub(crate) async fn may_read_run(&self, id: &RunId) -> Result<RepoId> {
        let repo = Some(self.engine.store.repo_of_run(id).await?).filter(|repo| self.sees(repo));
        Ok(repo.ok_or_else(|| forq_store::Error::NoSuchRun(id.clone()))?)
    }

    pub(crate) async fn may_read_batch(&self, id: &BatchId) -> Result<BatchRecord> {
        let batch = Some(self.engine.store.batch(id).await?).filter(|it| self.sees(&it.repo_id));
        Ok(batch.ok_or_else(|| forq_store::Error::NoSuchBatch(id.clone()))?)
    }

    /// For what only a writer may look at. It leaves nothing in the audit log.
    pub(crate) async fn must_be_writer(&self, repo: &RepoId) -> Result<Repo> {
        let repo = self.may_read(repo).await?;
        if self.writes(&repo.id) {
            return Ok(repo);
        }
        Err(Error::Forbidden(format!("this needs write access to {} on GitHub", repo.full_name)))
    }

    /// Fails unless the caller may spend and write in the repository. `what` goes into the audit log.
    pub(crate) async fn may_write(&self, repo: &RepoId, what: &str) -> Result<Repo> {
        let repo = self.must_be_writer(repo).await?;
        self.engine.audit(self.login(), Some(&repo.id), what).await?;
        Ok(repo)
    }

    pub(crate) async fn may_write_run(&self, id: &RunId, verb: &str) -> Result<()> {
        let Run { repo_id, target, .. } = self.get_run(id).await?;
        self.may_write(&repo_id, &format!("{verb} run {id} on #{}", target.number)).await.map(drop)
    }

    pub(crate) async fn may_write_batch(&self, id: &BatchId, verb: &str) -> Result<()> {
        let repo = self.may_read_batch(id).await?.repo_id;
        self.may_write(&repo, &format!("{verb} batch {id}")).await.map(drop)
    }

    pub(crate) fn must_be_operator(&self) -> Result<()> {
        let refusal = || Error::Forbidden("only this forq's operator may do that".to_owned());
        self.is_operator().then_some(()).ok_or_else(refusal)
    }

    /// Fails unless the caller is the operator. `what` goes into the audit log.
    pub(crate) async fn may_operate(&self, what: Option<&str>) -> Result<()> {
        self.must_be_operator()?;
        match what {
            Some(what) => self.engine.audit(self.login(), None, what).await,
            None => Ok(()),
        }
    }

    /// Ends `stream` once the caller may no longer read `repo`.
    pub(crate) fn while_readable<T: 'static>(
        &self,
        repo: RepoId,
        stream: BoxStream<'static, T>,
    ) -> BoxStream<'static, T> {
        if self.credential.is_none() {
            return stream;
        }
        let caller = self.clone();
        let access_ends = async move {
            while caller.as_of_now().await.is_ok_and(|now| now.is_some_and(|now| now.sees(&repo))) {
                tokio::time::sleep(RECHECK_STREAMS_EVERY).await;
            }
        };
        stream.take_until(access_ends).boxed()
    }
}
