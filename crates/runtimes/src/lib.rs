//! Coven manifests, how each agent is launched from one, and how its output is read.
//!
//! This crate only builds commands. The sandbox runs them.

mod dialect;
mod fields;
mod launch;
mod manifest;
mod profile;
mod registry;
mod runtime;
mod shipped;
mod version;

pub use dialect::{Dialect, Said};
pub use launch::{Launch, LaunchRequest, ModelAccess, SessionUse};
pub use registry::{Registry, RuntimeError, check_file};
pub use runtime::Runtime;
pub use shipped::litter as shipped_litter;
pub use version::Version;
