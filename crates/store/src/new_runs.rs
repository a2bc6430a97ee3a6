//! Creating runs, one or a batch.

use std::collections::HashSet;
use std::time::Duration;

use forq_shared::{
    ActionKind, AgentId, Asker, BatchId, BatchStatus, EventBody, FixStrategy, FundingMode,
    IssueNumber, PlannedIssue, Progress, RepoId, Run, RunId, RunPhase, RunStatus,
};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter,
    QuerySelect, QueryTrait, Select,
};
use serde::Serialize;

use crate::connect::Durability;
use crate::control::Changes;
use crate::entities::{batch, issue, run, run_detail, run_event};
use crate::leases::{CHORES, READERS, SINGLES, TRIAGES, grant};
use crate::runs::{save, to_run};
use crate::{Claim, Error, Lease, Money, RequestKey, Result, Store, column, events, succession};

/// Connections keep their prepared statements, and one for hundreds of rows takes megabytes.
const RUNS_PER_STATEMENT: usize = 16;

/// What runs that are asked for together have in common.
pub struct RunOrder {
    pub repo_id: RepoId,
    pub action: ActionKind,
    /// The branch that it is about.
    pub git_ref: Option<String>,
    /// These two are for `implement`.
    pub strategy: Option<FixStrategy>,
    pub agent: Option<AgentId>,
    pub funding: FundingMode,
    pub asker: Asker,
    pub checkpoint: serde_json::Value,
    pub key: Option<RequestKey>,
}

impl RunOrder {
    /// For a run that is not in a batch.
    fn queue(&self) -> &'static str {
        match self.action {
            ActionKind::Triage => TRIAGES,
            ActionKind::Sweep | ActionKind::Check | ActionKind::Backtest => CHORES,
            _ if self.asker.is_writer => SINGLES,
            _ => READERS,
        }
    }
}

pub struct NewRun {
    pub order: RunOrder,
    pub issue: PlannedIssue,
    pub parent_run_id: Option<RunId>,
    /// Set when the creator runs it itself: the run starts out leased for this long.
    pub attended_for: Option<Duration>,
    /// How many live runs someone without write access may have, in all repositories together.
    pub most_of_a_reader: usize,
}

pub enum Created {
    Queued(Run),
    Leased(Claim),
    /// The issue has a live run, and nothing was created.
    AlreadyLive(Run),
}

pub struct NewBatch {
    pub order: RunOrder,
    pub issues: Vec<PlannedIssue>,
    pub budget: Option<Money>,
    pub run_budget: Money,
    pub day_budget: Money,
}

impl Store {
    /// The key's answer is the run's id. A writer's request for an issue whose run waits in a batch
    /// takes that run out of the batch's line, and pays for it from there on. An attending caller
    /// takes one that nobody works on.
    pub async fn create_run(&self, new: NewRun) -> Result<Created> {
        let NewRun { order, issue, parent_run_id, attended_for, most_of_a_reader } = new;
        let write = self.write(Durability::Synced).await?;
        let mut changes = Changes::lock(&write.db).await?;
        let live = live_runs(&order).filter(run::Column::TargetNumber.eq(i64::from(issue.number)));
        if let Some(mut row) = live.lock_exclusive().one(&write.db).await? {
            let mut lease = None;
            if parent_run_id.is_none() {
                if order.asker.is_writer && row.lease_expires_at <= column::now() {
                    if row.batch_id.as_ref() == Some(&row.queue) {
                        if row.started_at.is_none() {
                            (row.agent, row.strategy) = (text(&order.agent), text(&order.strategy));
                        }
                        (row.queue, row.funding) =
                            (order.queue().to_owned(), Some(order.funding.to_string()));
                        (row.asker_id, row.asker_login) =
                            (order.asker.id.clone(), order.asker.login.clone());
                    }
                    lease = attended_for.map(|term| grant(&mut row, term));
                    save(&write.db, row.clone()).await?;
                }
                record(&write.db, &order, &row.id).await?;
            }
            write.commit().await?;
            return created(row, lease, Created::AlreadyLive);
        }

        let of_this_reader = run::Entity::find()
            .filter(run::Column::Live.eq(true))
            .filter(run::Column::Queue.eq(READERS))
            .filter(run::Column::AskerId.eq(&order.asker.id));
        if !order.asker.is_writer
            && of_this_reader.count(&write.db).await? >= most_of_a_reader as u64
        {
            return Err(Error::TooManyReaderRuns(most_of_a_reader));
        }
        let mut row = queued(&order, issue, changes.next())?;
        row.attended = attended_for.is_some();
        row.idempotency_key = order.key.as_ref().map(|key| key.key.clone());
        let lease = attended_for.map(|term| grant(&mut row, term));
        row.parent_run_id = parent_run_id.map(|parent| parent.to_string());
        record(&write.db, &order, &row.id).await?;
        insert(&write.db, &order, &[row.clone()], &mut changes).await?;
        changes.save(&write.db).await?;
        write.commit().await?;
        created(row, lease, Created::Queued)
    }

    /// Issues that have got a live run meanwhile are left out; with none left, there is no batch.
    /// `answer` makes the key's answer from the batch and those issues.
    pub async fn create_batch<T: Serialize>(
        &self,
        new: NewBatch,
        answer: impl FnOnce(Option<BatchId>, &HashSet<IssueNumber>) -> T,
    ) -> Result<T> {
        let NewBatch { order, issues, budget, run_budget, day_budget } = new;
        let write = self.write(Durability::Synced).await?;
        let mut changes = Changes::lock(&write.db).await?;
        let live =
            live_runs(&order).select_only().column(run::Column::TargetNumber).into_tuple::<i64>();
        let busy: HashSet<IssueNumber> =
            live.all(&write.db).await?.into_iter().map(column::number).collect::<Result<_>>()?;

        let id = uuid::Uuid::now_v7().to_string();
        let in_batch = |issue| {
            Ok(run::Model {
                batch_id: Some(id.clone()),
                queue: id.clone(),
                ..queued(&order, issue, changes.next())?
            })
        };
        let rows: Vec<_> = issues
            .into_iter()
            .filter(|issue| !busy.contains(&issue.number))
            .map(in_batch)
            .collect::<Result<_>>()?;
        for chunk in rows.chunks(RUNS_PER_STATEMENT) {
            insert(&write.db, &order, chunk, &mut changes).await?;
        }
        if !rows.is_empty() {
            let batch = batch::Model {
                id: id.clone(),
                repo_id: order.repo_id.to_string(),
                action: order.action.to_string(),
                status: BatchStatus::Running.to_string(),
                note: None,
                payer: (order.funding == FundingMode::ContributorByo)
                    .then(|| column::to_json(&order.asker))
                    .transpose()?,
                live_runs: rows.len() as i64,
                failures_in_a_row: 0,
                budget: budget.map(|budget| budget.0),
                run_budget: run_budget.0,
                day_budget: day_budget.0,
                spend: "{}".to_owned(),
                created_at: column::now(),
                finished_at: None,
            };
            batch::Entity::insert(batch.into_active_model())
                .exec_without_returning(&write.db)
                .await?;
        }
        let answer = answer((!rows.is_empty()).then(|| id.into()), &busy);
        record(&write.db, &order, &answer).await?;
        changes.save(&write.db).await?;
        write.commit().await.map(|()| answer)
    }
}

fn created(
    row: run::Model,
    lease: Option<Lease>,
    otherwise: fn(Run) -> Created,
) -> Result<Created> {
    let (workers_lost, run) = (row.claims - 1, to_run(row)?);
    Ok(match lease {
        Some(lease) => Created::Leased(Claim { run, lease, workers_lost }),
        None => otherwise(run),
    })
}

async fn record(db: &DatabaseTransaction, order: &RunOrder, answer: &impl Serialize) -> Result<()> {
    match &order.key {
        Some(key) => key.record(db, answer).await,
        None => Ok(()),
    }
}

fn live_runs(order: &RunOrder) -> Select<run::Entity> {
    run::Entity::find()
        .filter(run::Column::RepoId.eq(order.repo_id.as_str()))
        .filter(run::Column::Live.eq(true))
        .filter(run::Column::Action.eq(order.action.as_str()))
        .filter(run::Column::TargetRef.eq(order.git_ref.as_deref().unwrap_or_default()))
}

fn text(value: &Option<impl ToString>) -> Option<String> {
    value.as_ref().map(ToString::to_string)
}

fn queued(order: &RunOrder, issue: PlannedIssue, change: i64) -> Result<run::Model> {
    let (now, status) = (column::now(), RunStatus::Queued);
    Ok(run::Model {
        // Version 7 ids sort by time, so they also order the queue and page the lists.
        id: uuid::Uuid::now_v7().to_string(),
        repo_id: order.repo_id.to_string(),
        action: order.action.to_string(),
        status: status.to_string(),
        target_type: issue.kind.to_string(),
        target_number: issue.number.into(),
        target_ref: order.git_ref.clone().unwrap_or_default(),
        live: Some(true),
        attended: false,
        queue: order.queue().to_owned(),
        lease_token: None,
        lease_expires_at: 0,
        claims: 0,
        last_seq: 1,
        change,
        strategy: text(&order.strategy),
        agent: text(&order.agent),
        funding: Some(order.funding.to_string()),
        asker_id: order.asker.id.clone(),
        asker_login: order.asker.login.clone(),
        title: Some(issue.title),
        batch_id: None,
        parent_run_id: None,
        continued_by: None,
        idempotency_key: None,
        outcome: None,
        error: None,
        created_at: now,
        updated_at: now,
        started_at: None,
        finished_at: None,
        has_full_log: true,
        spend: "{}".to_owned(),
        timeline: column::to_json(&[RunPhase { status, at: column::time(now), note: None }])?,
        brief_result: None,
    })
}

/// With each run's checkpoint and first event, and a fix as its issue's latest run.
async fn insert(
    db: &DatabaseTransaction,
    order: &RunOrder,
    rows: &[run::Model],
    changes: &mut Changes,
) -> Result<()> {
    let is_fix = order.action == ActionKind::Implement;
    if is_fix {
        succession::take_over(db, &order.repo_id, rows, changes).await?;
    }
    let (checkpoint, first_event) = (
        column::to_json(&order.checkpoint)?,
        [EventBody::Status { status: RunStatus::Queued, message: None }],
    );
    let (mut details, mut first_events) = (Vec::new(), Vec::new());
    for row in rows {
        details.push(
            run_detail::Model {
                run_id: row.id.clone(),
                checkpoint: checkpoint.clone(),
                result: None,
            }
            .into_active_model(),
        );
        first_events.extend(events::rows(&row.id, 0, row.created_at, &first_event)?);
    }
    run::Entity::insert_many(rows.iter().cloned().map(IntoActiveModel::into_active_model))
        .exec_without_returning(db)
        .await?;
    run_detail::Entity::insert_many(details).exec_without_returning(db).await?;
    run_event::Entity::insert_many(first_events).exec_without_returning(db).await?;
    if !is_fix {
        return Ok(());
    }

    let of_this_issue = Expr::col((run::Entity, run::Column::TargetNumber))
        .equals((issue::Entity, issue::Column::Number));
    let live_run = live_runs(order).select_only().column(run::Column::Id).filter(of_this_issue);
    issue::Entity::update_many()
        .col_expr(issue::Column::LatestRunId, Expr::from(live_run.into_query()))
        .col_expr(issue::Column::Progress, Expr::value(Progress::Working.as_str()))
        .filter(issue::Column::RepoId.eq(order.repo_id.as_str()))
        .filter(issue::Column::Number.is_in(rows.iter().map(|row| row.target_number)))
        .exec(db)
        .await?;
    Ok(())
}
