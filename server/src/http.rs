//! Listening, serving and stopping.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::response::Response;
use axum::serve::ListenerExt;
use forq_cli::Failure;
use forq_engine::Engine;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use url::Url;

use crate::{api, auth, previews};

pub const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";
/// How long requests in flight get when the server stops.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
#[error("Cannot listen on {address}: {cause}. {}", self.remedy())]
pub struct BindError {
    address: String,
    cause: std::io::Error,
}

impl BindError {
    pub fn is_taken(&self) -> bool {
        self.cause.kind() == ErrorKind::AddrInUse
    }

    fn remedy(&self) -> &'static str {
        if self.is_taken() {
            "Stop the program that has this port, or choose another with --listen or FORQ_LISTEN."
        } else {
            "Give --listen or FORQ_LISTEN an address of this machine, such as 127.0.0.1:8787."
        }
    }
}

impl From<BindError> for Failure {
    fn from(error: BindError) -> Self {
        Self::unavailable(error.to_string())
    }
}

/// A bound port that does not answer yet.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    /// The address as it was given.
    given: String,
}

impl Listener {
    pub async fn bind(address: &str) -> Result<Self, BindError> {
        let failed = |cause| BindError { address: address.to_owned(), cause };
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self {
            address: socket.local_addr().map_err(failed)?,
            socket,
            given: address.to_owned(),
        })
    }

    pub fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    /// Browsers send every name under `localhost` to their own machine.
    pub fn preview_origins(&self) -> String {
        format!("http://*.localhost:{}", self.address.port())
    }

    /// Where programs on this machine reach it.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(match address {
                SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
                SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
            });
        }
        format!("http://{address}")
    }

    /// Serves the API, the sign-in routes and `pages`.
    pub fn serve(self, engine: Engine, pages: Router, public_url: Option<Url>) -> Server {
        let routes = pages.merge(api::router());
        let dashboard =
            public_url.as_ref().map_or(self.url(), |url| url.origin().ascii_serialization());
        let previews = Arc::new(previews::Previews { engine: engine.clone(), dashboard });
        let site = auth::Site { address: self.address, listen: self.given, public_url };
        let app = auth::guard(routes, engine.clone(), site)
            .layer(axum::Extension(engine.clone()))
            .layer(axum::middleware::map_response(add_safe_defaults));
        let app = Router::new()
            .fallback_service(app)
            .layer(axum::middleware::from_fn_with_state(previews, previews::divert));
        let socket = self.socket.tap_io(|connection| {
            // Without it, events only come later.
            let _ = connection.set_nodelay(true);
        });
        let (stop, stopped) = oneshot::channel();
        let serving = axum::serve(socket, app).with_graceful_shutdown(async {
            let _ = stopped.await;
        });
        Server { engine, stop, task: tokio::spawn(serving.into_future()) }
    }
}

pub struct Server {
    engine: Engine,
    stop: oneshot::Sender<()>,
    task: JoinHandle<std::io::Result<()>>,
}

impl Server {
    /// Stops the engine too, which ends the event streams.
    pub async fn stop(self) {
        drop(self.stop);
        self.engine.shutdown().await;
        let _ = tokio::time::timeout(GRACE, self.task).await;
    }
}

async fn add_safe_defaults(mut response: Response) -> Response {
    for (name, value) in [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
