//! Looking at a repository's queue: its filters, and its totals over time.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{IssueState, ReproductionState, RunStatus, Timestamp, TriageSuggestedAction};

wire_enum!(
    /// How far an issue's latest run has got.
    Progress {
        /// It has had no run.
        New = "new",
        Working = "working",
        NeedsHuman = "needs_human",
        /// Aborted or failed.
        Stopped = "stopped",
        PrOpened = "pr_opened",
        /// A filter only: all but `pr_opened`.
        ToDo = "to_do",
    }
);

impl From<RunStatus> for Progress {
    fn from(status: RunStatus) -> Self {
        match status {
            RunStatus::PrOpened => Self::PrOpened,
            RunStatus::NeedsHuman => Self::NeedsHuman,
            _ if status.is_terminal() => Self::Stopped,
            _ => Self::Working,
        }
    }
}

wire_enum!(
    #[derive(Default)]
    IssueSort {
        #[default]
        Newest = "newest",
        Oldest = "oldest",
        Updated = "updated",
        Comments = "comments",
        /// Most worth fixing, by triage.
        Worth = "worth",
        /// Closest to the search, which then needs only some of its words, in any form.
        Match = "match",
    }
);

/// For issues and for pull requests.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListIssuesQuery {
    pub state: Option<IssueState>,
    pub label: Option<String>,
    /// Words that must all be in the title, body or comments; or an issue's number.
    pub search: Option<String>,
    pub progress: Option<Progress>,
    /// What triage advises.
    pub verdict: Option<TriageSuggestedAction>,
    pub reproduction: Option<ReproductionState>,
    pub sort: Option<IssueSort>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

wire_enum!(
    #[derive(Default)]
    HistorySpan {
        Hour = "hour",
        Day = "day",
        Month = "month",
        Year = "year",
        /// Since the first issue.
        #[default]
        All = "all",
        /// Since the latest batch, if that began in the last day; else `all`.
        Auto = "auto",
    }
);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HistoryQuery {
    pub span: Option<HistorySpan>,
}

/// A queue now, and on its way there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueHistory {
    pub now: QueueCounts,
    /// The time of each series' first count. Its last count is the present one.
    pub start: Timestamp,
    pub step_seconds: u32,
    pub open: Vec<u64>,
    /// Those of the open issues that had a pull request.
    pub pr_opened: Vec<u64>,
}

impl QueueHistory {
    /// The open issues that had no pull request.
    pub fn to_do(&self) -> impl Iterator<Item = u64> {
        self.open.iter().zip(&self.pr_opened).map(|(open, fixed)| open.saturating_sub(*fixed))
    }

    pub fn time_of(&self, point: usize) -> Timestamp {
        let seconds = i64::from(self.step_seconds).saturating_mul(point as i64);
        Timestamp::from_timestamp(self.start.timestamp().saturating_add(seconds), 0)
            .unwrap_or_default()
    }
}

/// Of open issues.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueCounts {
    pub open: u64,
    pub working: u64,
    pub needs_human: u64,
    pub pr_opened: u64,
    /// On GitHub, everyone's.
    pub open_pulls: u64,
    /// Those that wait for a person.
    pub proposals: u64,
}

impl QueueCounts {
    pub const fn to_do(self) -> u64 {
        self.open.saturating_sub(self.pr_opened)
    }
}
