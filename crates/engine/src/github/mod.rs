//! Working as a GitHub App. Pages read only the copy that is kept here.

mod asks;
mod feedback;
pub mod follow_up;
mod hold;
mod inbox;
pub mod inert;
mod installations;
mod outbox;
mod poll;
mod publish;
mod pull_text;
mod settings;
mod setup;
mod status;
mod walk;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use forq_forge::github::{App, AppInfo, Credentials, Remote};
use forq_shared::{IssueNumber, Repo, RepoId};
use tokio::sync::{Notify, OwnedMutexGuard};
use tokio::time::Instant;

pub use inbox::Webhook;
pub use settings::GitHubSettings;

use crate::engine::lock;
use crate::{Engine, Error, Result};

/// The name of the stored credentials.
const APP_SECRET: &str = "github-app";

#[derive(Default)]
pub struct GitHub {
    app: Mutex<Option<Arc<App>>>,
    /// From the latest poll.
    pub info: Mutex<Option<AppInfo>>,
    /// Why the App or its installations could not be read.
    pub problem: Mutex<Option<String>>,
    /// Accounts that have installed the App, and may not use this forq.
    pub refused_accounts: Mutex<Vec<String>>,

    due: Mutex<Due>,
    has_due: Notify,
    has_delivery: Notify,
    pub has_write: Notify,
    /// By path, of what has been read and dealt with.
    etags: Mutex<HashMap<String, String>>,
    /// When each issue's last edit reached GitHub. A copy that was asked for before then must not
    /// be stored after it, so this stays locked while either is stored.
    edited: tokio::sync::Mutex<HashMap<(RepoId, IssueNumber), Instant>>,
    /// A webhook and a poll may bring the same request at once.
    obeying: Turns,
    /// So that two runs cannot both take the last place for a pull request.
    publishing: Turns,
}

/// One at a time in each repository.
#[derive(Default)]
struct Turns(Mutex<HashMap<RepoId, Arc<tokio::sync::Mutex<()>>>>);

impl Turns {
    async fn take(&self, repo: &RepoId) -> OwnedMutexGuard<()> {
        let turn = lock(&self.0).entry(repo.clone()).or_default().clone();
        turn.lock_owned().await
    }
}

/// What to poll without waiting for the interval.
#[derive(Default)]
struct Due {
    everything: bool,
    repos: HashSet<RepoId>,
    pushed: HashSet<RepoId>,
}

impl GitHub {
    pub fn app(&self) -> Result<Arc<App>> {
        lock(&self.app).clone().ok_or(Error::NoGitHub)
    }

    pub fn poll_everything(&self) {
        lock(&self.due).everything = true;
        self.has_due.notify_one();
    }

    pub fn poll_soon(&self, repo: &RepoId) {
        lock(&self.due).repos.insert(repo.clone());
        self.has_due.notify_one();
    }
}

impl Engine {
    /// The environment's, or else the stored one.
    pub(crate) async fn load_github_app(&self) -> Result<()> {
        let credentials =
            match (&self.settings.github.credentials, self.store.secret(APP_SECRET).await?) {
                (Some(given), _) => Some(given.clone()),
                // The settings page must stay within reach, to mend this.
                (None, stored) => stored.and_then(|sealed| {
                    let stored = self.vault.unseal::<Credentials>(APP_SECRET, &sealed);
                    stored
                        .inspect_err(|error| *lock(&self.github.problem) = Some(error.to_string()))
                        .ok()
                }),
            };
        let GitHubSettings { hosts, write_gap, .. } = &self.settings.github;
        let app = credentials
            .map(|credentials| App::new(hosts.clone(), credentials, *write_gap))
            .transpose()?;
        *lock(&self.github.app) = app.map(Arc::new);
        *lock(&self.github.info) = None;
        lock(&self.github.etags).clear();
        self.github.poll_everything();
        Ok(())
    }

    /// With `None`, the stored App is forgotten.
    pub(crate) async fn store_github_app(&self, credentials: Option<&Credentials>) -> Result<()> {
        match credentials {
            Some(credentials) => {
                self.store.put_secret(APP_SECRET, self.vault.seal(APP_SECRET, credentials)?).await?
            }
            None => {
                self.store.remove_secret(APP_SECRET).await?;
                self.store.set_installed_repos(&[]).await?;
            }
        }
        *lock(&self.github.problem) = None;
        self.load_github_app().await
    }

    pub(crate) fn remote(&self, repo: &Repo) -> Result<Remote> {
        let installation = repo.installation_id.ok_or(forq_forge::Error::NotInstalled)?;
        Ok(self.github.app()?.remote(installation, &repo.full_name))
    }

    /// For a server, until it stops. Each part goes on from what is stored.
    pub(crate) async fn attend_to_github(self) {
        tokio::join!(
            Box::pin(self.keep_polling()),
            Box::pin(self.keep_handling_webhooks()),
            Box::pin(self.keep_writing()),
            Box::pin(self.keep_statuses_current())
        );
    }
}

/// Whether the same work may succeed later, so that it must not be dropped.
fn is_passing(error: &Error) -> bool {
    match error {
        Error::Forge(error) => error.is_passing(),
        error => matches!(error, Error::Store(forq_store::Error::Database(_))),
    }
}

/// How long GitHub's rate limit holds.
fn limit_of(error: &Error) -> Option<std::time::Duration> {
    match error {
        Error::Forge(forq_forge::Error::GitHub(forq_forge::github::GitHubError::Limited(wait))) => {
            Some(*wait)
        }
        _ => None,
    }
}
