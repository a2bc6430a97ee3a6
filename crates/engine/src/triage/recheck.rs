//! Asks GitHub what forq's copy may not know yet, just before an issue is closed or written to.

use std::collections::HashMap;

use forq_forge::github::Remote;
use forq_shared::{
    ForgeKind, IssueNumber, IssueState, Proposal, ProposalKind, ProposalState, Repo, RunId,
};
use futures::{StreamExt, TryStreamExt, stream};

use crate::{Engine, Result};

const READS_AT_ONCE: usize = 4;

impl Engine {
    /// The issues whose proposals no longer hold, each with the reason. Nothing is mirrored here:
    /// the poll must be the one to find an edit, since it decides whose text an agent may trust.
    pub(crate) async fn outdated_proposals(
        &self,
        repo: &Repo,
        ids: &[RunId],
    ) -> Result<HashMap<IssueNumber, String>> {
        if repo.forge != ForgeKind::GitHub {
            return Ok(HashMap::new());
        }
        let (remote, mut proposals) =
            (&self.remote(repo)?, self.store.proposals_with(&repo.id, ids).await?);
        proposals
            .retain(|it| it.state == ProposalState::Pending && it.kind != ProposalKind::Labels);
        let checks = Vec::from_iter(proposals.iter().map(|it| self.objection_to(repo, remote, it)));
        let found: Vec<_> = stream::iter(checks).buffered(READS_AT_ONCE).try_collect().await?;
        let outdated = proposals.iter().zip(found).filter_map(|(it, why)| Some((it.number, why?)));
        let outdated = HashMap::from_iter(outdated);
        if !outdated.is_empty() {
            self.github.poll_soon(&repo.id);
        }
        Ok(outdated)
    }

    async fn objection_to(
        &self,
        repo: &Repo,
        remote: &Remote,
        Proposal { number, kind, verdict, .. }: &Proposal,
    ) -> Result<Option<String>> {
        if let Some(news) = self.news_of(repo, remote, *number).await? {
            return Ok(Some(format!("it {news} on GitHub")));
        }
        let known = self.store.issue(&repo.id, *number).await?.map(|issue| issue.comments);
        let is_known = |id| known.iter().flatten().any(|comment| comment.id == Some(id));
        if remote.comments(*number).await?.iter().any(|it| !self.is_own(it) && !is_known(it.id)) {
            return Ok(Some("it has a new comment on GitHub".to_owned()));
        }
        let Some(original) = verdict.duplicate_of.filter(|_| *kind == ProposalKind::Duplicate)
        else {
            return Ok(None);
        };
        let news = self.news_of(repo, remote, original).await?;
        Ok(news.map(|news| format!("#{original} {news} on GitHub")))
    }

    async fn news_of(
        &self,
        repo: &Repo,
        remote: &Remote,
        number: IssueNumber,
    ) -> Result<Option<&'static str>> {
        let now = match remote.issue(number).await {
            Err(error) if error.is_missing() => return Ok(Some("is gone")),
            now => now?,
        };
        let known = self.store.issue(&repo.id, number).await?;
        let is_open_here = known.is_some_and(|known| known.item.state == IssueState::Open);
        if is_open_here && now.state.as_deref() == Some("closed") {
            return Ok(Some("has been closed"));
        }
        Ok(self.is_rewritten(&repo.id, &now).await?.then_some("has been edited"))
    }
}
