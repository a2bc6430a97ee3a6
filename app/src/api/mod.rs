//! Server functions: thin callers of the engine, which checks permissions.
//!
//! A function that changes something takes a plain form, so it works before the bundle loads.

mod access;
mod failure;
mod github;
mod issues;
mod logs;
mod queue;
mod replies;
mod repos;
#[cfg(feature = "ssr")]
pub mod request;
mod runs;
mod settings;
mod sheets;
mod triage;
mod wire;
mod work;

pub use access::*;
pub use failure::Failure;
pub use github::*;
pub use issues::*;
pub use logs::*;
pub use queue::*;
pub use replies::*;
pub use repos::*;
pub use runs::*;
pub use settings::*;
pub use sheets::*;
pub use triage::*;
pub use wire::*;
pub use work::*;

pub type Reply<T> = Result<T, Failure>;
