//! forq's bare copy of a repository. Every commit that forq makes is built here, from bytes, with
//! no working tree.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use forq_shared::Timestamp;

use crate::git::{Git, is_object_id};
use crate::plumbing::{self, Entries, Entry};
use crate::{Edits, Error, RepoPath, Result};

const IDENTITY: &str = "forq <forq@localhost>";

#[derive(Clone)]
pub struct Mirror {
    pub(crate) dir: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revision {
    pub commit: String,
    pub tree: String,
}

/// A commit with all that leads up to it, and nothing later.
pub struct History {
    pub pack: std::fs::File,
    /// Full names of the tags in that history, and their objects.
    pub tags: Vec<(String, String)>,
    /// Git's `shallow` file; empty if the history is whole.
    pub shallow: Vec<u8>,
}

impl Mirror {
    /// It is created by its first fetch.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// For a repository that forq turned out to have no use for.
    pub fn remove(&self) {
        let _ = std::fs::remove_dir_all(&self.dir);
    }

    pub(crate) fn git(&self, subcommand: &str) -> Git {
        Git::in_mirror(&self.dir, subcommand)
    }

    /// Fetches take turns, each while it holds the file that this returns.
    pub(crate) async fn create(&self, object_format: &str) -> Result<std::fs::File> {
        std::fs::create_dir_all(&self.dir)?;
        let turn = std::fs::File::open(&self.dir)?;
        let turn = tokio::task::spawn_blocking(move || turn.lock().map(|()| turn))
            .await
            .map_err(std::io::Error::from)??;
        if !self.exists() {
            self.git("init")
                .args(["-q", "--bare", "--template=", "--object-format", object_format])
                .bytes()
                .await?;
        }
        Ok(turn)
    }

    fn exists(&self) -> bool {
        self.dir.join("objects").exists()
    }

    pub(crate) async fn branches(&self) -> Result<Vec<String>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        crate::git::branches(|subcommand| self.git(subcommand)).await
    }

    pub(crate) async fn resolve(&self, name: &str) -> Result<Option<String>> {
        if !self.exists() {
            return Ok(None);
        }
        self.git("rev-parse")
            .args(["-q", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
            .answer()
            .await
    }

    /// Saves a commit that is here already from being pruned.
    pub async fn keep(&self, commit: &str) -> Result<()> {
        let kept_as = format!("refs/forq/bases/{commit}");
        if !is_object_id(commit)
            || !self.dir.join(&kept_as).exists() && self.resolve(commit).await?.is_none()
        {
            return Err(Error::NoSuchCommit(commit.to_owned()));
        }
        if !self.dir.join(&kept_as).exists() {
            self.git("update-ref").args([&kept_as, commit]).bytes().await?;
        }
        Ok(())
    }

    pub async fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        self.git("merge-base").args([one, other]).text().await
    }

    /// Also false if `earlier` has been pruned.
    pub async fn descends(&self, commit: &str, earlier: &str) -> bool {
        self.git("merge-base").args(["--is-ancestor", earlier, commit]).bytes().await.is_ok()
    }

    pub async fn changes_between(&self, from: &str, to: &str) -> Result<Entries> {
        let changes = self.git("diff-tree").args(["-r", "--raw", "-z", "--no-renames", from, to]);
        plumbing::read_changes(&changes.bytes().await?)
    }

    pub async fn tree_of(&self, commit: &str) -> Result<String> {
        self.git("rev-parse").args([format!("{commit}^{{tree}}")]).text().await
    }

    pub(crate) async fn fetch(&self, source: &Path, commit: &str) -> Result<()> {
        if !is_object_id(commit) {
            return Err(Error::NoSuchCommit(commit.to_owned()));
        }
        let kept_as = format!("refs/forq/bases/{commit}");
        if self.dir.join(&kept_as).exists() {
            return Ok(());
        }
        let _turn = self.create(if commit.len() == 64 { "sha256" } else { "sha1" }).await?;
        // With the operator's settings, which may be what allows reading the source.
        let fetch = Git::in_repository(&self.dir, "fetch").env("GIT_DIR", ".");
        let fetch = fetch.args([
            "-q",
            "--update-shallow",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
            "--",
        ]);
        match fetch
            .args([source])
            .args([&format!("+{commit}:{kept_as}"), "+refs/tags/*:refs/tags/*"])
            .bytes()
            .await
        {
            Err(Error::Git { complaint, .. }) if complaint.contains("not our ref") => {
                Err(Error::NoSuchCommit(commit.to_owned()))
            }
            fetched => fetched.map(drop),
        }
    }

    /// Removes the trees that runs measured, once no run can still need them.
    pub async fn remove_old_scratch(&self) -> Result<()> {
        if self.exists() {
            self.git("prune").args(["--expire=2.weeks.ago"]).bytes().await?;
        }
        Ok(())
    }

    /// Every file of a commit.
    pub async fn list(&self, commit: &str) -> Result<BTreeMap<RepoPath, Entry>> {
        Ok(plumbing::read_listing(&self.git("ls-tree").args(["-r", "-z", commit]).bytes().await?)?
            .into_iter()
            .collect())
    }

    /// Asked without reading the file.
    pub async fn is_larger(&self, entry: &plumbing::Entry, bytes: usize) -> Result<bool> {
        let size = self.git("cat-file").args(["-s", &entry.id]).text().await?;
        Ok(!size.parse().is_ok_and(|size: usize| size <= bytes))
    }

    pub async fn contents(&self, entries: Entries) -> Result<Edits> {
        let request = plumbing::content_request(&entries);
        let batch = if request.is_empty() {
            request
        } else {
            self.git("cat-file").args(["--batch"]).feed(&request).await?
        };
        plumbing::read_contents(entries, &batch)
    }

    /// What turns one commit or tree into another.
    pub async fn edits_between(&self, from: &str, to: &str) -> Result<Edits> {
        self.contents(self.changes_between(from, to).await?).await
    }

    /// A commit on `base` that no ref names. The same edits give the same commit.
    pub async fn commit_edits(&self, base: &str, edits: &Edits) -> Result<Revision> {
        let mut stream = format!(
            "commit refs/forq/scratch\nmark :1\ncommitter {IDENTITY} 0 +0000\ndata 0\nfrom {base}\n"
        )
        .into_bytes();
        // Deletions first, since a file may take the place of a folder.
        for path in edits.iter().filter(|(_, file)| file.is_none()).map(|(path, _)| path) {
            writeln!(stream, "D {}", quoted(path))?;
        }
        for (path, file) in edits.iter().filter_map(|(path, file)| Some((path, file.as_ref()?))) {
            writeln!(
                stream,
                "M {} inline {}\ndata {}",
                file.mode.octal(),
                quoted(path),
                file.content.len()
            )?;
            stream.extend(&file.content);
            stream.push(b'\n');
        }
        stream.extend(b"\nget-mark :1\nls :1 \"\"\nreset refs/forq/scratch\n");
        let output = self.git("fast-import").args(["--quiet"]).feed(&stream).await?;
        match String::from_utf8_lossy(&output).split_whitespace().collect::<Vec<_>>().as_slice() {
            [commit, _, "tree", tree, ..] => {
                Ok(Revision { commit: (*commit).to_owned(), tree: (*tree).to_owned() })
            }
            _ => Err(Error::Malformed),
        }
    }

    /// The commit that is published. The same arguments give the same commit.
    pub async fn commit_tree(
        &self,
        tree: &str,
        parents: &[&str],
        message: &str,
        at: Timestamp,
    ) -> Result<String> {
        let who = format!("{IDENTITY} {} +0000", at.timestamp());
        let parents: String = parents.iter().flat_map(|parent| ["parent ", parent, "\n"]).collect();
        let commit = format!(
            "tree {tree}\n{parents}author {who}\ncommitter {who}\n\n{}",
            message.replace('\0', "")
        );
        let id = self
            .git("hash-object")
            .args(["-t", "commit", "-w", "--stdin"])
            .feed(commit.as_bytes())
            .await?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    }

    /// A diff that `git apply` turns back into exactly `to`.
    pub async fn diff(&self, from: &str, to: &str) -> Result<String> {
        let diff =
            || self.git("diff-tree").args(["-r", "-p", "--binary", "--no-renames", from, to]);
        if let Ok(text) = String::from_utf8(diff().bytes().await?) {
            return Ok(text);
        }
        // Text in another encoding survives JSON only in git's binary form.
        let mut attributes = tempfile::NamedTempFile::new_in(&self.dir)?;
        attributes.write_all(b"* -diff\n")?;
        let as_binary =
            diff().env("GIT_CONFIG_COUNT", "1").env("GIT_CONFIG_KEY_0", "core.attributesFile");
        let diff = as_binary.env("GIT_CONFIG_VALUE_0", attributes.path()).bytes().await?;
        String::from_utf8(diff).map_err(|_| Error::Malformed)
    }

    /// The tree that a diff makes of `base`.
    pub async fn apply(&self, base: &str, diff: &str) -> Result<String> {
        let scratch = tempfile::tempdir_in(&self.dir)?;
        let git =
            |subcommand| self.git(subcommand).env("GIT_INDEX_FILE", scratch.path().join("index"));
        git("read-tree").args([base]).bytes().await?;
        if !diff.is_empty() {
            git("apply")
                .args(["--cached", "--whitespace=nowarn"])
                .feed(diff.as_bytes())
                .await
                .map_err(|error| match error {
                    Error::Git { complaint, .. } => Error::PatchDoesNotApply(complaint),
                    other => other,
                })?;
        }
        git("write-tree").text().await
    }

    /// The objects that `commit` adds to `base`.
    pub async fn pack(&self, commit: &str, base: &str) -> Result<Vec<u8>> {
        self.git("pack-objects")
            .args(["-q", "--revs", "--stdout"])
            .feed(format!("{commit}\n^{base}\n").as_bytes())
            .await
    }

    /// With `known`, the pack leaves out that commit and its history.
    pub async fn history(&self, commit: &str, known: Option<&str>) -> Result<History> {
        let merged = ["--format=%(refname) %(objectname)", "--merged", commit, "refs/tags"];
        let listed = self.git("for-each-ref").args(merged).text().await?;
        let tags: Vec<_> = listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, id)| (name.to_owned(), id.to_owned()))
            .collect();
        let known = known.map(|known| format!("^{known}"));
        let wanted: String = tags
            .iter()
            .map(|(_, id)| id.as_str())
            .chain([commit])
            .chain(known.as_deref())
            .flat_map(|id| [id, "\n"])
            .collect();
        let mut pack = tempfile::tempfile_in(&self.dir)?;
        let pack_objects =
            self.git("pack-objects").args(["-q", "--revs", "--delta-base-offset", "--stdout"]);
        pack_objects.stdout(pack.try_clone()?).feed(wanted.as_bytes()).await?;
        pack.rewind()?;
        Ok(History {
            pack,
            tags,
            shallow: std::fs::read(self.dir.join("shallow")).unwrap_or_default(),
        })
    }
}

/// C-style quoting, as `git fast-import` reads it.
fn quoted(path: &RepoPath) -> String {
    let escaped: String = path.as_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
    format!("\"{escaped}\"")
}
