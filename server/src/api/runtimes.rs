use axum::extract::{Path, Query};
use axum::routing::{get, post};
use axum::{Json, Router};
use forq_shared::{AgentId, Check, Items, RuntimeChecksQuery, RuntimeInfo, Trial, TrialRequest};

use super::{Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/runtimes", get(list))
        .route("/runtimes/checks", get(checks))
        .route("/runtimes/{agent}/run", post(run))
}

async fn list(SignedIn(caller): SignedIn) -> Json<Items<RuntimeInfo>> {
    Json(Items { items: caller.list_runtimes() })
}

async fn checks(
    SignedIn(caller): SignedIn,
    Query(query): Query<RuntimeChecksQuery>,
) -> Reply<Items<Check>> {
    Ok(Json(Items { items: caller.check_runtimes(query.id.as_ref()).await? }))
}

async fn run(
    SignedIn(caller): SignedIn,
    Path(agent): Path<AgentId>,
    Json(request): Json<TrialRequest>,
) -> Reply<Trial> {
    Ok(Json(caller.try_runtime(&agent, request).await?))
}
