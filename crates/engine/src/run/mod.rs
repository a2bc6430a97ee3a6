//! An implement run, from its claim to its branch.

mod agent;
mod context;
mod funding;
mod implement;
mod job;
pub mod prompts;
mod publish;
mod purse;
mod reproduce;
mod tariff;

pub use agent::{AgentTask, Work};
pub use context::RunContext;
pub use implement::{Ending, Staged, Stages, implement};
pub use job::{Exchange, Job};
pub use publish::{Publication, publish};
pub use purse::{Holds, Purse};
pub use tariff::Tariff;
