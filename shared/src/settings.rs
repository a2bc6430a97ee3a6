//! The operator's settings: the model and its key, and the limits in force.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{TokenUsage, usd};

wire_enum!(
    /// In the order in which their variables are looked for.
    Provider {
        OpenAi = "openai",
        Anthropic = "anthropic",
        Nebius = "nebius",
    }
);

wire_enum!(
    /// A way to ask a model. The gateway passes each on as it is, and translates none.
    ModelApi {
        Chat = "chat-completions",
        Messages = "anthropic-messages",
        Responses = "openai-responses",
    }
);

impl Provider {
    pub const fn label(self) -> &'static str {
        match self {
            Self::OpenAi => "OpenAI",
            Self::Anthropic => "Anthropic",
            Self::Nebius => "Nebius",
        }
    }

    pub const fn base_url(self) -> &'static str {
        match self {
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com/v1",
            Self::Nebius => "https://api.tokenfactory.nebius.com/v1",
        }
    }

    pub const fn default_model(self) -> &'static str {
        match self {
            Self::OpenAi => "gpt-5.2",
            Self::Anthropic => "claude-sonnet-4-6",
            Self::Nebius => "nvidia/nemotron-3-super-120b-a12b",
        }
    }
}

/// The key is never optional, so that a stored one cannot be sent to another address.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SetModelKeyRequest {
    pub provider: Provider,
    pub key: String,
    /// These two default to the provider's own.
    pub base_url: Option<String>,
    pub model: Option<String>,
}

impl fmt::Debug for SetModelKeyRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SetModelKeyRequest")
            .field("provider", &self.provider)
            .finish_non_exhaustive()
    }
}

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Price {
    pub input: f64,
    pub cached_input: f64,
    pub cache_write: f64,
    pub output: f64,
}

impl Price {
    pub fn cost_usd(self, usage: TokenUsage) -> f64 {
        let cached = usage.cached_input_tokens.saturating_add(usage.cache_write_tokens);
        let brief_writes = usage.cache_write_tokens.saturating_sub(usage.hour_cache_write_tokens);
        // Only Anthropic has writes that last an hour, and this is its rule for every model.
        let hour_write = self.cache_write.max(2.0 * self.input);
        (usage.input_tokens.saturating_sub(cached) as f64 * self.input
            + usage.cached_input_tokens as f64 * self.cached_input
            + brief_writes as f64 * self.cache_write
            + usage.hour_cache_write_tokens as f64 * hour_write
            + usage.output_tokens as f64 * self.output)
            / 1e6
    }
}

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (input, output) = (usd(self.input), usd(self.output));
        write!(f, "{input} in, {output} out, for a million tokens")
    }
}

wire_enum!(ModelSource {
    Environment = "environment",
    Stored = "stored",
    /// The demo's scripted model, beside which no key can be stored.
    Demo = "demo",
});

/// All that may be shown of a model and its key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelSummary {
    pub source: ModelSource,
    pub provider: String,
    /// Without any password or query.
    pub base_url: String,
    pub model: String,
    /// The last four characters, of a key that is long enough to spare them.
    pub key_ending: Option<String>,
    /// The variable that holds the key.
    pub variable: Option<String>,
    pub price: Option<Price>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelSettings {
    /// What a run that starts now would use.
    pub in_use: Option<ModelSummary>,
    /// It is in use unless the environment has a key.
    pub stored: Option<ModelSummary>,
    /// Why a key that is there cannot be used.
    pub problem: Option<String>,
}

/// One of the operator's variables, with the value in force.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Limit {
    pub variable: String,
    pub meaning: String,
    pub value: String,
    pub is_default: bool,
}

/// For each of a key, a base URL and a model's id.
pub const MAX_MODEL_SETTING_BYTES: usize = 4 << 10;
