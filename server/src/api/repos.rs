use axum::extract::Path;
use axum::routing::get;
use axum::{Json, Router};
use forq_shared::{
    AddRepoRequest, ApiErrorCode, Items, Repo, RepoDetail, RepoId, RepoTotals, ResolvedForqConfig,
};

use super::{Refusal, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/repos", get(list).post(add))
        .route("/repos/{repo}", get(view))
        .route("/repos/{repo}/config", get(config))
        .route("/repos/{repo}/totals", get(totals))
}

async fn list(SignedIn(caller): SignedIn) -> Reply<Items<Repo>> {
    Ok(Json(Items { items: caller.list_repos().await? }))
}

async fn add(SignedIn(caller): SignedIn, Json(request): Json<AddRepoRequest>) -> Reply<Repo> {
    let path = std::path::Path::new(&request.path);
    // The caller cannot know the server's working folder.
    if path.is_relative() {
        let message = "`path` must be an absolute path on the server.";
        return Err(Refusal::new(ApiErrorCode::BadRequest, message));
    }
    Ok(Json(caller.add_repo(path).await?))
}

async fn view(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<RepoDetail> {
    Ok(Json(caller.get_repo(&repo).await?))
}

async fn config(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<ResolvedForqConfig> {
    Ok(Json(caller.get_config(&repo).await?))
}

async fn totals(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<RepoTotals> {
    Ok(Json(caller.get_totals(&repo).await?))
}
