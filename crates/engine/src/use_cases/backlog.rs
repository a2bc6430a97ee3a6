//! Sweeps, checks of pull requests and backtests, and what they have found.

use std::collections::HashMap;

use forq_shared::{
    ActionKind, ActionTarget, Backtest, BacktestRequest, CheckPullsRequest, FundingMode,
    IssueState, PlannedIssue, PullChecks, Repo, RepoId, ReproductionState, Run, RunId,
    SavedReproduction, TargetType,
};
use forq_store::{KeptReproduction, RequestKey, RunOrder};

use super::burndown::checked_budget;
use super::goldens::of_no_issue;
use crate::backtest::MAX_FIXES;
use crate::run::Job;
use crate::{Caller, Error, Result};

/// No branch has this name. It keeps a request for all pull requests from joining the check of forq's own.
const OWN_PULLS: &str = "forq/*";
const MAX_ENTRANTS: usize = 8;

impl Caller {
    /// By issue, open or closed.
    pub async fn list_reproductions(&self, repo: &RepoId) -> Result<Vec<SavedReproduction>> {
        self.may_read(repo).await?;
        let all = self.engine.store.reproductions(repo, None).await?;
        let issues =
            self.engine.store.items(repo, &Vec::from_iter(all.iter().map(|it| it.issue))).await?;
        let mut issues: HashMap<_, _> = issues.into_iter().map(|it| (it.number, it)).collect();
        let describe = |KeptReproduction { issue, run_id, frozen, finding, cover }| {
            let (item, state) = (issues.remove(&issue)?, finding.state?);
            let range = finding.range.filter(|_| {
                matches!(state, ReproductionState::Fixed | ReproductionState::Regressed)
            });
            let culprit =
                |when| Some(range.as_ref().filter(|_| state == when)?.only()?.sha.clone());
            Some(SavedReproduction {
                issue,
                title: item.title,
                is_open: item.state == IssueState::Open,
                state,
                fixed_by: culprit(ReproductionState::Fixed),
                broken_by: culprit(ReproductionState::Regressed),
                range,
                detail: finding.detail,
                covered_by: cover.filter(|_| state.is_red()).map(|it| it.name),
                tests: frozen.tests,
                checked_commit: finding.checked_commit,
                checked_at: finding.checked_at,
                run_id,
            })
        };
        Ok(all.into_iter().filter_map(describe).collect())
    }

    /// If a sweep is under way, that one is the answer.
    pub async fn sweep(&self, id: &RepoId) -> Result<Run> {
        self.may_write(id, "started a sweep").await?;
        let start = |key| async move {
            let order = self.plain_order(id, ActionKind::Sweep, FundingMode::OwnerFunded, key)?;
            self.engine.start_on(order, of_no_issue("Sweep the reproductions"), None).await
        };
        self.get_run(&self.once(("sweep", id), start).await?).await
    }

    pub async fn get_pull_checks(&self, repo: &RepoId) -> Result<PullChecks> {
        self.may_read(repo).await?;
        Ok(self.engine.store.report(repo, ActionKind::Check).await?)
    }

    pub async fn check_pulls(&self, id: &RepoId, request: CheckPullsRequest) -> Result<Run> {
        let (repo, target) = (
            &self.may_write(id, "started a check of pull requests").await?,
            request.target.as_ref(),
        );
        let start = |key| async move { self.start_check(repo, target, &Job::default(), key).await };
        self.get_run(&self.once(("check", id, &request), start).await?).await
    }

    pub(crate) async fn start_check(
        &self,
        repo: &Repo,
        target: Option<&ActionTarget>,
        job: &Job,
        key: Option<RequestKey>,
    ) -> Result<RunId> {
        let order = self.plain_order(&repo.id, ActionKind::Check, FundingMode::OwnerFunded, key)?;
        let mut order = RunOrder {
            checkpoint: serde_json::to_value(job)?,
            git_ref: job.checks_own_only.then(|| OWN_PULLS.to_owned()),
            ..order
        };
        let mut subject = of_no_issue("Check the pull requests");
        if let Some(target) = target.filter(|it| it.git_ref.as_deref() != Some(OWN_PULLS)) {
            if target.number == 0 && target.git_ref.is_none() {
                return Err(Error::BadRequest("a target needs a `number` or a `ref`".to_owned()));
            }
            let plan = self.engine.plan_at_tip(repo).await?;
            let open = self
                .engine
                .open_changes(repo, plan.golden.branch.as_deref(), &plan.base_commit, true)
                .await?;
            let unknown = || {
                Error::NoSuchChange(
                    target.git_ref.clone().unwrap_or_else(|| format!("#{}", target.number)),
                )
            };
            let change = open.into_iter().find(|it| it.is(target)).ok_or_else(unknown)?;
            let title = self.engine.secrets().redact(&change.title);
            subject =
                PlannedIssue { kind: TargetType::Pr, number: change.number.unwrap_or(0), title };
            order.git_ref = change.number.is_none().then_some(change.name);
        }
        self.engine.start_on(order, subject, None).await
    }

    /// The latest, as far as it has got.
    pub async fn get_backtest(&self, repo: &RepoId) -> Result<Backtest> {
        self.may_read(repo).await?;
        Ok(self.engine.store.report(repo, ActionKind::Backtest).await?)
    }

    pub async fn backtest(&self, id: &RepoId, request: BacktestRequest) -> Result<Run> {
        let repo = &self.may_write(id, "started a backtest").await?;
        checked_budget(request.budget_usd)?;
        if request.limit.is_some_and(|limit| !(1..=MAX_FIXES).contains(&limit))
            || request.agents.len().max(request.strategies.len()) > MAX_ENTRANTS
        {
            return Err(Error::BadRequest(format!(
                "a backtest takes 1 to {MAX_FIXES} fixes, and up to {MAX_ENTRANTS} agents"
            )));
        }
        let asked = &request;
        let start = |key| async move {
            if let Some(live) = self
                .engine
                .latest_run(id, ActionKind::Backtest)
                .await?
                .filter(|it| !it.status.is_terminal())
            {
                return Err(Error::BacktestIsLive(live.id));
            }
            let (plan, mut request) = (self.engine.plan_at_tip(repo).await?, asked.clone());
            request.agents.extend(asked.agents.is_empty().then(|| plan.actions.agent.clone()));
            request.strategies.extend(asked.strategies.is_empty().then_some(plan.actions.strategy));
            for agent in request.agents.iter_mut().filter(|_| !asked.dry_run) {
                *agent = self.approach(id, Some(agent.clone()), None, &plan).await?.agent;
            }
            let order = self.plain_order(id, ActionKind::Backtest, plan.funding.mode, key)?;
            let checkpoint =
                serde_json::to_value(Job { backtest: Some(request), ..Job::default() })?;
            self.engine
                .start_on(
                    RunOrder { checkpoint, ..order },
                    of_no_issue("Backtest on past fixes"),
                    None,
                )
                .await
        };
        self.get_run(&self.once(("backtest", id, asked), start).await?).await
    }
}
