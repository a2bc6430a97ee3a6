//! A repository on GitHub. Its branches are read from the mirror, so only a refresh and a
//! publication wait for the network.

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use forq_shared::IssueState;
use serde_json::json;

use super::{GitHubError, Pull, Remote};
use crate::git::Git;
use crate::{Error, Forge, Mirror, Proposal, Published, Result};

/// Of a commit's hash, in a branch's name.
const HASH_DIGITS: usize = 7;

pub struct GitHubForge {
    /// Without one, what was copied can still be read.
    remote: Option<Remote>,
    mirror: Mirror,
}

impl GitHubForge {
    pub fn new(remote: Option<Remote>, mirror: Mirror) -> Self {
        Self { remote, mirror }
    }

    fn remote(&self) -> Result<&Remote> {
        self.remote.as_ref().ok_or(Error::NotInstalled)
    }

    /// The token goes in a header from the environment, and so into no URL, file or process list.
    async fn over_http(&self, subcommand: &str, options: &[&str], refs: &[&str]) -> Result<()> {
        let Remote { app, installation, full_name } = self.remote()?;
        let url = format!("{}/{full_name}.git", app.hosts.web);
        let lfs = format!("{url}/info/lfs");
        let run = async || {
            let secret = BASE64_STANDARD.encode(format!(
                "x-access-token:{}",
                app.installation(*installation)?.token().await?
            ));
            let header = format!("Authorization: Basic {secret}");
            let settings = [
                (format!("http.{url}.extraHeader"), header.as_str()),
                // Or else the repository's own `.lfsconfig` could name any host.
                ("lfs.url".to_owned(), lfs.as_str()),
                ("http.lowSpeedLimit".to_owned(), "1"),
                ("http.lowSpeedTime".to_owned(), "120"),
            ];
            let git: Git = self.mirror.git(subcommand).with_settings(&settings).with_certificates();
            git.args(options).args(["--", &url]).args(refs).bytes().await.map(drop)
        };
        match run().await {
            Err(Error::Git { complaint, .. })
                if ["Authentication failed", "could not read Username", "error: 401"]
                    .iter()
                    .any(|sign| complaint.contains(sign)) =>
            {
                app.forget_token(*installation);
                run().await
            }
            ran => ran,
        }
    }

    async fn open_pull(&self, branch: &str, proposal: &Proposal<'_>) -> Result<Pull> {
        let Proposal { title, body, base_branch, is_draft, .. } = *proposal;
        let remote = self.remote()?;
        let open = |draft| {
            remote.open_pull(json!({ "title": title, "body": within(None, body), "head": branch, "base": base_branch, "draft": draft }))
        };
        Ok(match open(is_draft).await {
            // Some plans have no drafts. Its title and its text still say what it is.
            Err(GitHubError::Refused { status: 422, message })
                if is_draft && message.to_lowercase().contains("draft") =>
            {
                open(false).await?
            }
            Err(error @ GitHubError::Refused { status: 422, .. }) => {
                remote.pull_from(branch).await?.ok_or(error)?
            }
            opened => opened?,
        })
    }
}

#[async_trait]
impl Forge for GitHubForge {
    async fn refresh(&self) -> Result<()> {
        let _turn = self.mirror.create("sha1").await?;
        let options = [
            "-q",
            "--prune",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
        ];
        self.over_http(
            "fetch",
            &options,
            &["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"],
        )
        .await
    }

    async fn branches(&self) -> Result<Vec<String>> {
        self.mirror.branches().await
    }

    async fn tip(&self, branch: &str) -> Result<String> {
        match self.mirror.resolve(&format!("refs/heads/{branch}")).await? {
            Some(tip) => Ok(tip),
            None if self.branches().await?.is_empty() => Err(Error::NotCopiedYet),
            None => Err(Error::NoSuchBranch(branch.to_owned())),
        }
    }

    async fn fetch(&self, mirror: &Mirror, commit: &str) -> Result<()> {
        mirror.keep(commit).await
    }

    async fn pull_head(&self, number: forq_shared::IssueNumber) -> Result<String> {
        let (_turn, name) = (self.mirror.create("sha1").await?, format!("refs/pull/{number}/head"));
        let options = [
            "-q",
            "--no-tags",
            "--no-write-fetch-head",
            "--no-auto-maintenance",
            "--no-recurse-submodules",
        ];
        self.over_http("fetch", &options, &[&format!("+{name}:{name}")]).await?;
        self.mirror.resolve(&name).await?.ok_or(Error::NoSuchBranch(name))
    }

    async fn large_files(&self, commit: &str) -> Result<std::path::PathBuf> {
        self.mirror.git("lfs").args(["version"]).bytes().await.map_err(|_| Error::NoGitLfs)?;
        self.over_http("lfs", &["fetch"], &[commit]).await?;
        Ok(self.mirror.dir.join("lfs/objects"))
    }

    /// A branch's name follows from its first commit, so a repeat finds what it has made.
    async fn publish(&self, _: &Mirror, proposal: &Proposal<'_>) -> Result<Published> {
        let remote = self.remote()?;
        let (branch, known) = match proposal.updates {
            Some(number) => {
                let pull = Some(remote.pull(number).await?)
                    .filter(Pull::is_open)
                    .ok_or(Error::PullIsClosed(number))?;
                (pull.head.name.clone(), Some(pull))
            }
            None => {
                // A branch named `forq` rules out every name under `forq/`.
                let prefix = if self.mirror.resolve("refs/heads/forq").await?.is_some() {
                    "forq-"
                } else {
                    "forq/"
                };
                let branch = format!(
                    "{prefix}{}-{}",
                    proposal.slug,
                    forq_shared::head(proposal.commit, HASH_DIGITS)
                );
                let known = remote.pull_from(&branch).await?;
                (branch, known)
            }
        };
        // It is never forced, so it cannot lose anyone's commit.
        if known.is_none() || proposal.updates.is_some() {
            self.over_http("push", &["-q"], &[&format!("{}:refs/heads/{branch}", proposal.commit)])
                .await
                .map_err(|error| match error {
                    Error::Git { complaint, .. } if complaint.contains("[rejected]") => {
                        Error::BranchMoved(branch.clone())
                    }
                    other => other,
                })?;
        }
        let pull = match (known, proposal.updates) {
            (Some(pull), Some(number)) => {
                remote
                    .edit_pull(
                        number,
                        json!({ "body": within(pull.issue.body.as_deref(), proposal.body) }),
                    )
                    .await?
            }
            (Some(pull), None) => pull,
            (None, _) => self.open_pull(&branch, proposal).await?,
        };
        Ok(Published { branch, url: pull.issue.html_url.clone(), pull: Some(pull) })
    }

    async fn withdraw(&self, published: &Published, commit: &str) -> Result<()> {
        let target = format!("refs/heads/{}", published.branch);
        self.over_http(
            "push",
            &["-q", &format!("--force-with-lease={target}:{commit}")],
            &[&format!(":{target}")],
        )
        .await?;
        if let Some(pull) = &published.pull {
            self.remote()?
                .edit_pull(pull.issue.number, json!({ "state": IssueState::Closed }))
                .await?;
        }
        Ok(())
    }
}

/// What people have written around forq's part of a pull request's text stays.
fn within(whole: Option<&str>, own: &str) -> String {
    const START: &str = "<!-- forq: start -->";
    const END: &str = "<!-- forq: end -->";
    let whole = whole.unwrap_or_default();
    let (before, after) = whole.split_once(START).map_or((whole, ""), |(before, rest)| {
        (before, rest.rsplit_once(END).unwrap_or_default().1)
    });
    let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n\n" };
    format!("{before}{gap}{START}\n{own}\n{END}{after}")
}
