use axum::extract::{Path, Query};
use axum::response::Redirect;
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use forq_shared::{Items, Preview, PreviewActionRequest, PreviewId, RepoId, Run};
use serde::Deserialize;

use super::{Keyed, Refusal, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/actions/preview", post(start))
        .route("/repos/{repo}/previews", get(list))
        .route("/previews/{preview}", delete(stop))
        .route("/previews/{preview}/open", get(open))
}

async fn start(Keyed(caller): Keyed, Json(request): Json<PreviewActionRequest>) -> Reply<Run> {
    Ok(Json(caller.preview(request).await?))
}

async fn list(SignedIn(caller): SignedIn, Path(repo): Path<RepoId>) -> Reply<Items<Preview>> {
    Ok(Json(Items { items: caller.list_previews(&repo).await? }))
}

async fn stop(SignedIn(caller): SignedIn, Path(id): Path<PreviewId>) -> Reply<Preview> {
    Ok(Json(caller.stop_preview(&id).await?))
}

#[derive(Deserialize)]
struct OpenQuery {
    path: Option<String>,
}

async fn open(
    SignedIn(caller): SignedIn,
    Path(id): Path<PreviewId>,
    Query(OpenQuery { path }): Query<OpenQuery>,
) -> Result<Redirect, Refusal> {
    let (origin, ticket) = caller.preview_ticket(&id).await?;
    Ok(Redirect::to(&crate::previews::entrance(&origin, &ticket, path.as_deref().unwrap_or("/"))))
}
