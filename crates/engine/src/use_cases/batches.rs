//! Watching, pausing, resuming and aborting a batch, or all work.

use forq_shared::{
    ActionKind, Batch, BatchId, FundingMode, ListBatchesQuery, Paginated, ResumeBatchRequest,
    WorkStatus,
};
use forq_store::{BatchChange, BatchRecord};

use super::burndown::checked_budget;
use super::paging::{PageSize, parse_id_cursor};
use crate::workers::Conditions;
use crate::{Caller, Engine, Error, Result, triage};

impl Caller {
    pub async fn get_batch(&self, id: &BatchId) -> Result<Batch> {
        self.describe(self.may_read_batch(id).await?).await
    }

    pub async fn list_batches(&self, query: ListBatchesQuery) -> Result<Paginated<Batch>> {
        let (store, size) = (&self.engine.store, PageSize::new(query.limit)?);
        self.check_exist(query.repo_id.as_ref(), None).await?;
        let before = parse_id_cursor(query.cursor.as_deref())?;
        let mut batches = Vec::new();
        for record in store
            .batches(
                &self.narrowed_to(query.repo_id.as_ref())?,
                query.unfinished == Some(true),
                before.as_ref(),
                size.rows_to_read(),
            )
            .await?
        {
            batches.push(self.describe(record).await?);
        }
        Ok(size.page(batches, |batch| batch.id.to_string()))
    }

    async fn describe(&self, batch: BatchRecord) -> Result<Batch> {
        let (status, note) = Conditions::read(&self.engine, &batch).await?.status();
        Ok(Batch {
            status,
            note,
            counts: self.engine.store.count_batch_runs(&batch.id).await?,
            paid_by: batch.payer.map(|payer| payer.login),
            budget_usd: batch.budget.map(|budget| budget.usd()),
            cost_usd: batch.spend.cost_usd(),
            usage: batch.spend.usage,
            created_at: batch.created_at,
            finished_at: batch.finished_at,
            id: batch.id,
            repo_id: batch.repo_id,
            action: batch.action,
        })
    }

    /// No further run starts. Those that have started go on.
    pub async fn pause_batch(&self, id: &BatchId) -> Result<Batch> {
        self.may_write_batch(id, "paused").await?;
        self.once_safely(("pause batch", id), async {
            Ok(self.engine.store.change_batch(id, BatchChange::Pause).await?)
        })
        .await?;
        self.get_batch(id).await
    }

    /// Also takes up the budgets that forq.yml now has. Only its owner may set a personal key going.
    pub async fn resume_batch(&self, id: &BatchId, request: ResumeBatchRequest) -> Result<Batch> {
        let (engine, budget) = (&self.engine, checked_budget(request.budget_usd)?);
        let verb = request.budget_usd.map_or("resumed".to_owned(), |usd| {
            format!("gave a budget of {} to", forq_shared::usd(usd))
        });
        if let Some(payer) =
            self.may_read_batch(id).await?.payer.filter(|it| it.id != self.person())
        {
            let login = payer.login;
            return Err(Error::Forbidden(format!(
                "this batch spends the personal key of {login}, who alone may resume it. Abort it, and start your own."
            )));
        }
        self.may_write_batch(id, &verb).await?;
        let resume = async {
            let batch = engine.store.batch(id).await?;
            if let Some(budget) = budget
                .or(batch.budget)
                .filter(|budget| *budget <= batch.spend.charged && batch.finished_at.is_none())
            {
                return Err(Error::BudgetSpent(engine.tariff_of(&batch).describe(budget)));
            }
            let funding = engine.current_config(&engine.repo(&batch.repo_id).await?).await?.funding;
            if batch.payer.is_some() != (funding.mode == FundingMode::ContributorByo) {
                return Err(Error::FundingChanged(funding.mode));
            }
            let mut budgets = engine.budgets(&funding);
            if batch.action == ActionKind::Triage {
                let model = engine.model_for(funding.mode, &self.asker(&batch.repo_id)).await?;
                budgets.run = triage::run_budget(&model.judges_tariff()?, budgets);
            }
            Ok(engine
                .store
                .change_batch(
                    id,
                    BatchChange::Resume {
                        budget,
                        run_budget: budgets.run,
                        day_budget: budgets.day,
                    },
                )
                .await?)
        };
        self.once_safely(("resume batch", id, request), resume).await?;
        engine.work_on_batch(id);
        self.get_batch(id).await
    }

    pub async fn abort_batch(&self, id: &BatchId) -> Result<Batch> {
        self.may_write_batch(id, "aborted").await?;
        self.once_safely(("abort batch", id), self.engine.abort_batch(id)).await?;
        self.get_batch(id).await
    }

    /// Its counts and costs are those of the repositories that the caller can read. The cost is the
    /// operator's, as the budget is.
    pub async fn work_status(&self) -> Result<WorkStatus> {
        let (store, among) = (&self.engine.store, self.readable());
        let (control, counts, today) = (
            store.control().await?,
            store.count_live_runs(&among).await?,
            store.spent_today(None).await?.among(&among).total(),
        );
        Ok(WorkStatus {
            paused: control.paused,
            queued: counts.queued,
            working: counts.working,
            today_cost_usd: today.cost_usd(),
            today_usage: today.usage,
            day_budget_usd: self.engine.settings.max_day.usd(),
            last_change: control.last_change,
        })
    }

    pub async fn set_work_paused(&self, paused: bool) -> Result<WorkStatus> {
        self.may_operate(Some(if paused { "paused all work" } else { "resumed all work" })).await?;
        self.once_safely(("pause all", paused), async {
            Ok(self.engine.store.set_paused(paused).await?)
        })
        .await?;
        self.engine.workers.wake();
        self.work_status().await
    }

    pub async fn abort_all_work(&self) -> Result<WorkStatus> {
        self.may_operate(Some("aborted all work")).await?;
        let abort = async {
            for batch in self.engine.store.unfinished_batches().await? {
                // It may just have completed.
                let _ = self.engine.store.change_batch(&batch.id, BatchChange::Abort).await;
            }
            self.engine.abort_runs(None).await
        };
        self.once_safely("abort all", abort).await?;
        self.work_status().await
    }
}

impl Engine {
    async fn abort_batch(&self, id: &BatchId) -> Result<()> {
        self.store.change_batch(id, BatchChange::Abort).await?;
        self.abort_runs(Some(id)).await
    }

    /// The live runs of a batch, or all.
    pub(crate) async fn abort_runs(&self, batch: Option<&BatchId>) -> Result<()> {
        loop {
            let aborted = self.store.abort_some(batch).await?;
            if aborted.is_empty() {
                return Ok(());
            }
            for run in &aborted {
                self.workers.cancel(run);
                self.feeds.wake(run);
            }
            self.feeds.wake_changes();
        }
    }
}
