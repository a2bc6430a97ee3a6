//! The dashboard: its pages, server functions and assets.

mod assets;
mod compare;
mod github_setup;
mod security;
mod waypoint;

use any_spawner::Executor;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::map_response;
use axum::routing::{get, post};
use forq_app::shell::{self, Site};
use forq_shared::limits::MAX_ISSUE_BYTES;
use leptos::config::{LeptosOptions, get_config_from_str};
use leptos_axum::{handle_server_fns, render_app_async_with_context};

use assets::{BUNDLE, Bundle};

/// Whether pages come with the WASM bundle. Without it they work, but do not update live.
pub const IS_HYDRATED: bool = !matches!(BUNDLE, Bundle::Absent);

/// The largest issue, with every byte percent-encoded, and room for its title.
const MAX_FORM_BYTES: usize = 4 * MAX_ISSUE_BYTES;

/// `banner` is a notice for the top of every page. Pages reach the engine only through the
/// request's `Caller`.
pub fn router(banner: Option<String>) -> Router {
    // This fails only when an earlier router has set the same executor.
    let _ = Executor::init_tokio();

    let watch = cargo_leptos_options();
    let assets = assets::router(watch.as_ref());
    let site = Site { banner, hydrated: IS_HYDRATED, asset_url: assets::url, watch };
    let reload_port = site.watch.as_ref().map(|options| options.reload_port);

    // A page is sent whole, so that its status is true and it needs no script to be read.
    let pages = render_app_async_with_context(
        move || security::allow_page_scripts(reload_port),
        move || shell::document(site.clone()),
    );

    Router::new()
        .route("/_fn/{name}", post(handle_server_fns))
        .layer(DefaultBodyLimit::max(MAX_FORM_BYTES))
        .merge(assets)
        .merge(compare::router())
        .merge(github_setup::router())
        .fallback(get(pages))
        .layer(map_response(security::default_policy))
}

fn cargo_leptos_options() -> Option<LeptosOptions> {
    if BUNDLE != Bundle::CargoLeptos {
        return None;
    }
    get_config_from_str(include_str!("../../Leptos.toml"))
        .inspect_err(|error| tracing::error!("Leptos.toml or a LEPTOS_ variable is wrong: {error}"))
        .ok()
}
