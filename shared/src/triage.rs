//! Judging an issue, and the changes that a verdict proposes.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{ActionTarget, ChangeId, IssueChange, IssueNumber, QueueItem, RepoId, RunId, counted};

wire_enum!(TriageSuggestedAction {
    Implement = "implement",
    Preview = "preview",
    Comment = "comment",
    Close = "close",
    NeedsHuman = "needs_human",
    Skip = "skip",
});

impl TriageSuggestedAction {
    pub const fn advice(self) -> &'static str {
        match self {
            Self::Implement => "Worth fixing",
            Self::Preview => "Worth trying out",
            Self::Comment => "Needs a reply",
            Self::Close => "Can be closed",
            Self::NeedsHuman => "Yours to judge",
            Self::Skip => "Nothing to do",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TriageActionRequest {
    pub repo_id: RepoId,
    pub target: ActionTarget,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriageVerdict {
    /// Whether forq may spend on it without a person's word.
    pub act: bool,
    /// The model's own, from 0 to 1. `null` if no model judged it.
    pub confidence: Option<f64>,
    /// Untrusted.
    pub reason: String,
    pub suggested_action: TriageSuggestedAction,
    /// To add. Each is one of the repository's.
    pub labels: Vec<String>,
    /// One of `similar`, or the issue that an approval found that one to repeat.
    pub duplicate_of: Option<IssueNumber>,
    /// To post. Untrusted.
    pub comment: Option<String>,
    /// How much a fix is worth, from 0 to 100.
    pub worth: u8,
    pub model: Option<String>,
    /// The closest earlier issues, closest first.
    pub similar: Vec<IssueNumber>,
}

impl TriageVerdict {
    pub fn advice(&self) -> String {
        match (self.proposal(), self.duplicate_of) {
            (None, _) if self.model.is_none() => "Not judged".to_owned(),
            (Some(ProposalKind::Duplicate), Some(original)) => format!("Duplicate of #{original}"),
            _ => self.suggested_action.advice().to_owned(),
        }
    }

    /// Named for the gravest of the changes that it asks for.
    pub fn proposal(&self) -> Option<ProposalKind> {
        match self.suggested_action {
            TriageSuggestedAction::Close if self.duplicate_of.is_some() => {
                Some(ProposalKind::Duplicate)
            }
            TriageSuggestedAction::Close => Some(ProposalKind::Close),
            _ if self.comment.is_some() => Some(ProposalKind::Comment),
            _ => (!self.labels.is_empty()).then_some(ProposalKind::Labels),
        }
    }
}

/// What a queue row shows of its latest verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriageMark {
    pub suggested_action: TriageSuggestedAction,
    pub worth: u8,
}

impl std::fmt::Display for TriageMark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.suggested_action {
            TriageSuggestedAction::Implement => write!(f, "Worth {}", self.worth),
            other => f.write_str(other.advice()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SimilarIssue {
    #[serde(flatten)]
    pub item: QueueItem,
    /// From 0 to 1, which the same text has. It is no probability.
    pub likeness: f32,
}

wire_enum!(ProposalKind {
    Duplicate = "duplicate",
    Close = "close",
    Comment = "comment",
    Labels = "labels",
});

impl ProposalKind {
    pub const fn closes(self) -> bool {
        matches!(self, Self::Duplicate | Self::Close)
    }
}

wire_enum!(
    #[derive(Default)]
    ProposalState {
        #[default]
        Pending = "pending",
        Applied = "applied",
        Dismissed = "dismissed",
        /// It was approved, but no longer held. `note` says why.
        Stale = "stale",
    }
);

/// The labels, the comment or the close that a verdict asks for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    /// The run that made it. A new verdict has a new id, so nobody approves what they have not seen.
    pub id: RunId,
    pub number: IssueNumber,
    pub title: String,
    pub kind: ProposalKind,
    pub state: ProposalState,
    pub note: Option<String>,
    /// Undoing this change takes the proposal back.
    pub change_id: Option<ChangeId>,
    pub verdict: TriageVerdict,
}

impl Proposal {
    /// Such as `Close as a duplicate of #3, label bug`.
    pub fn summary(&self) -> String {
        let TriageVerdict { labels, duplicate_of, comment, .. } = &self.verdict;
        let first = match (self.kind, duplicate_of, comment) {
            (ProposalKind::Duplicate, Some(original), _) => {
                format!("Close as a duplicate of #{original}")
            }
            (ProposalKind::Labels, ..) => return format!("Label {}", labels.join(", ")),
            (ProposalKind::Comment, ..) => "Comment".to_owned(),
            (.., Some(_)) => "Close with a comment".to_owned(),
            (.., None) => "Close".to_owned(),
        };
        if labels.is_empty() { first } else { format!("{first}, and label {}", labels.join(", ")) }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ListProposalsQuery {
    pub state: Option<ProposalState>,
    pub kind: Option<ProposalKind>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

wire_enum!(ProposalDecision {
    Approve = "approve",
    Dismiss = "dismiss",
    /// Takes back a dismissal.
    Restore = "restore",
});

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DecideProposalsRequest {
    pub decision: ProposalDecision,
    pub ids: Vec<RunId>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DecidedProposals {
    pub done: Vec<IssueNumber>,
    pub passed_over: Vec<PassedOver>,
    /// What an approval changed, which can be undone as one.
    pub change: Option<IssueChange>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassedOver {
    pub id: RunId,
    /// `null` if there is no such proposal.
    pub number: Option<IssueNumber>,
    pub reason: String,
}

impl DecidedProposals {
    /// Such as `Applied 3 proposals. Passed over #4: it has been closed.`
    pub fn summary(&self, decision: ProposalDecision) -> String {
        const EXPLAINED: usize = 5;
        let verb = match decision {
            ProposalDecision::Approve => "Applied",
            ProposalDecision::Dismiss => "Dismissed",
            ProposalDecision::Restore => "Restored",
        };
        let mut summary = format!("{verb} {}.", counted(self.done.len(), "proposal"));
        for PassedOver { number, reason, .. } in self.passed_over.iter().take(EXPLAINED) {
            let which = number.map_or("one".to_owned(), |number| format!("#{number}"));
            summary += &format!(" Passed over {which}: {reason}.");
        }
        match self.passed_over.len().saturating_sub(EXPLAINED) {
            0 => summary,
            more => format!("{summary} And {more} more."),
        }
    }
}
