//! Issues: reading, importing and editing them, and their totals.

mod changes;
mod edit;
mod filter;
mod history;
mod import;
mod kept;
mod mirror;
mod proposals;
mod read;
mod reproductions;
mod revisions;
mod rows;
mod verdicts;
mod words;

pub use changes::NewChange;
pub use edit::Edit;
pub use filter::{IssueCursor, IssueFilter};
pub(crate) use history::Totals;
pub use mirror::Mirrored;
pub use proposals::{Approval, ProposalFilter};
pub use reproductions::{Cover, Finding, Frozen, KeptReproduction};
pub use revisions::{TextCursor, WrittenText};
pub(crate) use rows::{put, recount};
pub use verdicts::{NewVerdict, StoredVerdict};
