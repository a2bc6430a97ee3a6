//! Closing, reopening, labelling and commenting on issues, and undoing that.

use chrono::Utc;
use forq_shared::limits::{MAX_COMMENT_BYTES, MAX_FIELD_BYTES, MAX_ISSUE_BYTES, MAX_LABELS};
use forq_shared::{
    ChangeId, Comment, GithubActionRequest, GithubOp, IssueChange, IssueNumber, Label, PageQuery,
    Paginated, RepoId,
};
use forq_store::{Edit, NewChange};

use super::batch_issues::{distinct_numbers, issue_list};
use super::paging::{PageSize, parse_id_cursor};
use crate::{Caller, Error, Result};

impl Caller {
    /// All or nothing.
    pub async fn change_issues(&self, request: GithubActionRequest) -> Result<IssueChange> {
        let verb = match request.op {
            GithubOp::Close => "closed",
            GithubOp::Reopen => "reopened",
            GithubOp::Label => "changed the labels of",
            GithubOp::Comment => "commented on",
            GithubOp::Triage => "tried to change",
        };
        let what = format!("{verb} {}", issue_list(request.target.iter().chain(&request.targets)));
        let repo = self.may_write(&request.repo_id, &what).await?.id;
        let change = |key| async {
            let issues = distinct_numbers(request.target.iter().chain(&request.targets))?;
            let (edits, actor) = (self.edits(&request, &issues).await?, self.login().to_owned());
            let new =
                NewChange { repo_id: repo.clone(), op: request.op, actor, issues, edits, key };
            Ok(self.engine.store.change_issues(new).await?)
        };
        let id = self.once(("github", &request), change).await?;
        self.engine.github.has_write.notify_one();
        self.get_change(&repo, &id).await
    }

    /// Undoing twice is no error.
    pub async fn undo_change(&self, repo: &RepoId, id: &ChangeId) -> Result<IssueChange> {
        self.may_write(repo, &format!("undid change {id}")).await?;
        let undone = self.engine.store.undo_change(repo, id).await?;
        self.engine.github.has_write.notify_one();
        Ok(undone)
    }

    pub async fn get_change(&self, repo: &RepoId, id: &ChangeId) -> Result<IssueChange> {
        self.must_see(repo)?;
        Ok(self.engine.store.issue_change(repo, id).await?)
    }

    /// Newest first.
    pub async fn list_changes(
        &self,
        repo: &RepoId,
        query: PageQuery,
    ) -> Result<Paginated<IssueChange>> {
        let (size, before) =
            (PageSize::new(query.limit)?, parse_id_cursor(query.cursor.as_deref())?);
        self.may_read(repo).await?;
        let changes = self.engine.store.issue_changes(repo, before, size.rows_to_read()).await?;
        Ok(size.page(changes, |change| change.id.to_string()))
    }

    async fn edits(
        &self,
        request: &GithubActionRequest,
        issues: &[IssueNumber],
    ) -> Result<Vec<Edit>> {
        let GithubActionRequest { repo_id, op, body, labels, remove_labels, .. } = request;
        let has_labels = !(labels.is_empty() && remove_labels.is_empty());
        match (op, issues) {
            (_, []) => refuse("name the issues in `target` or `targets`"),
            _ if body.is_some() && *op != GithubOp::Comment => {
                refuse("only `comment` takes a `body`")
            }
            _ if has_labels && *op != GithubOp::Label => refuse("only `label` takes labels"),
            (GithubOp::Triage, _) => refuse("proposals are applied by approving them"),
            (GithubOp::Close, _) => Ok(vec![Edit::CloseAt(Utc::now().timestamp_millis())]),
            (GithubOp::Reopen, _) => Ok(vec![Edit::Reopen]),
            (GithubOp::Label, _) if has_labels => {
                self.label_edits(repo_id, labels, remove_labels).await
            }
            (GithubOp::Label, _) => refuse("name a label to add or to remove"),
            (GithubOp::Comment, &[issue]) => {
                Ok(vec![self.comment(repo_id, issue, body.as_deref().unwrap_or_default()).await?])
            }
            (GithubOp::Comment, _) => refuse("a comment goes to one issue at a time"),
        }
    }

    /// A label that is in use keeps its spelling and its colour.
    async fn label_edits(
        &self,
        repo: &RepoId,
        add: &[String],
        remove: &[String],
    ) -> Result<Vec<Edit>> {
        let is_wrong = |name: &String| name.trim().is_empty() || name.len() > MAX_FIELD_BYTES;
        if add.len() + remove.len() > MAX_LABELS || add.iter().chain(remove).any(is_wrong) {
            return refuse(&format!(
                "give up to {MAX_LABELS} labels, each with a name of 1 to {MAX_FIELD_BYTES} bytes"
            ));
        }
        let known = self.engine.store.labels(repo).await?;
        let label = |name: &String| {
            let (name, folded) = (name.trim(), name.trim().to_lowercase());
            let known = known.iter().find(|label| label.name.to_lowercase() == folded);
            known.cloned().unwrap_or_else(|| Label::named(name.to_owned()))
        };
        let removals = remove.iter().map(|name| Edit::RemoveLabel(name.trim().to_owned()));
        Ok(removals.chain(add.iter().map(label).map(Edit::AddLabel)).collect())
    }

    async fn comment(&self, repo: &RepoId, number: IssueNumber, body: &str) -> Result<Edit> {
        if body.trim().is_empty() || body.len() > MAX_COMMENT_BYTES {
            return refuse(&format!(
                "a comment needs some text, and {} KiB at most",
                MAX_COMMENT_BYTES >> 10
            ));
        }
        let issue = self.get_issue(repo, number).await?;
        let thread: usize = issue.comments.iter().map(|comment| comment.body.len()).sum();
        if issue.body.len() + thread + body.len() > MAX_ISSUE_BYTES {
            return refuse(&format!(
                "issue #{number} would have over {} MiB of text",
                MAX_ISSUE_BYTES >> 20
            ));
        }
        let author = Some(self.login().to_owned());
        Ok(Edit::AddComment(Comment {
            id: None,
            author,
            body: body.trim_end().to_owned(),
            created_at: Some(Utc::now()),
        }))
    }
}

fn refuse<T>(cause: &str) -> Result<T> {
    Err(Error::BadRequest(cause.to_owned()))
}
