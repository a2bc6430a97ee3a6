use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Json, Router};
use forq_shared::{
    ApiErrorCode, Golden, GoldenSetupRequest, GoldenSetupResponse, Items, PutGoldenRequest, RepoId,
    SyncGoldenRequest, head,
};

use serde_json::{Map, Value};

use super::{Keyed, OptionalJson, Refusal, Reply, SignedIn};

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
    Json(body): Json<Map<String, Value>>,
) -> Reply<Golden> {
    // serde cannot refuse unknown fields beside a flattened one.
    let known = serde_json::json!(PutGoldenRequest::default());
    let refuse = |why| Refusal::new(ApiErrorCode::BadRequest, why);
    if let Some(field) = body.keys().find(|field| known.get(field).is_none()) {
        return Err(refuse(format!("A golden has no setting `{}`.", head(field, 100))));
    }
    let request = serde_json::from_value(body.into()).map_err(|error| refuse(error.to_string()))?;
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
