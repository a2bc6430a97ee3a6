//! The dashboard's routes, views and server functions.
//!
//! Built twice: with `ssr` for the server, and with `hydrate` for the browser.

mod api;
pub mod diff;
pub mod format;
mod keyboard;
mod layout;
mod live;
pub mod log;
#[cfg(feature = "ssr")]
pub mod markdown;
mod paths;
mod queue_query;
pub mod queue_rows;
pub mod run_list;
pub mod selection;
#[cfg(feature = "ssr")]
pub mod shell;
pub mod text;
pub mod tree_layout;
mod ui;
mod views;

use leptos::prelude::*;
use leptos_router::components::{Route, Router, Routes};
use leptos_router::path;

use layout::AppLayout;
pub use ui::ticked;
use views::{
    BacklogView, GoldenView, NotFoundView, QueueView, RepoOverviewView, RepoSettingsView,
    ReposView, RunDetailView, RunsView, SettingsView, TriageView,
};

#[component]
pub fn App() -> impl IntoView {
    leptos_meta::provide_meta_context();
    view! {
        <Router>
            <AppLayout>
                <Routes fallback=NotFoundView>
                    <Route path=path!("/") view=ReposView />
                    <Route path=path!("/repos/:id") view=RepoOverviewView />
                    <Route path=path!("/repos/:id/triage") view=TriageView />
                    <Route path=path!("/repos/:id/queue") view=QueueView />
                    <Route path=path!("/repos/:id/backlog") view=BacklogView />
                    <Route path=path!("/repos/:id/golden") view=GoldenView />
                    <Route path=path!("/repos/:id/settings") view=RepoSettingsView />
                    <Route path=path!("/settings") view=SettingsView />
                    <Route path=path!("/runs") view=RunsView />
                    <Route path=path!("/runs/:id") view=RunDetailView />
                </Routes>
            </AppLayout>
        </Router>
    }
}
