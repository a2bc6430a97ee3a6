//! forq's use cases: goldens, runs and their proof. Only this crate changes a run's status.
//!
//! Interfaces get a [`Caller`] from the [`Engine`], and call its methods.

mod agents;
mod auth;
mod backend;
mod backlog;
mod backtest;
mod base;
mod digest;
mod doctor;
mod engine;
mod error;
mod feeds;
mod github;
mod golden;
mod limits;
mod log;
mod model;
mod network;
mod patch;
mod plan;
mod preview;
mod proof;
mod run;
mod search;
mod settings;
mod triage;
mod use_cases;
mod vault;
mod workers;
mod working_tree;
mod workspace;

pub use auth::{Caller, stored_owner_token};
pub use doctor::doctor;
pub use engine::Engine;
pub use error::{Error, Result};
pub use forq_config::json_schema as config_schema;
pub use github::Webhook;
pub use model::NoModel;
pub use preview::{Pass, Visit};
pub use settings::Settings;
pub use use_cases::FixRequest;
pub use working_tree::{CheckedConfig, WrittenConfig, check_config, init_config};
