//! Saved reproductions, and all that is learnt by running them on other commits.

mod bisect;
mod builds;
mod changes;
pub mod check;
mod cover;
mod keep;
mod order;
mod probe;
pub mod sweep;
mod upkeep;

pub use self::builds::{Builds, Built};
pub use self::probe::{Probe, Sight};
