#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod apis;
mod egress;
mod metering;
mod model;
mod provider;
mod screening;
mod session;

use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};

/// Plays the fork: sends `request` on a new connection and reads until that closes.
async fn exchange<F>(serve: impl FnOnce(DuplexStream) -> F, request: &str) -> String
where
    F: Future<Output = ()> + Send + 'static,
{
    let (mut fork, connection) = tokio::io::duplex(request.len() + 4096);
    fork.write_all(request.as_bytes()).await.unwrap();
    tokio::spawn(serve(connection));
    let mut response = String::new();
    fork.read_to_string(&mut response).await.unwrap();
    response
}
