//! Scenarios through the real binary, sandbox, git and database.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]
// Scenario verbs such as `is_proven` assert, and hand the attempt on.
#![allow(clippy::wrong_self_convention)]

mod access;
mod api;
mod assets;
mod auth;
mod backlog;
mod bad_input;
mod batches;
mod boxd;
mod budgets;
mod burndown;
mod cheats;
mod cli;
mod confinement;
mod conformance;
mod desk;
mod durability;
mod fix;
mod funding;
mod github;
mod github_setup;
mod goldens;
mod harness;
mod idempotency;
mod import;
mod issues;
mod logs;
#[cfg(feature = "outside-programs")]
mod outside;
mod patches;
mod previews;
mod proof;
mod receipts;
mod replies;
mod runtimes;
mod scenario;
mod search;
mod settings;
mod triage;
