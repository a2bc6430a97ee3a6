//! Closing, reopening, labelling and commenting on issues, and undoing that.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{ActionTarget, ChangeId, IssueNumber, RepoId, Timestamp, counted};

wire_enum!(GithubOp {
    Close = "close",
    Reopen = "reopen",
    Comment = "comment",
    Label = "label",
    /// Approved proposals. It cannot be asked for.
    Triage = "triage",
});

/// Give `target` or `targets`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GithubActionRequest {
    pub repo_id: RepoId,
    pub op: GithubOp,
    pub target: Option<ActionTarget>,
    #[serde(default)]
    pub targets: Vec<ActionTarget>,
    /// The text of a `comment`.
    pub body: Option<String>,
    /// What `label` adds.
    #[serde(default)]
    pub labels: Vec<String>,
    #[serde(default)]
    pub remove_labels: Vec<String>,
}

impl GithubActionRequest {
    pub fn new(
        repo_id: RepoId,
        op: GithubOp,
        issues: impl IntoIterator<Item = IssueNumber>,
    ) -> Self {
        Self {
            repo_id,
            op,
            target: None,
            targets: issues.into_iter().map(ActionTarget::issue).collect(),
            body: None,
            labels: Vec::new(),
            remove_labels: Vec::new(),
        }
    }
}

/// What one request did, which can be undone as one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IssueChange {
    pub id: ChangeId,
    pub repo_id: RepoId,
    pub op: GithubOp,
    pub actor: String,
    /// Leaves out the issues that were already as asked.
    pub changed: Vec<IssueNumber>,
    /// Issues that were left open because they have a live run.
    pub busy: Vec<IssueNumber>,
    /// Issues that its undo left alone, because a later change had decided the same thing.
    pub superseded: Vec<IssueNumber>,
    pub created_at: Timestamp,
    pub undone_at: Option<Timestamp>,
}

impl IssueChange {
    pub fn undo_summary(&self) -> String {
        match self.superseded.as_slice() {
            [] => "Undone.".to_owned(),
            kept => format!("Undone, but for {}, changed again since.", named(kept)),
        }
    }

    /// Such as "Closed 3 issues."
    pub fn summary(&self) -> String {
        let verb = match self.op {
            GithubOp::Close => "Closed",
            GithubOp::Reopen => "Reopened",
            GithubOp::Comment => "Commented on",
            GithubOp::Label => "Changed the labels of",
            GithubOp::Triage => "Applied the proposals for",
        };
        let done = match self.changed.as_slice() {
            [] => "Nothing changed.".to_owned(),
            changed => format!("{verb} {}.", named(changed)),
        };
        match self.busy.as_slice() {
            [] => done,
            busy => format!("{done} Left {} open, with a live run.", named(busy)),
        }
    }
}

fn named(issues: &[IssueNumber]) -> String {
    match issues {
        [only] => format!("#{only}"),
        many => counted(many.len(), "issue"),
    }
}
