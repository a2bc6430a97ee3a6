//! A locked file for each machine that some process uses. The lock ends with the process, so a
//! machine without one is a crash's leftover, or a golden at rest.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

pub struct Hold {
    path: PathBuf,
    _lock: File,
}

impl Hold {
    /// `None` while the machine is being removed.
    pub fn shared(dir: &Path, name: &str) -> Result<Option<Self>> {
        Self::take(dir.join(name), File::try_lock_shared)
    }

    /// `None` while the machine is in use.
    pub fn sole(dir: &Path, name: &str) -> Result<Option<Self>> {
        Self::take(dir.join(name), File::try_lock)
    }

    fn take(
        path: PathBuf,
        lock: fn(&File) -> std::result::Result<(), TryLockError>,
    ) -> Result<Option<Self>> {
        let file =
            File::options().create(true).append(true).open(&path).map_err(Error::storage(&path))?;
        match lock(&file) {
            Ok(()) => Ok(Some(Self { path, _lock: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(Error::storage(&path)(error)),
        }
    }

    /// boxd tells only the size of a whole disk.
    pub fn note_bytes(&self, bytes: u64) -> Result<()> {
        std::fs::write(&self.path, bytes.to_string()).map_err(Error::storage(&self.path))
    }

    /// For a machine that is gone.
    pub fn forget(self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

pub fn noted_bytes(dir: &Path, name: &str) -> u64 {
    std::fs::read_to_string(dir.join(name)).ok().and_then(|text| text.parse().ok()).unwrap_or(0)
}
