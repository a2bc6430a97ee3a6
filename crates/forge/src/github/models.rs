//! The few fields that forq reads. Whatever GitHub may leave out is optional.

use forq_shared::{InstallationId, IssueNumber, IssueState, NewIssue, PullFields, Timestamp};
use serde::Deserialize;

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct User {
    pub id: Option<u64>,
    /// An enterprise has a `slug` instead.
    #[serde(alias = "slug")]
    pub login: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

impl User {
    pub fn is_bot(&self) -> bool {
        self.kind.as_deref() == Some("Bot") || self.login.ends_with("[bot]")
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct AppInfo {
    pub slug: String,
    pub html_url: Option<String>,
    pub owner: Option<User>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Installation {
    pub id: InstallationId,
    pub account: Option<User>,
    pub suspended_at: Option<Timestamp>,
}

#[derive(Debug, Deserialize)]
pub struct Repositories {
    pub repositories: Vec<Repository>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Repository {
    pub id: u64,
    pub name: String,
    pub full_name: String,
    pub html_url: String,
    pub default_branch: String,
    pub pushed_at: Option<Timestamp>,
    /// Those of the person who asked.
    pub permissions: Option<Permissions>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Permissions {
    pub push: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Label {
    pub name: String,
    pub color: Option<String>,
    pub description: Option<String>,
}

/// An issue or a pull request.
#[derive(Debug, Clone, Deserialize)]
pub struct Issue {
    pub number: IssueNumber,
    pub title: String,
    pub body: Option<String>,
    /// Absent from some webhooks, as are the labels.
    pub state: Option<String>,
    pub labels: Option<Vec<Label>>,
    pub user: Option<User>,
    pub html_url: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub closed_at: Option<Timestamp>,
    /// Marks a pull request in a list of issues.
    pub pull_request: Option<serde::de::IgnoredAny>,
}

impl From<Issue> for NewIssue {
    fn from(issue: Issue) -> Self {
        let label =
            |Label { name, color, description }| forq_shared::Label { name, color, description };
        Self {
            number: Some(issue.number),
            title: issue.title,
            body: Some(issue.body.unwrap_or_default()),
            state: issue
                .state
                .map(|state| if state == "closed" { IssueState::Closed } else { IssueState::Open }),
            author: issue.user.map(|user| user.login),
            labels: issue.labels.map(|labels| labels.into_iter().map(label).collect()),
            comments: None,
            html_url: issue.html_url,
            created_at: Some(issue.created_at),
            updated_at: Some(issue.updated_at),
            closed_at: issue.closed_at,
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct Pull {
    #[serde(flatten)]
    pub issue: Issue,
    pub draft: Option<bool>,
    pub head: Branch,
    pub base: Branch,
    pub merged_at: Option<Timestamp>,
}

impl Pull {
    pub fn is_open(&self) -> bool {
        self.issue.state.as_deref() != Some("closed")
    }

    pub fn fields(&self) -> PullFields {
        PullFields {
            draft: self.draft.unwrap_or_default(),
            head_ref: self.head.name.clone(),
            base_ref: Some(self.base.name.clone()),
            merged: self.merged_at.is_some(),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct Branch {
    #[serde(rename = "ref")]
    pub name: String,
    pub sha: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Comment {
    pub id: u64,
    pub body: Option<String>,
    pub user: Option<User>,
    pub issue_url: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl Comment {
    pub fn issue(&self) -> Option<IssueNumber> {
        self.issue_url.rsplit('/').next()?.parse().ok()
    }

    pub fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }
}

impl From<&Comment> for forq_shared::Comment {
    fn from(comment: &Comment) -> Self {
        let author = comment.user.as_ref().map(|user| user.login.clone());
        Self {
            id: Some(comment.id),
            author,
            body: comment.text().to_owned(),
            created_at: Some(comment.created_at),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct IssueEvent {
    pub event: String,
    pub actor: Option<User>,
    pub label: Option<Label>,
    pub issue: Option<Numbered>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Numbered {
    pub number: IssueNumber,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Review {
    pub id: u64,
    pub user: Option<User>,
    pub body: Option<String>,
    pub state: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ReviewComment {
    pub path: String,
    pub line: Option<u64>,
    pub body: String,
    pub user: Option<User>,
    pub pull_request_review_id: Option<u64>,
}

#[derive(Debug, Deserialize)]
pub struct CheckRuns {
    pub check_runs: Vec<CheckRun>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct CheckRun {
    pub name: String,
    pub conclusion: Option<String>,
    pub output: Option<CheckOutput>,
}

impl CheckRun {
    pub fn has_failed(&self) -> bool {
        self.conclusion.as_deref() == Some("failure")
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct CheckOutput {
    pub title: Option<String>,
    pub summary: Option<String>,
    pub text: Option<String>,
}
