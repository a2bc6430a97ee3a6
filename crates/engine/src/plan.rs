//! Works out what a run starts from, and how the repository is built and tested.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use forq_config::{FILE_NAMES, RepoFiles, Resolution};
use forq_forge::plumbing::Entry;
use forq_forge::{FileMode, RepoPath};
use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{ActionsConfig, ForqConfig, FundingConfig, Recipe, Repo};
use forq_store::{Budgets, Money};
use serde::{Deserialize, Serialize};

use crate::base::Base;
use crate::{Engine, Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub base_commit: String,
    pub golden: GoldenPlan,
    pub actions: ActionsConfig,
    pub funding: FundingConfig,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct GoldenPlan {
    /// The base's branch.
    pub branch: Option<String>,
    pub recipe: Recipe,
}

impl Plan {
    pub async fn new(base: &Base, branch: Option<String>, config: &ForqConfig) -> Result<Self> {
        let recipe = forq_config::recipe(config, &files_for_detection(base).await?)?;
        let (actions, funding) = (config.actions.clone(), config.funding.clone());
        Ok(Self {
            base_commit: base.commit.clone(),
            golden: GoldenPlan { branch, recipe },
            actions,
            funding,
        })
    }
}

async fn files_for_detection(base: &Base) -> Result<RepoFiles> {
    let paths = base.paths();
    let wanted = forq_config::wanted_files(&paths);
    let wanted = base.read(wanted.iter().map(|path| RepoPath::from(path.as_str()))).await?;
    let texts = wanted.iter().filter_map(|(path, file)| {
        Some((
            path.text().into_owned(),
            String::from_utf8_lossy(&file.as_ref()?.content).into_owned(),
        ))
    });
    Ok(RepoFiles { paths, contents: texts.collect() })
}

/// `forq.yml` counts only on the default branch, where only maintainers can change it.
pub struct ConfigFile {
    pub base: Arc<Base>,
    /// Its path and its content.
    pub found: Option<(String, Vec<u8>)>,
}

impl ConfigFile {
    pub fn entry(&self) -> Option<&Entry> {
        self.base.entry(&self.found.as_ref()?.0.as_str().into())
    }

    pub fn parse(&self) -> Result<Resolution> {
        if self.entry().is_some_and(|entry| entry.mode == FileMode::Symlink) {
            return Err(Error::BadRequest(
                "forq.yml is a symbolic link. Commit it as a plain file.".to_owned(),
            ));
        }
        let parsed = self.found.as_ref().map(|(_, bytes)| Resolution::of_file(bytes));
        Ok(parsed.transpose()?.unwrap_or_default())
    }
}

impl Engine {
    pub(crate) async fn base_at_tip(&self, repo: &Repo, branch: &str) -> Result<Arc<Base>> {
        let forge = self.forge(repo);
        self.base(&repo.id, forge.as_ref(), &forge.tip(branch).await?).await
    }

    pub(crate) async fn config_file(&self, repo: &Repo) -> Result<ConfigFile> {
        let base = self.base_at_tip(repo, &repo.default_branch).await?;
        Ok(ConfigFile { found: base.read_first(FILE_NAMES).await?, base })
    }

    /// The commit that fixes start from. It also fills in the branch of `config`.
    async fn golden_base(
        &self,
        repo: &Repo,
        file: &ConfigFile,
        config: &mut ForqConfig,
    ) -> Result<Arc<Base>> {
        let branch = config.golden.branch.get_or_insert_with(|| repo.default_branch.clone());
        if *branch == repo.default_branch {
            return Ok(file.base.clone());
        }
        self.base_at_tip(repo, branch).await
    }

    /// The plan for the repository as it stands now.
    pub(crate) async fn current_plan(&self, repo: &Repo) -> Result<Plan> {
        let file = self.config_file(repo).await?;
        let mut config = file.parse()?.config;
        let base = self.golden_base(repo, &file, &mut config).await?;
        Plan::new(&base, config.golden.branch.clone(), &config).await
    }

    /// Takes `resolution` as far towards a plan as it goes, and gives the commit of that plan.
    pub(crate) async fn resolve(
        &self,
        repo: &Repo,
        file: &ConfigFile,
        resolution: &mut Resolution,
    ) -> Result<String> {
        resolution.cap(self.settings.caps());
        let base = self.golden_base(repo, file, &mut resolution.config).await?;
        resolution.detect(&files_for_detection(&base).await?)?;
        Ok(base.commit.clone())
    }

    /// The operator's limits cap the repository's.
    pub(crate) fn budgets(&self, funding: &FundingConfig) -> Budgets {
        let (max_run, whole_day) = (self.settings.max_run, self.settings.max_day);
        Budgets {
            run: Money::from_usd(funding.run_usd).min(max_run),
            day: Money::from_usd(funding.day_usd).min(whole_day),
            whole_day,
        }
    }
}

/// `forq.yml` as the user has it now, committed or not.
pub fn working_tree_config(root: &Path) -> Result<ForqConfig> {
    let Some(path) = FILE_NAMES.iter().map(|name| root.join(name)).find(|path| path.is_file())
    else {
        return Ok(ForqConfig::default());
    };
    let mut bytes = Vec::new();
    let read = std::fs::File::open(&path)
        .and_then(|file| file.take(MAX_CONFIG_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| Error::BadRequest(format!("cannot read {}: {error}", path.display())))?;
    Ok(forq_config::parse(&bytes)?)
}
