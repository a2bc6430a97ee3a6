//! Starting a batch: which issues it takes, and the most that it can cost.

use std::collections::{HashMap, HashSet};

use forq_shared::limits::MAX_BATCH_ISSUES;
use forq_shared::{
    ActionKind, ActionTarget, BatchActionRequest, BatchActionResponse, BatchId, BatchPlan,
    IssueNumber, IssueSort, IssueState, LatestRun, ListIssuesQuery, QueueItem, RunStatus,
    SkipReason, SkippedIssue,
};
use forq_store::{IssueCursor, IssueFilter, Money, NewBatch, RequestKey, RunFilter};

use super::queue::{self, too_many};
use super::start::{Approach, issue_number};
use crate::run::{Job, Tariff};
use crate::{Caller, Error, Result};

const ISSUES_PER_READ: usize = 1000;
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
        self.may_write(&request.repo_id, &format!("started a batch on {which}")).await?;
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
        let engine = &self.engine;
        if request.action.is_some_and(|action| action != ActionKind::Implement) {
            return Err(Error::BadRequest("a batch's action must be `implement`".to_owned()));
        }
        let budget = checked_budget(request.budget_usd)?;
        let repo = engine.repo(&request.repo_id).await?;
        let (chosen, skipped) = self.choose_issues(request).await?;
        let plan = engine.current_plan(&repo).await?;
        let approach =
            self.approach(&repo.id, request.agent.clone(), request.strategy, &plan).await?;
        let budgets = engine.budgets(&plan.funding);

        let model = engine.model_for(approach.funding, &approach.asker).await?;
        let racers = engine.ready_racers(&approach.agent, &model)?;
        let tariff = racers.first().map(|agent| agent.tariff()).unwrap_or_default();
        let most = budgets.run.times(chosen.len());
        let most = budget.map_or(most, |budget| budget.min(most));
        let Approach { agent, strategy, .. } = approach.clone();
        let issues: Vec<_> = chosen.iter().map(|issue| engine.planned(issue)).collect();
        let plan = BatchPlan {
            issues: issues.clone(),
            skipped,
            agent,
            strategy,
            model: tariff.model.clone(),
            run_budget_usd: budgets.run.usd(),
            day_budget_usd: budgets.day.usd(),
            max_cost_usd: match &tariff {
                Tariff { model: None, .. } => Some(0.0),
                Tariff { price, .. } => price.map(|_| most.usd()),
            },
            max_tokens: tariff.is_unpriced().then(|| Tariff::tokens_for(most)),
        };
        let order = approach.order(&repo.id, &Job::default(), key)?;
        Ok((
            plan,
            NewBatch { order, issues, budget, run_budget: budgets.run, day_budget: budgets.day },
        ))
    }

    /// An issue that is named is run again; one that only matches is not paid for twice.
    async fn choose_issues(
        &self,
        request: &BatchActionRequest,
    ) -> Result<(Vec<QueueItem>, Vec<SkippedIssue>)> {
        let is_named = !request.targets.is_empty();
        let is_filled =
            |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
        let is_filtered =
            is_filled(&request.label) || is_filled(&request.search) || request.progress.is_some();
        let matching = match (is_named, is_filtered, request.all) {
            (true, false, false) => self.named_issues(request).await?,
            (false, true, false) | (false, false, true) => self.open_issues(request).await?,
            _ => {
                return Err(Error::BadRequest(
                    "choose the issues by exactly one of `targets`, `all` and a filter (`label`, `search`, `progress`)".to_owned(),
                ));
            }
        };
        let (mut chosen, mut skipped) = (Vec::new(), Vec::new());
        for issue in matching {
            let (reason, batch_id) = match &issue.latest_run {
                Some(LatestRun { status, batch_id, .. }) if !status.is_terminal() => {
                    (SkipReason::Live, batch_id.clone())
                }
                _ if issue.state == IssueState::Closed => (SkipReason::Closed, None),
                Some(LatestRun { status: RunStatus::PrOpened, .. }) if !is_named => {
                    (SkipReason::Published, None)
                }
                Some(LatestRun { status: RunStatus::NeedsHuman, .. }) if !is_named => {
                    (SkipReason::NeedsHuman, None)
                }
                _ => {
                    chosen.push(issue);
                    continue;
                }
            };
            skipped.push(SkippedIssue { number: issue.number, reason, batch_id });
        }
        if chosen.len() > MAX_BATCH_ISSUES { Err(too_many()) } else { Ok((chosen, skipped)) }
    }

    async fn named_issues(&self, request: &BatchActionRequest) -> Result<Vec<QueueItem>> {
        let mut issues = Vec::new();
        for chunk in distinct_numbers(&request.targets)?.chunks(ISSUES_PER_READ) {
            let filter = IssueFilter {
                state: IssueState::All,
                numbers: Some(chunk.to_vec()),
                ..IssueFilter::default()
            };
            let found = self.engine.store.issues(&request.repo_id, &filter).await?;
            let mut found: HashMap<_, _> =
                found.into_iter().map(|issue| (issue.number, issue)).collect();
            for number in chunk {
                issues.push(found.remove(number).ok_or(forq_store::Error::NoSuchIssue(*number))?);
            }
        }
        Ok(issues)
    }

    async fn open_issues(&self, request: &BatchActionRequest) -> Result<Vec<QueueItem>> {
        let mut filter = queue::filter(ListIssuesQuery {
            label: request.label.clone(),
            search: request.search.clone(),
            progress: request.progress,
            sort: request.sort.or(Some(IssueSort::Oldest)),
            ..ListIssuesQuery::default()
        })?;
        filter.limit = Some(ISSUES_PER_READ as u32);
        let (mut issues, mut untouched) = (Vec::new(), 0);
        while untouched <= MAX_BATCH_ISSUES {
            let page = self.engine.store.issues(&request.repo_id, &filter).await?;
            let Some(last) = page.last() else { return Ok(issues) };
            filter.after = Some(IssueCursor::of(last, filter.sort));
            untouched += page.iter().filter(|issue| issue.latest_run.is_none()).count();
            issues.extend(page);
        }
        Err(too_many())
    }
}

/// For the audit log, such as `#1, #2 and 40 more`.
pub fn issue_list<'a>(targets: impl IntoIterator<Item = &'a ActionTarget>) -> String {
    const NAMED: usize = 10;
    let mut targets = targets.into_iter();
    let named = targets.by_ref().take(NAMED).map(|target| format!("#{}", target.number));
    let named = Vec::from_iter(named).join(", ");
    match targets.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// In the order given.
pub fn distinct_numbers<'a>(
    targets: impl IntoIterator<Item = &'a ActionTarget>,
) -> Result<Vec<IssueNumber>> {
    let mut numbers: Vec<_> = targets.into_iter().map(issue_number).collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    numbers.retain(|number| seen.insert(*number));
    if numbers.len() > MAX_BATCH_ISSUES { Err(too_many()) } else { Ok(numbers) }
}

pub fn checked_budget(usd: Option<f64>) -> Result<Option<Money>> {
    match usd {
        Some(usd) if !(usd > 0.0 && usd <= MAX_BUDGET_USD) => Err(Error::BadRequest(format!(
            "a budget must be above 0, and at most {MAX_BUDGET_USD} US dollars"
        ))),
        usd => Ok(usd.map(Money::from_usd)),
    }
}
