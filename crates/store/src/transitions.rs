//! The one place where a run's status changes. The status, its events and the run's progress
//! commit together.

use forq_shared::{BatchId, EventBody, RunId, RunPhase, RunResult, RunStatus};
use sea_orm::ActiveValue::{NotSet, Set, Unchanged};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait,
};

use crate::connect::Durability;
use crate::control::Changes;
use crate::entities::{run, run_detail};
use crate::runs::{lock_run, save};
use crate::{Error, Lease, Result, Spend, Store, batches, column, events, nodes, succession};

const ABORTS_PER_TRANSACTION: u64 = 100;

/// Who asks for a transition.
#[derive(Clone, Copy)]
pub enum Authority<'a> {
    Worker(&'a Lease),
    /// Overrides whichever worker holds the run.
    Owner(&'a RunId),
}

impl<'a> Authority<'a> {
    pub fn run_id(self) -> &'a RunId {
        let (Self::Worker(Lease { run_id, .. }) | Self::Owner(run_id)) = self;
        run_id
    }
}

pub struct Transition {
    pub status: RunStatus,
    pub note: Option<String>,
    pub checkpoint: Option<serde_json::Value>,
    /// Its cost is the store's own to fill in.
    pub result: Option<RunResult>,
    pub error: Option<String>,
}

impl Transition {
    pub fn to(status: RunStatus) -> Self {
        Self { status, note: None, checkpoint: None, result: None, error: None }
    }
}

impl Store {
    pub async fn transition(&self, authority: Authority<'_>, transition: Transition) -> Result<()> {
        let run_id = authority.run_id();
        let write = self
            .write(if transition.status.is_terminal() {
                Durability::Synced
            } else {
                Durability::Quick
            })
            .await?;
        let mut changes = Changes::lock(&write.db).await?;
        let row = lock_run(&write.db, run_id).await?;
        if matches!(authority, Authority::Worker(lease) if !lease.covers(&row)) {
            return Err(Error::LeaseLost);
        }
        apply(&write.db, row, transition, &mut changes).await?;
        changes.save(&write.db).await?;
        write.commit().await
    }

    /// Aborts some of the live runs of a batch, or of all, starting with those at work. Call it
    /// until it returns none: other writes get their turn in between.
    pub async fn abort_some(&self, batch: Option<&BatchId>) -> Result<Vec<RunId>> {
        let write = self.write(Durability::Synced).await?;
        let mut changes = Changes::lock(&write.db).await?;
        let live = || {
            let live = run::Entity::find()
                .filter(run::Column::Live.eq(true))
                .limit(ABORTS_PER_TRANSACTION)
                .lock_exclusive();
            live.apply_if(batch, |query, id| query.filter(run::Column::BatchId.eq(id.as_str())))
        };
        let mut rows = live().filter(run::Column::LeaseExpiresAt.gt(0)).all(&write.db).await?;
        if rows.is_empty() {
            rows = live().order_by_asc(run::Column::Id).all(&write.db).await?;
        }
        let aborted = rows.iter().map(|row| row.id.as_str().into()).collect();
        for row in rows {
            apply(&write.db, row, Transition::to(RunStatus::Aborted), &mut changes).await?;
        }
        changes.save(&write.db).await?;
        write.commit().await.map(|()| aborted)
    }
}

async fn apply(
    db: &DatabaseTransaction,
    mut row: run::Model,
    transition: Transition,
    changes: &mut Changes,
) -> Result<()> {
    let Transition { status, note, checkpoint, result, error } = transition;
    let from: RunStatus = column::word(&row.status)?;
    if !from.may_become(status) {
        return Err(Error::BadTransition { from, to: status });
    }

    let now = column::now();
    let mut timeline: Vec<RunPhase> = column::from_json(&row.timeline)?;
    timeline.push(RunPhase { status, at: column::time(now), note: note.clone() });
    (row.status, row.timeline, row.updated_at) =
        (status.to_string(), column::to_json(&timeline)?, now);
    row.error = error.as_deref().map(column::text);
    row.change = changes.next();
    let mut bodies = Vec::new();
    if status.is_terminal() {
        (row.live, row.lease_token, row.finished_at) = (None, None, Some(now));
        succession::settle(db, &row, changes).await?;
        if row.started_at.is_some() {
            bodies = nodes::prune_exploring(db, &row.id).await?;
        }
        if let Some(batch) = &row.batch_id {
            batches::count_ending(db, batch, status, row.error.as_deref()).await?;
        }
    } else {
        row.started_at.get_or_insert(now);
    }

    let mut detail = run_detail::ActiveModel {
        run_id: Unchanged(row.id.clone()),
        checkpoint: NotSet,
        result: NotSet,
    };
    if let Some(checkpoint) = checkpoint {
        detail.checkpoint = Set(column::to_json(&checkpoint)?);
    }
    if let Some(result) = result {
        let spend: Spend = column::from_json(&row.spend)?;
        let result = RunResult {
            cost_usd: spend.cost_usd(),
            usage: spend.usage,
            model: result.model.or(spend.models.into_iter().next()),
            ..result
        };
        detail.result = Set(Some(column::to_json(&result)?));
        let brief =
            RunResult { diff: None, test_edits: None, evidence: None, receipt: None, ..result };
        row.outcome = brief.outcome.map(|outcome| outcome.to_string());
        row.brief_result = Some(column::to_json(&brief)?);
        bodies.push(EventBody::Result { result: Box::new(brief) });
    }
    bodies.extend(error.map(|error| EventBody::Error { error }));
    bodies.push(EventBody::Status { status, message: note });

    row.last_seq = events::insert(db, &row.id, row.last_seq, &bodies).await?;
    if detail.is_changed() {
        run_detail::Entity::update(detail).exec_without_returning(db).await?;
    }
    save(db, row).await
}
