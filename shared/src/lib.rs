//! forq's wire types, used by every side. No I/O.
//!
//! JSON is camelCase. A field that can be empty is `null`, not absent.

mod access;
mod api;
mod backlog;
mod backtest;
mod batch;
mod config;
mod error;
mod event;
mod funding;
mod github;
mod golden;
mod ids;
mod issue;
mod issue_change;
pub mod limits;
mod log;
mod preview;
mod proof;
mod queue;
mod repo;
mod run;
mod runtime;
mod session;
mod settings;
mod status;
mod text;
mod tree;
mod triage;
mod wire_enum;

pub use access::*;
pub use api::*;
pub use backlog::*;
pub use backtest::*;
pub use batch::*;
pub use config::*;
pub use error::*;
pub use event::*;
pub use funding::*;
pub use github::*;
pub use golden::*;
pub use ids::*;
pub use issue::*;
pub use issue_change::*;
pub use log::*;
pub use preview::*;
pub use proof::*;
pub use queue::*;
pub use repo::*;
pub use run::*;
pub use runtime::*;
pub use session::*;
pub use settings::*;
pub use status::*;
pub use text::*;
pub use tree::*;
pub use triage::*;
pub use wire_enum::UnknownVariant;

pub type Timestamp = chrono::DateTime<chrono::Utc>;
