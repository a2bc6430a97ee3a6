//! A preview beside its twin, which runs without the change.

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use forq_engine::{Caller, Engine};
use forq_shared::{API_BASE_PATH, PreviewId};
use leptos::prelude::*;

use super::waypoint::Waypoint;

pub fn router() -> Router {
    Router::new().route("/previews/{preview}/compare", get(compare))
}

async fn compare(
    caller: Option<Extension<Caller>>,
    Extension(engine): Extension<Engine>,
    Path(id): Path<PreviewId>,
) -> Response {
    let page = |title| Waypoint { title, posts_to: None };
    let Some(Extension(caller)) = caller else {
        return (
            StatusCode::UNAUTHORIZED,
            page("Sign in first").around(view! { <a href="/">"Go to forq"</a> }),
        )
            .into_response();
    };
    let Ok(preview) = caller.get_preview(&id).await else {
        let content =
            view! { <p>"It was stopped, or has expired."</p> <a href="/">"Back to forq"</a> };
        return (StatusCode::NOT_FOUND, page("No such preview").around(content)).into_response();
    };
    let side = |(title, id): (String, PreviewId)| {
        let address = format!("{API_BASE_PATH}/previews/{id}/open");
        view! {
            <figure>
                <figcaption>{title.clone()} " " <a href=address.clone() target="_blank">"Open"</a></figcaption>
                // The application may not steer this page.
                <iframe title=title src=address sandbox="allow-forms allow-modals allow-same-origin allow-scripts"></iframe>
            </figure>
        }
    };
    let sides = [("Before".to_owned(), id.before()), (format!("After {}", preview.subject()), id)]
        .map(side);
    let content = view! {
        <a href=format!("/runs/{}", preview.run_id)>"Back to its run"</a>
        <div class="compare">{sides}</div>
    };
    page("Before and after").framing(engine.preview_origins(), content)
}
