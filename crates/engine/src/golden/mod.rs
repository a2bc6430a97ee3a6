//! Goldens: a base with its dependencies installed and built, and its suite's baseline.

mod build;
mod checkout;
mod installs;
mod lineage;
pub mod setup;
pub mod sync;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use forq_forge::Forge;
use forq_sandbox::Snapshot;
use forq_shared::{GoldenStatus, Recipe, RepoId, short_sha};
use forq_store::{GoldenTarget, Healthy};

pub use self::build::Builder;
pub use self::checkout::Lab;
use crate::base::Base;
use crate::engine::lock;
use crate::log::Log;
use crate::patch::Roles;
use crate::plan::GoldenPlan;
use crate::proof::{Flakiness, TestRun};
use crate::{Engine, Error, Result};

pub struct Golden {
    pub name: String,
    pub repo_id: RepoId,
    pub base: Arc<Base>,
    pub recipe: Recipe,
    pub roles: Roles,
    pub snapshot: Arc<dyn Snapshot>,
    pub baseline: TestRun,
    pub flakiness: tokio::sync::Mutex<Flakiness>,
    /// People's pull requests, merged into it. Each run of a batch tries the same ones.
    pub merged_pulls: crate::backlog::Builds,
}

/// The base and the golden that each repository used last.
#[derive(Default)]
pub struct Goldens {
    bases: Mutex<HashMap<RepoId, Arc<Base>>>,
    latest: Mutex<HashMap<RepoId, Arc<Slot>>>,
    /// The last tip for which a sync was started unasked.
    tried: Mutex<HashMap<RepoId, String>>,
    /// Likewise, the last commit that was looked at for a sweep.
    pub swept: Mutex<HashMap<RepoId, String>>,
    /// A branch has moved.
    pub pushes: tokio::sync::Notify,
}

/// Locked while a golden is built, so that runs which start together share one install.
type Slot = tokio::sync::Mutex<Option<Arc<Golden>>>;

impl Goldens {
    /// Stops holding a golden, so that it can be removed once no run uses it.
    pub fn let_go(&self, repo: &RepoId, name: &str) {
        if let Some(mut latest) = lock(&self.latest).get(repo).and_then(|slot| slot.try_lock().ok())
        {
            latest.take_if(|golden| golden.name == name);
        }
    }
}

impl Engine {
    pub(crate) async fn base(
        &self,
        repo: &RepoId,
        forge: &dyn Forge,
        commit: &str,
    ) -> Result<Arc<Base>> {
        if let Some(base) = lock(&self.goldens.bases).get(repo).filter(|base| base.commit == commit)
        {
            return Ok(base.clone());
        }
        let base = Arc::new(Base::load(forge, self.mirror(repo), commit).await?);
        lock(&self.goldens.bases).insert(repo.clone(), base.clone());
        Ok(base)
    }

    pub(crate) async fn golden(
        &self,
        repo: &RepoId,
        base: Arc<Base>,
        plan: &GoldenPlan,
        log: &Log,
    ) -> Result<Arc<Golden>> {
        self.open_golden(Builder::new(self, repo, base, plan, log).await?, false).await
    }

    /// One for some other commit, which does not become the repository's.
    pub(crate) async fn golden_aside(
        &self,
        repo: &RepoId,
        base: Arc<Base>,
        plan: &GoldenPlan,
        log: &Log,
    ) -> Result<Arc<Golden>> {
        let builder =
            Builder { is_aside: true, ..Builder::new(self, repo, base, plan, log).await? };
        builder.open(false).await.map(Arc::new)
    }

    /// With `afresh`, it is built from nothing even if there is one.
    async fn open_golden(&self, builder: Builder<'_>, afresh: bool) -> Result<Arc<Golden>> {
        let Builder { repo, base, plan, log, .. } = &builder;
        let slot = lock(&self.goldens.latest).entry((*repo).clone()).or_default().clone();
        let mut latest = slot.lock().await;
        let is_wanted = |golden: &&Arc<Golden>| {
            !afresh && golden.base.commit == base.commit && golden.recipe == plan.recipe
        };
        let held = latest.as_ref().filter(is_wanted).cloned();
        let is_new = held.is_none();
        let golden = match held {
            Some(golden) => golden,
            None => match builder.open(afresh).await {
                Ok(golden) => latest.insert(Arc::new(golden)).clone(),
                Err(error) => {
                    builder.record(State::Failed(&error)).await?;
                    return self.make_room().await.and(Err(error));
                }
            },
        };
        builder.record(State::Ready(&golden.name)).await?;
        let commit = short_sha(&golden.base.commit);
        log.info(format!("The golden is ready at {commit}. Baseline: {}", golden.baseline)).await;
        if is_new {
            self.make_room().await?;
        }
        Ok(golden)
    }
}

enum State<'a> {
    Building,
    Ready(&'a str),
    Failed(&'a Error),
}

impl Builder<'_> {
    async fn record(&self, state: State<'_>) -> Result<()> {
        if self.is_aside {
            return Ok(());
        }
        let GoldenPlan { branch, recipe, .. } = self.plan.clone();
        let (store, commit) = (&self.engine.store, self.base.commit.clone());
        let before = store.golden_target(self.repo).await?;
        let mut healthy = before.as_ref().and_then(|target| target.healthy.clone());
        let (status, name, error) = match state {
            State::Building if healthy.is_some() => (GoldenStatus::Syncing, "", None),
            State::Building => (GoldenStatus::Provisioning, "", None),
            State::Failed(error) => {
                (GoldenStatus::Error, "", Some(self.log.secrets.redact(&error.to_string())))
            }
            // A run that makes do with the old one must not hide that the new one has failed.
            State::Ready(name)
                if before.is_some_and(|it| it.error.is_some() && it.commit != commit)
                    && healthy.as_ref().is_some_and(|it| it.name == name) =>
            {
                return Ok(());
            }
            State::Ready(name) => {
                healthy = Some(Healthy {
                    name: name.to_owned(),
                    commit: commit.clone(),
                    recipe: recipe.clone(),
                });
                (GoldenStatus::Ready, name, None)
            }
        };
        let target = GoldenTarget { name: name.to_owned(), commit, branch, recipe, error, healthy };
        Ok(store.put_golden_target(self.repo, &target, status).await?)
    }
}
