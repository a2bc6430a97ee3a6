use forq_shared::{
    DecideProposalsRequest, DecidedProposals, IssueNumber, Items, ListProposalsQuery, Paginated,
    Proposal, RepoId, Run, SimilarIssue, TriageActionRequest, TriageVerdict,
};

use crate::{Client, Error};

impl Client {
    pub async fn triage(&self, request: &TriageActionRequest) -> Result<Run, Error> {
        self.post(&["actions", "triage"], request).await
    }

    pub async fn similar_issues(
        &self,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<Items<SimilarIssue>, Error> {
        self.get(&["repos", repo.as_str(), "issues", &number.to_string(), "similar"]).await
    }

    pub async fn get_verdict(
        &self,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<Option<TriageVerdict>, Error> {
        self.get(&["repos", repo.as_str(), "issues", &number.to_string(), "verdict"]).await
    }

    pub async fn list_proposals(
        &self,
        repo: &RepoId,
        query: &ListProposalsQuery,
    ) -> Result<Paginated<Proposal>, Error> {
        self.page(&["repos", repo.as_str(), "proposals"], query).await
    }

    pub async fn decide_proposals(
        &self,
        repo: &RepoId,
        request: &DecideProposalsRequest,
    ) -> Result<DecidedProposals, Error> {
        self.post(&["repos", repo.as_str(), "proposals"], request).await
    }
}
