//! Which model runs use: the environment's, or else the stored one; or a person's own.

mod addresses;
mod key_file;
mod personal;

use std::path::PathBuf;
use std::sync::Arc;

use forq_gateway::{ModelGateway, ModelProvider, ProviderError};
use forq_shared::ModelApi;
use forq_triage::classifier::Classifier;

pub use addresses::PersonalAddresses;
pub use key_file::KeyFile;

use crate::engine::lock;
use crate::log::Secrets;
use crate::run::Tariff;
use crate::{Engine, Settings};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoModel {
    #[error(
        "no model key is set. Add one in the dashboard's settings or with `forq model set`, or set {variables}."
    )]
    NoKey { variables: String },
    #[error(
        "this agent speaks {0}, which none of the providers with a key serves. Give a key for {maker}, or choose another agent.",
        maker = if *.0 == ModelApi::Messages { "Anthropic" } else { "OpenAI" }
    )]
    NotServed(ModelApi),
    #[error(transparent)]
    BadVariable(ProviderError),
    #[error("the stored model key in {} cannot be read: {cause}. Save the key again, or remove it.", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error(
        "whoever asks for a run in this repository pays for it (`funding.mode: contributor-byo`), and {login} has no personal key. Add one in the dashboard's settings, or with `forq model set --personal`."
    )]
    NoPersonalKey { login: String },
    #[error("the personal key of {login} must be saved again: {cause}")]
    PersonalKeyUnusable { login: String, cause: String },
    #[error(
        "a check failed, but whoever asks for a run in this repository pays for it. For a follow-up, write `/forq fix` and what to change."
    )]
    NobodyAsked,
}

impl NoModel {
    /// Whether nobody has given a key. Otherwise something is broken.
    pub fn is_keyless(&self) -> bool {
        matches!(self, Self::NoKey { .. } | Self::NoPersonalKey { .. } | Self::NobodyAsked)
    }
}

type Stored = Result<Option<ModelProvider>, NoModel>;

/// The models at one moment. A run keeps those that it started with.
pub struct Model {
    pub stored: Stored,
    /// In the order of preference.
    offers: Result<Vec<Offer>, NoModel>,
    pub judge: Result<Judge, NoModel>,
    /// All of the operator's, with the stored key even if it is not in use.
    pub secrets: Secrets,
}

/// One provider's model, and its price.
pub struct Offer {
    pub gateway: ModelGateway,
    pub tariff: Tariff,
}

/// The model that triages.
pub struct Judge {
    pub offer: Offer,
    pub classifier: Classifier,
}

impl Judge {
    fn new(provider: ModelProvider, settings: &Settings) -> Self {
        Self { offer: Offer::new(provider, settings), classifier: Classifier::default() }
    }
}

impl Offer {
    fn new(provider: ModelProvider, settings: &Settings) -> Self {
        let (price, model) = (settings.prices.of(&provider.model), Some(provider.model.clone()));
        Self { tariff: Tariff { model, price }, gateway: ModelGateway::new(provider) }
    }
}

impl Model {
    fn new(settings: &Settings, owner_token: &str, stored: Stored) -> Self {
        let offer = |provider| Offer::new(provider, settings);
        let stored_key = stored.iter().flatten().map(|provider| provider.api_key.as_str());
        Self {
            secrets: Secrets::new(settings.secrets().chain([owner_token]).chain(stored_key)),
            offers: settings.providers(&stored).map(|all| all.into_iter().map(offer).collect()),
            judge: settings.triage_provider(&stored).map(|provider| Judge::new(provider, settings)),
            stored,
        }
    }

    /// What an agent gets that speaks every API.
    pub fn first(&self) -> Result<&Offer, NoModel> {
        self.serving(ModelApi::ALL).map(|(offer, _)| offer)
    }

    pub fn tariff(&self) -> Tariff {
        self.first().map(|offer| offer.tariff.clone()).unwrap_or_default()
    }

    /// With no key, it names no model.
    pub fn judges_tariff(&self) -> Result<Tariff, NoModel> {
        match &self.judge {
            Ok(judge) => Ok(judge.offer.tariff.clone()),
            Err(why) if why.is_keyless() => Ok(Tariff::default()),
            Err(why) => Err(why.clone()),
        }
    }

    /// The first model that is served in one of `spoken`, and which that is.
    pub fn serving(&self, spoken: &[ModelApi]) -> Result<(&Offer, ModelApi), NoModel> {
        let offers = self.offers.as_ref().map_err(Clone::clone)?;
        let known = offers.iter().find_map(|offer| {
            let provider = offer.gateway.provider();
            let served = provider.apis();
            // Another server may have only the first of the APIs that its maker has.
            let (preferred, other): (&[_], &[_]) =
                if provider.is_at_own_address() { (served, spoken) } else { (spoken, served) };
            Some((offer, *preferred.iter().find(|api| other.contains(api))?))
        });
        let possible = || offers.iter().find(|offer| offer.gateway.provider().is_at_own_address());
        known
            .or_else(|| possible().zip(spoken.first().copied()))
            .ok_or_else(|| NoModel::NotServed(spoken.first().copied().unwrap_or(ModelApi::Chat)))
    }
}

impl Settings {
    /// What a run that starts now would use first.
    pub fn model(&self) -> Result<ModelProvider, NoModel> {
        let first = self.providers(&self.stored_model())?.into_iter().next();
        first.ok_or(NoModel::NotServed(ModelApi::Chat))
    }

    fn triage_provider(&self, stored: &Stored) -> Result<ModelProvider, NoModel> {
        match self.triage_model.clone() {
            Err(ProviderError::NoKey { .. }) => {
                let first = self.providers(stored)?.into_iter().next();
                let first = first.ok_or(NoModel::NotServed(ModelApi::Chat))?;
                let named = self.env.get("FORQ_TRIAGE_MODEL").map(|model| model.trim().to_owned());
                Ok(ModelProvider {
                    model: named.filter(|it| !it.is_empty()).unwrap_or(first.model),
                    ..first
                })
            }
            given => given.map_err(NoModel::BadVariable),
        }
    }

    fn stored_model(&self) -> Stored {
        self.key_file.as_ref().map_or(Ok(None), |file| file.read(&self.env))
    }

    /// A broken variable is an error: the stored key must not pay where another was meant to.
    fn providers(&self, stored: &Stored) -> Result<Vec<ModelProvider>, NoModel> {
        match self.given_models.clone() {
            Err(ProviderError::NoKey { variables }) => {
                Ok(vec![stored.clone()?.ok_or(NoModel::NoKey { variables })?])
            }
            Err(error) => Err(NoModel::BadVariable(error)),
            Ok(given) => Ok(given.into_iter().chain(stored.iter().flatten().cloned()).collect()),
        }
    }
}

impl Engine {
    /// Reads the stored key each time, since another process may have changed it. While it stays
    /// the same, runs share their connections to the provider.
    pub(crate) fn model(&self) -> Arc<Model> {
        let mut latest = lock(&self.latest_model);
        let stored = self.settings.stored_model();
        latest.take_if(|model| model.stored != stored);
        latest
            .get_or_insert_with(|| Arc::new(Model::new(&self.settings, &self.owner_token, stored)))
            .clone()
    }

    pub(crate) fn tariff(&self) -> Tariff {
        self.model().tariff()
    }

    pub(crate) fn secrets(&self) -> Secrets {
        self.model().secrets.clone()
    }
}
