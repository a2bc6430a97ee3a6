//! What a commit names and does not hold: submodules, and files in Git LFS.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Seek;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::git::Git;
use crate::{FileMode, Mirror, RepoPath, Result, plumbing};

/// One commit of it, without its history.
pub struct Submodule {
    pub path: RepoPath,
    pub commit: String,
    pub pack: std::fs::File,
}

/// From the checkouts in a working tree, each before those inside it.
pub async fn checked_out(
    root: &Path,
    mut links: Vec<(RepoPath, String)>,
) -> Result<Vec<Submodule>> {
    let mut found = Vec::new();
    while let Some((path, commit)) = links.pop() {
        let folder = root.join(OsStr::from_bytes(path.as_bytes()));
        // Without its own `.git`, git would answer for the repository around it.
        if !path.is_safe() || !folder.join(".git").exists() {
            continue;
        }
        let git = |subcommand| Git::in_repository(&folder, subcommand);
        let Ok(listing) = git("ls-tree").args(["-r", "-z", &commit]).bytes().await else {
            continue;
        };
        let inner = plumbing::read_listing(&listing)?
            .into_iter()
            .filter(|(_, it)| it.mode == FileMode::Submodule);
        let within =
            |inner: RepoPath| [path.as_bytes(), b"/", inner.as_bytes()].concat().as_slice().into();
        links.extend(inner.map(|(inner, entry)| (within(inner), entry.id)));
        let mut pack = tempfile::tempfile()?;
        let wanted = format!("--shallow {commit}\n{commit}\n");
        git("pack-objects")
            .args(["-q", "--revs", "--stdout"])
            .stdout(pack.try_clone()?)
            .feed(wanted.as_bytes())
            .await?;
        pack.rewind()?;
        found.push(Submodule { path, commit, pack });
    }
    Ok(found)
}

impl Mirror {
    /// The objects that a commit's LFS pointers name.
    pub async fn large_file_ids(&self, commit: &str) -> Result<BTreeSet<String>> {
        let pointer = ["-h", "-I", "-E", "^oid sha256:[0-9a-f]{64}$", commit];
        let lines = self.git("grep").args(pointer).answer().await?.unwrap_or_default();
        Ok(lines
            .lines()
            .filter_map(|line| line.strip_prefix("oid sha256:"))
            .map(str::to_owned)
            .collect())
    }
}
