//! Stand-ins and scenario helpers for forq's tests. A helper that cannot do its job panics.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

pub mod agents;
pub mod boxd;
mod gitea;
pub mod github;
mod install;
mod loopback;
pub mod model;
mod project;
mod server;

pub use gitea::Gitea;
pub use github::{Fault, HubRepo, HubRequest, StandInGitHub};
pub use install::{Finished, Install};
pub use project::Project;
pub use server::Server;
