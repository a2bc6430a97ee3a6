//! What a [`Caller`](crate::Caller) can do. REST handlers, server functions and commands all come here.

mod audit;
mod backlog;
mod batch_issues;
mod batches;
mod boxd;
mod burndown;
mod fix;
mod goldens;
mod idempotency;
mod issue_changes;
mod issues;
mod logs;
mod paging;
mod personal_key;
mod previews;
mod proposals;
mod queue;
mod replies;
mod repos;
mod runs;
mod runtimes;
mod settings;
pub(crate) mod start;
mod triage;
mod verify;

pub use fix::FixRequest;
