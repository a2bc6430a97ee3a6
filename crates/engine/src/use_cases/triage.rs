//! Asking for a verdict on one issue, and for the issues that are like it.

use forq_shared::{
    ActionKind, IssueNumber, IssueState, QueueItem, RepoId, Run, SimilarIssue, TriageActionRequest,
    TriageVerdict,
};

use crate::{Caller, Error, Result};

impl Caller {
    /// If the issue is being triaged already, that run is the answer.
    pub async fn triage(&self, request: TriageActionRequest) -> Result<Run> {
        let TriageActionRequest { repo_id, target } = &request;
        let repo =
            self.may_write(repo_id, &format!("started triage of #{}", target.number)).await?;
        if target.git_ref.is_some() {
            return Err(Error::BadRequest("a triage's target takes no `ref`".to_owned()));
        }
        let start = |key| async move {
            let issue = self.get_issue(repo_id, target.number).await?;
            if issue.item.state == IssueState::Closed {
                return Err(Error::ClosedIssue(target.number));
            }
            let funding = self.engine.current_config(&repo).await?.funding.mode;
            self.engine
                .start(
                    self.plain_order(repo_id, ActionKind::Triage, funding, key)?,
                    &issue.item,
                    None,
                )
                .await
        };
        self.get_run(&self.once(("triage", &request), start).await?).await
    }

    /// The closest earlier ones, closest first. It needs no model.
    pub async fn similar_issues(
        &self,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<Vec<SimilarIssue>> {
        let found = self.engine.similar_to(&self.get_issue(repo, number).await?).await?;
        let numbers = Vec::from_iter(found.iter().map(|it| it.number));
        let with_likeness = |item: QueueItem| {
            let likeness = found.iter().find(|it| it.number == item.number)?.likeness;
            Some(SimilarIssue { item, likeness })
        };
        let items = self.items(repo, &numbers).await?;
        Ok(items.into_iter().filter_map(with_likeness).collect())
    }

    /// Issues and pull requests, in the order given.
    pub async fn items(&self, repo: &RepoId, numbers: &[IssueNumber]) -> Result<Vec<QueueItem>> {
        self.must_see(repo)?;
        Ok(self.engine.store.items(repo, numbers).await?)
    }

    /// The latest that a model gave.
    pub async fn get_verdict(
        &self,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<Option<TriageVerdict>> {
        self.must_see(repo)?;
        let stored = self.engine.store.verdict(repo, number).await?;
        if stored.is_none() {
            self.get_issue(repo, number).await?;
        }
        Ok(stored.map(|stored| stored.verdict))
    }
}
