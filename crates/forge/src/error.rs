use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot run git: {0}. Install git 2.32 or newer and put it on PATH.")]
    NoGit(std::io::Error),
    #[error("{} does not exist or is not a folder. Give the path of a git repository.", .0.display())]
    NoSuchFolder(PathBuf),
    #[error("{} is not a git repository. Run `git init` there and commit, or give another path.", .0.display())]
    NotARepository(PathBuf),
    #[error("{} has no commits, and forq works from a commit. Commit your files first.", .0.display())]
    NoCommits(PathBuf),
    #[error(
        "the repository has no branch `{0}`. Correct `golden.branch` in forq.yml or, if the default branch has \
         changed, run `forq repos add` again."
    )]
    NoSuchBranch(String),
    #[error("the repository has no commit {0}. Fetch it, or name the repository that has it.")]
    NoSuchCommit(String),
    #[error("the patch does not apply to its base commit: {0}")]
    PatchDoesNotApply(String),
    #[error(
        "forq has no copy of this repository's code yet. If it has commits, try again in a moment."
    )]
    NotCopiedYet,
    #[error(
        "forq's GitHub App is not installed on this repository. Install it again from the settings page."
    )]
    NotInstalled,
    #[error(
        "someone pushed to `{0}` while this run worked, so forq left it as it is. Retry to go on from their commit."
    )]
    BranchMoved(String),
    #[error("a local repository has no pull request #{0}")]
    NoSuchPull(u32),
    #[error(
        "the repository keeps files in Git LFS. Install git-lfs on the machine that runs forq."
    )]
    NoGitLfs,
    #[error("pull request #{0} is closed")]
    PullIsClosed(u32),
    #[error(transparent)]
    GitHub(#[from] crate::github::GitHubError),
    #[error("`git {command}` failed: {complaint}")]
    Git { command: String, complaint: String },
    #[error("git's output is not in the expected form")]
    Malformed,
    #[error("cannot use the mirror of the repository: {0}")]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Whether the same request to a forge may work later.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::GitHub(error) => error.is_passing(),
            Self::Git { complaint, .. } => [
                "error: 5",
                "error: 429",
                "Failed to connect",
                "Could not resolve",
                "RPC failed",
                "Empty reply",
            ]
            .iter()
            .any(|sign| complaint.contains(sign)),
            _ => false,
        }
    }
}
