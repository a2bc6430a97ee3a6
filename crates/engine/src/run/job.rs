//! What a run was given, and what it has achieved so far. It is stored with each change of status,
//! so that a worker can resume after the last finished step without paying for it again. The
//! search stores each of its attempts likewise.

use forq_shared::{AgentId, DroppedEdit, IssueDetail, Reproduction, RunResult};
use forq_store::Spend;
use serde::{Deserialize, Serialize};

use crate::github::follow_up::FollowUp;
use crate::plan::Plan;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub plan: Option<Plan>,
    /// Whether the plan came with the request, as from `forq fix`, and so also holds for a retry.
    pub keeps_plan: bool,
    /// Whether it goes on only if triage finds the issue worth fixing.
    pub awaits_triage: bool,
    /// For a sync: from nothing.
    pub rebuilds: bool,
    /// For a check of pull requests: only forq's, and no order.
    pub checks_own_only: bool,
    pub backtest: Option<forq_shared::BacktestRequest>,
    /// It stops at red.
    pub reproduces_only: bool,
    /// It leaves the issue's saved reproduction aside.
    pub wants_new_reproduction: bool,
    /// For a preview.
    pub is_public: bool,
    /// What people said to the runs that this one continues, oldest first.
    pub conversation: Vec<Exchange>,
    /// On GitHub, as it stood when a person asked, or else when the run started.
    pub issue: Option<IssueDetail>,
    pub follow_up: Option<FollowUp>,
    /// A pull request's reproduction, which a review has asked to change.
    pub earlier_tests: Option<Reproduction>,
    /// Someone without write access who asked for this run, or for one of those that it continues.
    pub reader: Option<String>,
    /// What those runs cost.
    pub earlier_spend: Spend,

    /// From one of those runs, or just written. It is used if it is red.
    pub unchecked_reproduction: Option<Reproduction>,
    /// Seen red, and frozen.
    pub reproduction: Option<Reproduction>,
    /// Left out of the reproduction.
    pub dropped: Vec<DroppedEdit>,
    /// An earlier run's whole change, which this one only verifies, and the agent's account of it.
    pub patch: Option<String>,
    pub summary: Option<String>,
    /// Who wrote that patch.
    pub agent: Option<AgentId>,
    pub model: Option<String>,
    /// Who accepted that patch's edits to existing tests.
    pub approved_by: Option<String>,
    /// An earlier run's result, which this one only publishes, unproven.
    pub draft: Option<RunResult>,
    /// Committed in the mirror; only publishing is left.
    pub committed: Option<RunResult>,
    /// Whether a person has accepted that a stranger wrote the issue, or that a reader asked.
    pub is_vouched_for: bool,
    /// Whether nothing holds its publishing any more.
    pub is_cleared: bool,
}

impl Job {
    /// Publishing, and verifying a given patch, call no model.
    pub fn needs_agent(&self) -> bool {
        self.committed.is_none() && self.draft.is_none() && self.patch.is_none()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Exchange {
    /// The agent's question, or why the run had no proof.
    pub ending: String,
    pub reply: Option<String>,
}
