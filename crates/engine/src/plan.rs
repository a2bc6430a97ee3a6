//! Works out what a run starts from, and how the repository is built and tested.

use std::sync::Arc;

use forq_config::{ConfigError, RepoFiles, Resolution};
use forq_forge::plumbing::Entry;
use forq_forge::{FileMode, RepoPath};
use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{ActionsConfig, ConfigSource, ForqConfig, FundingConfig, Recipe, Repo};
use forq_store::{Budgets, Money};
use serde::{Deserialize, Serialize};

use crate::base::Base;
use crate::{Engine, Result};

const DEFAULT_PORT: u16 = 3000;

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
    /// Whether a generation can do without a new install, as long as no manifest changes.
    pub installs_from_manifests: bool,
    pub app: Option<App>,
}

/// How the application is started.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct App {
    pub start: String,
    pub port: u16,
}

impl Plan {
    pub async fn new(base: &Base, branch: Option<String>, config: &ForqConfig) -> Result<Self> {
        let files = files_for_detection(base).await?;
        let recipe = forq_config::recipe(config, &files)?;
        let port = config.golden.port.unwrap_or(DEFAULT_PORT);
        let app = forq_config::start_command(config, &files).map(|start| App { start, port });
        let installs_from_manifests = forq_config::installs_from_manifests(config, &files);
        let (actions, funding) = (config.actions.clone(), config.funding.clone());
        Ok(Self {
            base_commit: base.commit.clone(),
            golden: GoldenPlan { branch, recipe, installs_from_manifests, app },
            actions,
            funding,
        })
    }
}

pub async fn files_for_detection(base: &Base) -> Result<RepoFiles> {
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
    /// Its path and its content, which is left unread if it is too large.
    pub found: Option<(String, Vec<u8>)>,
    pub source: ConfigSource,
    is_too_large: bool,
}

impl ConfigFile {
    async fn read(base: Arc<Base>) -> Result<Self> {
        let name = forq_config::meant_file(base.files().map(RepoPath::text)).map(String::from);
        let entry = name.as_deref().and_then(|name| base.entry(&name.into()));
        let read = async || match name.as_deref().zip(entry) {
            Some((_, entry)) if base.mirror.is_larger(entry, MAX_CONFIG_BYTES).await? => {
                Result::Ok(None)
            }
            _ => Ok(Some(base.read_first(name.as_deref().as_slice()).await?.unwrap_or_default().1)),
        };
        let bytes = base.config.get_or_try_init(read).await?.clone();
        let is_too_large = bytes.is_none();
        let source = if name.is_some() { ConfigSource::File } else { ConfigSource::Default };
        Ok(Self {
            found: name.map(|name| (name, bytes.unwrap_or_default())),
            source,
            is_too_large,
            base,
        })
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.base.entry(&self.found.as_ref()?.0.as_str().into())
    }

    pub fn parse(&self) -> Result<Resolution> {
        let Some((name, bytes)) = &self.found else { return Ok(Resolution::default()) };
        forq_config::check_name(name)?;
        if self.entry().is_some_and(|entry| entry.mode == FileMode::Symlink) {
            return Err(ConfigError::NotAFile.into());
        }
        if self.is_too_large {
            return Err(ConfigError::TooLarge.into());
        }
        Ok(Resolution::of_file(bytes)?)
    }
}

impl Engine {
    pub(crate) async fn base_at_tip(&self, repo: &Repo, branch: &str) -> Result<Arc<Base>> {
        let forge = self.forge(repo);
        self.base(&repo.id, forge.as_ref(), &forge.tip(branch).await?).await
    }

    pub(crate) async fn config_file(&self, repo: &Repo) -> Result<ConfigFile> {
        let mut file =
            ConfigFile::read(self.base_at_tip(repo, &repo.default_branch).await?).await?;
        if file.found.is_none()
            && let Some(yaml) = self.store.stored_config(&repo.id).await?
        {
            (file.found, file.source) =
                (Some(("forq.yml".to_owned(), yaml.into())), ConfigSource::Stored);
        }
        Ok(file)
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

    /// For what needs no test command.
    pub(crate) async fn current_config(&self, repo: &Repo) -> Result<ForqConfig> {
        Ok(self.config_file(repo).await?.parse()?.config)
    }

    /// The plan for the repository as it stands now, or as it last was if its tip does not build.
    pub(crate) async fn current_plan(&self, repo: &Repo) -> Result<Plan> {
        let plan = self.plan_at_tip(repo).await?;
        let failed = self
            .store
            .golden_target(&repo.id)
            .await?
            .filter(|it| it.error.is_some() && it.commit == plan.base_commit);
        let Some(healthy) = failed.and_then(|it| it.healthy) else { return Ok(plan) };
        // A commit that was pushed away must not come back in a fix's branch.
        let mirror = self.mirror(&repo.id);
        if !mirror.descends(&plan.base_commit, &healthy.commit).await {
            return Ok(plan);
        }
        let (base, config) =
            (Base::in_mirror(mirror, &healthy.commit).await?, self.current_config(repo).await?);
        let earlier = Plan::new(&base, plan.golden.branch.clone(), &config).await.ok();
        Ok(earlier.filter(|it| it.golden.recipe == healthy.recipe).unwrap_or(plan))
    }

    pub(crate) async fn plan_at_tip(&self, repo: &Repo) -> Result<Plan> {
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
