//! A repository's open pull requests. In a local one, those are the branches that are not merged.

use std::collections::HashMap;

use forq_shared::{
    ActionTarget, ForgeKind, IssueNumber, IssueSort, Progress, QueueItem, Repo, RunId,
};
use forq_store::IssueFilter;

use super::builds::Build;
use crate::golden::Lab;
use crate::{Engine, Result};

const OWN_BRANCHES: &str = "forq/";
const MAX_LISTED: u32 = 1000;

pub struct Change {
    /// `#12`, or its branch.
    pub name: String,
    pub title: String,
    pub number: Option<IssueNumber>,
    /// A local branch's commit, or else when the pull request last changed.
    pub version: String,
    pub is_draft: bool,
    /// If it is forq's: the run that proved it.
    pub run_id: Option<RunId>,
}

impl Change {
    pub fn is(&self, target: &ActionTarget) -> bool {
        self.number == Some(target.number) || target.git_ref.as_ref() == Some(&self.name)
    }
}

impl Engine {
    /// Those into `branch`, which is at `base`; the latest first.
    pub(crate) async fn open_changes(
        &self,
        repo: &Repo,
        branch: Option<&str>,
        base: &str,
        with_own: bool,
    ) -> Result<Vec<Change>> {
        let branch = branch.unwrap_or(&repo.default_branch);
        let mut changes = match repo.forge {
            ForgeKind::GitHub => self.pull_requests(repo, branch).await?,
            ForgeKind::Local => self.local_branches(repo, (branch, base), with_own).await?,
        };
        changes.retain(|it| with_own || it.run_id.is_none());
        Ok(changes)
    }

    async fn pull_requests(&self, repo: &Repo, branch: &str) -> Result<Vec<Change>> {
        let filter = IssueFilter {
            pulls: true,
            sort: IssueSort::Updated,
            limit: Some(MAX_LISTED),
            ..IssueFilter::default()
        };
        let mut own: HashMap<_, _> = self
            .store
            .open_pulls(&repo.id)
            .await?
            .into_iter()
            .map(|it| (it.number, it.run_id))
            .collect();
        let change = |QueueItem { number, title, pull, updated_at, .. }| {
            let is_draft = pull.filter(|pull| pull.base_ref.as_deref() == Some(branch))?.draft;
            let (name, version) = (format!("#{number}"), updated_at.to_string());
            Some(Change {
                name,
                title,
                number: Some(number),
                version,
                is_draft,
                run_id: own.remove(&number),
            })
        };
        Ok(self.store.issues(&repo.id, &filter).await?.into_iter().filter_map(change).collect())
    }

    async fn local_branches(
        &self,
        repo: &Repo,
        (branch, base): (&str, &str),
        with_own: bool,
    ) -> Result<Vec<Change>> {
        let forge = self.forge(repo);
        let is_wanted = |name: &str| {
            name != branch
                && name != repo.default_branch
                && (with_own || !name.starts_with(OWN_BRANCHES))
        };
        // Listing names is cheap, also after a batch has made thousands.
        if !forge.branches().await?.iter().any(|name| is_wanted(name)) {
            return Ok(Vec::new());
        }
        let filter = IssueFilter {
            progress: Some(Progress::PrOpened),
            limit: Some(if with_own { MAX_LISTED } else { 0 }),
            ..IssueFilter::default()
        };
        let own = self.store.branches(&repo.id, &filter).await?.into_iter();
        let mut own: HashMap<_, _> = own
            .filter_map(|it| it.pull.zip(it.latest_run))
            .map(|(pull, run)| (pull.head_ref, (run.id, pull.draft)))
            .collect();
        let change = |(name, commit): (String, forq_shared::Commit)| {
            let (run_id, is_draft) = own.remove(&name).unzip();
            let is_open = is_wanted(&name) && (run_id.is_some() || !name.starts_with(OWN_BRANCHES));
            is_open.then(|| Change {
                name,
                title: commit.subject,
                number: None,
                version: commit.sha,
                is_draft: is_draft == Some(true),
                run_id,
            })
        };
        Ok(forge.unmerged(base).await?.into_iter().filter_map(change).collect())
    }
}

impl Lab<'_> {
    pub(super) async fn open_changes(&self, with_own: bool) -> Result<Vec<Change>> {
        self.engine
            .open_changes(
                self.repo,
                self.plan.branch.as_deref(),
                &self.golden.base.commit,
                with_own,
            )
            .await
    }

    /// It is in the mirror afterwards.
    pub(super) async fn head_of(&self, change: &Change) -> Result<String> {
        let forge = self.engine.forge(self.repo);
        match change.number {
            Some(number) => Ok(forge.pull_head(number).await?),
            None => Ok(forge
                .fetch(&self.golden.base.mirror, &change.version)
                .await
                .map(|()| change.version.clone())?),
        }
    }

    pub(super) async fn merge_into_base(&self, change: &Change) -> Result<Build> {
        self.merge(&self.golden.base.commit, &self.head_of(change).await?).await
    }
}
