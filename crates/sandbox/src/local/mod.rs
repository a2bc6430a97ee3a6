//! Forks on this machine: bubblewrap for the namespaces, overlayfs for copy-on-write.

mod bwrap;
mod fork;
mod host_view;
mod layer;
mod storage;
mod toolchains;
mod trash;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;

pub use toolchains::find_program;
pub use trash::remove_trees;

use crate::driver::disk;
use crate::{Fork, Limits, Result, Sandbox, Snapshot};
use fork::{LocalFork, LocalSnapshot};
use host_view::HostView;
use layer::Layer;
use storage::Storage;

pub struct LocalConfig {
    /// Where goldens and forks are kept.
    pub root: PathBuf,
    /// A binary that calls [`run_if_requested`](crate::run_if_requested). Forks have it as `forq`.
    pub guest_program: PathBuf,
    /// The operator's environment. Only its toolchains, CA settings and package mirrors reach a fork.
    pub host_env: BTreeMap<String, String>,
    /// Folders that a fork must not see, even where they lie among the system's programs.
    pub private_dirs: Vec<PathBuf>,
    /// Programs on `PATH`, beyond the usual toolchains, whose installations a fork needs.
    pub programs: Vec<String>,
    /// Relative paths and contents of executable files that forks find under [`TOOLS`](crate::TOOLS).
    pub tools: Vec<(String, String)>,
    pub limits: Limits,
}

pub struct LocalSandbox(Arc<Host>);

/// What all forks of one sandbox share.
struct Host {
    bwrap: PathBuf,
    view: HostView,
    storage: Arc<Storage>,
    limits: Limits,
}

impl LocalSandbox {
    /// Also starts to remove what a process that was killed has left under `root`.
    pub fn open(config: &LocalConfig) -> Result<Self> {
        let bwrap = bwrap::locate(&config.host_env)?;
        let storage = Storage::open(&config.root)?;
        let view = HostView::prepare(config, storage.own_dir())?;
        Ok(Self(Arc::new(Host { bwrap, view, storage, limits: config.limits })))
    }
}

#[async_trait]
impl Sandbox for LocalSandbox {
    fn fingerprint(&self) -> &str {
        &self.0.view.fingerprint
    }

    async fn blank(&self) -> Result<Box<dyn Fork>> {
        LocalFork::start(&self.0, Vec::new(), None)
    }

    async fn start_golden(&self, name: &str) -> Result<Box<dyn Fork>> {
        LocalFork::start(&self.0, Vec::new(), Some(self.0.storage.golden_dir(name)?))
    }

    async fn continue_golden(&self, name: &str, parent: &str) -> Result<Option<Box<dyn Fork>>> {
        let dir = self.0.storage.golden_dir(name)?;
        let lowers = Layer::open_lineage(&self.0.storage, parent)?;
        lowers.map(|lowers| LocalFork::start(&self.0, lowers, Some(dir))).transpose()
    }

    async fn golden_bytes(&self, name: &str) -> Result<u64> {
        let dir = self.0.storage.golden_dir(name)?;
        Ok(tokio::task::spawn_blocking(|| disk::tree_bytes(dir))
            .await
            .map_err(std::io::Error::from)?)
    }

    async fn golden(&self, name: &str) -> Result<Option<Arc<dyn Snapshot>>> {
        let layers = Layer::open_lineage(&self.0.storage, name)?;
        Ok(layers.map(|layers| LocalSnapshot::of(&self.0, layers)))
    }

    async fn remove_golden(&self, name: &str) -> Result<bool> {
        let storage = &self.0.storage;
        storage.remove_unless_locked(&storage.golden_dir(name)?, || storage.has_child(name))
    }

    async fn remove_orphans(&self) -> Result<()> {
        self.0.storage.remove_orphans()
    }

    async fn settle(&self) {
        self.0.storage.settle().await;
    }
}
