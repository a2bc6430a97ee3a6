//! One prompt to one agent, outside any run. Nothing of it is stored.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::future::ready;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use forq_gateway::{Account, Settle};
use forq_sandbox::{Command, Fork};
use forq_shared::{FundingConfig, Repo, TokenUsage, Trial};
use forq_store::Money;
use tokio_util::task::TaskTracker;

use super::{Agent, Brief};
use crate::engine::lock;
use crate::log::Log;
use crate::network::Network;
use crate::patch::{is_cache, is_own_litter};
use crate::run::Tariff;
use crate::{Engine, Result, workspace};

const LOG_LINES_KEPT: usize = 500;

impl Agent<'_> {
    pub async fn try_out(
        &self,
        engine: &Engine,
        repo: Option<&Repo>,
        prompt: &str,
    ) -> Result<Trial> {
        let mut fork = engine.sandbox()?.blank().await?;
        match repo {
            Some(repo) => {
                let base = engine.base_at_tip(repo, &repo.default_branch).await?;
                workspace::seed(fork.as_mut(), &base, &repo.default_branch).await?;
            }
            None => workspace::seed_empty(fork.as_mut()).await?,
        }
        fork.capture(Command::new(["mkdir", "-p", ".forq"])).await?;
        let budget = engine.budgets(&FundingConfig::default()).run;
        let tab = Arc::new(Tab::new(self.tariff(), budget));
        let brief = Brief {
            system_prompt: "",
            prompt,
            reading: &[],
            conversation: None,
            env: Vec::new(),
            account: tab.clone(),
            network: Network::closed(&engine.settings),
        };

        let ((log, reader), mut lines) = (Log::new(engine.secrets()), VecDeque::new());
        let keep = reader.drain(|more| {
            lines.extend(more);
            lines.drain(..lines.len().saturating_sub(LOG_LINES_KEPT));
            ready(Ok::<(), Infallible>(()))
        });
        let (trial, _) = tokio::join!(self.answer(engine, fork, brief, log), keep);
        tab.calls.wait().await;
        let usage = *lock(&tab.usage);
        let Tariff { model, price } = self.tariff();
        Ok(Trial {
            log: lines.into(),
            model: model.filter(|_| usage.requests > 0),
            usage,
            cost_usd: price.map(|it| it.cost_usd(usage)).or((usage.requests == 0).then_some(0.0)),
            ..trial?
        })
    }

    async fn answer(
        &self,
        engine: &Engine,
        mut fork: Box<dyn Fork>,
        brief: Brief<'_>,
        log: Log,
    ) -> Result<Trial> {
        let turn = self.take_turn(fork.as_mut(), brief, &engine.settings, &log).await?;
        if let Some(error) = self.cannot_start(&turn) {
            return Err(error);
        }
        let mut new_files = workspace::new_files(fork.as_mut()).await?;
        new_files.retain(|path| {
            path.is_safe() && !is_cache(&path.text()) && !is_own_litter(path, &self.runtime)
        });
        let diff = turn.log.secrets.redact(&workspace::diff(fork.as_mut(), &new_files).await?);
        let failure = turn.model_failure.as_ref().map(ToString::to_string);
        Ok(Trial {
            agent: self.runtime.name(),
            failure: failure.or_else(|| Some(format!("The agent {}.", turn.trouble()?))),
            answer: turn.heard.last_words,
            diff: Some(diff).filter(|diff| !diff.is_empty()),
            log: Vec::new(),
            model: None,
            usage: TokenUsage::default(),
            cost_usd: None,
        })
    }
}

/// A budget that is kept in memory.
struct Tab {
    tariff: Tariff,
    budget: Money,
    usage: Arc<Mutex<TokenUsage>>,
    calls: TaskTracker,
    /// Calls go one at a time, so that each knows what the others have cost.
    turn: Arc<tokio::sync::Mutex<()>>,
}

impl Tab {
    fn new(tariff: Tariff, budget: Money) -> Self {
        let calls = TaskTracker::new();
        calls.close();
        Self { tariff, budget, usage: Arc::default(), calls, turn: Arc::default() }
    }
}

#[async_trait]
impl Account for Tab {
    async fn reserve(&self, estimate: TokenUsage) -> std::result::Result<Settle, String> {
        let turn = self.turn.clone().lock_owned().await;
        if self.tariff.charge_for(lock(&self.usage).plus(estimate)) > self.budget {
            return Err(format!("The budget of {} is spent.", self.tariff.describe(self.budget)));
        }
        let (total, call) = (self.usage.clone(), self.calls.token());
        Ok(Box::new(move |usage| {
            let mut total = lock(&total);
            *total = total.plus(usage);
            drop((call, turn));
        }))
    }
}
