//! Request and reply bodies of the REST API.

use serde::{Deserialize, Serialize};

use crate::{ActionKind, ActionTarget, AgentId, BatchId, FixStrategy, NewIssue, RepoId, RunStatus};

pub const API_BASE_PATH: &str = "/api/v1";

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Health {
    /// Always `ok`.
    pub status: String,
    pub version: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Items<T> {
    pub items: Vec<T>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paginated<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page; `null` on the last.
    pub next_cursor: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListRunsQuery {
    pub repo_id: Option<RepoId>,
    pub batch_id: Option<BatchId>,
    /// Without it or `batchId`, only fixes are listed: the other runs would bury them.
    pub action: Option<ActionKind>,
    pub status: Option<RunStatus>,
    /// Only runs that no other has continued, of issues that are open.
    pub unanswered: Option<bool>,
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddRepoRequest {
    /// An absolute path on the server.
    pub path: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ImportIssuesRequest {
    pub issues: Vec<NewIssue>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ImplementActionRequest {
    pub repo_id: RepoId,
    pub target: ActionTarget,
    pub strategy: Option<FixStrategy>,
    pub agent: Option<AgentId>,
    /// Stops once the reproduction is red, and saved.
    #[serde(default)]
    pub reproduce_only: bool,
}

/// Replies to a run that has ended without a published proof. Each starts a new run, which continues it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnswerRequest {
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RetryRequest {
    pub guidance: Option<String>,
    /// These two default to the earlier run's.
    pub agent: Option<AgentId>,
    pub strategy: Option<FixStrategy>,
    /// Writes the reproduction anew, where it would be reused.
    #[serde(default)]
    pub new_reproduction: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageQuery {
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct WebhookResponse {
    pub ok: bool,
    /// It was delivered before.
    pub duplicate: bool,
}

impl ListRunsQuery {
    /// `None` lets every action through.
    pub fn wanted_action(&self) -> Option<ActionKind> {
        self.action.or(self.batch_id.is_none().then_some(ActionKind::Implement))
    }
}
