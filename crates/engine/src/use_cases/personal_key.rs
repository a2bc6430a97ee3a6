//! The caller's own model key. Everyone who is signed in may have one, and nobody reaches another's.

use forq_shared::{PersonalKey, SetModelKeyRequest};

use super::settings::{summary, tried};
use crate::model::Model;
use crate::{Caller, Result};

impl Caller {
    /// The demo keeps no key of any kind.
    pub fn may_have_personal_key(&self) -> bool {
        self.key_file().is_ok()
    }

    pub async fn get_personal_key(&self) -> Result<PersonalKey> {
        let (stored, settings) = (self.personal_model().await?.stored, &self.engine.settings);
        Ok(PersonalKey {
            stored: stored.iter().flatten().next().map(|it| summary(it, settings)),
            problem: stored.err().map(|problem| problem.to_string()),
            addresses: settings.personal_addresses.0.clone(),
        })
    }

    /// Stores the key, in place of any other, only if the provider answers a call with it.
    pub async fn set_personal_key(&self, request: SetModelKeyRequest) -> Result<PersonalKey> {
        self.key_file()?;
        let (engine, provider) = (&self.engine, request.provider);
        let at = engine.settings.personal_addresses.admit(&request)?;
        let what = format!("stored a personal model key for {}", provider.label());
        engine.audit(self.login(), None, &what).await?;
        engine.put_personal_key(self.person(), &tried(at, provider).await?).await?;
        self.get_personal_key().await
    }

    pub async fn remove_personal_key(&self) -> Result<PersonalKey> {
        self.engine.audit(self.login(), None, "removed their personal model key").await?;
        self.engine.remove_personal_key(self.person()).await?;
        self.get_personal_key().await
    }

    pub(super) async fn personal_model(&self) -> Result<Model> {
        self.engine.personal_model(self.person(), self.login()).await
    }
}
