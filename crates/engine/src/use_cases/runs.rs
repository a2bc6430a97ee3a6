//! Reading runs, their trees and their events, and aborting one.

use forq_shared::{
    ForkTree, ListRunsQuery, NodeDetail, NodeId, Paginated, Run, RunChange, RunChangesQuery,
    RunEvent, RunId, RunStatus, Seq,
};
use forq_store::{Authority, RunFilter, Transition};
use futures::stream::BoxStream;

use super::paging::{PageSize, parse_id_cursor};
use crate::feeds::Detail;
use crate::{Caller, Error, Result};

impl Caller {
    /// Aborting twice is no error.
    pub async fn abort_run(&self, id: &RunId) -> Result<Run> {
        self.may_steer_run(id, "aborted").await?;
        let abort = async {
            match self
                .engine
                .transition(Authority::Owner(id), Transition::to(RunStatus::Aborted))
                .await
            {
                Ok(())
                | Err(Error::Store(forq_store::Error::BadTransition {
                    from: RunStatus::Aborted,
                    ..
                })) => {}
                Err(Error::Store(forq_store::Error::BadTransition { from, .. })) => {
                    return Err(Error::AlreadyEnded(from));
                }
                Err(error) => return Err(error),
            }
            self.engine.workers.cancel(id);
            Ok(())
        };
        self.once_safely(("abort", id), abort).await?;
        self.get_run(id).await
    }

    pub async fn get_run(&self, id: &RunId) -> Result<Run> {
        let run = Some(self.engine.store.run(id).await?).filter(|run| self.sees(&run.repo_id));
        Ok(run.ok_or_else(|| forq_store::Error::NoSuchRun(id.clone()))?)
    }

    pub async fn list_runs(&self, query: ListRunsQuery) -> Result<Paginated<Run>> {
        let action = query.wanted_action();
        let ListRunsQuery { repo_id, batch_id, status, unanswered, cursor, limit, .. } = query;
        let (size, before) = (PageSize::new(limit)?, parse_id_cursor(cursor.as_deref())?);
        self.check_exist(repo_id.as_ref(), batch_id.as_ref()).await?;
        let filter = RunFilter {
            among: self.readable(),
            repo_id,
            action,
            batch_id,
            status,
            unanswered: unanswered == Some(true),
            before,
            limit: Some(size.rows_to_read()),
        };
        Ok(size.page(self.engine.store.runs(&filter).await?, |run| run.id.to_string()))
    }

    pub(super) async fn check_exist(
        &self,
        repo: Option<&forq_shared::RepoId>,
        batch: Option<&forq_shared::BatchId>,
    ) -> Result<()> {
        if let Some(repo) = repo {
            self.may_read(repo).await?;
        }
        if let Some(batch) = batch {
            self.may_read_batch(batch).await?;
        }
        Ok(())
    }

    pub async fn get_tree(&self, id: &RunId) -> Result<ForkTree> {
        self.may_read_run(id).await?;
        Ok(ForkTree::new(id.clone(), self.engine.store.nodes(id).await?))
    }

    pub async fn get_node(&self, run: &RunId, node: &NodeId) -> Result<NodeDetail> {
        self.may_read_run(run).await?;
        self.engine.store.node(run, node).await?.ok_or_else(|| Error::NoSuchNode(node.clone()))
    }

    /// The stored events after `after`, then the live ones, up to the run's last.
    pub async fn events(
        &self,
        id: &RunId,
        after: Seq,
    ) -> Result<BoxStream<'static, Result<RunEvent>>> {
        Ok(self.while_readable(
            self.may_read_run(id).await?,
            self.engine.follow(id, after, Detail::Lines),
        ))
    }

    /// As [`Self::events`], but a heartbeat with the latest `seq` stands in for any number of `log` events.
    pub async fn milestones(
        &self,
        id: &RunId,
        after: Seq,
    ) -> Result<BoxStream<'static, Result<RunEvent>>> {
        Ok(self.while_readable(
            self.may_read_run(id).await?,
            self.engine.follow(id, after, Detail::Milestones),
        ))
    }

    /// Each run as it changes, so that one stream serves a whole page.
    pub async fn run_changes(
        &self,
        query: RunChangesQuery,
    ) -> Result<BoxStream<'static, Result<RunChange>>> {
        self.check_exist(query.repo_id.as_ref(), query.batch_id.as_ref()).await?;
        let latest = self.engine.store.control().await?.last_change;
        let after = query.after.map_or(latest, |after| after.min(latest));
        Ok(self.follow_changes(query, after))
    }
}
