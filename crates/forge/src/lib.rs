//! Where a repository's code comes from and its fixes go, and forq's own bare mirror of it.

mod ancestry;
mod attachments;
mod error;
mod git;
pub mod github;
mod local;
mod mirror;
pub mod plumbing;
mod tree;

use async_trait::async_trait;

pub use ancestry::PlainCommit;
pub use attachments::Submodule;
pub use error::{Error, Result};
pub use git::version as git_version;
pub use local::{Checkout, LocalForge};
pub use mirror::{History, Mirror, Revision};
pub use tree::{Edits, File, FileMode, RepoPath};

/// One repository on a forge.
#[async_trait]
pub trait Forge: Send + Sync {
    /// Learns what was pushed since the last time.
    async fn refresh(&self) -> Result<()> {
        Ok(())
    }

    async fn branches(&self) -> Result<Vec<String>>;

    /// The branches that stand for pull requests, where there are none: those that `base` lacks, the latest first.
    async fn unmerged(&self, _base: &str) -> Result<Vec<(String, forq_shared::Commit)>> {
        Ok(Vec::new())
    }

    /// The commit at the tip of a branch.
    async fn tip(&self, branch: &str) -> Result<String>;

    /// Brings a commit, its history and the repository's tags into the mirror.
    async fn fetch(&self, mirror: &Mirror, commit: &str) -> Result<()>;

    /// Brings the head of a pull request into the mirror, also from someone's fork.
    async fn pull_head(&self, number: forq_shared::IssueNumber) -> Result<String>;

    /// The folder that has the Git LFS objects of `commit`, as far as they can be had.
    async fn large_files(&self, commit: &str) -> Result<std::path::PathBuf>;

    /// Those of these submodules, and of theirs, that need no network.
    async fn submodules(&self, _links: Vec<(RepoPath, String)>) -> Result<Vec<Submodule>> {
        Ok(Vec::new())
    }

    /// Safe to repeat: the same commit is published once.
    async fn publish(&self, mirror: &Mirror, proposal: &Proposal<'_>) -> Result<Published>;

    /// Takes back what `publish` did, unless someone has built on it.
    async fn withdraw(&self, published: &Published, commit: &str) -> Result<()>;
}

/// A commit in the mirror that is to become a pull request.
#[derive(Clone, Copy)]
pub struct Proposal<'a> {
    pub commit: &'a str,
    pub base_commit: &'a str,
    /// A few words for the branch's name, in lower case with hyphens.
    pub slug: &'a str,
    pub base_branch: &'a str,
    pub title: &'a str,
    /// In Markdown.
    pub body: &'a str,
    pub is_draft: bool,
    /// The open pull request whose branch gets the commit.
    pub updates: Option<forq_shared::IssueNumber>,
}

pub struct Published {
    pub branch: String,
    pub url: Option<String>,
    pub pull: Option<github::Pull>,
}
