//! Which run goes next. Writers' single requests pass all others, and repositories take turns.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use forq_shared::{ActionKind, BatchStatus, RepoId};
use forq_store::{BatchRecord, Claim, DaySpend, Exhausted, Line, Money};

use super::{Scope, report};
use crate::engine::lock;
use crate::run::Tariff;
use crate::{Engine, Result};

/// For leases that lapse, a new day, and runs that another process queues.
const LOOK_FOR_WORK_EVERY: Duration = Duration::from_secs(1);

/// What, beside a batch's own state, decides whether its runs may start.
pub struct Conditions<'a> {
    engine: &'a Engine,
    batch: &'a BatchRecord,
    paused: bool,
    /// With the key that pays for the batch.
    today: DaySpend,
}

impl<'a> Conditions<'a> {
    pub async fn read(engine: &'a Engine, batch: &'a BatchRecord) -> Result<Self> {
        Ok(Self {
            engine,
            batch,
            paused: engine.store.control().await?.paused,
            today: engine.store.spent_today(batch.payer.as_ref()).await?,
        })
    }

    /// The tightest of the budgets that the batch's runs share, and what is left of it.
    fn tightest(&self) -> (Money, Exhausted) {
        let (batch, whole_day) = (self.batch, self.engine.settings.max_day);
        let own =
            batch.budget.map(|budget| (budget - batch.spend.charged, Exhausted::Batch(budget)));
        let day =
            (batch.day_budget - self.today.of(&batch.repo_id), Exhausted::Day(batch.day_budget));
        let all = (whole_day - self.today.total().charged, Exhausted::WholeDay(whole_day));
        own.into_iter()
            .chain([day, all])
            .min_by_key(|(left, _)| (*left).max(Money::default()))
            .unwrap_or(day)
    }

    /// How the batch stands, and why if it is held.
    pub fn status(&self) -> (BatchStatus, Option<String>) {
        let (batch, (left, budget)) = (self.batch, self.tightest());
        let held = |status| (status, Some(self.engine.tariff_of(batch).explain(budget)));
        match budget {
            _ if batch.status != BatchStatus::Running => (batch.status, batch.note.clone()),
            Exhausted::Batch(_) if left <= Money::default() => held(BatchStatus::Paused),
            _ if self.paused => (BatchStatus::Waiting, Some("All work is paused.".to_owned())),
            _ if left <= Money::default() => held(BatchStatus::Waiting),
            _ => (BatchStatus::Running, None),
        }
    }

    /// Near a budget's end, fewer runs go at once, so that few are cut off half-way.
    fn has_room(&self, at_work: usize) -> bool {
        self.status().0 == BatchStatus::Running
            && self.tightest().0 > self.batch.run_budget.times(at_work)
    }
}

impl Engine {
    /// For putting the batch's budgets into words.
    pub(crate) fn tariff_of(&self, batch: &BatchRecord) -> Tariff {
        if batch.payer.is_none() && batch.action == ActionKind::Implement {
            return self.tariff();
        }
        let model = batch.spend.models.first().cloned();
        Tariff { price: model.as_ref().and_then(|model| self.settings.prices.of(model)), model }
    }

    pub(super) async fn schedule(self) {
        let mut last_turns = HashMap::new();
        while !self.workers.stopping.is_cancelled() {
            match self.claim_next(&last_turns).await {
                Ok(Some((claim, line))) => {
                    last_turns.insert(line.repo.clone(), Instant::now());
                    self.spawn_worker(claim, line);
                    continue;
                }
                none => report(none.map(drop)),
            }
            let woken = tokio::time::timeout(LOOK_FOR_WORK_EVERY, self.workers.has_work.notified());
            self.workers.stopping.run_until_cancelled(woken).await;
        }
    }

    async fn claim_next(
        &self,
        last_turns: &HashMap<RepoId, Instant>,
    ) -> Result<Option<(Claim, Line)>> {
        let (own_runs, busy): (Vec<_>, Vec<Line>) = lock(&self.workers.running)
            .iter()
            .map(|(id, run)| (id.clone(), run.line.clone()))
            .unzip();
        let mut lines = self.open_lines(&busy).await?;
        let at_work = |repo: &RepoId| busy.iter().filter(|line| line.repo == *repo).count();
        lines.sort_by_key(|line| {
            (
                !line.is_of_writers(),
                line.is_chore,
                at_work(&line.repo),
                last_turns.get(&line.repo).copied(),
            )
        });
        for line in lines {
            if let Some(claim) =
                self.store.claim_next(&line, &own_runs, self.settings.lease_time).await?
            {
                return Ok(Some((claim, line)));
            }
        }
        Ok(None)
    }

    async fn open_lines(&self, busy: &[Line]) -> Result<Vec<Line>> {
        if self.store.control().await?.paused {
            return Ok(Vec::new());
        }
        let scope = lock(&self.workers.scope).clone();
        let mut lines = match scope {
            Scope::Everything => self.store.lines_of_singles().await?,
            Scope::Nothing | Scope::Batches(_) => Vec::new(),
        };
        lines.retain(|line| self.has_worker_for(line, busy));
        for batch in self.store.unfinished_batches().await? {
            let line = Line {
                batch: Some(batch.id.clone()),
                is_triage: batch.action == ActionKind::Triage,
                ..Line::of_writers(batch.repo_id.clone())
            };
            let is_others = matches!(&scope, Scope::Batches(own) if !own.contains(&batch.id));
            let its_own = busy.iter().filter(|other| **other == line).count();
            if !is_others
                && self.has_worker_for(&line, busy)
                && Conditions::read(self, &batch).await?.has_room(its_own)
            {
                lines.push(line);
            }
        }
        Ok(lines)
    }

    fn has_worker_for(&self, line: &Line, busy: &[Line]) -> bool {
        let at_work = |which: fn(&Line) -> bool| {
            busy.iter().filter(|it| it.is_triage == line.is_triage && which(it)).count()
        };
        if line.is_triage {
            return at_work(|_| true) < self.settings.triage_workers;
        }
        let workers = self.within_machine_limit(self.settings.workers);
        // One worker is kept for writers' single requests, which would otherwise wait out a whole run.
        let leaves_one = at_work(|it| !it.is_of_writers()) < (workers - 1).max(1);
        let readers_have_half = at_work(|it| it.of_readers) >= (workers / 2).max(1);
        at_work(|_| true) < workers
            && (line.is_of_writers() || leaves_one)
            && !(line.of_readers && readers_have_half)
    }
}
