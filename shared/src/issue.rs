use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{
    BatchId, GitHubActor, IssueNumber, Outcome, RepoId, ReproductionState, RunId, RunStatus,
    Timestamp, TriageMark,
};

wire_enum!(TargetType {
    Issue = "issue",
    Pr = "pr",
});

wire_enum!(
    #[derive(Default)]
    IssueState {
        #[default]
        Open = "open",
        Closed = "closed",
        /// A filter only: no issue is in this state.
        All = "all",
    }
);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    pub color: Option<String>,
    pub description: Option<String>,
}

impl Label {
    pub const fn named(name: String) -> Self {
        Self { name, color: None, description: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    /// On GitHub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    pub author: Option<String>,
    pub body: String,
    pub created_at: Option<Timestamp>,
}

/// What a queue row shows of its latest run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LatestRun {
    pub id: RunId,
    pub status: RunStatus,
    pub outcome: Option<Outcome>,
    pub batch_id: Option<BatchId>,
}

/// A row of the queue: an issue or a pull request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QueueItem {
    pub repo_id: RepoId,
    #[serde(rename = "type")]
    pub kind: TargetType,
    pub number: IssueNumber,
    pub title: String,
    pub state: IssueState,
    pub author: Option<GitHubActor>,
    pub labels: Vec<Label>,
    pub comment_count: u32,
    pub html_url: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Triage runs do not count.
    pub latest_run: Option<LatestRun>,
    pub triage: Option<TriageMark>,
    pub reproduction: Option<ReproductionState>,
    #[serde(flatten)]
    pub pull: Option<PullFields>,
}

/// The fields that only a pull request has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PullFields {
    pub draft: bool,
    pub head_ref: String,
    /// `null` for a branch of a local repository, which asks to be merged nowhere.
    pub base_ref: Option<String>,
    pub merged: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct IssueDetail {
    #[serde(flatten)]
    pub item: QueueItem,
    pub body: String,
    pub comments: Vec<Comment>,
}

/// An issue as it is typed or imported. A field that is absent keeps what an earlier import gave it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewIssue {
    /// Without one, the issue gets the next free number.
    pub number: Option<IssueNumber>,
    pub title: String,
    pub body: Option<String>,
    pub state: Option<IssueState>,
    pub author: Option<String>,
    pub labels: Option<Vec<Label>>,
    pub comments: Option<Vec<Comment>>,
    pub html_url: Option<String>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    /// For a closed issue. Without it, its last update counts.
    pub closed_at: Option<Timestamp>,
}

impl NewIssue {
    /// Of its body and its comments.
    pub fn text_bytes(&self) -> usize {
        let comments = self.comments.iter().flatten().map(|comment| comment.body.len() + 1);
        self.body.iter().map(String::len).chain(comments).sum()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ImportSummary {
    pub created: u64,
    /// Issues that an earlier import had brought in under the same number.
    pub updated: u64,
    /// Typed issues that moved, with their runs, because an imported one has their number.
    pub renumbered: Vec<Renumbered>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Renumbered {
    pub from: IssueNumber,
    pub to: IssueNumber,
}

/// Without `--limit`, `gh` lists 30 issues. Without `--state all`, a later import would close none.
pub const GH_EXPORT: &str = "gh issue list --state all --limit 100000 --json number,title,body,labels,state,author,comments,createdAt,updatedAt,closedAt,url";
