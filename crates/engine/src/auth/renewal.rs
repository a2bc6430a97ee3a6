//! Asks GitHub what each person may read and write, before its last answer lapses. No request
//! waits for that.

use std::time::Duration;

use forq_forge::github::oauth::{Profile, UserTokens};
use forq_forge::github::{App, AppInfo, GitHubError, Installation};
use forq_shared::GitHubActor;
use forq_store::{Access, User, github_repo_id};
use futures::StreamExt;

use crate::engine::lock;
use crate::workers::report;
use crate::{Engine, Error, Result, Settings};

const RENEWALS_AT_ONCE: usize = 4;

pub(super) fn access_time(settings: &Settings) -> Result<Duration> {
    const NAME: &str = "FORQ_ACCESS_TIME";
    let Some(value) = settings.env.get(NAME) else { return Ok(Duration::from_mins(15)) };
    let sensible = Duration::from_secs(1)..=Duration::from_hours(24);
    let time = humantime::parse_duration(value.trim()).ok().filter(|time| sensible.contains(time));
    time.ok_or_else(|| Error::BadSetting {
        name: NAME,
        value: value.clone(),
        expected: "a time from `1s` to `24h`",
    })
}

impl Engine {
    /// Access is renewed at a third of its time, which leaves room for ten more tries.
    pub(crate) async fn keep_access_current(&self) {
        let time = self.keyring.access_time;
        loop {
            report(self.renew_all(time / 3).await);
            tokio::time::sleep(time / 15).await;
        }
    }

    async fn renew_all(&self, older_than: Duration) -> Result<()> {
        let Ok(app) = self.github.app() else { return Ok(()) };
        let app = &*app;
        futures::stream::iter(self.store.users_to_confirm(older_than).await?)
            .for_each_concurrent(RENEWALS_AT_ONCE, |id| async move {
                if let Err(error) = self.renew(app, &id).await {
                    tracing::warn!("The access of {id} was not renewed: {error}");
                }
            })
            .await;
        Ok(())
    }

    async fn renew(&self, app: &App, id: &str) -> Result<()> {
        let Some(user) = self.store.user(id).await? else { return Ok(()) };
        let tokens: UserTokens = self.vault.unseal(id, &user.sealed_tokens)?;
        let asked =
            if tokens.has_expired() { None } else { Some(self.ask_for_access(app, &tokens).await) };
        let (_, access) = match asked {
            // A token can end before its time.
            None
            | Some(Err(Error::Forge(forq_forge::Error::GitHub(GitHubError::Refused {
                status: 401,
                ..
            })))) => {
                let Some(tokens) = self.refresh(app, &user, &tokens).await? else { return Ok(()) };
                self.ask_for_access(app, &tokens).await?
            }
            Some(asked) => asked?,
        };
        self.store.confirm_access(id, &access).await?;
        self.keyring.forget_recent();
        Ok(())
    }

    /// `None` if GitHub has ended the authorisation, which signs the person out.
    async fn refresh(
        &self,
        app: &App,
        user: &User,
        old: &UserTokens,
    ) -> Result<Option<UserTokens>> {
        let oauth = app.oauth().ok_or(forq_shared::SignInFailure::NotSetUp)?;
        if let Some(tokens) = oauth.refresh(old).await? {
            self.store.set_user_tokens(&user.id, self.vault.seal(&user.id, &tokens)?).await?;
            return Ok(Some(tokens));
        }
        // A new sign-in, or another server, may have replaced them meanwhile.
        if self
            .store
            .user(&user.id)
            .await?
            .is_some_and(|now| now.sealed_tokens == user.sealed_tokens)
        {
            self.remove_user(&user.id, &user.access.actor.login).await?;
        }
        Ok(None)
    }

    /// The person's id here, and their access in the installations that the operator allows.
    pub(super) async fn ask_for_access(
        &self,
        app: &App,
        tokens: &UserTokens,
    ) -> Result<(String, Access)> {
        let person = app.person(tokens)?;
        let Profile { id, login, avatar_url, html_url } = person.profile().await?;
        let polled = lock(&self.github.info).clone();
        let AppInfo { owner, .. } = match polled {
            Some(info) => info,
            None => app.session.get("/app").await?,
        };
        let is_allowed = |Installation { account, suspended_at, .. }: &Installation| {
            let account = account.as_ref().map_or("", |account| &account.login);
            suspended_at.is_none()
                && self.settings.github.allows(account, owner.as_ref().map(|it| it.login.as_str()))
        };
        let mut installations = person.installations().await?;
        installations.retain(is_allowed);
        let mut access = Access {
            actor: GitHubActor { login, avatar_url, html_url },
            installations: installations.iter().map(|installation| installation.id).collect(),
            readable: Default::default(),
            writable: Default::default(),
        };
        for installation in installations {
            for repo in person.repositories(installation.id).await? {
                access.readable.insert(github_repo_id(repo.id));
                if repo.permissions.is_some_and(|may| may.push) {
                    access.writable.insert(github_repo_id(repo.id));
                }
            }
        }
        Ok((super::person_id(id), access))
    }
}
