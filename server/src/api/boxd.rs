use axum::extract::rejection::JsonRejection;
use axum::routing::{get, put};
use axum::{Json, Router};
use forq_shared::{ApiErrorCode, BoxdKey, BoxdStatus};

use super::{Refusal, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/boxd/status", get(status))
        .route("/settings/boxd", put(set_key).delete(remove_key))
}

async fn status(SignedIn(caller): SignedIn) -> Json<BoxdStatus> {
    Json(caller.boxd_status().await)
}

async fn set_key(
    SignedIn(caller): SignedIn,
    key: Result<Json<BoxdKey>, JsonRejection>,
) -> Reply<BoxdStatus> {
    // The parser's own words could quote the key.
    let unread = |_| {
        Refusal::new(
            ApiErrorCode::BadRequest,
            "Send a JSON object with `key`, and optionally `baseUrl`.",
        )
    };
    Ok(Json(caller.set_boxd_key(key.map_err(unread)?.0).await?))
}

async fn remove_key(SignedIn(caller): SignedIn) -> Reply<BoxdStatus> {
    Ok(Json(caller.remove_boxd_key().await?))
}
