//! Batches, and how each keeps count of its runs.

use forq_shared::{
    ActionKind, Asker, BatchId, BatchStatus, RepoId, RunCounts, RunStatus, Timestamp,
};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, EntityTrait,
    IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};

use crate::connect::Durability;
use crate::control::Changes;
use crate::entities::{batch, run};
use crate::runs::count_runs;
use crate::{Among, Error, Money, Result, Spend, Store, column};

/// A broken install or a revoked key would otherwise fail every run of a batch, one by one.
const FAILURES_BEFORE_PAUSE: i64 = 3;

#[derive(Debug, Clone)]
pub struct BatchRecord {
    pub id: BatchId,
    pub repo_id: RepoId,
    pub action: ActionKind,
    /// As it was set. Budgets and the switch for all work may hold a running batch too.
    pub status: BatchStatus,
    pub note: Option<String>,
    /// The person whose own key pays, unless the operator's does.
    pub payer: Option<Asker>,
    pub budget: Option<Money>,
    pub run_budget: Money,
    pub day_budget: Money,
    pub spend: Spend,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

pub enum BatchChange {
    Pause,
    /// With the repository's budgets as they now are.
    Resume {
        budget: Option<Money>,
        run_budget: Money,
        day_budget: Money,
    },
    Abort,
}

impl Store {
    pub async fn batch(&self, id: &BatchId) -> Result<BatchRecord> {
        to_record(find(&self.reads, id.as_str()).await?)
    }

    /// Newest first.
    pub async fn batches(
        &self,
        among: &Among,
        unfinished: bool,
        before: Option<&BatchId>,
        limit: u32,
    ) -> Result<Vec<BatchRecord>> {
        let rows = batch::Entity::find()
            .filter(among.condition(batch::Column::RepoId))
            .apply_if(before, |query, id| query.filter(batch::Column::Id.lt(id.as_str())))
            .apply_if(unfinished.then_some(()), |query, ()| {
                query.filter(batch::Column::FinishedAt.is_null())
            })
            .order_by_desc(batch::Column::Id)
            .limit(u64::from(limit));
        rows.all(&self.reads).await?.into_iter().map(to_record).collect()
    }

    /// Those that have live runs, oldest first.
    pub async fn unfinished_batches(&self) -> Result<Vec<BatchRecord>> {
        let rows = batch::Entity::find()
            .filter(batch::Column::FinishedAt.is_null())
            .order_by_asc(batch::Column::Id);
        rows.all(&self.reads).await?.into_iter().map(to_record).collect()
    }

    pub async fn count_batch_runs(&self, id: &BatchId) -> Result<RunCounts> {
        count_runs(&self.reads, Condition::all().add(run::Column::BatchId.eq(id.as_str()))).await
    }

    /// Repeating a change is no error.
    pub async fn change_batch(&self, id: &BatchId, change: BatchChange) -> Result<()> {
        let write = self.write(Durability::Synced).await?;
        Changes::lock(&write.db).await?;
        let mut row = find(&write.db, id.as_str()).await?;
        let status = match (column::word(&row.status)?, change) {
            (BatchStatus::Aborted, BatchChange::Abort) => return Ok(()),
            (ended @ (BatchStatus::Aborted | BatchStatus::Completed), _) => {
                return Err(Error::BatchEnded(ended));
            }
            (_, BatchChange::Pause) => BatchStatus::Paused,
            (_, BatchChange::Abort) => BatchStatus::Aborted,
            (_, BatchChange::Resume { budget, run_budget, day_budget }) => {
                row.budget = budget.map(|budget| budget.0).or(row.budget);
                (row.run_budget, row.day_budget, row.failures_in_a_row) =
                    (run_budget.0, day_budget.0, 0);
                BatchStatus::Running
            }
        };
        save(&write.db, batch::Model { status: status.to_string(), note: None, ..row }).await?;
        write.commit().await
    }
}

/// Called in the transaction that ends one of the batch's runs.
pub(crate) async fn count_ending(
    db: &DatabaseTransaction,
    id: &str,
    ending: RunStatus,
    error: Option<&str>,
) -> Result<()> {
    let mut row = find(db, id).await?;
    let status: BatchStatus = column::word(&row.status)?;
    row.live_runs -= 1;
    match ending {
        RunStatus::Failed => row.failures_in_a_row += 1,
        RunStatus::Aborted => {}
        _ => row.failures_in_a_row = 0,
    }
    if row.live_runs == 0 {
        row.finished_at = Some(column::now());
        if status != BatchStatus::Aborted {
            (row.status, row.note) = (BatchStatus::Completed.to_string(), None);
        }
    } else if status == BatchStatus::Running && row.failures_in_a_row >= FAILURES_BEFORE_PAUSE {
        row.status = BatchStatus::Paused.to_string();
        row.note = Some(format!(
            "{FAILURES_BEFORE_PAUSE} runs in a row failed. The last one: {}",
            error.unwrap_or_default()
        ));
    }
    save(db, row).await
}

async fn find(db: &impl ConnectionTrait, id: &str) -> Result<batch::Model> {
    batch::Entity::find_by_id(id).one(db).await?.ok_or_else(|| Error::NoSuchBatch(id.into()))
}

pub(crate) async fn save(db: &DatabaseTransaction, row: batch::Model) -> Result<()> {
    batch::Entity::update(row.into_active_model().reset_all()).exec_without_returning(db).await?;
    Ok(())
}

fn to_record(row: batch::Model) -> Result<BatchRecord> {
    Ok(BatchRecord {
        id: row.id.into(),
        repo_id: row.repo_id.into(),
        action: column::word(&row.action)?,
        status: column::word(&row.status)?,
        note: row.note,
        payer: row.payer.as_deref().map(column::from_json).transpose()?,
        budget: row.budget.map(Money),
        run_budget: Money(row.run_budget),
        day_budget: Money(row.day_budget),
        spend: column::from_json(&row.spend)?,
        created_at: column::time(row.created_at),
        finished_at: row.finished_at.map(column::time),
    })
}
