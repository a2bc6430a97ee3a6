//! Saved reproductions, and what running them has shown of issues and pull requests.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{ActionTarget, IssueNumber, RunId, Timestamp, counted, short_sha};

wire_enum!(ReproductionState {
    Reproduces = "reproduces",
    /// It passes, and failed on an older commit.
    Fixed = "fixed",
    /// It was fixed, and fails again.
    Regressed = "regressed",
    /// It has both passed and failed on one commit.
    Flaky = "flaky",
    /// It can no longer run.
    Stale = "stale",
});

impl ReproductionState {
    pub const fn is_red(self) -> bool {
        matches!(self, Self::Reproduces | Self::Regressed)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    pub sha: String,
    /// Untrusted.
    pub subject: String,
}

/// The commits that may have turned a reproduction, oldest first. There are several where some could not be tried.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommitRange {
    pub first: Commit,
    pub last: Commit,
    pub count: u32,
}

impl CommitRange {
    pub fn only(&self) -> Option<&Commit> {
        (self.count == 1).then_some(&self.last)
    }
}

impl std::fmt::Display for CommitRange {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (first, last) = (short_sha(&self.first.sha), short_sha(&self.last.sha));
        match self.only() {
            Some(commit) => write!(f, "{last} ({})", commit.subject),
            None => write!(f, "one of {} commits, from {first} to {last}", self.count),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SavedReproduction {
    pub issue: IssueNumber,
    pub title: String,
    pub is_open: bool,
    pub state: ReproductionState,
    /// Where it is `fixed`, or `regressed`, and `range` is one commit.
    pub fixed_by: Option<String>,
    pub broken_by: Option<String>,
    pub range: Option<CommitRange>,
    /// Why it is stale or flaky.
    pub detail: Option<String>,
    /// The pull request or branch that was last seen to turn it green.
    pub covered_by: Option<String>,
    /// Those that it is judged by. With none, it is judged by its exit status.
    pub tests: Vec<String>,
    pub checked_commit: String,
    pub checked_at: Timestamp,
    /// The run that wrote it.
    pub run_id: RunId,
}

impl SavedReproduction {
    /// What there is to say beside its state.
    pub fn account(&self) -> String {
        match (self.state, &self.range, &self.covered_by) {
            (ReproductionState::Flaky | ReproductionState::Stale, ..) => {
                self.detail.clone().unwrap_or_default()
            }
            (ReproductionState::Fixed | ReproductionState::Regressed, Some(range), _) => {
                format!("by {range}")
            }
            (.., cover) => {
                cover.as_ref().map(|it| format!("{it} would fix it")).unwrap_or_default()
            }
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CheckPullsRequest {
    /// One pull request's `number`, or a branch as `ref`. Without it, all, and their order.
    pub target: Option<ActionTarget>,
}

/// What keeps a merge from being green.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", tag = "kind", content = "what")]
pub enum MergeFault {
    /// In these files.
    Conflicts(Vec<String>),
    /// These tests.
    Breaks(Vec<String>),
    DoesNotBuild(String),
}

impl std::fmt::Display for MergeFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        const NAMED: usize = 3;
        let (verb, all) = match self {
            Self::Conflicts(files) => ("conflicts in", files),
            Self::Breaks(tests) => ("breaks", tests),
            Self::DoesNotBuild(why) => return write!(f, "does not build: {why}"),
        };
        write!(f, "{verb} {}", all.get(..NAMED).unwrap_or(all).join(", "))?;
        match all.len().saturating_sub(NAMED) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}

/// One pull request, merged into the base by itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullCheck {
    /// `#12`, or a local repository's branch.
    pub name: String,
    pub title: String,
    pub head: String,
    pub base: String,
    pub fault: Option<MergeFault>,
    /// Those that pass on the base, and that it removes, renames or skips.
    pub lost_tests: Vec<String>,
    /// Open issues whose reproductions fail on the base, and pass with it.
    pub fixes: Vec<IssueNumber>,
    /// For one of forq's: whether its proof holds on this base, and if not, why.
    pub is_proven: Option<bool>,
    pub unproven_because: Option<String>,
}

/// Such as `#1, #14`.
pub fn issue_numbers(numbers: &[IssueNumber]) -> String {
    Vec::from_iter(numbers.iter().map(|number| format!("#{number}"))).join(", ")
}

impl PullCheck {
    pub fn is_ready(&self) -> bool {
        self.fault.is_none() && self.is_proven != Some(false)
    }

    pub fn account(&self) -> String {
        let parts = [
            Some(self.fault.as_ref().map_or("breaks nothing".to_owned(), ToString::to_string)),
            self.lost_tests.first().map(|test| {
                format!(
                    "removes or skips {}, such as {test}",
                    counted(self.lost_tests.len(), "test")
                )
            }),
            (!self.fixes.is_empty()).then(|| format!("fixes {}", issue_numbers(&self.fixes))),
            (self.is_proven == Some(true)).then(|| "its proof holds".to_owned()),
            self.unproven_because.as_ref().map(|why| format!("no longer proven: {why}")),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("; ")
    }
}

/// A pull request that is green alone, and not after others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clash {
    pub pull: String,
    /// One that is enough for it, or else all that come before.
    pub with: Vec<String>,
    pub fault: MergeFault,
}

impl std::fmt::Display for Clash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} with {} {}", self.pull, self.with.join(" and "), self.fault)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergeOrder {
    pub base: String,
    /// The suite was green after each of these.
    pub pulls: Vec<String>,
    pub clashes: Vec<Clash>,
    /// Older pull requests, past the limit.
    pub left_out: u32,
}

impl MergeOrder {
    pub fn omission(&self) -> Option<String> {
        (self.left_out > 0).then(|| {
            format!("Not checked: {}.", counted(self.left_out as usize, "older pull request"))
        })
    }
}

/// The latest check of each open pull request, and the latest order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PullChecks {
    pub items: Vec<PullCheck>,
    pub order: Option<MergeOrder>,
}
