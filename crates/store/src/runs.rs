//! Reading runs.

use forq_shared::{
    ActionKind, ActionTarget, Asker, BatchId, FixStrategy, Outcome, RepoId, RepoTotals, Run,
    RunCounts, RunId, RunResult, RunStatus,
};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, EntityTrait,
    IntoActiveModel, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
};
use serde::de::DeserializeOwned;

use crate::entities::{run, run_detail};
use crate::leases::READERS;
use crate::succession::is_unanswered;
use crate::{Among, Error, Result, Spend, Store, column};

#[derive(Default)]
pub struct RunFilter {
    pub among: Among,
    pub repo_id: Option<RepoId>,
    pub batch_id: Option<BatchId>,
    pub action: Option<ActionKind>,
    pub status: Option<RunStatus>,
    /// Only runs that no other has continued, of issues that are open.
    pub unanswered: bool,
    /// Only runs that are older than this one.
    pub before: Option<RunId>,
    pub limit: Option<u32>,
}

impl Store {
    /// With its whole result.
    pub async fn run(&self, id: &RunId) -> Result<Run> {
        let mut run = to_run(find_run(&self.reads, id).await?)?;
        if run.result.is_some() {
            run.result = self.run_detail(id, run_detail::Column::Result).await?;
        }
        Ok(run)
    }

    pub async fn repo_of_run(&self, id: &RunId) -> Result<RepoId> {
        let query = run::Entity::find_by_id(id.as_str()).select_only().column(run::Column::RepoId);
        let repo = query.into_tuple::<String>().one(&self.reads).await?;
        repo.map(Into::into).ok_or_else(|| Error::NoSuchRun(id.clone()))
    }

    pub async fn checkpoint<T: DeserializeOwned>(&self, id: &RunId) -> Result<Option<T>> {
        self.run_detail(id, run_detail::Column::Checkpoint).await
    }

    async fn run_detail<T: DeserializeOwned>(
        &self,
        id: &RunId,
        part: run_detail::Column,
    ) -> Result<Option<T>> {
        let query = run_detail::Entity::find_by_id(id.as_str()).select_only().column(part);
        let json = query.into_tuple::<Option<String>>().one(&self.reads).await?.flatten();
        json.as_deref().map(column::from_json).transpose()
    }

    /// Newest first, with brief results.
    pub async fn runs(&self, filter: &RunFilter) -> Result<Vec<Run>> {
        let rows = run::Entity::find()
            .filter(filter.among.condition(run::Column::RepoId))
            .apply_if(filter.repo_id.as_ref(), |query, id| {
                query.filter(run::Column::RepoId.eq(id.as_str()))
            })
            .apply_if(filter.batch_id.as_ref(), |query, id| {
                query.filter(run::Column::BatchId.eq(id.as_str()))
            })
            .apply_if(filter.action, |query, action| {
                query.filter(run::Column::Action.eq(action.as_str()))
            })
            .apply_if(filter.status, |query, status| {
                query.filter(run::Column::Status.eq(status.as_str()))
            })
            .apply_if(filter.unanswered.then_some(()), |query, ()| query.filter(is_unanswered()))
            .apply_if(filter.before.as_ref(), |query, id| {
                query.filter(run::Column::Id.lt(id.as_str()))
            })
            .order_by_desc(run::Column::Id)
            .limit(filter.limit.map(u64::from));
        rows.all(&self.reads).await?.into_iter().map(to_run).collect()
    }

    /// Ended runs are counted in an index, and costs are summed by day, so neither reads a run.
    pub async fn repo_totals(&self, repo: &RepoId) -> Result<RepoTotals> {
        let of_repo = || Condition::all().add(run::Column::RepoId.eq(repo.as_str()));
        let count = async |status: RunStatus, narrowing, counted: Expr| {
            let which = of_repo().add(run::Column::Status.eq(status.as_str())).add(narrowing);
            let query = run::Entity::find().select_only().column_as(counted, "runs");
            let runs = query.filter(which).into_tuple().one(&self.reads).await?;
            column::number::<u64>(runs.unwrap_or_default())
        };
        let needs_human =
            count(RunStatus::NeedsHuman, is_unanswered(), run::Column::Id.count()).await?;
        let proven = run::Column::Outcome.eq(Outcome::Proven.as_str());
        // A fix and its follow-ups count once.
        let issues = sea_orm::ExprTrait::count_distinct(Expr::col(run::Column::TargetNumber));
        let verified = count(RunStatus::PrOpened, proven, issues).await?;
        let live = RunStatus::ALL.iter().filter(|status| !status.is_terminal());
        let live = run::Column::Status.is_in(live.map(|status| status.as_str()));
        let RunCounts { queued, working, .. } =
            count_runs(&self.reads, of_repo().add(live)).await?;
        let (spend, today) = self.spent_by(repo).await?;
        let is_divisible = verified > 0 && spend.usage.requests > 0;
        Ok(RepoTotals {
            queued,
            working,
            needs_human,
            verified,
            cost_usd: spend.cost_usd(),
            usage: spend.usage,
            cost_per_verified_usd: spend
                .cost_usd()
                .filter(|_| is_divisible)
                .map(|usd| usd / verified as f64),
            today_cost_usd: today.cost_usd(),
            today_usage: today.usage,
        })
    }
}

pub(crate) async fn find_run(db: &impl ConnectionTrait, id: &RunId) -> Result<run::Model> {
    run::Entity::find_by_id(id.as_str()).one(db).await?.ok_or_else(|| Error::NoSuchRun(id.clone()))
}

pub(crate) async fn lock_run(db: &DatabaseTransaction, id: &RunId) -> Result<run::Model> {
    run::Entity::find_by_id(id.as_str())
        .lock_exclusive()
        .one(db)
        .await?
        .ok_or_else(|| Error::NoSuchRun(id.clone()))
}

/// For a row that was read in the same transaction, and locked.
pub(crate) async fn save(db: &DatabaseTransaction, row: run::Model) -> Result<()> {
    run::Entity::update(row.into_active_model().reset_all()).exec_without_returning(db).await?;
    Ok(())
}

pub(crate) async fn count_runs(db: &impl ConnectionTrait, which: Condition) -> Result<RunCounts> {
    let query = run::Entity::find()
        .select_only()
        .column(run::Column::Status)
        .column_as(run::Column::Id.count(), "runs");
    let mut counts = RunCounts::default();
    for (status, runs) in query
        .filter(which.clone())
        .group_by(run::Column::Status)
        .into_tuple::<(String, i64)>()
        .all(db)
        .await?
    {
        *match column::word(&status)? {
            RunStatus::Queued
            | RunStatus::Triaging
            | RunStatus::Provisioning
            | RunStatus::Implementing
            | RunStatus::Testing => &mut counts.queued,
            RunStatus::PrOpened => &mut counts.pr_opened,
            RunStatus::Completed => &mut counts.completed,
            RunStatus::NeedsHuman => &mut counts.needs_human,
            RunStatus::Aborted => &mut counts.aborted,
            RunStatus::Failed => &mut counts.failed,
        } += column::number::<u64>(runs)?;
    }
    // A run that was handed back, or whose worker died, waits like a queued one.
    let leased = run::Entity::find()
        .filter(run::Column::Live.eq(true))
        .filter(run::Column::LeaseExpiresAt.gt(column::now()));
    counts.working = leased.filter(which).count(db).await?.min(counts.queued);
    counts.queued -= counts.working;
    Ok(counts)
}

pub(crate) fn to_run(row: run::Model) -> Result<Run> {
    let result: Option<RunResult> =
        row.brief_result.as_deref().map(column::from_json).transpose()?;
    let strategy = column::optional_word(row.strategy.as_deref())?;
    let spend: Spend = column::from_json(&row.spend)?;
    Ok(Run {
        id: row.id.into(),
        repo_id: row.repo_id.into(),
        action: column::word(&row.action)?,
        status: column::word(&row.status)?,
        target: ActionTarget {
            kind: column::word(&row.target_type)?,
            number: column::number(row.target_number)?,
            git_ref: Some(row.target_ref).filter(|it| !it.is_empty()),
        },
        strategy,
        agent: row.agent.map(Into::into),
        funding: column::optional_word(row.funding.as_deref())?,
        asker: Some(Asker {
            id: row.asker_id,
            login: row.asker_login,
            is_writer: row.queue != READERS,
        }),
        title: row.title,
        timeline: column::from_json(&row.timeline)?,
        preview_url: result.as_ref().and_then(|result| result.preview_url.clone()),
        pr_url: result.as_ref().and_then(|result| result.pr_url.clone()),
        result,
        has_tree: strategy == Some(FixStrategy::Speculative),
        box_id: None,
        error: row.error,
        idempotency_key: row.idempotency_key,
        batch_id: row.batch_id.map(Into::into),
        parent_run_id: row.parent_run_id.map(Into::into),
        continued_by: row.continued_by.map(Into::into),
        cost_usd: spend.cost_usd(),
        usage: spend.usage,
        models: spend.models.into_iter().collect(),
        created_at: column::time(row.created_at),
        updated_at: column::time(row.updated_at),
        started_at: row.started_at.map(column::time),
        finished_at: row.finished_at.map(column::time),
    })
}
