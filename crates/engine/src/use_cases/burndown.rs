//! Starting a batch, and the most that it can cost.

use std::collections::HashSet;

use forq_shared::{
    ActionKind, BatchActionRequest, BatchActionResponse, BatchId, BatchPlan, IssueNumber, Repo,
    SkipReason, SkippedIssue,
};
use forq_store::{Budgets, Money, NewBatch, RequestKey, RunFilter, RunOrder};

use super::batch_issues::{Choice, issue_list};
use crate::run::{Job, Tariff};
use crate::{Caller, Error, Result, triage};

const MAX_BUDGET_USD: f64 = 1e6;

impl Caller {
    pub async fn start_batch(&self, request: BatchActionRequest) -> Result<BatchActionResponse> {
        if request.dry_run {
            self.must_be_writer(&request.repo_id).await?;
            return Ok(BatchActionResponse {
                runs: Vec::new(),
                batch: None,
                plan: self.plan_batch(&request, None).await?.0,
            });
        }
        let which = if request.targets.is_empty() {
            "the open issues that match".to_owned()
        } else {
            issue_list(&request.targets)
        };
        let what =
            if request.action == Some(ActionKind::Triage) { "triage of" } else { "a batch on" };
        self.may_write(&request.repo_id, &format!("started {what} {which}")).await?;
        let start = |key| async {
            let (mut plan, new) = self.plan_batch(&request, key).await?;
            let answer = |batch, busy: &HashSet<IssueNumber>| {
                let late = plan.issues.extract_if(.., |issue| busy.contains(&issue.number));
                plan.skipped.extend(late.map(|issue| SkippedIssue {
                    number: issue.number,
                    reason: SkipReason::Live,
                    batch_id: None,
                }));
                (batch, plan)
            };
            Ok(self.engine.store.create_batch(new, answer).await?)
        };
        let (id, plan): (Option<BatchId>, BatchPlan) =
            self.once(("batch", &request), start).await?;
        let Some(id) = id else {
            return Ok(BatchActionResponse { runs: Vec::new(), batch: None, plan });
        };
        let mut runs = self
            .engine
            .store
            .runs(&RunFilter { batch_id: Some(id.clone()), ..RunFilter::default() })
            .await?;
        runs.reverse();
        self.engine.feeds.wake_changes();
        self.engine.work_on_batch(&id);
        Ok(BatchActionResponse { runs, batch: Some(self.get_batch(&id).await?), plan })
    }

    async fn plan_batch(
        &self,
        request: &BatchActionRequest,
        key: Option<RequestKey>,
    ) -> Result<(BatchPlan, NewBatch)> {
        let (engine, action) = (&self.engine, checked_action(request)?);
        let budget = checked_budget(request.budget_usd)?;
        let repo = engine.repo(&request.repo_id).await?;
        let Choice { chosen, skipped } = self.choose_issues(request).await?;
        let Terms { order, tariff, budgets, triage_first } = match action {
            ActionKind::Triage => self.terms_of_triage(&repo, key).await?,
            _ => self.terms_of_fixes(&repo, request, key).await?,
        };
        let most = budgets.run.times(chosen.len());
        let most = budget.map_or(most, |budget| budget.min(most));
        let issues: Vec<_> = chosen.iter().map(|issue| engine.planned(issue)).collect();
        let plan = BatchPlan {
            action,
            issues: issues.clone(),
            skipped,
            agent: order.agent.clone(),
            strategy: order.strategy,
            triage_first,
            model: tariff.model.clone(),
            run_budget_usd: budgets.run.usd(),
            day_budget_usd: budgets.day.usd(),
            max_cost_usd: match &tariff {
                Tariff { model: None, .. } => Some(0.0),
                Tariff { price, .. } => price.map(|_| most.usd()),
            },
            max_tokens: tariff.is_unpriced().then(|| Tariff::tokens_for(most)),
        };
        Ok((
            plan,
            NewBatch { order, issues, budget, run_budget: budgets.run, day_budget: budgets.day },
        ))
    }

    async fn terms_of_triage(&self, repo: &Repo, key: Option<RequestKey>) -> Result<Terms> {
        let funding = self.engine.current_config(repo).await?.funding;
        let order = self.plain_order(&repo.id, ActionKind::Triage, funding.mode, key)?;
        let tariff = self.engine.model_for(order.funding, &order.asker).await?.judges_tariff()?;
        let budgets = self.engine.budgets(&funding);
        let budgets = Budgets { run: triage::run_budget(&tariff, budgets), ..budgets };
        Ok(Terms { order, tariff, budgets, triage_first: false })
    }

    async fn terms_of_fixes(
        &self,
        repo: &Repo,
        request: &BatchActionRequest,
        key: Option<RequestKey>,
    ) -> Result<Terms> {
        let (engine, plan) = (&self.engine, self.engine.current_plan(repo).await?);
        let approach =
            self.approach(&repo.id, request.agent.clone(), request.strategy, &plan).await?;
        let model = engine.model_for(approach.funding, &approach.asker).await?;
        let racers = engine.ready_racers(&approach.agent, &model)?;
        let tariff = racers.first().map(|agent| agent.tariff()).unwrap_or_default();
        let triage_first = match request.triage_first {
            Some(asked) => asked,
            None => request.targets.is_empty() && engine.current_config(repo).await?.triage.auto,
        };
        if let Some(why) = model.judge.as_ref().err().filter(|_| triage_first) {
            return Err(why.clone().into());
        }
        let job = Job {
            awaits_triage: triage_first,
            reproduces_only: request.reproduce_only,
            ..Job::default()
        };
        let order = approach.order(&repo.id, &job, key)?;
        Ok(Terms { order, tariff, budgets: engine.budgets(&plan.funding), triage_first })
    }
}

/// What all of a batch's runs have in common.
struct Terms {
    order: RunOrder,
    tariff: Tariff,
    budgets: Budgets,
    triage_first: bool,
}

fn checked_action(request: &BatchActionRequest) -> Result<ActionKind> {
    let BatchActionRequest { agent, strategy, triage_first, pulls, again, .. } = request;
    let fault = match request.action.unwrap_or(ActionKind::Implement) {
        ActionKind::Implement if *pulls || *again => "only `triage` takes `pulls` and `again`",
        ActionKind::Triage
            if agent.is_some()
                || strategy.is_some()
                || triage_first.is_some()
                || request.reproduce_only =>
        {
            "`triage` takes no `agent`, `strategy`, `triageFirst` or `reproduceOnly`"
        }
        action @ (ActionKind::Implement | ActionKind::Triage) => return Ok(action),
        _ => "a batch's action must be `implement` or `triage`",
    };
    Err(Error::BadRequest(fault.to_owned()))
}

pub fn checked_budget(usd: Option<f64>) -> Result<Option<Money>> {
    match usd {
        Some(usd) if !(usd > 0.0 && usd <= MAX_BUDGET_USD) => Err(Error::BadRequest(format!(
            "a budget must be above 0, and at most {MAX_BUDGET_USD} US dollars"
        ))),
        usd => Ok(usd.map(Money::from_usd)),
    }
}
