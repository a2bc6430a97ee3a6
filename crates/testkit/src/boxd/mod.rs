//! A stand-in for boxd. A machine is a folder, and its commands really run, with that folder as their
//! root and no network. It has the traps that boxd's SDKs describe, and copies files but not memory.

mod calls;
mod machines;
mod streams;

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::net::TcpListener;
use std::sync::{Arc, Mutex, MutexGuard};

use forq_boxd::wire::Vm;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use tempfile::TempDir;
use tokio_util::sync::{CancellationToken, DropGuard};

pub const KEY: &str = "bxd_key-of-the-stand-in";

#[derive(Clone)]
pub struct Machine {
    pub record: Vm,
    /// Where its public URL leads: a port, or `auto`.
    pub route: String,
    pub takes_ssh: bool,
    /// The machine or snapshot that it was made from.
    pub source: Option<String>,
    /// Its source was asleep, so boxd would have lost its memory.
    pub booted_cold: bool,
    has_agent: bool,
    ended: CancellationToken,
}

#[derive(Default)]
pub struct World {
    pub machines: BTreeMap<String, Machine>,
    pub snapshots: BTreeMap<String, Vm>,
    /// Each machine as it was when a command first ran there, `true` aside.
    pub used: BTreeMap<String, Machine>,
    pub max_machines: u32,
    /// The next call of each takes effect, and then fails as if the connection had broken.
    pub lost_replies: BTreeSet<&'static str>,
    /// As an older server does.
    pub ignores_isolation: bool,
    /// Every command line, and all that went to a command's stdin.
    pub heard: Vec<u8>,
    cut: CancellationToken,
}

struct Service {
    world: Mutex<World>,
    dir: TempDir,
}

impl Service {
    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

/// Stops when dropped.
pub struct StandInBoxd {
    pub url: String,
    service: Arc<Service>,
    _stop: DropGuard,
}

impl StandInBoxd {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (url, stop) =
            (format!("http://{}", listener.local_addr().unwrap()), CancellationToken::new());
        let world = Mutex::new(World { max_machines: 10, ..World::default() });
        let service = Arc::new(Service { world, dir: TempDir::new().unwrap() });
        let serving = stop.clone().run_until_cancelled_owned(serve(listener, service.clone()));
        std::thread::spawn(move || crate::loopback::runtime().block_on(serving));
        Self { url, service, _stop: stop.drop_guard() }
    }

    pub fn world(&self) -> MutexGuard<'_, World> {
        self.service.world()
    }

    /// Ends every open exec stream in the worst way: cleanly, with what reads as exit code 0.
    pub fn cut_streams(&self) {
        std::mem::take(&mut self.world().cut).cancel();
    }

    /// The machines and the snapshots.
    pub fn names(&self) -> Vec<String> {
        let world = self.world();
        world.machines.keys().chain(world.snapshots.keys()).cloned().collect()
    }
}

impl crate::Install {
    pub fn boxd(self, url: &str) -> Self {
        self.env("BOXD_BASE_URL", url).env("BOXD_API_KEY", KEY)
    }
}

async fn serve(listener: TcpListener, service: Arc<Service>) {
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    while let Ok((connection, _)) = listener.accept().await {
        let (service, _) = (service.clone(), connection.set_nodelay(true));
        let answer = service_fn(move |request| {
            let service = service.clone();
            async move { Ok::<_, Infallible>(calls::answer(service, request).await) }
        });
        tokio::spawn(
            http2::Builder::new(TokioExecutor::new())
                .serve_connection(TokioIo::new(connection), answer),
        );
    }
}
