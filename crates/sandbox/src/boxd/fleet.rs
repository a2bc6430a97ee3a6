//! The machines of one data folder: their names and labels, and their removal.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forq_boxd::Client;
use forq_boxd::wire::{Labels, Vm};
use tokio_util::task::TaskTracker;

use super::BoxdConfig;
use super::furnish::Furniture;
use super::hold::Hold;
use super::room::Room;
use crate::{Error, Limits, Result};

const INSTALL_LABEL: &str = "forq/install";
/// A fork inherits its source's labels, so each sets this anew.
const STATE_LABEL: &str = "forq/state";

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    Sealed,
}

impl State {
    const fn label(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Sealed => "sealed",
        }
    }

    pub fn of(machine: &Vm) -> Self {
        let is_sealed =
            machine.labels.get(STATE_LABEL).is_some_and(|it| it == Self::Sealed.label());
        if is_sealed { Self::Sealed } else { Self::Running }
    }
}

pub struct Fleet {
    pub client: Client,
    pub furniture: Furniture,
    pub limits: Limits,
    pub holds: PathBuf,
    pub room: Room,
    pub cleanups: TaskTracker,
    /// Starts every name. Names are host names, shared with all of boxd's customers.
    prefix: String,
}

impl Fleet {
    pub fn open(
        BoxdConfig { client, root, limits, .. }: BoxdConfig,
        furniture: Furniture,
    ) -> Result<Arc<Self>> {
        let (holds, cleanups) = (root.join("machines"), TaskTracker::new());
        let id = std::fs::create_dir_all(&holds).and_then(|()| install_id(&root));
        let prefix = format!("forq-{}", id.map_err(Error::storage(&root))?);
        cleanups.close();
        Ok(Arc::new(Self {
            client,
            furniture,
            limits,
            holds,
            room: Room::default(),
            cleanups,
            prefix,
        }))
    }

    pub fn fork_name(&self) -> String {
        format!("{}-f-{}", self.prefix, random_word())
    }

    pub fn golden_name(&self, name: &str) -> Result<String> {
        Ok(format!("{}-g-{}", self.prefix, crate::plain_name(name)?))
    }

    pub fn is_golden(&self, name: &str) -> bool {
        name.strip_prefix(&self.prefix).is_some_and(|rest| rest.starts_with("-g-"))
    }

    fn is_own(&self, name: &str) -> bool {
        name.starts_with(&self.prefix) && !name.contains('/')
    }

    pub fn labels(&self, state: State) -> Labels {
        let labels = [(INSTALL_LABEL, self.prefix.as_str()), (STATE_LABEL, state.label())];
        labels.into_iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
    }

    pub async fn machines(&self) -> Result<Vec<Vm>> {
        let mut machines = self.client.machines(INSTALL_LABEL, &self.prefix).await?;
        machines.retain(|machine| self.is_own(&machine.name));
        Ok(machines)
    }

    /// The machine, and the snapshot that may stand in its place.
    pub async fn remove(&self, name: &str, hold: Hold) -> Result<()> {
        self.client.destroy(name).await?;
        self.room.freed(name);
        self.client.delete_snapshot(name).await?;
        hold.forget();
        Ok(())
    }

    pub async fn remove_unless_held(&self, name: &str) -> Result<bool> {
        let Some(hold) = Hold::sole(&self.holds, name)? else { return Ok(false) };
        self.remove(name, hold).await.map(|()| true)
    }

    pub async fn remove_orphans(&self) -> Result<()> {
        let (machines, snapshots) = (self.machines().await?, self.client.snapshots().await?);
        let is_at_rest = |it: &Vm| self.is_golden(&it.name) && State::of(it) == State::Sealed;
        let machines = machines.into_iter().filter(|it| !is_at_rest(it)).map(|it| it.name);
        let snapshots = snapshots.into_iter().map(|it| it.name);
        let snapshots = snapshots.filter(|name| self.is_own(name) && !self.is_golden(name));
        for name in BTreeSet::from_iter(machines.chain(snapshots)) {
            self.remove_unless_held(&name).await?;
        }
        Ok(())
    }
}

fn random_word() -> String {
    format!("{:012x}", uuid::Uuid::new_v4().as_u64_pair().0 >> 16)
}

/// A link is made whole or not at all, so two processes that start together agree.
fn install_id(root: &Path) -> io::Result<String> {
    let path = root.join("id");
    let _ = std::os::unix::fs::symlink(random_word(), &path);
    Ok(path.read_link()?.to_string_lossy().into_owned())
}
