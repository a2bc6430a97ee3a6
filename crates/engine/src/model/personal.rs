//! People's own keys, which pay where `funding.mode` is `contributor-byo`.

use std::sync::Arc;

use forq_shared::{Asker, FundingMode, SetModelKeyRequest};

use super::{Judge, Model, NoModel, Offer};
use crate::auth::FORQ;
use crate::{Engine, Result};

/// It is also what the key is sealed as, so one person's cannot be opened as another's.
fn stored_as(person: &str) -> String {
    format!("model-key/{person}")
}

impl Engine {
    /// With a person's own key, or without write access, the operator's is out of reach.
    pub(crate) async fn model_for(
        &self,
        funding: FundingMode,
        asker: &Asker,
    ) -> Result<Arc<Model>> {
        match funding {
            FundingMode::OwnerFunded if asker.is_writer => Ok(self.model()),
            _ => self.personal_model(&asker.id, &asker.login).await.map(Arc::new),
        }
    }

    pub(crate) async fn personal_model(&self, person: &str, login: &str) -> Result<Model> {
        let name = stored_as(person);
        let open = |sealed: String| {
            let request = self.vault.unseal(&name, &sealed)?;
            // The operator may have withdrawn the address since.
            self.settings.personal_addresses.admit(&request)
        };
        let stored = self.store.secret(&name).await?.map(open).transpose().map_err(|error| {
            NoModel::PersonalKeyUnusable { login: login.to_owned(), cause: error.to_string() }
        });
        let missing = || match person {
            FORQ => NoModel::NobodyAsked,
            _ => NoModel::NoPersonalKey { login: login.to_owned() },
        };
        let provider = stored.clone().and_then(|stored| stored.ok_or_else(missing));
        Ok(Model {
            secrets: self.secrets().with(provider.as_ref().map_or("", |it| &it.api_key)),
            judge: provider.clone().map(|provider| Judge::new(provider, &self.settings)),
            offers: provider.map(|provider| vec![Offer::new(provider, &self.settings)]),
            stored,
        })
    }

    pub(crate) async fn put_personal_key(
        &self,
        person: &str,
        key: &SetModelKeyRequest,
    ) -> Result<()> {
        let name = stored_as(person);
        Ok(self.store.put_secret(&name, self.vault.seal(&name, key)?).await?)
    }

    pub(crate) async fn remove_personal_key(&self, person: &str) -> Result<()> {
        Ok(self.store.remove_secret(&stored_as(person)).await?)
    }
}
