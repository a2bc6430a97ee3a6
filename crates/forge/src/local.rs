//! A git repository on this machine. A pull request is a branch. forq adds objects and that one
//! ref, and never touches the working tree, the index or `HEAD`.

use std::collections::BTreeSet;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use async_trait::async_trait;

use crate::git::Git;
use crate::{Error, Forge, Mirror, Proposal, Published, RepoPath, Result, Submodule};

pub struct LocalForge {
    root: PathBuf,
}

/// What a repository's `HEAD` is.
pub struct Checkout {
    pub commit: String,
    pub branch: Option<String>,
}

impl LocalForge {
    pub fn at(root: PathBuf) -> Self {
        Self { root }
    }

    /// The repository that `path` is in.
    pub async fn discover(path: &Path) -> Result<Self> {
        let path = path
            .canonicalize()
            .ok()
            .filter(|path| path.is_dir())
            .ok_or_else(|| Error::NoSuchFolder(path.to_owned()))?;
        let ask = |question| Git::in_repository(&path, "rev-parse").args([question]).bytes();
        let mut root = match ask("--show-toplevel").await {
            Err(Error::Git { complaint, .. }) if complaint.contains("not a git repository") => {
                return Err(Error::NotARepository(path));
            }
            Err(Error::Git { complaint, .. }) if complaint.contains("work tree") => {
                ask("--absolute-git-dir").await?
            }
            answer => answer?,
        };
        root.pop();
        Ok(Self::at(std::ffi::OsString::from_vec(root).into()))
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn git(&self, subcommand: &str) -> Git {
        Git::in_repository(&self.root, subcommand)
    }

    async fn resolve(&self, name: &str) -> Result<Option<String>> {
        if !self.root.is_dir() {
            return Err(Error::NoSuchFolder(self.root.clone()));
        }
        self.git("rev-parse")
            .args(["-q", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
            .answer()
            .await
    }

    async fn branch_named_by(&self, symbolic_ref: &str, prefix: &str) -> Result<Option<String>> {
        let target = self.git("symbolic-ref").args(["-q", symbolic_ref]).answer().await?;
        Ok(target.and_then(|target| Some(target.strip_prefix(prefix)?.to_owned())))
    }

    pub async fn checkout(&self) -> Result<Checkout> {
        let (commit, branch) =
            tokio::try_join!(self.resolve("HEAD"), self.branch_named_by("HEAD", "refs/heads/"))?;
        Ok(Checkout { commit: commit.ok_or_else(|| Error::NoCommits(self.root.clone()))?, branch })
    }

    /// The paths that are tracked, and the others that git does not ignore.
    pub async fn working_files(&self) -> Result<Vec<String>> {
        let all = ["-z", "--cached", "--others", "--exclude-standard"];
        let listed = self.git("ls-files").args(all).text().await?;
        let paths = BTreeSet::from_iter(listed.split_terminator('\0'));
        Ok(paths.into_iter().map(str::to_owned).collect())
    }

    /// The branch that `origin` calls its default, else the one that is checked out.
    pub async fn default_branch(&self) -> Result<String> {
        let (branches, of_origin, checked_out) = tokio::try_join!(
            self.branches(),
            self.branch_named_by("refs/remotes/origin/HEAD", "refs/remotes/origin/"),
            self.branch_named_by("HEAD", "refs/heads/"),
        )?;
        let usual = ["main", "master"].map(str::to_owned);
        let mut candidates =
            of_origin.into_iter().chain(checked_out).chain(usual).chain(branches.first().cloned());
        match candidates.find(|name| branches.contains(name)) {
            Some(branch) => Ok(branch),
            None => self.checkout().await.map(|_| "HEAD".to_owned()),
        }
    }
}

#[async_trait]
impl Forge for LocalForge {
    async fn branches(&self) -> Result<Vec<String>> {
        crate::git::branches(|subcommand| self.git(subcommand)).await
    }

    async fn tip(&self, branch: &str) -> Result<String> {
        // A repository with no branch at all has only its detached `HEAD`.
        let name =
            if branch == "HEAD" { branch.to_owned() } else { format!("refs/heads/{branch}") };
        self.resolve(&name).await?.ok_or_else(|| Error::NoSuchBranch(branch.to_owned()))
    }

    async fn fetch(&self, mirror: &Mirror, commit: &str) -> Result<()> {
        mirror.fetch(&self.root, commit).await
    }

    async fn unmerged(&self, base: &str) -> Result<Vec<(String, forq_shared::Commit)>> {
        let options =
            ["--sort=-committerdate", "--format=%(refname:lstrip=2) %(objectname) %(subject)"];
        let listed = self
            .git("for-each-ref")
            .args(options)
            .args(["--no-merged", base, "refs/heads"])
            .text()
            .await?;
        let read = |line: &str| {
            let mut words = line.splitn(3, ' ');
            Some((words.next()?.to_owned(), crate::ancestry::commit(words.next()?, words.next()?)))
        };
        Ok(listed.lines().filter_map(read).collect())
    }

    async fn pull_head(&self, number: forq_shared::IssueNumber) -> Result<String> {
        Err(Error::NoSuchPull(number))
    }

    async fn large_files(&self, _: &str) -> Result<PathBuf> {
        Ok(self
            .root
            .join(self.git("rev-parse").args(["--git-common-dir"]).text().await?)
            .join("lfs/objects"))
    }

    async fn submodules(&self, links: Vec<(RepoPath, String)>) -> Result<Vec<Submodule>> {
        crate::attachments::checked_out(&self.root, links).await
    }

    async fn publish(&self, mirror: &Mirror, proposal: &Proposal<'_>) -> Result<Published> {
        let &Proposal { commit, base_commit, slug, .. } = proposal;
        let ours =
            ["--format=%(refname:lstrip=2) %(objectname)", "refs/heads/forq", "refs/heads/forq-*"];
        let (pack, listed) = tokio::try_join!(
            mirror.pack(commit, base_commit),
            self.git("for-each-ref").args(ours).text()
        )?;
        let taken: Vec<(&str, &str)> =
            listed.lines().filter_map(|line| line.split_once(' ')).collect();
        if let Some((branch, _)) = taken.iter().find(|(_, tip)| *tip == commit) {
            return Ok(Published { branch: (*branch).to_owned(), url: None, pull: None });
        }
        let is_taken = |name: &str| taken.iter().any(|(branch, _)| *branch == name);
        // A branch named `forq` rules out every name under `forq/`.
        let name = if is_taken("forq") { format!("forq-{slug}") } else { format!("forq/{slug}") };
        let mut numbered = (2..).map(|number| format!("{name}-{number}"));
        let branch = if is_taken(&name) {
            numbered.find(|name| !is_taken(name)).unwrap_or_default()
        } else {
            name.clone()
        };

        self.git("unpack-objects").args(["-q"]).feed(&pack).await?;
        // The empty old value means that the ref must be new: forq never moves a branch.
        self.git("update-ref")
            .args(["-m", "forq: published", &format!("refs/heads/{branch}"), commit, ""])
            .bytes()
            .await?;
        Ok(Published { branch, url: None, pull: None })
    }

    async fn withdraw(&self, published: &Published, commit: &str) -> Result<()> {
        self.git("update-ref")
            .args(["-d", &format!("refs/heads/{}", published.branch), commit])
            .bytes()
            .await
            .map(drop)
    }
}
