//! A running copy of a pull request or a branch.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{ActionTarget, IssueNumber, PreviewId, RepoId, RunId, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct PreviewActionRequest {
    pub repo_id: RepoId,
    /// A pull request's `number`, or a branch as `ref`.
    pub target: ActionTarget,
    /// For anyone who has its address.
    #[serde(default)]
    pub public: bool,
}

wire_enum!(PreviewStatus {
    Building = "building",
    Running = "running",
    /// A visit starts it again.
    Asleep = "asleep",
    Failed = "failed",
    Stopped = "stopped",
});

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub id: PreviewId,
    pub repo_id: RepoId,
    /// A pull request's, or in a local repository that of the issue whose fix it shows.
    pub number: Option<IssueNumber>,
    /// Absent for a pull request on GitHub.
    pub branch: Option<String>,
    /// The one that it serves.
    pub commit: Option<String>,
    pub status: PreviewStatus,
    /// Why its build failed, or how its application ended. A visit starts that again.
    pub error: Option<String>,
    pub url: String,
    pub public: bool,
    /// Its latest build.
    pub run_id: RunId,
    pub expires_at: Timestamp,
}

impl Preview {
    /// `#12`, or its branch.
    pub fn subject(&self) -> String {
        self.number.map(|it| format!("#{it}")).or(self.branch.clone()).unwrap_or_default()
    }
}

impl PreviewId {
    /// Its twin, which serves the golden's branch, without the change.
    pub fn before(&self) -> Self {
        self.as_str().replacen('p', "q", 1).into()
    }

    /// The preview that this is, or is the twin of.
    pub fn after(&self) -> Self {
        self.as_str().replacen('q', "p", 1).into()
    }
}
