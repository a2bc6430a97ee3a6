//! Entities, migrations and queries, written once for SQLite and PostgreSQL.
//!
//! Times are milliseconds since 1970 and documents are JSON text, which both databases compare
//! and store alike.

mod access;
mod batches;
mod column;
mod connect;
mod control;
mod entities;
mod error;
mod events;
mod github;
mod goldens;
mod issues;
mod leases;
mod migrations;
mod new_runs;
mod nodes;
mod previews;
mod reports;
mod repos;
mod request_keys;
mod retention;
mod runs;
mod spend;
mod succession;
mod transitions;

pub use access::*;
pub use batches::{BatchChange, BatchRecord};
pub use connect::Store;
pub use control::Control;
pub use error::{Error, Result};
pub use events::*;
pub use github::*;
pub use goldens::*;
pub use issues::{
    Approval, Cover, Edit, Finding, Frozen, IssueCursor, IssueFilter, KeptReproduction, Mirrored,
    NewChange, NewVerdict, ProposalFilter, StoredVerdict, TextCursor, WrittenText,
};
pub use leases::{Claim, Lease, Line};
pub use new_runs::{Created, NewBatch, NewRun, RunOrder};
pub use previews::PreviewRecord;
pub use repos::NewRepo;
pub use request_keys::RequestKey;
pub use runs::RunFilter;
pub use spend::{Budgets, Day, DaySpend, Exhausted, Money, Payer, Spend};
pub use transitions::{Authority, Transition};
