//! The REST API. Each handler hands its request to the engine, which checks it.

mod access;
mod actions;
mod backlog;
mod batches;
mod boxd;
mod error;
mod events;
mod extract;
mod github;
mod goldens;
mod issues;
mod logs;
mod previews;
mod repos;
mod runs;
mod runtimes;
mod settings;
mod status;
mod trees;
mod triage;
mod webhooks;
mod work;

use axum::Router;
use forq_shared::API_BASE_PATH;

use self::error::Refusal;
use self::extract::{Keyed, OptionalJson, SignedIn};

type Reply<T> = Result<axum::Json<T>, Refusal>;

pub fn router() -> Router {
    let endpoints = Router::new()
        .merge(status::routes())
        .merge(repos::routes())
        .merge(goldens::routes())
        .merge(boxd::routes())
        .merge(backlog::routes())
        .merge(previews::routes())
        .merge(issues::routes())
        .merge(actions::routes())
        .merge(triage::routes())
        .merge(batches::routes())
        .merge(work::routes())
        .merge(runs::routes())
        .merge(logs::routes())
        .merge(runtimes::routes())
        .merge(settings::routes())
        .merge(access::routes())
        .merge(github::routes())
        .merge(webhooks::routes())
        .merge(trees::routes())
        .merge(events::routes());
    let unknown = axum::routing::any(error::unknown_route);
    Router::new()
        .nest(API_BASE_PATH, endpoints)
        .route("/api", unknown.clone())
        .route("/api/", unknown.clone())
        .route("/api/{*rest}", unknown)
        .route_layer(axum::middleware::from_fn(error::envelop))
}
