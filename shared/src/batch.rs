//! Many runs at once, and the switches that hold them.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{
    ActionKind, ActionTarget, AgentId, BatchId, FixStrategy, IssueNumber, IssueSort, Progress,
    RepoId, Run, TargetType, Timestamp, TokenUsage, TriageSuggestedAction,
};

/// Give `targets`, or `all`, or any of the filters `label`, `search`, `progress`, `verdict` and `reproduction`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BatchActionRequest {
    pub repo_id: RepoId,
    /// `implement`, which is the default, or `triage`.
    pub action: Option<ActionKind>,
    /// They run in this order.
    #[serde(default)]
    pub targets: Vec<ActionTarget>,
    /// The open issues with this label.
    pub label: Option<String>,
    pub search: Option<String>,
    pub progress: Option<Progress>,
    pub verdict: Option<TriageSuggestedAction>,
    pub reproduction: Option<crate::ReproductionState>,
    /// The order in which issues that are not named run; `oldest` by default.
    pub sort: Option<IssueSort>,
    /// Every open issue.
    #[serde(default)]
    pub all: bool,
    /// For `triage`: pull requests instead of issues.
    #[serde(default)]
    pub pulls: bool,
    /// For `triage`: also those that are unchanged since their verdict.
    #[serde(default)]
    pub again: bool,
    /// For `implement`: each run ends early unless a model finds its issue worth fixing. By default,
    /// issues that are not named are treated so if `triage.auto` is set.
    pub triage_first: Option<bool>,
    /// For `implement`: each run stops once its reproduction is red, and saved.
    #[serde(default)]
    pub reproduce_only: bool,
    pub strategy: Option<FixStrategy>,
    pub agent: Option<AgentId>,
    /// For the whole batch. Each run's and each day's budget hold as well.
    pub budget_usd: Option<f64>,
    /// Only works out the plan.
    #[serde(default)]
    pub dry_run: bool,
}

impl BatchActionRequest {
    /// A dry run that has yet to choose its issues.
    pub fn new(repo_id: RepoId, action: ActionKind) -> Self {
        Self {
            repo_id,
            action: Some(action),
            targets: Vec::new(),
            label: None,
            search: None,
            progress: None,
            verdict: None,
            sort: None,
            all: false,
            pulls: false,
            again: false,
            triage_first: None,
            reproduce_only: false,
            reproduction: None,
            strategy: None,
            agent: None,
            budget_usd: None,
            dry_run: true,
        }
    }

    /// Starts just what `plan` has shown, although the queue and forq.yml may have changed since.
    #[must_use]
    pub fn as_planned(self, plan: &BatchPlan) -> Self {
        let is_fix = plan.action == ActionKind::Implement;
        Self {
            targets: plan.issues.iter().map(|issue| ActionTarget::issue(issue.number)).collect(),
            triage_first: is_fix.then_some(plan.triage_first),
            agent: plan.agent.clone(),
            strategy: plan.strategy,
            budget_usd: self.budget_usd,
            reproduce_only: self.reproduce_only,
            dry_run: false,
            ..Self::new(self.repo_id, plan.action)
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchActionResponse {
    /// The batch's runs. Empty in a dry run.
    pub runs: Vec<Run>,
    /// `null` in a dry run, and when there was nothing to start.
    pub batch: Option<Batch>,
    pub plan: BatchPlan,
}

/// What a batch would do, and the most that it could cost.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchPlan {
    pub action: ActionKind,
    pub issues: Vec<PlannedIssue>,
    pub skipped: Vec<SkippedIssue>,
    /// These two are `null` for triage.
    pub agent: Option<AgentId>,
    pub strategy: Option<FixStrategy>,
    pub triage_first: bool,
    pub model: Option<String>,
    pub run_budget_usd: f64,
    /// Once a day's budget is spent, the batch waits for the next day (UTC).
    pub day_budget_usd: f64,
    /// `null` if the model's price is unknown; `maxTokens` is then the cap.
    pub max_cost_usd: Option<f64>,
    pub max_tokens: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlannedIssue {
    #[serde(rename = "type")]
    pub kind: TargetType,
    pub number: IssueNumber,
    pub title: String,
}

wire_enum!(SkipReason {
    Live = "live",
    Closed = "closed",
    Published = "published",
    NeedsHuman = "needs_human",
    Triaged = "triaged",
    AdvisedAgainst = "advised_against",
    Fixed = "fixed",
    Reproduced = "reproduced",
});

impl SkipReason {
    pub const fn explanation(self) -> &'static str {
        match self {
            Self::Live => "has a live run",
            Self::Closed => "is closed",
            Self::Published => "already has a branch",
            Self::NeedsHuman => "waits for a person",
            Self::Fixed => "is fixed already",
            Self::Reproduced => "has a reproduction",
            Self::Triaged => "is unchanged since its triage",
            Self::AdvisedAgainst => "was not found worth fixing by triage",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkippedIssue {
    pub number: IssueNumber,
    pub reason: SkipReason,
    /// The batch of its live run, if it has one.
    pub batch_id: Option<BatchId>,
}

wire_enum!(BatchStatus {
    Running = "running",
    /// No further run starts until it is resumed; `note` says why.
    Paused = "paused",
    /// It goes on by itself: on the next day, or when all work is resumed. `note` says which.
    Waiting = "waiting",
    Completed = "completed",
    Aborted = "aborted",
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunCounts {
    pub queued: u64,
    pub working: u64,
    pub pr_opened: u64,
    pub needs_human: u64,
    /// Ended with a triage verdict or a reproduction, or found a fix already on its way.
    pub completed: u64,
    pub aborted: u64,
    pub failed: u64,
}

impl RunCounts {
    pub const fn live(self) -> u64 {
        self.queued + self.working
    }

    pub const fn total(self) -> u64 {
        self.live()
            + self.pr_opened
            + self.needs_human
            + self.completed
            + self.aborted
            + self.failed
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub id: BatchId,
    pub repo_id: RepoId,
    pub action: ActionKind,
    pub status: BatchStatus,
    pub note: Option<String>,
    pub counts: RunCounts,
    /// The login of the person whose own key pays; `null` if the operator's does.
    pub paid_by: Option<String>,
    pub budget_usd: Option<f64>,
    /// `null` when it is unknown, which is not the same as free.
    pub cost_usd: Option<f64>,
    pub usage: TokenUsage,
    pub created_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

impl Batch {
    /// Whether nothing more will happen without a person, or a new day.
    pub fn is_at_rest(&self) -> bool {
        self.status != BatchStatus::Running && self.counts.working == 0
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ResumeBatchRequest {
    /// A new total, which includes what was spent.
    pub budget_usd: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListBatchesQuery {
    pub repo_id: Option<RepoId>,
    /// Only batches that have live runs.
    pub unfinished: Option<bool>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

/// All of this forq's work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkStatus {
    /// No queued run starts. Those that have started go on.
    pub paused: bool,
    pub queued: u64,
    pub working: u64,
    /// Since midnight UTC, in all repositories; `null` when it is unknown.
    pub today_cost_usd: Option<f64>,
    pub today_usage: TokenUsage,
    pub day_budget_usd: f64,
    /// Follow the stream of run changes from here to miss nothing that happens next.
    pub last_change: u64,
}

pub const CHANGE_EVENT_NAME: &str = "run-change";

/// A run as it now stands, with a brief result. Changes that follow quickly may come as one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunChange {
    /// Rises with each change to any run.
    pub change: u64,
    pub run: Run,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunChangesQuery {
    pub repo_id: Option<RepoId>,
    pub batch_id: Option<BatchId>,
    /// Without it, only what changes from now on. With 0, every run first.
    pub after: Option<u64>,
}
