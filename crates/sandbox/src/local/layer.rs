//! One layer of a fork's overlays: what that fork wrote to its workspace and its home.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::storage::{PARENT, Storage, parent_of};
use crate::protocol::FORK_UID;
use crate::{Error, HOME, Result, WORKSPACE};

/// A layer's folders, and where a fork sees each.
pub const OVERLAYS: [(&str, &str); 2] = [("workspace", WORKSPACE), ("home", HOME)];

pub struct Layer {
    dir: PathBuf,
    life: Life,
}

enum Life {
    /// Removed when the last fork or snapshot that stands on it is gone.
    Temporary(Arc<Storage>),
    /// The shared lock keeps other processes from removing the golden.
    Golden { _lock: File },
}

impl Layer {
    pub fn create(storage: &Arc<Storage>) -> Result<Self> {
        let layer = Self { dir: storage.unused_dir(), life: Life::Temporary(storage.clone()) };
        layer.make_folders().map_err(Error::storage(&layer.dir))?;
        Ok(layer)
    }

    fn make_folders(&self) -> io::Result<()> {
        std::fs::create_dir(&self.dir)?;
        for (name, _) in OVERLAYS {
            make_for_fork(&self.upper(name), 0o755)?;
            std::fs::create_dir(self.overlay_scratch(name))?;
        }
        make_for_fork(&self.tmp(), 0o1777)
    }

    /// A golden and those that it stands on, oldest first.
    pub fn open_lineage(storage: &Storage, name: &str) -> Result<Option<Vec<Arc<Self>>>> {
        let (mut layers, mut next) = (Vec::new(), Some(name.to_owned()));
        while let Some(name) = next {
            let Some(layer) = Self::open_golden(&storage.golden_dir(&name)?)? else {
                return Ok(None);
            };
            next = parent_of(&layer.dir);
            layers.insert(0, Arc::new(layer));
        }
        Ok(Some(layers))
    }

    fn open_golden(dir: &Path) -> Result<Option<Self>> {
        let open = || {
            let lock = File::open(dir)?;
            lock.lock_shared()?;
            // It may have been removed while this waited for the lock.
            let is_still_there = lock.metadata()?.ino() == dir.metadata()?.ino();
            io::Result::Ok(
                is_still_there
                    .then(|| Self { dir: dir.to_owned(), life: Life::Golden { _lock: lock } }),
            )
        };
        match open() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => opened.map_err(Error::storage(dir)),
        }
    }

    /// If another process has just built the same golden, that one is used.
    pub fn into_golden(self, dir: &Path, parent: Option<&Self>) -> Result<Self> {
        if let Some(name) = parent.and_then(|parent| parent.dir.file_name()) {
            std::fs::write(self.dir.join(PARENT), name.as_encoded_bytes())
                .map_err(Error::storage(dir))?;
        }
        if let Life::Temporary(storage) = &self.life {
            let tmp = storage.unused_dir();
            if std::fs::rename(self.tmp(), &tmp).is_ok() {
                storage.remove_later(tmp);
            }
        }
        let renamed = std::fs::rename(&self.dir, dir);
        let failure =
            || Error::storage(dir)(renamed.err().unwrap_or_else(|| io::ErrorKind::NotFound.into()));
        Self::open_golden(dir)?.ok_or_else(failure)
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn upper(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    pub fn overlay_scratch(&self, name: &str) -> PathBuf {
        self.dir.join(format!("{name}.work"))
    }

    /// On disk, so that it counts against the disk limit. Forks of this one do not inherit it.
    pub fn tmp(&self) -> PathBuf {
        self.dir.join("tmp")
    }
}

impl Drop for Layer {
    fn drop(&mut self) {
        if let Life::Temporary(storage) = &self.life {
            storage.remove_later(self.dir.clone());
        }
    }
}

fn make_for_fork(dir: &Path, mode: u32) -> io::Result<()> {
    std::fs::create_dir(dir)?;
    std::fs::set_permissions(dir, Permissions::from_mode(mode))?;
    if rustix::process::geteuid().is_root() {
        std::os::unix::fs::chown(dir, Some(FORK_UID), Some(FORK_UID))?;
    }
    Ok(())
}
