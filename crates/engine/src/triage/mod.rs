//! Triage: the similar issues, a model's verdict, and the check on GitHub before a proposal is applied.

mod arrivals;
mod judge;
mod recheck;
mod similar;

pub use judge::{run_budget, triage};
pub use similar::Indexes;
