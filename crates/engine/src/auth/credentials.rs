//! From a session or an API token to its caller.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use chrono::{TimeDelta, Utc};
use forq_shared::Timestamp;
use forq_store::{Credential, CredentialKind};

use super::{Caller, Role, random_secret, renewal};
use crate::digest::digest;
use crate::engine::lock;
use crate::vault::Vault;
use crate::{Engine, Result, Settings};

/// How long it takes to notice what another process has revoked.
const REMEMBER_FOR: Duration = Duration::from_secs(10);
const NOTE_USE_EVERY: TimeDelta = TimeDelta::minutes(1);

pub struct Keyring {
    /// The holder of the owner's credentials. It changes with the owner's token, which ends them.
    pub(super) owner: String,
    /// How long GitHub's word on someone's access holds.
    pub(super) access_time: Duration,
    recent: Mutex<Recent>,
}

/// What was read lately, by hash, so that a page costs no query for its credential.
#[derive(Default)]
struct Recent {
    known: HashMap<String, Known>,
    /// Rises when they are forgotten, so that a read from before that is not kept.
    epoch: u64,
}

#[derive(Clone)]
struct Known {
    credential: Credential,
    role: Role,
    /// The owner's access needs no confirming.
    confirmed_at: Option<Timestamp>,
    read_at: Instant,
}

impl Keyring {
    pub fn new(settings: &Settings, vault: &Vault, owner_token: &str) -> Result<Self> {
        Ok(Self {
            owner: format!("owner-{}", vault.fingerprint(owner_token)),
            access_time: renewal::access_time(settings)?,
            recent: Mutex::default(),
        })
    }

    /// After any change to a credential or to someone's access.
    pub(super) fn forget_recent(&self) {
        let mut recent = lock(&self.recent);
        *recent = Recent { known: HashMap::new(), epoch: recent.epoch + 1 };
    }
}

/// The secrets are random, so a quick hash is enough.
pub(super) fn hash(secret: &str) -> String {
    digest(&[secret], 64)
}

impl Engine {
    pub const SESSION_LIFE: Duration = Duration::from_hours(30 * 24);

    /// With the owner's token, or an API token.
    pub async fn authenticate(&self, token: &str) -> Result<Option<Caller>> {
        if self.is_owner_token(token) {
            return Ok(Some(self.operator()));
        }
        self.caller(hash(token), Some(CredentialKind::ApiToken)).await
    }

    pub async fn resume_session(&self, secret: &str) -> Result<Option<Caller>> {
        self.caller(hash(secret), Some(CredentialKind::Session)).await
    }

    /// Gives a session's secret, if this is the owner's token.
    pub async fn sign_in_as_owner(&self, token: &str) -> Result<Option<String>> {
        if !self.is_owner_token(token) {
            return Ok(None);
        }
        self.start_session(&self.keyring.owner, super::OWNER).await.map(Some)
    }

    pub(super) async fn start_session(&self, holder: &str, login: &str) -> Result<String> {
        let secret = random_secret();
        self.audit(login, None, "signed in").await?;
        self.store.add_session(holder, hash(&secret), Self::SESSION_LIFE).await?;
        Ok(secret)
    }

    /// Also if its access has lapsed, since that may come back.
    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        let known = self.known(&hash(secret)).await?;
        let session = known.filter(|known| known.credential.kind == CredentialKind::Session);
        let Some(Known { credential, role, .. }) = session else { return Ok(()) };
        self.audit(Caller::new(self, credential.holder, role).login(), None, "signed out").await?;
        self.revoke(&credential.id).await
    }

    pub(super) async fn revoke(&self, credential: &str) -> Result<()> {
        self.store.remove_credential(credential).await?;
        self.keyring.forget_recent();
        Ok(())
    }

    /// For someone who has withdrawn the App's authorisation on GitHub.
    pub(crate) async fn sign_out_everywhere(&self, login: &str) -> Result<()> {
        for id in self.store.users_named(login).await? {
            self.remove_user(&id, login).await?;
        }
        Ok(())
    }

    pub(super) async fn remove_user(&self, id: &str, login: &str) -> Result<()> {
        self.audit(login, None, "was signed out everywhere: the authorisation on GitHub has ended")
            .await?;
        self.remove_personal_key(id).await?;
        self.store.remove_user(id).await?;
        self.keyring.forget_recent();
        Ok(())
    }

    async fn caller(&self, hash: String, kind: Option<CredentialKind>) -> Result<Option<Caller>> {
        let is_current = |confirmed_at: Timestamp| {
            let age = (Utc::now() - confirmed_at).to_std().unwrap_or_default();
            age < self.keyring.access_time && self.github.app().is_ok()
        };
        let known = self.known(&hash).await?.filter(|known| {
            kind.is_none_or(|kind| kind == known.credential.kind)
                && known.confirmed_at.is_none_or(is_current)
        });
        Ok(known.map(|Known { credential, role, .. }| Caller {
            credential: Some(hash),
            ..Caller::new(self, credential.holder, role)
        }))
    }

    async fn known(&self, hash: &str) -> Result<Option<Known>> {
        let is_fresh = |known: &Known| known.read_at.elapsed() < REMEMBER_FOR;
        let epoch = {
            let recent = lock(&self.keyring.recent);
            match recent.known.get(hash).filter(|known| is_fresh(known)) {
                Some(known) => return Ok(Some(known.clone())),
                None => recent.epoch,
            }
        };
        let Some(known) = self.read_credential(hash).await? else { return Ok(None) };
        let mut recent = lock(&self.keyring.recent);
        if recent.epoch == epoch {
            recent.known.retain(|_, known| is_fresh(known));
            recent.known.insert(hash.to_owned(), known.clone());
        }
        Ok(Some(known))
    }

    async fn read_credential(&self, hash: &str) -> Result<Option<Known>> {
        let Some(credential) = self.store.credential(hash).await? else { return Ok(None) };
        let (role, confirmed_at) = if credential.holder == self.keyring.owner {
            (Role::Operator, None)
        } else {
            let Some(user) = self.store.user(&credential.holder).await? else { return Ok(None) };
            (Role::User(Arc::new(user.access)), Some(user.confirmed_at))
        };
        if credential.kind == CredentialKind::ApiToken
            && credential.last_used_at.is_none_or(|last| Utc::now() - last > NOTE_USE_EVERY)
        {
            self.store.note_credential_use(&credential.id).await?;
        }
        Ok(Some(Known { credential, role, confirmed_at, read_at: Instant::now() }))
    }
}

impl Caller {
    /// For a stream, which outlasts its request's check. `None` once the credential has ended.
    pub(crate) async fn as_of_now(&self) -> Result<Option<Self>> {
        match &self.credential {
            Some(hash) => self.engine.caller(hash.clone(), None).await,
            None => Ok(Some(self.clone())),
        }
    }
}
