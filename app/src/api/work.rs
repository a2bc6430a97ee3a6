//! Batches, and the switches for all work.

use forq_shared::{Batch, BatchId, IssueNumber, RepoId, SkipReason, WorkStatus};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::request::{as_caller, return_to_queue},
    forq_engine::{Caller, Error},
    forq_shared::{
        ActionKind, ActionTarget, ApiError, BatchActionRequest, BatchPlan, IssueSort,
        ListBatchesQuery, ListIssuesQuery, ResumeBatchRequest, limits::MAX_PAGE_SIZE,
    },
};

use super::Failure;
use crate::queue_query::QueueFilter;
use crate::selection::{Numbers, Selection};

/// What is going on, as far as a page shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub work: WorkStatus,
    pub batches: Vec<Batch>,
}

/// What a person has chosen in the queue.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub repo: RepoId,
    pub pick: Selection,
    pub filter: QueueFilter,
    /// In US dollars, as typed.
    pub budget: Option<String>,
}

/// Forms hold its numbers, so they act on what was shown, whatever matches by then.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub choice: Choice,
    pub issues: Numbers,
    /// Those with a fix that waits for approval.
    pub held: Numbers,
    /// Closed issues and pull requests have none. Others can be labelled and closed where no batch could start.
    pub batch: Option<Result<BatchPreview, Failure>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BatchPreview {
    /// Starting this preview twice starts one batch.
    pub key: String,
    pub issues: Numbers,
    pub skipped: Vec<(SkipReason, Vec<IssueNumber>)>,
    /// Such as `speculative with forq`.
    pub approach: String,
    pub triage_first: bool,
    pub model: Option<String>,
    pub run_budget_usd: f64,
    pub day_budget_usd: f64,
    pub max_cost_usd: Option<f64>,
    pub max_tokens: Option<u64>,
}

#[cfg(feature = "ssr")]
impl Choice {
    /// In the order of the list, so that it burns down from the top.
    async fn issues(&self, caller: &Caller) -> Result<Numbers, Error> {
        Ok(Numbers(match (&self.pick, self.filter.sort) {
            (Selection::AllBut(_), _) => {
                let mut all =
                    super::queue::matching(caller, &self.repo, self.filter.clone()).await?;
                all.retain(|number| self.pick.contains(*number));
                all
            }
            (Selection::Issues(numbers), IssueSort::Worth) => {
                let mut items = caller
                    .items(&self.repo, &Vec::from_iter(numbers.iter().rev().copied()))
                    .await?;
                items.sort_by_key(|item| std::cmp::Reverse(item.triage.map(|mark| mark.worth)));
                items.iter().map(|item| item.number).collect()
            }
            (Selection::Issues(numbers), IssueSort::Oldest) => numbers.iter().copied().collect(),
            (Selection::Issues(numbers), _) => numbers.iter().rev().copied().collect(),
        }))
    }

    async fn plan(&self, caller: &Caller, issues: &Numbers) -> Result<BatchPreview, Error> {
        let budget = self.budget.as_deref();
        let named = |issues: &Numbers| {
            Ok::<_, Error>(BatchActionRequest {
                dry_run: true,
                ..batch_of(self.repo.clone(), issues, budget)?
            })
        };
        if let Selection::Issues(_) = self.pick {
            return Ok(caller.start_batch(named(issues)?).await?.plan.into());
        }
        // A filter skips what has a branch or a question, where naming it would run it again.
        let ListIssuesQuery { label, search, progress, verdict, reproduction, sort, .. } =
            self.filter.clone().into();
        let all = progress.is_none() && reproduction.is_none() && !self.filter.is_narrowed();
        let filtered = BatchActionRequest {
            label,
            search,
            progress,
            verdict,
            reproduction,
            sort,
            all,
            ..named(&Numbers::default())?
        };
        let mut plan = caller.start_batch(filtered).await?.plan;
        plan.skipped.retain(|issue| self.pick.contains(issue.number));
        let kept = Numbers(
            plan.issues
                .iter()
                .map(|issue| issue.number)
                .filter(|number| self.pick.contains(*number))
                .collect(),
        );
        match kept.0.len() {
            0 => plan.issues.clear(),
            kept if kept == plan.issues.len() => {}
            _ => {
                plan = BatchPlan {
                    skipped: plan.skipped,
                    triage_first: plan.triage_first,
                    ..caller.start_batch(named(&kept)?).await?.plan
                }
            }
        }
        Ok(plan.into())
    }
}

#[cfg(feature = "ssr")]
fn batch_of(
    repo_id: RepoId,
    issues: &Numbers,
    budget: Option<&str>,
) -> Result<BatchActionRequest, Error> {
    Ok(BatchActionRequest {
        targets: issues.0.iter().copied().map(ActionTarget::issue).collect(),
        budget_usd: dollars(budget)?,
        dry_run: false,
        ..BatchActionRequest::new(repo_id, ActionKind::Implement)
    })
}

#[cfg(feature = "ssr")]
impl From<BatchPlan> for BatchPreview {
    fn from(plan: BatchPlan) -> Self {
        let skipped_for = |reason: &SkipReason| {
            let issues = plan.skipped.iter().filter(|issue| issue.reason == *reason);
            let numbers: Vec<_> = issues.map(|issue| issue.number).collect();
            (!numbers.is_empty()).then_some((*reason, numbers))
        };
        Self {
            key: uuid::Uuid::new_v4().to_string(),
            issues: Numbers(plan.issues.iter().map(|issue| issue.number).collect()),
            skipped: SkipReason::ALL.iter().filter_map(skipped_for).collect(),
            approach: plan
                .strategy
                .zip(plan.agent)
                .map(|(how, who)| format!("{how} with {who}"))
                .unwrap_or_default(),
            triage_first: plan.triage_first,
            model: plan.model,
            run_budget_usd: plan.run_budget_usd,
            day_budget_usd: plan.day_budget_usd,
            max_cost_usd: plan.max_cost_usd,
            max_tokens: plan.max_tokens,
        }
    }
}

#[cfg(feature = "ssr")]
pub(super) fn dollars(typed: Option<&str>) -> Result<Option<f64>, Error> {
    let not_an_amount =
        |_| Error::BadRequest("A budget is an amount in US dollars, such as 5 or 2.50.".to_owned());
    let typed = typed.map(str::trim).filter(|typed| !typed.is_empty());
    typed.map(|typed| typed.trim_start_matches('$').parse().map_err(not_an_amount)).transpose()
}

#[cfg(feature = "ssr")]
impl Activity {
    /// With the repository's unfinished batches, oldest first. Read it before the rest of a page:
    /// whatever happens after its `last_change` reaches the page's stream.
    pub(super) async fn in_repo(caller: &Caller, repo: &RepoId) -> Result<Self, Error> {
        let work = caller.work_status().await?;
        let query = ListBatchesQuery {
            repo_id: Some(repo.clone()),
            unfinished: Some(true),
            cursor: None,
            limit: Some(MAX_PAGE_SIZE),
        };
        Ok(Self {
            work,
            batches: caller.list_batches(query).await?.items.into_iter().rev().collect(),
        })
    }
}

#[server(prefix = "/_fn", endpoint = "get_activity", protocol = super::Wire)]
pub async fn get_activity(#[server(default)] ids: Vec<BatchId>) -> Result<Activity, Failure> {
    as_caller(async |caller| {
        let mut batches = Vec::new();
        for id in &ids {
            batches.push(caller.get_batch(id).await?);
        }
        Ok(Activity { work: caller.work_status().await?, batches })
    })
    .await
}

/// A POST, since a selection can be too long for a URL.
#[server(prefix = "/_fn", endpoint = "preview_choice", protocol = super::Wire)]
pub async fn preview_choice(choice: Choice) -> Result<Preview, Failure> {
    as_caller(async |caller| {
        let issues = choice.issues(&caller).await?;
        let batch = match choice.filter.can_burn() {
            false => None,
            true => Some(
                choice
                    .plan(&caller, &issues)
                    .await
                    .map_err(|error| Failure { error: ApiError::from(error) }),
            ),
        };
        let held = Numbers(caller.held_among(&choice.repo, &issues.0).await?);
        Ok(Preview { choice, issues, held, batch })
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "start_batch")]
pub async fn start_batch(
    repo: RepoId,
    issues: Numbers,
    budget: Option<String>,
    key: String,
    #[server(default)] triage_first: bool,
    #[server(default)] reproduce_only: bool,
    from: String,
) -> Result<(), Failure> {
    as_caller(async |caller| {
        let batch = batch_of(repo.clone(), &issues, budget.as_deref())?;
        let batch =
            BatchActionRequest { triage_first: Some(triage_first), reproduce_only, ..batch };
        caller.with_idempotency_key(&key)?.start_batch(batch).await
    })
    .await?;
    return_to_queue(&from, |page| page.path(&repo));
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    Pause,
    Resume,
    Abort,
}

/// Without a batch, the command is for all work.
#[server(prefix = "/_fn", endpoint = "steer")]
pub async fn steer(
    command: Command,
    batch: Option<BatchId>,
    budget: Option<String>,
) -> Result<(), Failure> {
    as_caller(async |caller| match (command, &batch) {
        (Command::Pause, Some(id)) => caller.pause_batch(id).await.map(drop),
        (Command::Resume, Some(id)) => {
            let budget_usd = dollars(budget.as_deref())?;
            caller.resume_batch(id, ResumeBatchRequest { budget_usd }).await.map(drop)
        }
        (Command::Abort, Some(id)) => caller.abort_batch(id).await.map(drop),
        (Command::Pause, None) => caller.set_work_paused(true).await.map(drop),
        (Command::Resume, None) => caller.set_work_paused(false).await.map(drop),
        (Command::Abort, None) => caller.abort_all_work().await.map(drop),
    })
    .await
}
