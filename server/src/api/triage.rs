use axum::extract::{Path, Query};
use axum::routing::{get, post};
use axum::{Json, Router};
use forq_shared::{
    DecideProposalsRequest, DecidedProposals, IssueNumber, Items, ListProposalsQuery, Paginated,
    Proposal, RepoId, Run, SimilarIssue, TriageActionRequest, TriageVerdict,
};

use super::{Keyed, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/actions/triage", post(triage))
        .route("/repos/{repo}/issues/{number}/similar", get(similar))
        .route("/repos/{repo}/issues/{number}/verdict", get(verdict))
        .route("/repos/{repo}/proposals", get(proposals).post(decide))
}

async fn triage(Keyed(caller): Keyed, Json(request): Json<TriageActionRequest>) -> Reply<Run> {
    Ok(Json(caller.triage(request).await?))
}

async fn similar(
    SignedIn(caller): SignedIn,
    Path((repo, number)): Path<(RepoId, IssueNumber)>,
) -> Reply<Items<SimilarIssue>> {
    Ok(Json(Items { items: caller.similar_issues(&repo, number).await? }))
}

async fn verdict(
    SignedIn(caller): SignedIn,
    Path((repo, number)): Path<(RepoId, IssueNumber)>,
) -> Reply<Option<TriageVerdict>> {
    Ok(Json(caller.get_verdict(&repo, number).await?))
}

async fn proposals(
    SignedIn(caller): SignedIn,
    Path(repo): Path<RepoId>,
    Query(query): Query<ListProposalsQuery>,
) -> Reply<Paginated<Proposal>> {
    Ok(Json(caller.list_proposals(&repo, query).await?))
}

async fn decide(
    Keyed(caller): Keyed,
    Path(repo): Path<RepoId>,
    Json(request): Json<DecideProposalsRequest>,
) -> Reply<DecidedProposals> {
    Ok(Json(caller.decide_proposals(&repo, request).await?))
}
