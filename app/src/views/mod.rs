//! One view for each route.

mod activity;
mod approve;
#[cfg(feature = "ssr")]
pub mod backlog;
mod burndown;
pub mod github;
pub mod golden;
pub mod loaded;
mod not_found;
pub mod overview;
mod queue;
mod repo_header;
pub mod repo_settings;
mod repos;
pub mod run;
mod runs;
pub mod settings;
pub mod sheet_page;
#[cfg(feature = "ssr")]
mod sign_in;
pub mod triage;

pub use github::GitHubSettings;
pub use not_found::NotFoundView;
pub use overview::RepoOverviewView;
pub use queue::{LastChanges, QueueView};
pub use repo_settings::RepoSettingsView;
pub use repos::ReposView;
pub use run::RunDetailView;
pub use runs::RunsView;
pub use settings::SettingsView;
pub use sheet_page::{BacklogView, GoldenView};
#[cfg(feature = "ssr")]
pub use sign_in::SignInView;
pub use triage::TriageView;
