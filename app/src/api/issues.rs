//! One issue, and changes to issues.

use forq_shared::{ChangeId, IssueChange, IssueDetail, IssueNumber, RepoId, Run};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::request::{as_caller, return_to_queue, typed_text},
    crate::queue_query::CHANGE,
    crate::{markdown, paths},
    forq_shared::{Comment, GithubActionRequest, GithubOp, NewIssue},
    leptos_axum::redirect,
};

use super::Failure;
use crate::selection::Numbers;
use crate::ui::Drawn;

#[cfg(feature = "ssr")]
const MAX_COMMENTS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct IssueReport {
    /// Its body and its comments' bodies are sanitised HTML.
    pub issue: IssueDetail,
    /// How many comments come before those that are here.
    pub earlier_comments: usize,
    pub runs: Vec<Run>,
    /// Its latest verdict.
    pub triage: Option<Drawn>,
}

#[server(prefix = "/_fn", endpoint = "get_issue", protocol = super::Wire)]
pub async fn get_issue(repo: RepoId, number: IssueNumber) -> Result<IssueReport, Failure> {
    as_caller(async |caller| {
        let IssueDetail { item, body, comments } = caller.get_issue(&repo, number).await?;
        // They mark forq's part of a pull request's text, and GitHub hides them too.
        let body = match item.pull {
            Some(_) => body.replace("<!-- forq: start -->", "").replace("<!-- forq: end -->", ""),
            None => body,
        };
        let earlier_comments = comments.len().saturating_sub(MAX_COMMENTS);
        let rendered =
            |comment: Comment| Comment { body: markdown::to_html(&comment.body), ..comment };
        let comments = comments.into_iter().skip(earlier_comments).map(rendered).collect();
        let issue = IssueDetail { item, body: markdown::to_html(&body), comments };
        Ok(IssueReport {
            issue,
            earlier_comments,
            runs: caller.list_issue_runs(&repo, number).await?,
            triage: match caller.get_verdict(&repo, number).await? {
                Some(verdict) => Some(super::triage::draw_verdict(&caller, &repo, verdict).await?),
                None => None,
            },
        })
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "create_issue")]
pub async fn create_issue(repo: RepoId, title: String, body: String) -> Result<(), Failure> {
    let issue = NewIssue { title, body: Some(typed_text(&body)), ..NewIssue::default() };
    let created = as_caller(async |caller| caller.create_issue(&repo, issue).await).await?.item;
    redirect(&paths::issue(&created.repo_id, created.number));
    Ok(())
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verb {
    Close,
    Reopen,
    Comment,
    AddLabel,
    RemoveLabel,
}

/// A change, as the page tells of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Done {
    pub summary: String,
    /// Absent when there is nothing to undo.
    pub undo: Option<ChangeId>,
}

impl From<IssueChange> for Done {
    fn from(change: IssueChange) -> Self {
        match change.undone_at {
            Some(_) => Self { summary: change.undo_summary(), undo: None },
            None => Self {
                summary: change.summary(),
                undo: (!change.changed.is_empty()).then_some(change.id),
            },
        }
    }
}

/// `text` is the comment, or labels with commas between them.
#[server(prefix = "/_fn", endpoint = "change_issues")]
pub async fn change_issues(
    repo: RepoId,
    issues: Numbers,
    verb: Verb,
    #[server(default)] text: String,
    from: String,
) -> Result<Done, Failure> {
    let request = |op| GithubActionRequest::new(repo, op, issues.0);
    let names =
        || text.split(',').filter(|name| !name.trim().is_empty()).map(str::to_owned).collect();
    let request = match verb {
        Verb::Close => request(GithubOp::Close),
        Verb::Reopen => request(GithubOp::Reopen),
        Verb::Comment => {
            GithubActionRequest { body: Some(typed_text(&text)), ..request(GithubOp::Comment) }
        }
        Verb::AddLabel => GithubActionRequest { labels: names(), ..request(GithubOp::Label) },
        Verb::RemoveLabel => {
            GithubActionRequest { remove_labels: names(), ..request(GithubOp::Label) }
        }
    };
    Ok(told(as_caller(async |caller| caller.change_issues(request).await).await?, &from))
}

#[server(prefix = "/_fn", endpoint = "undo_change")]
pub async fn undo_change(repo: RepoId, id: ChangeId, from: String) -> Result<Done, Failure> {
    Ok(told(as_caller(async |caller| caller.undo_change(&repo, &id).await).await?, &from))
}

#[cfg(feature = "ssr")]
fn told(change: IssueChange, from: &str) -> Done {
    return_to_queue(from, |page| {
        page.path_with(&change.repo_id, (CHANGE, Some(change.id.as_str())))
    });
    change.into()
}
