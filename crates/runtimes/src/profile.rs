//! What forq knows about an agent that a Coven manifest has no field for.

use std::collections::BTreeMap;

use forq_shared::ModelApi;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::dialect::Dialect;

/// Its texts may hold `{home}`, `{gateway}`, `{token}`, `{model}` and `{session}`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub dialect: Dialect,
    pub prompt: PromptBy,
    /// They follow the manifest's, and come before the prompt.
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The lines of files that are written before each launch.
    pub files: BTreeMap<String, Vec<String>>,
    /// The best first.
    pub apis: Vec<ApiProfile>,
    pub model_is_optional: bool,
    /// What the agent takes for a session's id, where that is not the id itself.
    pub session: Option<String>,
    /// Shows a file to an agent that cannot open one by itself.
    pub reading_flag: Option<String>,
    /// Added to the system prompt.
    pub advice: Option<String>,
    /// The repository's own settings for this agent, where no flag turns them off.
    pub set_aside: Vec<String>,
    pub litter: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApiProfile {
    pub api: ModelApi,
    /// The agent's name for the model, where that is not its id.
    pub model: Option<String>,
    #[serde(default)]
    pub env: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PromptBy {
    /// As Coven passes it.
    #[default]
    Argument,
    Stdin,
    /// As one user frame, in the manifest's stream mode.
    Frame,
}

impl Profile {
    /// Each of a later text's keys replaces an earlier one's.
    pub fn parse(texts: &[&str]) -> serde_json::Result<Self> {
        let mut keys = Map::new();
        for text in texts {
            keys.append(&mut serde_json::from_str(text.trim_start_matches('\u{feff}'))?);
        }
        serde_json::from_value(Value::Object(keys))
    }
}
