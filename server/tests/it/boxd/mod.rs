//! The boxd back end, against the stand-in.

mod runs;
mod settings;
pub mod traps;
