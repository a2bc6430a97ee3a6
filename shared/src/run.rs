use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{
    AgentId, Asker, BatchId, DroppedEdit, Evidence, IssueNumber, PreviewId, QueueItem, Receipt,
    RepoId, RunId, RunStatus, Setup, TargetType, Timestamp, TriageVerdict,
};

wire_enum!(ActionKind {
    Preview = "preview",
    Implement = "implement",
    Triage = "triage",
    GitHub = "github",
    /// Brings the golden to the tip of its branch.
    Sync = "sync",
    /// Works out how the repository is installed, tested and started.
    Setup = "setup",
    /// Reruns the saved reproductions.
    Sweep = "sweep",
    /// Runs pull requests, alone and together.
    Check = "check",
    Backtest = "backtest",
    /// One agent's try at one past fix, in a backtest.
    Replay = "replay",
});

wire_enum!(FixStrategy {
    SingleShot = "single-shot",
    Speculative = "speculative",
});

wire_enum!(FundingMode {
    OwnerFunded = "owner-funded",
    ContributorByo = "contributor-byo",
});

wire_enum!(Outcome {
    Proven = "proven",
    Unproven = "unproven",
    CannotReproduce = "cannot_reproduce",
    NoChange = "no_change",
    Question = "question",
    OverBudget = "over_budget",
    /// No more was asked for.
    Reproduced = "reproduced",
    /// An open pull request fixes it already.
    Covered = "covered",
});

wire_enum!(
    /// Why a proven fix has not been pushed.
    Hold {
        /// Some of the issue's text is by someone without write access.
        Stranger = "stranger",
        /// Someone without write access asked for it, or guided it.
        Reader = "reader",
        /// It goes by itself when there is room.
        MaxOpenPrs = "max_open_prs",
    }
);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActionTarget {
    #[serde(rename = "type")]
    pub kind: TargetType,
    /// 0 for a run that is about no issue and no pull request.
    #[serde(default)]
    pub number: IssueNumber,
    #[serde(rename = "ref", default, skip_serializing_if = "Option::is_none")]
    pub git_ref: Option<String>,
}

impl ActionTarget {
    pub const fn of(item: &QueueItem) -> Self {
        Self { kind: item.kind, number: item.number, git_ref: None }
    }

    pub const fn issue(number: IssueNumber) -> Self {
        Self { kind: TargetType::Issue, number, git_ref: None }
    }
}

/// One entry of a run's timeline. It lasts until the next entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunPhase {
    pub status: RunStatus,
    pub at: Timestamp,
    /// What happens in this phase, such as "Writing a failing test".
    pub note: Option<String>,
}

/// What the gateway counted for a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TokenUsage {
    pub requests: u64,
    /// Includes those that were read from the provider's cache, or written to it.
    pub input_tokens: u64,
    /// Read from the cache.
    pub cached_input_tokens: u64,
    pub cache_write_tokens: u64,
    /// Those of `cache_write_tokens` that are kept for an hour.
    pub hour_cache_write_tokens: u64,
    pub output_tokens: u64,
}

impl TokenUsage {
    #[must_use]
    pub const fn plus(self, other: Self) -> Self {
        Self {
            requests: self.requests.saturating_add(other.requests),
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            cached_input_tokens: self.cached_input_tokens.saturating_add(other.cached_input_tokens),
            cache_write_tokens: self.cache_write_tokens.saturating_add(other.cache_write_tokens),
            hour_cache_write_tokens: self
                .hour_cache_write_tokens
                .saturating_add(other.hour_cache_write_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

/// What a finished run leaves. Lists of runs leave out `diff`, `testEdits`, `evidence` and `receipt`.
/// The browser skips the parts that the server draws, which keeps their parsers out of its bundle.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RunResult {
    pub outcome: Option<Outcome>,
    /// forq's own account of why there is no proof.
    pub reason: Option<String>,
    /// The agent's account of its work: a title line, then prose. Untrusted.
    pub summary: Option<String>,
    pub question: Option<String>,
    pub branch: Option<String>,
    /// The branch holds an attempt that a person had published without a proof.
    pub draft: bool,
    pub commit: Option<String>,
    /// Present when a proven fix waits for a person to approve its publishing.
    pub held: Option<Hold>,
    pub pr_url: Option<String>,
    pub preview_url: Option<String>,
    /// The published change, or the best attempt, as a git diff against the base.
    pub diff: Option<String>,
    /// Present when only a person's approval of these edits to existing tests is missing.
    pub test_edits: Option<String>,
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub dropped: Vec<DroppedEdit>,
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub evidence: Option<Evidence>,
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub receipt: Option<Receipt>,
    /// Other open issues whose reproductions the proven patch turns green.
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub also_fixes: Vec<IssueNumber>,
    pub triage: Option<TriageVerdict>,
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub setup: Option<Setup>,
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub preview_id: Option<PreviewId>,
    /// Who wrote `diff`, which in a race is one of the run's agents.
    pub agent: Option<AgentId>,
    pub model: Option<String>,
    pub usage: TokenUsage,
    /// `null` when it is unknown, which is not the same as free.
    pub cost_usd: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub id: RunId,
    pub repo_id: RepoId,
    pub action: ActionKind,
    pub status: RunStatus,
    pub target: ActionTarget,
    pub strategy: Option<FixStrategy>,
    pub agent: Option<AgentId>,
    pub funding: Option<FundingMode>,
    /// With `contributor-byo`, their own key pays.
    pub asker: Option<Asker>,
    pub title: Option<String>,
    pub timeline: Vec<RunPhase>,
    pub result: Option<RunResult>,
    pub preview_url: Option<String>,
    pub pr_url: Option<String>,
    pub has_tree: bool,
    pub box_id: Option<String>,
    pub error: Option<String>,
    pub idempotency_key: Option<String>,
    pub batch_id: Option<BatchId>,
    /// The run that this one continues, after a person's reply.
    pub parent_run_id: Option<RunId>,
    /// The later run of the same issue that has taken over. Only a run without one takes replies.
    pub continued_by: Option<RunId>,
    /// So far; `null` when it is unknown, which is not the same as free.
    pub cost_usd: Option<f64>,
    pub usage: TokenUsage,
    /// All that it has called.
    #[serde(default)]
    pub models: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
}

impl Run {
    pub fn is_fix(&self) -> bool {
        self.action == ActionKind::Implement
    }

    /// Such as `#12`, or `sync` for a run that is about no issue.
    pub fn subject(&self) -> String {
        match self.target.number {
            0 => self.action.to_string(),
            number => format!("#{number}"),
        }
    }

    pub fn is_triage(&self) -> bool {
        self.action == ActionKind::Triage
    }

    pub fn verdict(&self) -> Option<&TriageVerdict> {
        self.result.as_ref()?.triage.as_ref()
    }

    pub fn outcome(&self) -> Option<Outcome> {
        self.result.as_ref()?.outcome
    }
}
