//! What the use cases share, and its start and end.

use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forq_forge::github::GitHubForge;
use forq_forge::{Forge, LocalForge, Mirror};
use forq_sandbox::local::{LocalConfig, LocalSandbox};
use forq_sandbox::{Command, Sandbox};
use forq_shared::{Repo, RepoId};
use forq_store::Store;
use tokio::sync::{Notify, OnceCell};

use crate::auth::Keyring;
use crate::feeds::Feeds;
use crate::github::GitHub;
use crate::golden::Goldens;
use crate::model::{KeyFile, Model};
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
    pub(crate) feeds: Feeds,
    pub(crate) workers: Workers,
    /// Opened on first use: listing issues needs no sandbox.
    sandbox: OnceCell<Box<dyn Sandbox>>,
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
            feeds: Feeds::default(),
            workers: Workers::default(),
            sandbox: OnceCell::new(),
            settings,
            owner_token,
            store,
        }));
        engine.load_github_app().await?;
        engine.fail_abandoned_runs().await?;
        Ok(engine)
    }

    pub(crate) async fn sandbox(&self) -> Result<&dyn Sandbox> {
        let open = async || {
            let Settings { data_dir, key_file, env, limits, .. } = &self.settings;
            let key_folder = key_file.as_ref().map(KeyFile::folder).map(Into::into);
            let probes = forq_suite::PROBES
                .iter()
                .map(|(path, content)| ((*path).to_owned(), (*content).to_owned()));
            let config = LocalConfig {
                root: data_dir.join("sandbox"),
                guest_program: std::env::current_exe().map_err(forq_sandbox::Error::from)?,
                host_env: env.clone(),
                private_dirs: std::env::home_dir()
                    .into_iter()
                    .chain([data_dir.clone()])
                    .chain(key_folder)
                    .collect(),
                programs: self
                    .runtimes()
                    .all()
                    .filter(|agent| !agent.is_forq())
                    .map(|agent| agent.executable().to_owned())
                    .collect(),
                tools: probes.collect(),
                limits: *limits,
            };
            Ok::<Box<dyn Sandbox>, Error>(Box::new(LocalSandbox::open(&config)?))
        };
        Ok(self.sandbox.get_or_try_init(open).await?.as_ref())
    }

    /// Forks a fork, and runs in it what every run needs.
    pub async fn check_sandbox(&self) -> Result<()> {
        let mut blank = self.sandbox().await?.blank().await?;
        blank.write("probe", Vec::new()).await?;
        let mut fork = blank.seal().await?.fork().await?;
        let (exit, output) =
            fork.capture(Command::shell("rm probe && git --version && forq --version")).await?;
        if exit.succeeded() {
            return Ok(());
        }
        let remedy = "A fork needs `sh`, coreutils and git on PATH, and forq's own binary, readable by every user.";
        Err(forq_sandbox::Error::Unusable { cause: output.errors(), remedy }.into())
    }

    /// Hands the runs of a server or a batch back to the queue, aborts a command's own, and removes their forks.
    pub async fn shutdown(&self) {
        self.workers.stop().await;
        self.feeds.close();
        if let Some(sandbox) = self.sandbox.get() {
            sandbox.settle().await;
        }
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
