//! One repository's part of the REST API.

use std::sync::Arc;

use forq_shared::{InstallationId, IssueNumber, IssueState};
use http::Method;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::{App, Comment, GitHubError, Issue, Pull, ReviewComment, Session};

type Result<T> = std::result::Result<T, GitHubError>;

#[derive(Clone)]
pub struct Remote {
    pub(super) app: Arc<App>,
    pub(super) installation: InstallationId,
    pub(super) full_name: String,
}

/// What can be polled. The address of each stays the same, so its ETag holds.
#[derive(Debug, Clone, Copy)]
pub enum Listing<'a> {
    /// These four have the latest change first. An item that changes meanwhile then only pushes
    /// the others back, so none is skipped.
    Issues,
    Pulls,
    Comments,
    IssueEvents,
    Reviews(IssueNumber),
    Checks {
        commit: &'a str,
    },
}

fn escaped(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Remote {
    pub fn session(&self) -> Result<Arc<Session>> {
        self.app.installation(self.installation)
    }

    fn path(&self, rest: &str) -> String {
        format!("/repos/{}/{rest}", self.full_name)
    }

    pub fn path_of(&self, listing: Listing<'_>) -> String {
        const LATEST: &str = "sort=updated&direction=desc&per_page=100";
        self.path(&match listing {
            Listing::Issues => format!("issues?state=all&{LATEST}"),
            Listing::Pulls => format!("pulls?state=all&{LATEST}"),
            Listing::Comments => format!("issues/comments?{LATEST}"),
            Listing::IssueEvents => "issues/events?per_page=100".to_owned(),
            Listing::Reviews(pull) => format!("pulls/{pull}/reviews?per_page=100"),
            Listing::Checks { commit } => format!("commits/{commit}/check-runs?per_page=100"),
        })
    }

    async fn all<T: DeserializeOwned>(&self, rest: &str) -> Result<Vec<T>> {
        self.session()?.all(&self.path(rest), |items| items).await
    }

    async fn write<T: DeserializeOwned>(
        &self,
        method: Method,
        rest: &str,
        body: Value,
    ) -> Result<T> {
        self.session()?.write(method, &self.path(rest), Some(&body)).await
    }

    /// What is gone already counts as deleted.
    pub(super) async fn delete(&self, rest: &str) -> Result<()> {
        match self.session()?.write::<IgnoredAny>(Method::DELETE, &self.path(rest), None).await {
            Err(error) if !error.is_missing() => Err(error),
            _ => Ok(()),
        }
    }

    pub async fn is_writer(&self, login: &str) -> Result<bool> {
        Ok(["admin", "maintain", "write", "push"].contains(&self.permission(login).await?.as_str()))
    }

    pub async fn is_reader(&self, login: &str) -> Result<bool> {
        Ok(self.permission(login).await? != "none")
    }

    async fn permission(&self, login: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Access {
            permission: String,
        }
        match self
            .session()?
            .get(
                &self.path(&format!(
                    "collaborators/{}/permission",
                    escaped(login).replace("%2D", "-")
                )),
            )
            .await
        {
            Ok(Access { permission }) => Ok(permission),
            Err(error) if error.is_missing() => Ok("none".to_owned()),
            Err(error) => Err(error),
        }
    }

    pub async fn issue(&self, number: IssueNumber) -> Result<Issue> {
        self.session()?.get(&self.path(&format!("issues/{number}"))).await
    }

    pub async fn set_state(&self, number: IssueNumber, state: IssueState) -> Result<()> {
        self.write::<IgnoredAny>(
            Method::PATCH,
            &format!("issues/{number}"),
            json!({ "state": state }),
        )
        .await
        .map(drop)
    }

    pub async fn add_label(&self, number: IssueNumber, name: &str) -> Result<()> {
        self.write::<IgnoredAny>(
            Method::POST,
            &format!("issues/{number}/labels"),
            json!({ "labels": [name] }),
        )
        .await
        .map(drop)
    }

    pub async fn remove_label(&self, number: IssueNumber, name: &str) -> Result<()> {
        self.delete(&format!("issues/{number}/labels/{}", escaped(name))).await
    }

    pub async fn comments(&self, number: IssueNumber) -> Result<Vec<Comment>> {
        self.all(&format!("issues/{number}/comments?per_page=100")).await
    }

    pub async fn add_comment(&self, number: IssueNumber, body: &str) -> Result<Comment> {
        self.write(Method::POST, &format!("issues/{number}/comments"), json!({ "body": body }))
            .await
    }

    pub async fn edit_comment(&self, id: u64, body: &str) -> Result<Comment> {
        self.write(Method::PATCH, &format!("issues/comments/{id}"), json!({ "body": body })).await
    }

    pub async fn delete_comment(&self, id: u64) -> Result<()> {
        self.delete(&format!("issues/comments/{id}")).await
    }

    pub async fn pull(&self, number: IssueNumber) -> Result<Pull> {
        self.session()?.get(&self.path(&format!("pulls/{number}"))).await
    }

    pub async fn review_comments(&self, number: IssueNumber) -> Result<Vec<ReviewComment>> {
        self.all(&format!("pulls/{number}/comments?per_page=100")).await
    }

    /// Open or not.
    pub(super) async fn pull_from(&self, branch: &str) -> Result<Option<Pull>> {
        let owner = self.full_name.split('/').next().unwrap_or_default();
        let pulls: Vec<Pull> = self
            .all(&format!("pulls?state=all&head={}", escaped(&format!("{owner}:{branch}"))))
            .await?;
        Ok(pulls.into_iter().find(|pull| pull.head.name == branch))
    }

    pub(super) async fn open_pull(&self, fields: Value) -> Result<Pull> {
        self.write(Method::POST, "pulls", fields).await
    }

    pub(super) async fn edit_pull(&self, number: IssueNumber, fields: Value) -> Result<Pull> {
        self.write(Method::PATCH, &format!("pulls/{number}"), fields).await
    }
}
