//! The model proxy: it holds the key, pins the model and meters every call.

mod api;
pub mod client;
mod exchange;
pub mod failure;
pub mod meter;
pub mod prices;
pub mod provider;
mod quote;
mod refusal;
mod request;
pub mod session;
mod sse;
mod stream;
mod usage;
