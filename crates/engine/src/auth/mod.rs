//! Who may use the engine. Every use case is a method of [`Caller`], so none is reachable without
//! a credential.

mod asking;
mod audit;
mod credentials;
mod owner;
mod permissions;
mod renewal;
mod sign_in;
mod tokens;

use std::sync::Arc;

use forq_forge::github::User;
use forq_shared::{GitHubActor, RepoId, Session};
use forq_store::Access;

pub use credentials::Keyring;
pub(crate) use owner::read_or_create;
pub use owner::stored_owner_token;

use crate::Engine;
use crate::engine::lock;

const OWNER: &str = "owner";
/// Who asks for what forq does by itself.
pub(crate) const FORQ: &str = "forq";

#[derive(Clone)]
pub struct Caller {
    pub(crate) engine: Engine,
    pub(crate) idempotency_key: Option<String>,
    /// Whose sessions, API tokens and idempotency keys it has.
    pub(crate) holder: String,
    role: Role,
    /// The hash of the session or API token that it came with, which can end.
    credential: Option<String>,
}

#[derive(Clone)]
enum Role {
    Operator,
    User(Arc<Access>),
}

impl Caller {
    fn new(engine: &Engine, holder: String, role: Role) -> Self {
        Self { engine: engine.clone(), idempotency_key: None, holder, role, credential: None }
    }

    pub(crate) fn login(&self) -> &str {
        self.access().map_or(OWNER, |access| &access.actor.login)
    }

    pub fn is_operator(&self) -> bool {
        matches!(self.role, Role::Operator)
    }

    /// `None` for the operator, whom nothing limits.
    fn access(&self) -> Option<&Access> {
        match &self.role {
            Role::Operator => None,
            Role::User(access) => Some(access),
        }
    }

    pub async fn session(&self) -> crate::Result<Session> {
        let (user, installation_ids) = match self.access() {
            Some(access) => (access.actor.clone(), access.installations.clone()),
            None => {
                let repos = self.engine.store.repos().await?;
                let ids = repos.iter().filter_map(|repo| repo.installation_id);
                (actor(OWNER), Vec::from_iter(std::collections::BTreeSet::from_iter(ids)))
            }
        };
        let page = lock(&self.engine.github.info).as_ref().and_then(|app| app.html_url.clone());
        Ok(Session {
            authenticated: true,
            user: Some(user),
            installation_ids,
            app_install_url: page.map(|page| format!("{page}/installations/new")),
            boxd_connected: self.engine.uses_boxd() && self.boxd_status().await.connected,
        })
    }
}

impl Engine {
    /// For commands that need no server: whoever can open the data folder owns it.
    pub fn operator(&self) -> Caller {
        Caller::new(self, self.keyring.owner.clone(), Role::Operator)
    }

    /// For someone on GitHub who has just been found to have write access to this repository.
    pub(crate) fn writer(&self, user: &User, repo: &RepoId) -> Caller {
        let holder = user.id.map_or_else(|| format!("writer-{}", user.login), person_id);
        self.writing_as(holder, &user.login, repo)
    }

    pub(crate) fn itself(&self, repo: &RepoId) -> Caller {
        self.writing_as(FORQ.to_owned(), FORQ, repo)
    }

    fn writing_as(&self, holder: String, login: &str, repo: &RepoId) -> Caller {
        let access = Access {
            actor: actor(login),
            installations: Vec::new(),
            readable: [repo.clone()].into(),
            writable: [repo.clone()].into(),
        };
        Caller::new(self, holder, Role::User(Arc::new(access)))
    }
}

fn person_id(on_github: u64) -> String {
    format!("github-{on_github}")
}

fn actor(login: &str) -> GitHubActor {
    GitHubActor { login: login.to_owned(), avatar_url: None, html_url: None }
}

/// 64 hex digits, with 244 random bits.
fn random_secret() -> String {
    format!("{}{}", uuid::Uuid::new_v4().simple(), uuid::Uuid::new_v4().simple())
}
