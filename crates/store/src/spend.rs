//! What model calls have cost, for each node, run, batch and day.
//!
//! A call is charged before it is made and corrected afterwards, in the transaction that checks the
//! budgets. So calls in flight count, from any process, and a crash makes none of them free.
//!
//! A day is counted for each key, the operator's and each person's, so none uses up another's budget.

use std::collections::BTreeSet;
use std::ops::{Add, Sub};

use forq_shared::{Asker, FundingMode, NodeId, RepoId, RunId, TokenUsage};
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait,
    IntoActiveModel, QueryFilter,
};
use serde::{Deserialize, Serialize};

use crate::connect::Durability;
use crate::control::Changes;
use crate::entities::{batch, day_spend, run, run_node};
use crate::runs::{find_run, lock_run};
use crate::{Among, Result, Store, column};

/// Billionths of a US dollar, so that sums are exact.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Money(pub(crate) i64);

impl Money {
    pub fn from_usd(usd: f64) -> Self {
        Self((usd * 1e9).round() as i64)
    }

    pub fn usd(self) -> f64 {
        self.0 as f64 / 1e9
    }

    pub fn times(self, count: usize) -> Self {
        Self(self.0.saturating_mul(i64::try_from(count).unwrap_or(i64::MAX)))
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spend {
    /// What counts against budgets. For a model with no price, it stands for tokens.
    pub charged: Money,
    pub usage: TokenUsage,
    pub has_unpriced_calls: bool,
    pub models: BTreeSet<String>,
}

impl Spend {
    pub fn cost_usd(&self) -> Option<f64> {
        (!self.has_unpriced_calls).then(|| self.charged.usd())
    }

    #[must_use]
    pub fn plus(&self, other: &Self) -> Self {
        Self {
            charged: self.charged + other.charged,
            usage: self.usage.plus(other.usage),
            has_unpriced_calls: self.has_unpriced_calls || other.has_unpriced_calls,
            models: &self.models | &other.models,
        }
    }
}

/// Who pays for a call.
#[derive(Clone)]
pub struct Payer {
    pub run: RunId,
    pub node: NodeId,
}

#[derive(Debug, Clone, Copy)]
pub struct Budgets {
    pub run: Money,
    /// For the run's repository.
    pub day: Money,
    /// For all repositories together.
    pub whole_day: Money,
}

/// The budget that is spent, and its size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exhausted {
    Run(Money),
    Batch(Money),
    Day(Money),
    WholeDay(Money),
}

const OPERATOR: &str = "";

/// What one key has paid for each repository on one day.
pub struct DaySpend(Vec<(String, Spend)>);

impl DaySpend {
    pub fn of(&self, repo: &RepoId) -> Money {
        self.0
            .iter()
            .find(|(id, _)| id == repo.as_str())
            .map(|(_, spend)| spend.charged)
            .unwrap_or_default()
    }

    #[must_use]
    pub fn among(mut self, repos: &Among) -> Self {
        if let Among::Only(repos) = repos {
            self.0.retain(|(id, _)| repos.iter().any(|repo| repo.as_str() == id));
        }
        self
    }

    pub fn total(&self) -> Spend {
        self.0.iter().fold(Spend::default(), |total, (_, spend)| total.plus(spend))
    }
}

/// A day in UTC, counted from 1970.
#[derive(Debug, Clone, Copy)]
pub struct Day(i64);

impl Day {
    pub fn today() -> Self {
        Self(column::now().div_euclid(86_400_000))
    }
}

impl Store {
    /// Charges `hold`, unless budgets are spent already. It then gives each of those, and by how much it is overdrawn.
    pub async fn reserve(
        &self,
        payer: &Payer,
        day: Day,
        hold: &Spend,
        budgets: Budgets,
    ) -> Result<Vec<(Exhausted, Money)>> {
        let write = self.write(Durability::Quick).await?;
        let changes = Changes::lock(&write.db).await?;
        let row = lock_run(&write.db, &payer.run).await?;
        let spent = spent_on(&write.db, day, key_of(&row)).await?;
        let batch = find_batch(&write.db, &row).await?;
        let mut accounts = vec![(
            column::from_json::<Spend>(&row.spend)?.charged,
            budgets.run,
            Exhausted::Run as fn(_) -> _,
        )];
        if let Some((batch, budget)) =
            batch.as_ref().and_then(|batch| Some((batch, Money(batch.budget?))))
        {
            accounts.push((
                column::from_json::<Spend>(&batch.spend)?.charged,
                budget,
                Exhausted::Batch,
            ));
        }
        accounts.push((spent.of(&row.repo_id.as_str().into()), budgets.day, Exhausted::Day));
        accounts.push((spent.total().charged, budgets.whole_day, Exhausted::WholeDay));
        let overdrawn = accounts.into_iter().filter(|(spent, budget, _)| spent >= budget);
        let overdrawn: Vec<_> = overdrawn
            .map(|(spent, budget, exhausted)| (exhausted(budget), spent - budget))
            .collect();
        if !overdrawn.is_empty() {
            return Ok(overdrawn);
        }
        add(&write.db, row, batch, payer, day, hold).await?;
        changes.save(&write.db).await?;
        write.commit().await.map(|()| overdrawn)
    }

    /// Adds `correction`, whose charge may be negative, to what was reserved on `day`.
    pub async fn settle(&self, payer: &Payer, day: Day, correction: &Spend) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        let mut changes = Changes::lock(&write.db).await?;
        let mut row = lock_run(&write.db, &payer.run).await?;
        row.change = changes.next();
        let batch = find_batch(&write.db, &row).await?;
        add(&write.db, row, batch, payer, day, correction).await?;
        changes.save(&write.db).await?;
        write.commit().await
    }

    /// With that person's own key, or else with the operator's.
    pub async fn spent_today(&self, payer: Option<&Asker>) -> Result<DaySpend> {
        spent_on(&self.reads, Day::today(), payer.map_or(OPERATOR, |payer| &payer.id)).await
    }

    /// Over all time, and today, whoever paid.
    pub(crate) async fn spent_by(&self, repo: &RepoId) -> Result<(Spend, Spend)> {
        let days = day_spend::Entity::find().filter(day_spend::Column::RepoId.eq(repo.as_str()));
        let (mut total, mut today) = <(Spend, Spend)>::default();
        for row in days.all(&self.reads).await? {
            let spend = column::from_json(&row.spend)?;
            total = total.plus(&spend);
            if row.day == Day::today().0 {
                today = today.plus(&spend);
            }
        }
        Ok((total, today))
    }

    pub async fn run_spend(&self, id: &RunId) -> Result<Spend> {
        column::from_json(&find_run(&self.reads, id).await?.spend)
    }
}

fn key_of(run: &run::Model) -> &str {
    let is_own = run.funding.as_deref() == Some(FundingMode::ContributorByo.as_str());
    if is_own { &run.asker_id } else { OPERATOR }
}

async fn spent_on(db: &impl ConnectionTrait, day: Day, key: &str) -> Result<DaySpend> {
    let rows = day_spend::Entity::find()
        .filter(day_spend::Column::Day.eq(day.0))
        .filter(day_spend::Column::Payer.eq(key))
        .all(db)
        .await?;
    rows.into_iter()
        .map(|row| Ok((row.repo_id, column::from_json(&row.spend)?)))
        .collect::<Result<_>>()
        .map(DaySpend)
}

/// A run that a single request has taken out of line is no longer its batch's to pay for.
async fn find_batch(db: &DatabaseTransaction, run: &run::Model) -> Result<Option<batch::Model>> {
    let Some(id) = run.batch_id.as_ref().filter(|id| **id == run.queue) else { return Ok(None) };
    Ok(batch::Entity::find_by_id(id).one(db).await?)
}

async fn add(
    db: &DatabaseTransaction,
    run: run::Model,
    batch: Option<batch::Model>,
    payer: &Payer,
    day: Day,
    more: &Spend,
) -> Result<()> {
    let added = |spend: &str| column::to_json(&column::from_json::<Spend>(spend)?.plus(more));
    let key = key_of(&run).to_owned();
    let so_far =
        day_spend::Entity::find_by_id((day.0, run.repo_id.clone(), key.clone())).one(db).await?;
    let spend = added(so_far.as_ref().map_or("{}", |row| &row.spend))?;
    let row = day_spend::Model { day: day.0, repo_id: run.repo_id.clone(), payer: key, spend };
    let mut known = OnConflict::columns([
        day_spend::Column::Day,
        day_spend::Column::RepoId,
        day_spend::Column::Payer,
    ]);
    let insert = day_spend::Entity::insert(row.into_active_model());
    insert
        .on_conflict(known.update_column(day_spend::Column::Spend).to_owned())
        .exec_without_returning(db)
        .await?;

    if let Some(node) =
        run_node::Entity::find_by_id((run.id.clone(), payer.node.to_string())).one(db).await?
    {
        let node = run_node::Model { spend: added(&node.spend)?, ..node };
        run_node::Entity::update(node.into_active_model().reset_all())
            .exec_without_returning(db)
            .await?;
    }
    if let Some(batch) = batch {
        crate::batches::save(db, batch::Model { spend: added(&batch.spend)?, ..batch }).await?;
    }
    crate::runs::save(db, run::Model { spend: added(&run.spend)?, ..run }).await
}
