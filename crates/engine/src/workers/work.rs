//! One worker on one run: it keeps the lease, stores the log, and ends the run.

use std::time::Duration;

use forq_shared::{ActionKind, EventBody, LogLevel, LogLine, LogSource, RunResult, RunStatus};
use forq_store::{Authority, Claim, Lease, Line, Transition};
use tokio_util::sync::CancellationToken;

use super::{Running, report};
use crate::backlog::check::check;
use crate::backlog::sweep::sweep;
use crate::backtest::backtest;
use crate::engine::lock;
use crate::golden::setup::set_up;
use crate::golden::sync::sync;
use crate::log::{Log, LogReader};
use crate::preview::preview;
use crate::run::{Ending, Job, Purse, RunContext, implement, publish};
use crate::triage::triage;
use crate::{Engine, Error, Result};

/// Also how soon a worker learns of an abort that another process stored.
const RENEW_EVERY: Duration = Duration::from_millis(400);
/// A run that keeps taking its worker down with it must not do so for ever.
const MAX_WORKERS_LOST: i64 = 10;
const MAX_LOG_BYTES: usize = 256 << 20;

impl Engine {
    pub(crate) fn spawn_worker(&self, claim: Claim, line: Line) -> tokio::task::JoinHandle<()> {
        let (engine, id, cancelled) =
            (self.clone(), claim.run.id.clone(), CancellationToken::new());
        lock(&self.workers.running)
            .insert(id.clone(), Running { line: line.clone(), cancelled: cancelled.clone() });
        self.workers.tasks.spawn(async move {
            report(engine.work(claim, &line, cancelled).await);
            lock(&engine.workers.running).remove(&id);
            engine.workers.wake();
        })
    }

    async fn work(
        &self,
        Claim { run, lease, workers_lost }: Claim,
        line: &Line,
        cancelled: CancellationToken,
    ) -> Result<()> {
        let (funding, asker) = run.funding.zip(run.asker.as_ref()).ok_or(Error::IncompleteJob)?;
        let model = self.model_for(funding, asker).await?;
        let (log, reader) = Log::new(model.secrets.clone());
        let context = RunContext {
            engine: self.clone(),
            purse: Purse::new(self, &run, line),
            model,
            run,
            lease,
            log,
        };
        let mut job: Job = self.store.checkpoint(&context.run.id).await?.unwrap_or_default();
        let steps = async {
            if workers_lost >= MAX_WORKERS_LOST {
                return Err(Error::KeepsCrashing(workers_lost));
            }
            let ending = match context.run.action {
                ActionKind::Triage => Box::pin(triage(&context, &job)).await,
                ActionKind::Sync => Box::pin(sync(&context, &job)).await,
                ActionKind::Setup => Box::pin(set_up(&context, &job)).await,
                ActionKind::Sweep => Box::pin(sweep(&context, &job)).await,
                ActionKind::Check => Box::pin(check(&context, &job)).await,
                ActionKind::Backtest => Box::pin(backtest(&context, &job)).await,
                ActionKind::Replay => {
                    Box::pin(implement(&context, &mut job)).await.map(Ending::unpublished)
                }
                ActionKind::Preview => Box::pin(preview(&context, &job)).await,
                ActionKind::Implement | ActionKind::GitHub => {
                    Box::pin(implement(&context, &mut job)).await
                }
            };
            context.log.flush().await;
            ending
        };
        // Dropping the steps destroys their forks, and so ends every process of the run.
        let ending = tokio::select! {
            ending = steps => Some(ending),
            Err(error) = self.store_log(&context.lease, reader) => Some(Err(error)),
            error = self.keep_lease(&context.lease) => Some(Err(error)),
            () = cancelled.cancelled() => Some(Err(forq_store::Error::LeaseLost.into())),
            () = self.workers.stopping.cancelled() => None,
        };
        context.purse.close().await;
        let keep_lease = async {
            self.keep_lease(&context.lease).await;
            std::future::pending().await
        };
        tokio::select! {
            concluded = self.conclude(&context, &mut job, ending) => concluded,
            never = keep_lease => never,
        }
    }

    /// Not to be cancelled: a branch must not be left without its run.
    async fn conclude(
        &self,
        context: &RunContext,
        job: &mut Job,
        ending: Option<Result<Ending>>,
    ) -> Result<()> {
        let ended = |status, result| Transition { result: Some(result), ..Transition::to(status) };
        let failed = |error: Error, result| Transition {
            error: Some(context.log.secrets.redact(&error.to_string())),
            ..ended(RunStatus::Failed, result)
        };
        let transition = match ending {
            Some(Err(Error::WaitsForBudget)) => return self.hand_back(&context.lease).await,
            None if self.workers.is_serving() || context.run.batch_id.is_some() => {
                return self.hand_back(&context.lease).await;
            }
            None => Transition::to(RunStatus::Aborted),
            Some(Ok(Ending::Committed(result))) => {
                match publish(context, job, result.clone()).await {
                    Ok(()) => return Ok(()),
                    Err(Error::Stopping) => return self.hand_back(&context.lease).await,
                    Err(error) => {
                        // A retry publishes the same commit, unless that no longer fits its branch.
                        if matches!(error, Error::Forge(forq_forge::Error::BranchMoved(_))) {
                            job.committed = None;
                        }
                        failed(error, RunResult { outcome: None, ..result })
                    }
                }
            }
            Some(Ok(Ending::NeedsHuman(result))) => ended(RunStatus::NeedsHuman, result),
            Some(Ok(Ending::Completed(result))) => ended(RunStatus::Completed, result),
            Some(Ok(Ending::Failed(error, result))) => failed(error, result),
            Some(Err(error)) => failed(error, RunResult::default()),
        };
        let checkpoint = Some(serde_json::to_value(&*job)?);
        self.transition(Authority::Worker(&context.lease), Transition { checkpoint, ..transition })
            .await
    }

    async fn hand_back(&self, lease: &Lease) -> Result<()> {
        self.store.release(lease).await?;
        self.feeds.wake_changes();
        Ok(())
    }

    async fn keep_lease(&self, lease: &Lease) -> Error {
        let term = self.settings.lease_time;
        loop {
            tokio::time::sleep(RENEW_EVERY.min(term / 4)).await;
            match self.store.renew(lease, term).await {
                Err(lost @ forq_store::Error::LeaseLost) => return lost.into(),
                renewed => report(renewed.map_err(Into::into)),
            }
        }
    }

    /// Past the limit, only forq's own lines are kept.
    async fn store_log(&self, lease: &Lease, reader: LogReader) -> Result<()> {
        let mut stored_bytes = 0;
        let store = |mut lines: Vec<LogLine>| {
            let had_room = stored_bytes <= MAX_LOG_BYTES;
            lines.retain(|line| had_room || line.source == LogSource::Forq);
            stored_bytes += lines.iter().map(|line| line.message.len() + 64).sum::<usize>();
            if had_room && stored_bytes > MAX_LOG_BYTES {
                let message =
                    "The log is full: the commands' further output is not kept.".to_owned();
                lines.push(LogLine {
                    level: LogLevel::Warn,
                    source: LogSource::Forq,
                    message,
                    node_id: None,
                });
            }
            async move {
                self.store
                    .append_events(
                        lease,
                        &lines.into_iter().map(EventBody::Log).collect::<Vec<_>>(),
                    )
                    .await?;
                self.feeds.wake(&lease.run_id);
                Ok(())
            }
        };
        reader.drain(store).await
    }
}
