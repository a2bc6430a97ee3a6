//! Where forks run: on this machine, or on boxd once there is a key.

use std::sync::{Arc, Mutex};

use forq_boxd::{Client, DEFAULT_BASE_URL};
use forq_sandbox::boxd::{BoxdConfig, BoxdSandbox};
use forq_sandbox::local::{LocalConfig, LocalSandbox};
use forq_sandbox::{Command, Sandbox};
use forq_shared::{BoxdKey, KeySource};

use crate::engine::lock;
use crate::model::KeyFile;
use crate::{Engine, Error, Result};

pub const BOXD_SECRET: &str = "boxd-key";
/// Under a machine limit, runs get one share of it and previews another. Each run can then always
/// have the two forks that it may need at once.
const SHARES: usize = 3;

#[derive(Clone, Default)]
pub enum Choice {
    #[default]
    Local,
    Boxd(BoxdKey, KeySource),
    /// The operator chose boxd, so nothing runs here in its place.
    Undecryptable,
}

#[derive(Default)]
pub struct Backend {
    choice: Choice,
    /// Opened on first use: listing issues needs no sandbox.
    opened: Option<Arc<dyn Sandbox>>,
}

pub fn connect(BoxdKey { key, base_url }: &BoxdKey) -> Result<Client> {
    Ok(Client::new(base_url.as_deref().unwrap_or(DEFAULT_BASE_URL), key)?)
}

impl Engine {
    pub(crate) async fn load_backend(&self) -> Result<()> {
        let choice = match (&self.settings.boxd, self.store.secret(BOXD_SECRET).await?) {
            (Some(key), _) => Choice::Boxd(key.clone(), KeySource::Environment),
            (None, Some(sealed)) => match self.vault.unseal(BOXD_SECRET, &sealed) {
                Ok(key) => Choice::Boxd(key, KeySource::Stored),
                Err(_) => Choice::Undecryptable,
            },
            (None, None) => Choice::Local,
        };
        *lock(&self.backend) = Backend { choice, opened: None };
        Ok(())
    }

    pub(crate) fn backend_choice(&self) -> Choice {
        lock(&self.backend).choice.clone()
    }

    pub fn uses_boxd(&self) -> bool {
        !matches!(lock(&self.backend).choice, Choice::Local)
    }

    pub(crate) fn sandbox(&self) -> Result<Arc<dyn Sandbox>> {
        let mut backend = lock(&self.backend);
        let sandbox = match (&backend.opened, &backend.choice) {
            (Some(opened), _) => opened.clone(),
            (None, Choice::Local) => self.local_sandbox()?,
            (None, Choice::Boxd(key, _)) => self.boxd_sandbox(key)?,
            (None, Choice::Undecryptable) => return Err(Error::Undecryptable),
        };
        Ok(backend.opened.insert(sandbox).clone())
    }

    pub(crate) fn local_sandbox(&self) -> Result<Arc<dyn Sandbox>> {
        let settings = &self.settings;
        let key_folder = settings.key_file.as_ref().map(KeyFile::folder).map(Into::into);
        let private = [std::env::home_dir(), Some(settings.data_dir.clone()), key_folder];
        Ok(Arc::new(LocalSandbox::open(&LocalConfig {
            root: settings.data_dir.join("sandbox"),
            guest_program: std::env::current_exe().map_err(forq_sandbox::Error::from)?,
            host_env: settings.env.clone(),
            private_dirs: private.into_iter().flatten().collect(),
            programs: self.agent_programs(),
            tools: probes(),
            limits: settings.limits,
        })?))
    }

    fn boxd_sandbox(&self, key: &BoxdKey) -> Result<Arc<dyn Sandbox>> {
        let settings = &self.settings;
        Ok(Arc::new(BoxdSandbox::open(BoxdConfig {
            client: connect(key)?,
            root: settings.data_dir.join("boxd"),
            guest_program: std::env::current_exe().map_err(forq_sandbox::Error::from)?,
            host_env: settings.env.clone(),
            image: settings.boxd_snapshot.clone(),
            programs: self.agent_programs(),
            tools: probes(),
            limits: settings.limits,
        })?))
    }

    fn agent_programs(&self) -> Vec<String> {
        let registry = self.runtimes();
        registry.all().filter(|it| !it.is_forq()).map(|it| it.executable().to_owned()).collect()
    }

    /// How many runs, or previews, may go at once, if the operator allows `wanted`.
    pub(crate) fn within_machine_limit(&self, wanted: usize) -> usize {
        let limit = self.uses_boxd().then(|| self.sandbox().ok()?.most_forks()).flatten();
        limit.map_or(wanted, |limit| wanted.min(limit / SHARES).max(1))
    }

    /// Says what was seen to work.
    pub async fn check_sandbox(&self) -> Result<String> {
        if let Choice::Boxd(key, _) = self.backend_choice() {
            // A machine for each look would cost money.
            return Ok(format!("boxd takes the key of {}", connect(&key)?.account().await?.name));
        }
        let mut blank = self.sandbox()?.blank().await?;
        blank.write("probe", Vec::new()).await?;
        let mut fork = blank.seal().await?.fork().await?;
        let (exit, output) =
            fork.capture(Command::shell("rm probe && git --version && forq --version")).await?;
        if exit.succeeded() {
            return Ok("bubblewrap and overlayfs can fork a fork".to_owned());
        }
        let remedy = "A fork needs `sh`, coreutils and git on PATH, and forq's own binary, readable by every user.";
        Err(forq_sandbox::Error::Unusable { cause: output.errors(), remedy }.into())
    }
}

/// Waits until the forks that were dropped are gone.
pub async fn settle(backend: &Mutex<Backend>) {
    let opened = lock(backend).opened.clone();
    if let Some(sandbox) = opened {
        sandbox.settle().await;
    }
}

fn probes() -> Vec<(String, String)> {
    forq_suite::PROBES
        .iter()
        .map(|(path, content)| ((*path).to_owned(), (*content).to_owned()))
        .collect()
}
