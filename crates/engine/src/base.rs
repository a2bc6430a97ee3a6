//! The commit that a run starts from.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::OnceLock;

use forq_forge::plumbing::Entry;
use forq_forge::{Edits, Forge, Mirror, RepoPath, Revision};
use tokio::sync::OnceCell;

use crate::Result;

pub struct Base {
    pub mirror: Mirror,
    pub commit: String,
    files: BTreeMap<RepoPath, Entry>,
    language: OnceLock<Option<&'static str>>,
    /// The bytes of `forq.yml`, or `None` if it is too large. Each run of a batch asks for them.
    pub config: OnceCell<Option<Vec<u8>>>,
    /// The scripts that an install of its Node packages runs.
    pub hooks: OnceCell<Vec<String>>,
}

impl Base {
    pub async fn load(forge: &dyn Forge, mirror: Mirror, commit: &str) -> Result<Self> {
        forge.fetch(&mirror, commit).await?;
        Self::in_mirror(mirror, commit).await
    }

    pub async fn in_mirror(mirror: Mirror, commit: &str) -> Result<Self> {
        Ok(Self {
            files: mirror.list(commit).await?,
            commit: commit.to_owned(),
            mirror,
            language: OnceLock::new(),
            config: OnceCell::new(),
            hooks: OnceCell::new(),
        })
    }

    pub fn entry(&self, path: &RepoPath) -> Option<&Entry> {
        self.files.get(path)
    }

    pub fn has(&self, path: &RepoPath) -> bool {
        self.files.contains_key(path)
    }

    pub fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.keys()
    }

    pub fn files_under(&self, folder: &[u8]) -> impl Iterator<Item = &RepoPath> {
        let prefix = [folder, b"/"].concat();
        let from = self
            .files
            .range((Bound::Included(RepoPath::from(prefix.as_slice())), Bound::Unbounded));
        from.map(|(path, _)| path).take_while(move |path| path.as_bytes().starts_with(&prefix))
    }

    pub fn paths(&self) -> Vec<String> {
        self.files.keys().map(|path| path.text().into_owned()).collect()
    }

    pub fn language(&self) -> Option<&'static str> {
        *self.language.get_or_init(|| forq_config::language(&self.paths()))
    }

    /// Each path as it is in the base; `None` if it is not there.
    pub async fn read(&self, paths: impl IntoIterator<Item = RepoPath>) -> Result<Edits> {
        let entries = paths.into_iter().map(|path| (path.clone(), self.entry(&path).cloned()));
        Ok(self.mirror.contents(entries.collect()).await?)
    }

    pub async fn commit_edits(&self, edits: &Edits) -> Result<Revision> {
        Ok(self.mirror.commit_edits(&self.commit, edits).await?)
    }

    pub async fn diff_to(&self, tree: &str) -> Result<String> {
        Ok(self.mirror.diff(&self.commit, tree).await?)
    }

    /// The first of these files that the base has.
    pub async fn read_first(&self, names: &[&str]) -> Result<Option<(String, Vec<u8>)>> {
        let found = names.iter().map(|name| RepoPath::from(*name)).find(|path| self.has(path));
        let read = self.read(found).await?.pop_first();
        Ok(read.and_then(|(path, file)| Some((path.text().into_owned(), file?.content))))
    }
}
