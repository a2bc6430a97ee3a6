//! The watchdog for a fork's disk use.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A fork that keeps writing is stopped before it takes the last of the disk from the database.
const RESERVE_BYTES: u64 = 128 << 20;
/// Catches growth that other programs hid by freeing space at the same time.
const MEASURE_AT_LEAST_EVERY: Duration = Duration::from_secs(10);

/// Measuring a layer costs a walk. The file system's free space is cheap to read, and bounds how
/// much the layer can have grown, so most looks need no walk.
pub struct DiskWatch {
    dir: PathBuf,
    limit_bytes: u64,
    used_bytes: u64,
    most_free_since: u64,
    measured_at: Instant,
}

impl DiskWatch {
    pub fn new(dir: &Path, limit_bytes: u64) -> Self {
        let most_free_since = free_bytes(dir);
        Self {
            dir: dir.to_owned(),
            limit_bytes,
            used_bytes: 0,
            most_free_since,
            measured_at: Instant::now(),
        }
    }

    pub async fn is_exceeded(&mut self) -> bool {
        let free = free_bytes(&self.dir);
        self.most_free_since = self.most_free_since.max(free);
        let at_most = self.used_bytes.saturating_add(self.most_free_since - free);
        let is_short = free < RESERVE_BYTES;
        if at_most <= self.limit_bytes
            && !is_short
            && self.measured_at.elapsed() < MEASURE_AT_LEAST_EVERY
        {
            return false;
        }
        let dir = self.dir.clone();
        let used = tokio::task::spawn_blocking(move || tree_bytes(dir)).await.unwrap_or(u64::MAX);
        let has_grown = used > self.used_bytes;
        (self.used_bytes, self.most_free_since, self.measured_at) = (used, free, Instant::now());
        used > self.limit_bytes || (is_short && has_grown)
    }
}

fn free_bytes(dir: &Path) -> u64 {
    rustix::fs::statvfs(dir).map_or(u64::MAX, |stats| stats.f_bavail.saturating_mul(stats.f_frsize))
}

/// Follows no links, and opens no file.
pub fn tree_bytes(root: PathBuf) -> u64 {
    let (mut total, mut pending) = (0_u64, vec![root]);
    while let Some(dir) = pending.pop() {
        for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            // An empty file still takes an inode.
            total = total.saturating_add(
                metadata.blocks().max(1).saturating_mul(512) / metadata.nlink().max(1),
            );
            if metadata.is_dir() {
                pending.push(entry.path());
            }
        }
    }
    total
}
