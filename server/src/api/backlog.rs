use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Json, Router};
use forq_shared::{
    Backtest, BacktestRequest, CheckPullsRequest, Items, PullChecks, RepoId, Run, SavedReproduction,
};

use super::{Keyed, OptionalJson, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/repos/{repo}/reproductions", get(reproductions))
        .route("/repos/{repo}/sweep", post(sweep))
        .route("/repos/{repo}/pull-checks", get(pull_checks).post(check_pulls))
        .route("/repos/{repo}/backtest", get(latest_backtest).post(backtest))
}

async fn reproductions(
    SignedIn(caller): SignedIn,
    Path(repo): Path<RepoId>,
) -> Reply<Items<SavedReproduction>> {
    Ok(Json(Items { items: caller.list_reproductions(&repo).await? }))
}

async fn sweep(Keyed(caller): Keyed, Path(repo): Path<RepoId>) -> Reply<Run> {
    Ok(Json(caller.sweep(&repo).await?))
}

async fn pull_checks(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<PullChecks> {
    Ok(Json(caller.get_pull_checks(&repo).await?))
}

async fn check_pulls(
    Keyed(caller): Keyed,
    Path(repo): Path<RepoId>,
    OptionalJson(request): OptionalJson<CheckPullsRequest>,
) -> Reply<Run> {
    Ok(Json(caller.check_pulls(&repo, request).await?))
}

async fn latest_backtest(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<Backtest> {
    Ok(Json(caller.get_backtest(&repo).await?))
}

async fn backtest(
    Keyed(caller): Keyed,
    Path(repo): Path<RepoId>,
    OptionalJson(request): OptionalJson<BacktestRequest>,
) -> Reply<Run> {
    Ok(Json(caller.backtest(&repo, request).await?))
}
