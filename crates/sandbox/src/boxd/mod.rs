//! Forks as boxd's microVMs. Each has no network and no credential; a command's input, output and
//! gateway all travel over its exec stream.

mod bridge;
mod exec;
mod fleet;
mod fork;
mod furnish;
mod hold;
mod link;
mod machine;
mod room;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use forq_boxd::Client;

pub(crate) use self::bridge::bridge_if_requested;
use self::fleet::Fleet;
use self::fork::{BoxdFork, BoxdSnapshot};
use self::furnish::Furniture;
use self::machine::Machine;
use crate::{Fork, Limits, Result, Sandbox, Snapshot};

pub struct BoxdConfig {
    pub client: Client,
    /// Where forq notes which machines are in use.
    pub root: PathBuf,
    /// A binary that calls [`run_if_requested`](crate::run_if_requested), and runs on boxd's image.
    pub guest_program: PathBuf,
    /// The operator's environment. Only its CA settings and package mirrors reach a fork.
    pub host_env: BTreeMap<String, String>,
    /// The operator's snapshot, to use in place of boxd's image.
    pub image: Option<String>,
    /// Programs of the image that forks find by [`program_path`].
    pub programs: Vec<String>,
    /// Relative paths and contents of executable files that forks find under [`TOOLS`](crate::TOOLS).
    pub tools: Vec<(String, String)>,
    /// The disk is the machine's own.
    pub limits: Limits,
}

/// A place where no repository can put a program of its own.
pub fn program_path(name: &str) -> String {
    format!("{}/{name}", furnish::PROGRAMS)
}

pub struct BoxdSandbox(Arc<Fleet>);

impl BoxdSandbox {
    /// It makes no call yet.
    pub fn open(config: BoxdConfig) -> Result<Self> {
        let furniture = Furniture::gather(&config)?;
        Ok(Self(Fleet::open(config, furniture)?))
    }

    async fn open_golden(&self, name: &str) -> Result<Option<Machine>> {
        Machine::open(&self.0, self.0.golden_name(name)?).await
    }
}

#[async_trait]
impl Sandbox for BoxdSandbox {
    fn fingerprint(&self) -> &str {
        &self.0.furniture.fingerprint
    }

    fn most_forks(&self) -> Option<usize> {
        Some(self.0.room.most_machines())
    }

    async fn blank(&self) -> Result<Box<dyn Fork>> {
        Machine::start(&self.0, self.0.fork_name(), None).await.map(BoxdFork::on)
    }

    async fn start_golden(&self, name: &str) -> Result<Box<dyn Fork>> {
        Machine::start(&self.0, self.0.golden_name(name)?, None).await.map(BoxdFork::on)
    }

    async fn continue_golden(&self, name: &str, parent: &str) -> Result<Option<Box<dyn Fork>>> {
        let Some(parent) = self.open_golden(parent).await? else { return Ok(None) };
        let machine = Machine::start(&self.0, self.0.golden_name(name)?, Some(&parent)).await?;
        Ok(Some(BoxdFork::on(machine)))
    }

    async fn golden_bytes(&self, name: &str) -> Result<u64> {
        Ok(hold::noted_bytes(&self.0.holds, &self.0.golden_name(name)?))
    }

    async fn golden(&self, name: &str) -> Result<Option<Arc<dyn Snapshot>>> {
        Ok(self.open_golden(name).await?.map(BoxdSnapshot::of))
    }

    async fn remove_golden(&self, name: &str) -> Result<bool> {
        self.0.remove_unless_held(&self.0.golden_name(name)?).await
    }

    async fn remove_orphans(&self) -> Result<()> {
        self.0.read_limit().await?;
        self.0.remove_orphans().await
    }

    async fn settle(&self) {
        self.0.cleanups.wait().await;
    }
}
