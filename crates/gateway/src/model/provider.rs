//! Which model the operator chose, and where it is served.

use std::fmt;

use forq_shared::{MAX_MODEL_SETTING_BYTES, ModelApi, Provider, SetModelKeyRequest};
use url::Url;

/// A shorter key is a placeholder for a local server, such as `test`.
pub(crate) const MIN_REAL_KEY_BYTES: usize = 12;

pub(crate) const NEBIUS_TRIAGE_MODEL: &str = "Qwen/Qwen3-30B-A3B-Instruct-2507";

/// An endpoint, its key and the one model that forq uses there.
#[derive(Clone, PartialEq, Eq)]
pub struct ModelProvider {
    /// Its variables start with this, in capitals.
    pub name: String,
    pub base_url: String,
    pub api_key: String,
    pub model: String,
    pub entered: Entered,
}

/// Where the operator gave a provider's settings, and so what a message calls them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Entered {
    InEnvironment,
    /// In the environment, with the model in `FORQ_TRIAGE_MODEL`.
    ForTriage,
    InSettings,
}

#[derive(Clone, Copy)]
pub(crate) enum Setting {
    Key,
    BaseUrl,
    Model,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ProviderError {
    #[error(
        "no model key is set. Set {variables}. For a local server, set OPENAI_BASE_URL and \
         FORQ_MODEL, and give OPENAI_API_KEY any value"
    )]
    NoKey { variables: String },
    #[error("{variable} holds a line break or a non-ASCII character. Set it to the key alone")]
    BadKey { variable: String },
    #[error(
        "{variable} is not an http:// or https:// address. Set it to the root of the API, such \
         as http://localhost:11434/v1"
    )]
    BadBaseUrl { variable: String },
    #[error("the key is empty. For a local server that needs none, give any value")]
    EmptyKey,
    #[error("{setting} is longer than {MAX_MODEL_SETTING_BYTES} bytes")]
    TooLong { setting: String },
    #[error("{setting} seems to hold a key. It is shown on pages, so give the key only as the key")]
    MisplacedKey { setting: String },
    #[error("the model id holds a space or a control character. Give the id alone")]
    BadModel,
}

/// How the ids of a provider's own models start.
const fn family(provider: Provider) -> Option<&'static str> {
    match provider {
        Provider::OpenAi => Some("gpt-"),
        Provider::Anthropic => Some("claude-"),
        Provider::Nebius => None,
    }
}

fn filled(value: &str) -> Option<&str> {
    Some(value.trim()).filter(|value| !value.is_empty())
}

impl ModelProvider {
    /// Picks the provider that `FORQ_MODEL` points to, or else the first that has a key.
    pub fn from_env(var: impl Fn(&str) -> Option<String>) -> Result<Self, ProviderError> {
        Self::choose(Provider::ALL, var)
    }

    /// One for each model in `FORQ_MODEL`, which may list several with commas, and then each other
    /// provider that has a key, with its default model. It is never empty.
    pub fn all_from_env(var: impl Fn(&str) -> Option<String>) -> Result<Vec<Self>, ProviderError> {
        let asking = |model: &str, among: &[Provider]| Self::asking(model, among, &var);
        let asked = var("FORQ_MODEL").unwrap_or_default();
        let named = asked.split(',').filter_map(filled).map(|model| asking(model, Provider::ALL));
        let mut all = named.collect::<Result<Vec<_>, _>>()?;
        for &known in Provider::ALL {
            if !all.iter().any(|it| it.name == known.as_str()) {
                match asking("", &[known]) {
                    Err(ProviderError::NoKey { .. }) => {}
                    other => all.push(other?),
                }
            }
        }
        if all.is_empty() { Self::from_env(var).map(|only| vec![only]) } else { Ok(all) }
    }

    /// The model that `FORQ_TRIAGE_MODEL` names, or else Nebius's fast one if that has a key.
    pub fn for_triage(var: impl Fn(&str) -> Option<String>) -> Result<Self, ProviderError> {
        let (model, candidates) = match var("FORQ_TRIAGE_MODEL") {
            Some(model) => (model, Provider::ALL),
            None => (NEBIUS_TRIAGE_MODEL.to_owned(), &[Provider::Nebius][..]),
        };
        let provider = Self::asking(&model, candidates, &var)?;
        Ok(Self { entered: Entered::ForTriage, ..provider })
    }

    fn asking(
        model: &str,
        candidates: &[Provider],
        var: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, ProviderError> {
        Self::choose(candidates, |name| match name {
            "FORQ_MODEL" => Some(model.to_owned()),
            _ => var(name),
        })
    }

    /// What this kind of provider is known to serve, the best first.
    pub fn apis(&self) -> &'static [ModelApi] {
        match self.name.parse() {
            Ok(Provider::Anthropic) => &[ModelApi::Messages, ModelApi::Chat],
            Ok(Provider::OpenAi) => &[ModelApi::Chat, ModelApi::Responses],
            Ok(Provider::Nebius) | Err(_) => &[ModelApi::Chat],
        }
    }

    /// Local servers and company proxies often serve every API, whatever variables name them.
    pub fn is_at_own_address(&self) -> bool {
        self.name.parse().is_ok_and(|known: Provider| known.base_url() != self.base_url)
    }

    /// Like [`Self::from_env`], but blind to every provider's variables except `OPENAI_`.
    pub fn openai_from_env(var: impl Fn(&str) -> Option<String>) -> Result<Self, ProviderError> {
        Self::choose(&[Provider::OpenAi], var)
    }

    /// No variable has a say in it, so none can send this key elsewhere. No error repeats a value.
    pub fn from_settings(typed: &SetModelKeyRequest) -> Result<Self, ProviderError> {
        let key = filled(&typed.key).ok_or(ProviderError::EmptyKey)?;
        let (base_url, model) = (typed.base_url.as_deref(), typed.model.as_deref());
        let provider = Self::new(typed.provider, key, base_url, model, Entered::InSettings)?;
        let shown = [(Setting::BaseUrl, &provider.base_url), (Setting::Model, &provider.model)];
        for (setting, value) in shown.into_iter().chain([(Setting::Key, &provider.api_key)]) {
            if value.len() > MAX_MODEL_SETTING_BYTES {
                return Err(ProviderError::TooLong { setting: provider.setting(setting) });
            }
        }
        for (setting, value) in shown {
            let holds_key = key.len() >= MIN_REAL_KEY_BYTES && value.contains(key);
            if holds_key || value.starts_with("sk-") {
                return Err(ProviderError::MisplacedKey { setting: provider.setting(setting) });
            }
        }
        if provider.model.contains(|c: char| c.is_control() || c.is_whitespace()) {
            return Err(ProviderError::BadModel);
        }
        Ok(provider)
    }

    fn choose(
        candidates: &[Provider],
        var: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, ProviderError> {
        let var = |name: &str| var(name).as_deref().and_then(filled).map(str::to_owned);
        let key_variable = |known: &Provider| variable(known.as_str(), "API_KEY");
        let keyed = || candidates.iter().filter_map(|it| Some((*it, var(&key_variable(it))?)));
        let asked = var("FORQ_MODEL").unwrap_or_default();

        let by_prefix = asked.split_once('/').and_then(|(prefix, model)| {
            Some((keyed().find(|(known, _)| known.as_str().eq_ignore_ascii_case(prefix))?, model))
        });
        let by_family = keyed().find(|(it, _)| family(*it).is_some_and(|f| asked.starts_with(f)));
        let ((known, key), model) = by_prefix
            .or_else(|| Some((by_family.or_else(|| keyed().next())?, asked.as_str())))
            .ok_or_else(|| ProviderError::NoKey {
                variables: candidates.iter().map(key_variable).collect::<Vec<_>>().join(" or "),
            })?;
        let base_url = var(&variable(known.as_str(), "BASE_URL"));
        Self::new(known, &key, base_url.as_deref(), Some(model), Entered::InEnvironment)
    }

    fn new(
        known: Provider,
        key: &str,
        base_url: Option<&str>,
        model: Option<&str>,
        entered: Entered,
    ) -> Result<Self, ProviderError> {
        let mut base_url =
            base_url.and_then(filled).unwrap_or(known.base_url()).trim_end_matches('/').to_owned();
        // Anthropic's own tools take this address without the version.
        if known == Provider::Anthropic && !base_url.ends_with("/v1") {
            base_url.push_str("/v1");
        }
        let model = model.and_then(filled).unwrap_or(known.default_model()).to_owned();
        let provider =
            Self { name: known.to_string(), base_url, api_key: key.to_owned(), model, entered };
        if key.chars().any(|c| !c.is_ascii() || c.is_ascii_control()) {
            return Err(ProviderError::BadKey { variable: provider.setting(Setting::Key) });
        }
        provider.url("")?;
        Ok(provider)
    }

    pub fn key_variable(&self) -> String {
        variable(&self.name, "API_KEY")
    }

    /// The last four characters, unless they are too much of the key.
    pub fn key_ending(&self) -> Option<&str> {
        (self.api_key.len() >= MIN_REAL_KEY_BYTES).then(|| forq_shared::tail(&self.api_key, 4))
    }

    /// Without a user, a password or a query, any of which may be a secret.
    pub fn shown_base_url(&self) -> String {
        let shown =
            |url: Url| url.origin().ascii_serialization() + url.path().trim_end_matches('/');
        Url::parse(&self.base_url).map(shown).unwrap_or_default()
    }

    /// What a message calls it.
    pub(crate) fn setting(&self, setting: Setting) -> String {
        match (self.entered, setting) {
            (Entered::InEnvironment | Entered::ForTriage, Setting::Key) => self.key_variable(),
            (Entered::InEnvironment | Entered::ForTriage, Setting::BaseUrl) => {
                variable(&self.name, "BASE_URL")
            }
            (Entered::InEnvironment, Setting::Model) => "FORQ_MODEL".to_owned(),
            (Entered::ForTriage, Setting::Model) => "FORQ_TRIAGE_MODEL".to_owned(),
            (Entered::InSettings, Setting::Key) => "the key".to_owned(),
            (Entered::InSettings, Setting::BaseUrl) => "the base URL".to_owned(),
            (Entered::InSettings, Setting::Model) => "the model id".to_owned(),
        }
    }

    pub(crate) fn url(&self, path: &str) -> Result<Url, ProviderError> {
        let mut url = Url::parse(&self.base_url)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| ProviderError::BadBaseUrl {
                variable: self.setting(Setting::BaseUrl),
            })?;
        url.set_path(&format!("{}{path}", url.path().trim_end_matches('/')));
        Ok(url)
    }

    /// Takes the key out of a model's reply. Replacing a placeholder would corrupt the code that
    /// the model writes.
    pub(crate) fn without_key(&self, reply: String) -> String {
        if self.api_key.len() < MIN_REAL_KEY_BYTES {
            reply
        } else {
            reply.replace(&self.api_key, REDACTED)
        }
    }
}

pub(crate) const REDACTED: &str = "[redacted]";

fn variable(provider: &str, suffix: &str) -> String {
    format!("{}_{suffix}", provider.to_uppercase())
}

impl fmt::Debug for ModelProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ModelProvider")
            .field("name", &self.name)
            .field("base_url", &self.base_url)
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}
