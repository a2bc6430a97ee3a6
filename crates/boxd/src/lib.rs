//! A client for the part of boxd's gRPC API that forq uses.

mod client;
mod error;
mod streams;
mod transport;
pub mod wire;

pub use client::{Account, Origin};
pub use error::{Error, Result};
pub use transport::{Client, DEFAULT_BASE_URL};
