//! The changes that verdicts propose, which wait for a person.

use forq_shared::ProposalState::{Dismissed, Pending};
use forq_shared::limits::MAX_BATCH_ISSUES;
use forq_shared::{
    DecideProposalsRequest, DecidedProposals, ListProposalsQuery, Paginated, Proposal,
    ProposalDecision, RepoId, counted,
};
use forq_store::{Approval, ProposalFilter};

use super::paging::{PageSize, parse_cursor};
use crate::{Caller, Error, Result};

impl Caller {
    /// In the order of their issues.
    pub async fn list_proposals(
        &self,
        repo: &RepoId,
        query: ListProposalsQuery,
    ) -> Result<Paginated<Proposal>> {
        let size = PageSize::new(query.limit)?;
        let filter = ProposalFilter {
            state: query.state.unwrap_or_default(),
            kind: query.kind,
            after: parse_cursor(query.cursor.as_deref())?,
            limit: Some(size.rows_to_read()),
        };
        self.may_read(repo).await?;
        let proposals = self.engine.store.proposals(repo, &filter).await?;
        Ok(size.page(proposals, |proposal| proposal.number.to_string()))
    }

    /// Those that it cannot hold for are passed over, each with its reason.
    pub async fn decide_proposals(
        &self,
        id: &RepoId,
        request: DecideProposalsRequest,
    ) -> Result<DecidedProposals> {
        let (engine, DecideProposalsRequest { decision, ids }) = (&self.engine, &request);
        let what = format!("chose to {decision} {}", counted(ids.len(), "proposal"));
        let repo = &self.may_write(id, &what).await?;
        if !(1..=MAX_BATCH_ISSUES).contains(&ids.len()) {
            return Err(Error::BadRequest(format!(
                "give 1 to {MAX_BATCH_ISSUES} proposals in `ids`"
            )));
        }
        let decide = |key| async move {
            let states = match decision {
                ProposalDecision::Dismiss => (Pending, Dismissed),
                ProposalDecision::Restore => (Dismissed, Pending),
                ProposalDecision::Approve => {
                    let outdated = engine.outdated_proposals(repo, ids).await?;
                    let actor = self.login().to_owned();
                    let approval = Approval { repo: id, ids, actor, outdated, key };
                    return Ok(engine.store.approve_proposals(approval).await?);
                }
            };
            Ok(engine.store.move_proposals(id, ids, states, key).await?)
        };
        let decided = self.once(("proposals", id, &request), decide).await?;
        engine.github.has_write.notify_one();
        Ok(decided)
    }
}
