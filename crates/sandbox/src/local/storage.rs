//! The sandbox's folders, and their removal.
//!
//! `goldens/NAME` outlives the process. `live/ID` holds one process's forks, and is locked while
//! that process lives, so the next one to start knows what a crash has left.

use std::fs::{DirBuilder, File, TryLockError};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio_util::task::TaskTracker;

use super::trash::Trash;
use crate::{Error, Result};

pub const PARENT: &str = "parent";

pub struct Storage {
    goldens: PathBuf,
    live: PathBuf,
    own_dir: PathBuf,
    _own_lock: File,
    cleanups: TaskTracker,
    trash: Arc<Trash>,
}

impl Storage {
    pub fn open(root: &Path) -> Result<Arc<Self>> {
        let (goldens, live) = (root.join("goldens"), root.join("live"));
        for dir in [&goldens, &live] {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(dir)
                .map_err(Error::storage(dir))?;
        }
        let own_dir = live.join(unique_name());
        let create = || {
            // Held so that nobody takes a folder that is new, and not yet locked, for a leftover.
            let _turn = locked(&live)?;
            std::fs::create_dir(&own_dir)?;
            locked(&own_dir)
        };
        let _own_lock = create().map_err(Error::storage(&own_dir))?;
        let storage = Self {
            goldens,
            live,
            own_dir,
            _own_lock,
            cleanups: TaskTracker::new(),
            trash: Arc::default(),
        };
        storage.cleanups.close();
        storage.remove_orphans()?;
        Ok(Arc::new(storage))
    }

    pub fn remove_orphans(&self) -> Result<()> {
        let _turn = locked(&self.live).map_err(Error::storage(&self.live))?;
        for entry in std::fs::read_dir(&self.live).map_err(Error::storage(&self.live))?.flatten() {
            self.remove_unless_locked(&entry.path(), || false)?;
        }
        Ok(())
    }

    pub fn own_dir(&self) -> &Path {
        &self.own_dir
    }

    pub fn unused_dir(&self) -> PathBuf {
        self.own_dir.join(unique_name())
    }

    pub fn golden_dir(&self, name: &str) -> Result<PathBuf> {
        Ok(self.goldens.join(crate::plain_name(name)?))
    }

    pub fn has_child(&self, golden: &str) -> bool {
        let mut all = std::fs::read_dir(&self.goldens).into_iter().flatten().flatten();
        all.any(|entry| parent_of(&entry.path()).as_deref() == Some(golden))
    }

    /// `is_needed` is asked under the lock, when nothing can be building on the folder.
    pub fn remove_unless_locked(
        &self,
        dir: &Path,
        is_needed: impl FnOnce() -> bool,
    ) -> Result<bool> {
        let lock = match File::open(dir) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
            opened => opened.map_err(Error::storage(dir))?,
        };
        match lock.try_lock() {
            Ok(()) if is_needed() => return Ok(false),
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error)) => return Err(Error::storage(dir)(error)),
        }
        // Moved first, so that a half-removed golden is never found under its name.
        let doomed = self.unused_dir();
        match std::fs::rename(dir, &doomed) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(true),
            moved => moved.map_err(Error::storage(dir))?,
        }
        self.remove_later(doomed);
        Ok(true)
    }

    /// Folders that go at about the same time share one `rm`.
    pub fn remove_later(&self, dir: PathBuf) {
        let trash = self.trash.clone();
        if trash.add(dir) {
            self.clean_up(async move { trash.empty_soon().await });
        }
    }

    /// Outside a runtime the work is dropped, and the next process to start does it.
    pub fn clean_up(&self, work: impl Future<Output = ()> + Send + 'static) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            self.cleanups.spawn_on(work, &runtime);
        }
    }

    pub async fn settle(&self) {
        self.trash.hurry_while(self.cleanups.wait()).await;
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        // Only forq's own small files are left once the clean-ups have run.
        let _ = std::fs::remove_dir_all(self.own_dir.join(super::host_view::FILES_DIR));
        let _ = std::fs::remove_dir(&self.own_dir);
    }
}

/// The name of the golden that this one stands on.
pub fn parent_of(golden: &Path) -> Option<String> {
    std::fs::read_to_string(golden.join(PARENT)).ok()
}

fn locked(dir: &Path) -> io::Result<File> {
    let file = File::open(dir)?;
    file.lock()?;
    Ok(file)
}

fn unique_name() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
