//! Holds a run's model calls to its budgets.
//!
//! Each call is charged an estimate before it is made, and its true cost afterwards. A call that
//! only the estimates of others keep out waits for them, so near a cap calls go one at a time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use forq_gateway::{Account, Settle};
use forq_shared::{BatchId, NodeId, RepoId, Run, RunId, TokenUsage};
use forq_store::{Budgets, Day, Exhausted, Line, Money, Payer, Spend};
use tokio::sync::{Notify, oneshot};
use tokio_util::task::TaskTracker;

use super::Tariff;
use crate::Engine;
use crate::engine::lock;

/// The estimates for all of this process's calls in flight.
#[derive(Default)]
pub struct Holds {
    /// Locked across each write to the store, so that the two agree.
    open: tokio::sync::Mutex<HashMap<uuid::Uuid, (Purse, Money)>>,
    settled: Notify,
}

/// One for each run that a worker holds.
#[derive(Clone)]
pub struct Purse(Arc<Shared>);

struct Shared {
    engine: Engine,
    run: RunId,
    /// The batch that pays. A single request takes a run out of it.
    batch: Option<BatchId>,
    repo: RepoId,
    /// The person whose own key pays, who has daily budgets of their own.
    person: Option<String>,
    /// With its explanation.
    exhausted: Mutex<Option<(Exhausted, String)>>,
    /// The model that each node has called.
    models: Mutex<HashMap<NodeId, Option<String>>>,
    dearest_call: Mutex<Money>,
    /// A task for each call, from its estimate to its true cost.
    calls: TaskTracker,
    /// Calls that have ended, and whose cost is being stored.
    settling: TaskTracker,
}

impl Purse {
    pub fn new(engine: &Engine, run: &Run, line: &Line) -> Self {
        let (calls, settling) = (TaskTracker::new(), TaskTracker::new());
        calls.close();
        settling.close();
        let (exhausted, models, dearest_call) = Default::default();
        let (engine, batch, repo) = (engine.clone(), line.batch.clone(), run.repo_id.clone());
        Self(Arc::new(Shared {
            engine,
            run: run.id.clone(),
            batch,
            repo,
            person: run.payer().map(|payer| payer.id.clone()),
            exhausted,
            models,
            dearest_call,
            calls,
            settling,
        }))
    }

    pub fn account(&self, node: NodeId, tariff: Tariff, budgets: Budgets) -> Arc<dyn Account> {
        Arc::new(NodeAccount {
            purse: self.clone(),
            payer: Payer { run: self.0.run.clone(), node },
            tariff,
            budgets,
        })
    }

    pub fn model_of(&self, node: &NodeId) -> Option<String> {
        lock(&self.0.models).get(node)?.clone()
    }

    pub fn batch(&self) -> Option<&BatchId> {
        self.0.batch.as_ref()
    }

    /// Why a call was refused, if one was.
    pub fn exhausted(&self) -> Option<String> {
        lock(&self.0.exhausted).as_ref().map(|(_, why)| why.clone())
    }

    /// A batch's run that a shared budget has stopped goes back into line with the others, so that
    /// its issue does not land on the maintainer's list.
    pub fn must_wait(&self) -> bool {
        self.0.batch.is_some()
            && lock(&self.0.exhausted)
                .as_ref()
                .is_some_and(|(budget, _)| !matches!(budget, Exhausted::Run(_)))
    }

    /// Waits until the calls that have ended are stored.
    pub async fn catch_up(&self) {
        self.0.settling.wait().await;
    }

    /// Waits until every call has ended and is stored. Destroy the run's forks first.
    pub async fn close(&self) {
        self.0.calls.wait().await;
    }

    fn shares(&self, budget: Exhausted, Self(other): &Self) -> bool {
        match budget {
            Exhausted::Run(_) => self.0.run == other.run,
            Exhausted::Batch(_) => self.0.batch == other.batch,
            Exhausted::Day(_) => self.0.repo == other.repo && self.0.person == other.person,
            Exhausted::WholeDay(_) => self.0.person == other.person,
        }
    }
}

#[derive(Clone)]
struct NodeAccount {
    purse: Purse,
    payer: Payer,
    tariff: Tariff,
    budgets: Budgets,
}

type Admission = oneshot::Sender<Result<Settle, String>>;

#[async_trait]
impl Account for NodeAccount {
    async fn reserve(&self, estimate: TokenUsage) -> Result<Settle, String> {
        let (admission, admitted) = oneshot::channel();
        // In a task of its own, so that a hang-up cannot leave a charge that nothing settles.
        self.purse.0.calls.spawn(self.clone().follow_call(estimate, admission));
        admitted.await.map_err(|error| error.to_string())?
    }
}

impl NodeAccount {
    async fn follow_call(self, estimate: TokenUsage, mut admission: Admission) {
        let Shared { engine, dearest_call, settling, .. } = self.purse.0.as_ref();
        let (call, day) = (uuid::Uuid::new_v4(), Day::today());
        let held = match self.hold(call, day, estimate, &mut admission).await {
            Ok(held) => held,
            Err(refusal) => return drop(admission.send(Err(refusal))),
        };
        let ((report, reported), settling) = (oneshot::channel(), settling.clone());
        drop(
            admission.send(Ok(Box::new(move |usage| drop(report.send((usage, settling.token())))))),
        );
        // With no report, the call was never made.
        let (usage, _settling) = reported.await.ok().unzip();
        let usage = usage.unwrap_or_default();

        let cost = self.tariff.charge_for(usage);
        let mut open = engine.holds.open.lock().await;
        if let Err(error) = engine
            .store
            .settle(&self.payer, day, &Spend { charged: cost - held, usage, ..Spend::default() })
            .await
        {
            tracing::error!("{error}");
        }
        open.remove(&call);
        let mut dearest = lock(dearest_call);
        *dearest = cost.max(*dearest);
        engine.holds.settled.notify_waiters();
        engine.feeds.wake_changes();
    }

    async fn hold(
        &self,
        call: uuid::Uuid,
        day: Day,
        estimate: TokenUsage,
        admission: &mut Admission,
    ) -> Result<Money, String> {
        let Shared { engine, dearest_call, exhausted, models, .. } = self.purse.0.as_ref();
        let tariff @ Tariff { model, price } = &self.tariff;
        loop {
            let mut open = engine.holds.open.lock().await;
            // A conversation only grows, so its next call is likely to cost at least as much.
            let charged = tariff.charge_for(estimate).max(*lock(dearest_call));
            let hold = Spend {
                charged,
                usage: TokenUsage::default(),
                has_unpriced_calls: price.is_none(),
                models: model.iter().cloned().collect(),
            };
            let reserved = engine.store.reserve(&self.payer, day, &hold, self.budgets).await;
            let overdrawn = reserved
                .map_err(|error| format!("forq could not record the call's cost: {error}"))?;
            if overdrawn.is_empty() {
                open.insert(call, (self.purse.clone(), charged));
                lock(models).insert(self.payer.node.clone(), model.clone());
                return Ok(charged);
            }
            let in_flight = |budget| {
                open.values()
                    .filter(|(other, _)| self.purse.shares(budget, other))
                    .fold(Money::default(), |sum, (_, held)| sum + *held)
            };
            if let Some((budget, _)) =
                overdrawn.into_iter().find(|(budget, by)| *by >= in_flight(*budget))
            {
                return Err(lock(exhausted).insert((budget, tariff.explain(budget))).1.clone());
            }
            let settled = engine.holds.settled.notified();
            drop(open);
            tokio::select! {
                () = settled => {}
                () = admission.closed() => return Err("the agent has gone".to_owned()),
            }
        }
    }
}
