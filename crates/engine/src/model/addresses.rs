//! Where people's own keys may be sent. Nobody but the operator chooses what this server calls.

use forq_gateway::ModelProvider;
use forq_shared::{Provider, ProviderAddress, SetModelKeyRequest};

use crate::{Error, Result};

/// The operator's own base URLs are not among them unless listed: a local server takes any key.
#[derive(Clone)]
pub struct PersonalAddresses(pub Vec<ProviderAddress>);

impl Default for PersonalAddresses {
    fn default() -> Self {
        let own = |&provider: &Provider| ProviderAddress {
            provider,
            base_url: provider.base_url().to_owned(),
        };
        Self(Provider::ALL.iter().map(own).collect())
    }
}

impl PersonalAddresses {
    pub const FORM: &str = "a list such as `anthropic,openai=https://models.example/v1`, with no password or query in an address";

    pub fn parse(text: &str) -> Option<Self> {
        let address = |entry: &str| {
            let (name, url) = entry.split_once('=').unwrap_or((entry, ""));
            let provider = name.trim().to_lowercase().parse().ok()?;
            let request = SetModelKeyRequest {
                provider,
                key: "-".to_owned(),
                base_url: Some(url.to_owned()),
                model: None,
            };
            let base_url = ModelProvider::from_settings(&request).ok()?.base_url;
            // Everyone sees it, and a credential in it would pay in their place.
            (!base_url.contains(['@', '?'])).then_some(ProviderAddress { provider, base_url })
        };
        let entries = text.split(',').filter(|entry| !entry.trim().is_empty());
        entries.map(address).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()).map(Self)
    }

    /// With no base URL, the request means its provider's first.
    pub fn admit(&self, request: &SetModelKeyRequest) -> Result<ModelProvider> {
        let its_own = || self.0.iter().filter(|it| it.provider == request.provider);
        let typed = request.base_url.as_ref().filter(|url| !url.trim().is_empty());
        let base_url = typed.or(its_own().map(|it| &it.base_url).next()).cloned();
        let provider =
            ModelProvider::from_settings(&SetModelKeyRequest { base_url, ..request.clone() })?;
        if its_own().any(|it| it.base_url == provider.base_url) {
            return Ok(provider);
        }
        Err(Error::BadRequest(format!(
            "this forq sends a personal key only to {}",
            self.in_words()
        )))
    }

    fn in_words(&self) -> String {
        Vec::from_iter(self.0.iter().map(|it| format!("{} at {}", it.provider, it.base_url)))
            .join(", ")
    }
}
