//! The queue of work. A run's row is its job, and a lease is the right to write to it.

use std::time::Duration;

use forq_shared::{BatchId, RepoId, Run, RunId};
use sea_orm::sea_query::{Expr, LockBehavior, LockType};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use crate::connect::Durability;
use crate::control::Changes;
use crate::entities::run;
use crate::runs::{save, to_run};
use crate::{Error, Result, Store, column};

/// Each claim has a token of its own, so a worker that was given up for dead can write no more.
#[derive(Debug, Clone)]
pub struct Lease {
    pub run_id: RunId,
    token: String,
}

impl Lease {
    pub(crate) fn is_held(&self) -> Condition {
        Condition::all()
            .add(run::Column::Id.eq(self.run_id.as_str()))
            .add(run::Column::LeaseToken.eq(&self.token))
    }

    pub(crate) fn covers(&self, row: &run::Model) -> bool {
        row.lease_token.as_ref() == Some(&self.token)
    }
}

pub(crate) const SINGLES: &str = "";
pub(crate) const READERS: &str = "readers";
pub(crate) const CHORES: &str = "chores";
pub(crate) const TRIAGES: &str = "triages";

/// Runs that wait their turn in order: a batch, or the single requests of one repository's
/// writers, or of its readers, or for triage, or its chores.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line {
    pub repo: RepoId,
    pub batch: Option<BatchId>,
    pub of_readers: bool,
    pub is_triage: bool,
    /// Long work that nobody is waiting for.
    pub is_chore: bool,
}

impl Line {
    pub fn of_writers(repo: RepoId) -> Self {
        Self { repo, batch: None, of_readers: false, is_triage: false, is_chore: false }
    }

    pub fn is_of_writers(&self) -> bool {
        self.queue() == SINGLES
    }

    fn queue(&self) -> &str {
        let singles = match self {
            Self { is_triage: true, .. } => TRIAGES,
            Self { is_chore: true, .. } => CHORES,
            Self { of_readers: true, .. } => READERS,
            _ => SINGLES,
        };
        self.batch.as_ref().map_or(singles, BatchId::as_str)
    }
}

pub struct Claim {
    pub run: Run,
    pub lease: Lease,
    /// How many workers took the run before, and neither finished it nor gave it back.
    pub workers_lost: i64,
}

impl Store {
    /// Those in which a single request waits.
    pub async fn lines_of_singles(&self) -> Result<Vec<Line>> {
        let waiting =
            unleased(false).filter(run::Column::Queue.is_in([SINGLES, READERS, TRIAGES, CHORES]));
        let lines = waiting.select_only().columns([run::Column::RepoId, run::Column::Queue]);
        let lines = lines.distinct().into_tuple::<(String, String)>().all(&self.reads).await?;
        let line = |(repo, queue): (String, String)| Line {
            of_readers: queue == READERS,
            is_triage: queue == TRIAGES,
            is_chore: queue == CHORES,
            ..Line::of_writers(repo.into())
        };
        Ok(lines.into_iter().map(line).collect())
    }

    /// Takes the oldest run in a line that is queued, or whose worker has gone silent. `except` are
    /// the caller's own runs, whose leases may have lapsed while the machine slept.
    pub async fn claim_next(
        &self,
        line: &Line,
        except: &[RunId],
        term: Duration,
    ) -> Result<Option<Claim>> {
        let next = unleased(false)
            .filter(run::Column::Queue.eq(line.queue()))
            .filter(run::Column::RepoId.eq(line.repo.as_str()))
            .filter(run::Column::Id.is_not_in(except.iter().map(RunId::as_str)))
            .order_by_asc(run::Column::Id);
        // An idle server only ever reads.
        if next.clone().one(&self.reads).await?.is_none() {
            return Ok(None);
        }
        let write = self.write(Durability::Quick).await?;
        let next = next.lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
        let Some(mut row) = next.one(&write.db).await? else { return Ok(None) };
        let workers_lost = row.claims;
        let lease = grant(&mut row, term);
        save(&write.db, row.clone()).await?;
        write.commit().await?;
        Ok(Some(Claim { run: to_run(row)?, lease, workers_lost }))
    }

    /// Live runs whose command died without ending them.
    pub async fn abandoned_runs(&self) -> Result<Vec<RunId>> {
        let ids = unleased(true).select_only().column(run::Column::Id).into_tuple::<String>();
        Ok(ids.all(&self.reads).await?.into_iter().map(Into::into).collect())
    }

    pub async fn renew(&self, lease: &Lease, term: Duration) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        let update = run::Entity::update_many()
            .col_expr(run::Column::LeaseExpiresAt, Expr::value(expiry(term)));
        let renewed = update.filter(lease.is_held()).exec(&write.db).await?.rows_affected;
        write.commit().await?;
        if renewed == 0 { Err(Error::LeaseLost) } else { Ok(()) }
    }

    /// Hands a live run back to the queue, for the next worker to resume at once.
    pub async fn release(&self, lease: &Lease) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        let mut changes = Changes::lock(&write.db).await?;
        let row = run::Entity::find()
            .filter(lease.is_held())
            .lock_exclusive()
            .one(&write.db)
            .await?
            .ok_or(Error::LeaseLost)?;
        save(
            &write.db,
            run::Model {
                lease_token: None,
                lease_expires_at: 0,
                claims: row.claims - 1,
                change: changes.next(),
                ..row
            },
        )
        .await?;
        changes.save(&write.db).await?;
        write.commit().await
    }
}

pub(crate) fn grant(row: &mut run::Model, term: Duration) -> Lease {
    let token = uuid::Uuid::new_v4().to_string();
    row.lease_token = Some(token.clone());
    row.lease_expires_at = expiry(term);
    row.claims += 1;
    Lease { run_id: row.id.as_str().into(), token }
}

fn expiry(term: Duration) -> i64 {
    column::now().saturating_add(column::millis(term))
}

fn unleased(attended: bool) -> Select<run::Entity> {
    run::Entity::find()
        .filter(run::Column::Live.eq(true))
        .filter(run::Column::Attended.eq(attended))
        .filter(run::Column::LeaseExpiresAt.lte(column::now()))
}
