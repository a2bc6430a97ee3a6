//! The operator's settings: the model's key, the limits, and the machine's checks.

use forq_gateway::{Entered, ModelClient, ModelProvider};
use forq_shared::{
    Account, Check, Limit, ModelSettings, ModelSource, ModelSummary, Provider, SetModelKeyRequest,
};

use crate::model::{KeyFile, NoModel};
use crate::{Caller, Error, Result, Settings, doctor};

impl Caller {
    pub fn get_model(&self) -> Result<ModelSettings> {
        self.must_be_operator()?;
        let (model, settings) = (self.engine.model(), &self.engine.settings);
        let problems = [model.first().err(), model.stored.clone().err()];
        let problem =
            problems.into_iter().flatten().find(|it| !matches!(it, NoModel::NoKey { .. }));
        Ok(ModelSettings {
            in_use: model.first().ok().map(|it| summary(it.gateway.provider(), settings)),
            stored: model.stored.iter().flatten().next().map(|it| summary(it, settings)),
            problem: problem.map(|problem| problem.to_string()),
        })
    }

    /// Stores the key, in place of any other, only if the provider answers a call with it.
    pub async fn set_model_key(&self, request: SetModelKeyRequest) -> Result<ModelSettings> {
        self.may_operate(Some(&format!("stored a model key for {}", request.provider.label())))
            .await?;
        let file = self.key_file()?;
        let key = tried(ModelProvider::from_settings(&request)?, request.provider).await?;
        file.write(&key, &self.engine.settings.env)?;
        self.get_model()
    }

    pub async fn remove_model_key(&self) -> Result<ModelSettings> {
        self.may_operate(Some("removed the model key")).await?;
        self.key_file()?.remove()?;
        self.get_model()
    }

    pub fn list_limits(&self) -> Result<Vec<Limit>> {
        self.must_be_operator()?;
        Ok(self.engine.settings.limits_in_force())
    }

    pub async fn run_checks(&self) -> Result<Vec<Check>> {
        self.must_be_operator()?;
        Ok(doctor::checks(&self.engine.settings, Ok(&self.engine)).await)
    }

    pub fn account(&self) -> Account {
        let settings = &self.engine.settings;
        Account {
            login: self.login().to_owned(),
            data_dir: self.is_operator().then(|| settings.data_dir.display().to_string()),
            has_token_file: self.is_operator() && settings.owner_token.is_none(),
            public_url: settings
                .env
                .get("FORQ_PUBLIC_URL")
                .map(|url| url.trim().to_owned())
                .filter(|url| !url.is_empty()),
        }
    }

    pub(super) fn key_file(&self) -> Result<&KeyFile> {
        self.engine.settings.key_file.as_ref().ok_or(Error::DemoKeepsNoKey)
    }
}

/// Fails unless the provider answers a call. With the defaults filled in, the key stays what was tried.
pub(super) async fn tried(at: ModelProvider, provider: Provider) -> Result<SetModelKeyRequest> {
    ModelClient::new(at.clone()).try_out().await.map_err(Error::ModelFailed)?;
    Ok(SetModelKeyRequest {
        provider,
        key: at.api_key,
        base_url: Some(at.base_url),
        model: Some(at.model),
    })
}

pub(super) fn summary(provider: &ModelProvider, settings: &Settings) -> ModelSummary {
    let source = match (provider.entered, &settings.key_file) {
        (_, None) => ModelSource::Demo,
        (Entered::InEnvironment | Entered::ForTriage, _) => ModelSource::Environment,
        (Entered::InSettings, _) => ModelSource::Stored,
    };
    ModelSummary {
        source,
        provider: provider.name.clone(),
        base_url: provider.shown_base_url(),
        model: provider.model.clone(),
        key_ending: provider
            .key_ending()
            .filter(|_| source != ModelSource::Demo)
            .map(str::to_owned),
        variable: (source == ModelSource::Environment).then(|| provider.key_variable()),
        price: settings.prices.of(&provider.model),
    }
}
