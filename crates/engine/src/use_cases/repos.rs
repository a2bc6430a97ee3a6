use std::path::Path;

use forq_config::Resolution;
use forq_forge::LocalForge;
use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{
    ConfigProblem, ForgeKind, Repo, RepoDetail, RepoId, RepoTotals, ResolvedForqConfig, head,
};
use forq_store::NewRepo;

use crate::digest::digest;
use crate::plan::ConfigFile;
use crate::{Caller, Engine, Error, Result};

impl Caller {
    /// Adding a repository again only updates its default branch.
    pub async fn add_repo(&self, path: &Path) -> Result<Repo> {
        self.may_operate(Some(&format!("added the repository at `{}`", path.display()))).await?;
        self.engine.register(&LocalForge::discover(path).await?).await
    }

    pub async fn list_repos(&self) -> Result<Vec<Repo>> {
        let mut repos = self.engine.store.repos().await?;
        repos.retain(|repo| self.sees(&repo.id));
        Ok(repos)
    }

    pub async fn get_repo(&self, id: &RepoId) -> Result<RepoDetail> {
        let repo = self.may_read(id).await?;
        // A repository that has moved still has its issues and runs to show.
        let branches = self.engine.forge(&repo).branches().await.unwrap_or_default();
        let base = self.engine.base_at_tip(&repo, &repo.default_branch).await.ok();
        let language = base.and_then(|base| base.language()).map(str::to_owned);
        Ok(RepoDetail { repo, branches, topics: Vec::new(), language })
    }

    /// Unlike [`Self::get_repo`], it asks nothing of git.
    pub async fn find_repo(&self, id: &RepoId) -> Result<Repo> {
        self.may_read(id).await
    }

    pub async fn get_totals(&self, id: &RepoId) -> Result<RepoTotals> {
        Ok(self.engine.store.repo_totals(&self.may_read(id).await?.id).await?)
    }

    /// Fails if `forq.yml` does not parse.
    pub async fn get_config(&self, id: &RepoId) -> Result<ResolvedForqConfig> {
        let repo = self.may_read(id).await?;
        let file = self.engine.config_file(&repo).await?;
        Ok(self.engine.explain(&repo, &file, file.parse()?).await)
    }

    /// A `forq.yml` that does not parse comes with its `problem`, and with no `values`.
    pub async fn review_config(&self, id: &RepoId) -> Result<ResolvedForqConfig> {
        let repo = self.may_read(id).await?;
        let file = self.engine.config_file(&repo).await?;
        Ok(match file.parse() {
            Ok(resolution) => self.engine.explain(&repo, &file, resolution).await,
            Err(error) => unresolved(&repo, &file, Some(error)),
        })
    }
}

fn unresolved(repo: &Repo, file: &ConfigFile, problem: Option<Error>) -> ResolvedForqConfig {
    let text = |bytes| head(&forq_config::text(bytes), MAX_CONFIG_BYTES).to_owned();
    ResolvedForqConfig {
        repo_id: repo.id.clone(),
        source: file.source,
        path: file.entry().and(file.found.as_ref()).map(|(path, _)| path.clone()),
        sha: file.entry().map(|entry| entry.id.clone()),
        commit: file.base.commit.clone(),
        config: Default::default(),
        values: Vec::new(),
        raw: file.found.as_ref().map(|(_, bytes)| text(bytes)),
        problem: problem
            .map(|error| ConfigProblem { message: error.to_string(), line: error.config_line() }),
    }
}

impl Engine {
    async fn explain(
        &self,
        repo: &Repo,
        file: &ConfigFile,
        mut resolution: Resolution,
    ) -> ResolvedForqConfig {
        let unplanned = self.resolve(repo, file, &mut resolution).await.err();
        let agents = self.runtimes();
        let problem =
            resolution.check_agents(|id| agents.get(id)).err().map(Error::from).or(unplanned);
        ResolvedForqConfig {
            values: resolution.values(),
            config: resolution.config,
            ..unresolved(repo, file, problem)
        }
    }

    pub(crate) async fn register(&self, forge: &LocalForge) -> Result<Repo> {
        let (id, name) = identify(forge);
        let not_text = || {
            Error::BadRequest(format!(
                "the path {} is not valid UTF-8. Rename the folder.",
                forge.root().display()
            ))
        };
        let location = forge.root().to_str().ok_or_else(not_text)?.to_owned();
        let default_branch = forge.default_branch().await?;
        Ok(self
            .store
            .put_repo(NewRepo { id, name, forge: ForgeKind::Local, location, default_branch })
            .await?)
    }
}

/// A local repository's id and name, both from its path.
pub fn identify(forge: &LocalForge) -> (RepoId, String) {
    let folder = forge.root().file_name().unwrap_or_default().to_string_lossy();
    let name = folder.strip_suffix(".git").filter(|name| !name.is_empty()).unwrap_or(&folder);
    let readable: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' })
        .take(40)
        .collect();
    let id =
        format!("{}-{}", readable.trim_matches('-'), digest(&[&forge.root().to_string_lossy()], 8));
    (id.trim_start_matches('-').into(), name.to_owned())
}
