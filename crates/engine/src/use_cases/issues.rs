use std::collections::HashSet;

use forq_shared::limits::{
    DEFAULT_PAGE_SIZE, MAX_FIELD_BYTES, MAX_ISSUE_BYTES, MAX_LABELS, MAX_TITLE_CHARS,
};
use forq_shared::{ImportSummary, IssueDetail, IssueNumber, IssueState, NewIssue, RepoId, Run};

use crate::{Caller, Error, Result};

impl Caller {
    pub async fn get_issue(&self, repo: &RepoId, number: IssueNumber) -> Result<IssueDetail> {
        self.must_see(repo)?;
        match self.engine.store.issue(repo, number).await? {
            Some(issue) => Ok(issue),
            None => {
                self.engine.repo(repo).await.and(Err(forq_store::Error::NoSuchIssue(number).into()))
            }
        }
    }

    /// The latest page of them, newest first.
    pub async fn list_issue_runs(&self, repo: &RepoId, number: IssueNumber) -> Result<Vec<Run>> {
        self.must_see(repo)?;
        let runs = self.engine.store.runs_of_issue(repo, number, DEFAULT_PAGE_SIZE).await?;
        if runs.is_empty() {
            self.get_issue(repo, number).await?;
        }
        Ok(runs)
    }

    pub async fn create_issue(&self, repo: &RepoId, new: NewIssue) -> Result<IssueDetail> {
        let new = checked(new).map_err(|fault| Error::BadRequest(format!("the issue {fault}")))?;
        self.may_add_issues(repo, &format!("opened the issue `{}`", new.title)).await?;
        let number = self.engine.store.create_issue(repo, new).await?;
        self.engine.arrivals.notify_one();
        self.get_issue(repo, number).await
    }

    /// All or nothing. An issue that an earlier import brought in is updated.
    pub async fn import_issues(
        &self,
        repo: &RepoId,
        issues: Vec<NewIssue>,
    ) -> Result<ImportSummary> {
        let mut numbers = HashSet::new();
        let check = |(index, new): (usize, NewIssue)| {
            let name = new
                .number
                .map_or_else(|| format!("item {}", index + 1), |number| format!("issue #{number}"));
            let is_repeated = new.number.is_some_and(|number| !numbers.insert(number));
            let checked = if is_repeated { Err("comes twice".to_owned()) } else { checked(new) };
            checked.map_err(|fault| {
                Error::BadRequest(format!("{name} {fault}. Nothing was imported."))
            })
        };
        let issues: Vec<_> = issues.into_iter().enumerate().map(check).collect::<Result<_>>()?;
        self.may_add_issues(repo, &format!("imported issues: {}", issues.len())).await?;
        let summary = self.engine.store.import_issues(repo, issues).await?;
        self.engine.arrivals.notify_one();
        Ok(summary)
    }

    async fn may_add_issues(&self, repo: &RepoId, what: &str) -> Result<()> {
        self.may_write(repo, what).await?.path.map(drop).ok_or(Error::IssuesAreMirrored)
    }
}

/// The issue with its title on one line, or what is wrong with it.
pub fn checked(mut new: NewIssue) -> std::result::Result<NewIssue, String> {
    new.title = new.title.split_whitespace().collect::<Vec<_>>().join(" ");
    let labels =
        new.labels.iter().flatten().flat_map(|label| {
            [Some(&label.name), label.color.as_ref(), label.description.as_ref()]
        });
    let longest_field =
        labels.chain([new.author.as_ref(), new.html_url.as_ref()]).flatten().map(String::len).max();
    let is_web_address = |url: &String| {
        (url.starts_with("https://") || url.starts_with("http://"))
            && !url.contains(char::is_whitespace)
    };
    let fault = match () {
        () if new.title.is_empty() => "has no title".to_owned(),
        () if new.title.chars().count() > MAX_TITLE_CHARS => {
            format!("has a title of over {MAX_TITLE_CHARS} characters")
        }
        () if new.text_bytes() > MAX_ISSUE_BYTES => {
            format!("has over {} MiB of text", MAX_ISSUE_BYTES >> 20)
        }
        () if new.number == Some(0) => "has the number 0, but numbers start at 1".to_owned(),
        () if new.state == Some(IssueState::All) => "must be `open` or `closed`".to_owned(),
        () if new.labels.iter().flatten().count() > MAX_LABELS => {
            format!("has over {MAX_LABELS} labels")
        }
        () if longest_field > Some(MAX_FIELD_BYTES) => {
            format!("has a label, author or URL of over {MAX_FIELD_BYTES} bytes")
        }
        () if !new.html_url.iter().all(is_web_address) => {
            "has a URL that is not http or https".to_owned()
        }
        () => return Ok(new),
    };
    Err(fault)
}
