use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Json, Router};
use forq_shared::{
    Golden, GoldenSetupRequest, GoldenSetupResponse, Items, PutGoldenRequest, RepoId,
    SyncGoldenRequest,
};

use super::{Keyed, OptionalJson, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/golden", get(list))
        .route("/golden/setup", post(set_up))
        .route("/repos/{repo}/golden", get(view).put(store))
        .route("/repos/{repo}/golden/sync", post(sync))
}

async fn list(SignedIn(caller): SignedIn) -> Reply<Items<Golden>> {
    Ok(Json(Items { items: caller.list_goldens().await? }))
}

async fn view(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<Golden> {
    Ok(Json(caller.get_golden(&repo).await?))
}

async fn store(
    SignedIn(caller): SignedIn,
    Path(repo): Path<RepoId>,
    Json(request): Json<PutGoldenRequest>,
) -> Reply<Golden> {
    Ok(Json(caller.put_golden(&repo, request).await?))
}

async fn sync(
    Keyed(caller): Keyed,
    Path(repo): Path<RepoId>,
    OptionalJson(request): OptionalJson<SyncGoldenRequest>,
) -> Reply<Golden> {
    Ok(Json(caller.sync_golden(&repo, request).await?))
}

async fn set_up(
    Keyed(caller): Keyed,
    Json(request): Json<GoldenSetupRequest>,
) -> Reply<GoldenSetupResponse> {
    Ok(Json(caller.set_up_golden(request).await?))
}
