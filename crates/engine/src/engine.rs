//! What the use cases share, and its start and end.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forq_forge::github::GitHubForge;
use forq_forge::{Forge, LocalForge, Mirror};
use forq_shared::{Repo, RepoId};
use forq_store::Store;
use tokio::sync::Notify;

use crate::auth::Keyring;
use crate::backend::{self, Backend};
use crate::feeds::Feeds;
use crate::github::GitHub;
use crate::golden::Goldens;
use crate::model::Model;
use crate::preview::Previews;
use crate::run::Holds;
use crate::triage::Indexes;
use crate::vault::Vault;
use crate::workers::Workers;
use crate::{Error, Result, Settings, stored_owner_token};

#[derive(Clone)]
pub struct Engine(Arc<Parts>);

pub struct Parts {
    pub(crate) settings: Settings,
    pub(crate) owner_token: String,
    pub(crate) store: Store,
    pub(crate) latest_model: Mutex<Option<Arc<Model>>>,
    pub(crate) vault: Vault,
    pub(crate) keyring: Keyring,
    pub(crate) github: GitHub,
    pub(crate) holds: Holds,
    pub(crate) goldens: Goldens,
    pub(crate) similar: Indexes,
    /// Issues have been written, imported or mirrored.
    pub(crate) arrivals: Notify,
    pub(crate) previews: Previews,
    pub(crate) feeds: Feeds,
    pub(crate) workers: Workers,
    pub(crate) backend: Mutex<Backend>,
}

impl Deref for Engine {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl Engine {
    pub async fn open(settings: Settings) -> Result<Self> {
        settings.create_data_dir()?;
        let owner_token = stored_owner_token(&settings)?;
        let store = match &settings.database_url {
            Some(url) => Store::open_url(url).await?,
            None => Store::open_file(&settings.data_dir.join("forq.db")).await?,
        };
        let vault = Vault::open(&settings.data_dir, &settings.env)?;
        let engine = Self(Arc::new(Parts {
            latest_model: Mutex::default(),
            keyring: Keyring::new(&settings, &vault, &owner_token)?,
            vault,
            github: GitHub::default(),
            holds: Holds::default(),
            goldens: Goldens::default(),
            similar: Indexes::default(),
            arrivals: Notify::new(),
            previews: Previews::default(),
            feeds: Feeds::default(),
            workers: Workers::default(),
            backend: Mutex::default(),
            settings,
            owner_token,
            store,
        }));
        engine.load_backend().await?;
        engine.load_github_app().await?;
        engine.fail_abandoned_runs().await?;
        Ok(engine)
    }

    /// Hands the runs of a server or a batch back to the queue, aborts a command's own, and removes their forks.
    pub async fn shutdown(&self) {
        self.workers.stop().await;
        self.previews.sleep_all().await;
        self.feeds.close();
        backend::settle(&self.backend).await;
    }

    pub(crate) async fn repo(&self, id: &RepoId) -> Result<Repo> {
        self.store.repo(id).await?.ok_or_else(|| Error::NoSuchRepo(id.clone()))
    }

    pub(crate) fn forge(&self, repo: &Repo) -> Box<dyn Forge> {
        match &repo.path {
            Some(path) => Box::new(LocalForge::at(path.into())),
            None => Box::new(GitHubForge::new(self.remote(repo).ok(), self.mirror(&repo.id))),
        }
    }

    pub(crate) fn mirror(&self, repo: &RepoId) -> Mirror {
        Mirror::at(self.settings.data_dir.join("mirrors").join(format!("{repo}.git")))
    }
}

/// The engine's mutexes guard plain maps, which a panic elsewhere cannot leave half-changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
