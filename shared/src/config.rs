use std::fmt;

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{AgentId, FixStrategy, FundingMode, GoldenConfig, RepoId};

/// `forq.yml`, with every key at its value or its default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ForqConfig {
    pub golden: GoldenConfig,
    pub test: TestConfig,
    pub triage: TriageConfig,
    pub actions: ActionsConfig,
    pub funding: FundingConfig,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TestConfig {
    pub command: Option<String>,
    /// A JUnit XML file that the command writes, relative to the repository's root.
    pub junit: Option<String>,
    pub timeout_seconds: u64,
    /// Globs of further files that no agent may change.
    pub protected: Vec<String>,
}

impl Default for TestConfig {
    fn default() -> Self {
        Self { command: None, junit: None, timeout_seconds: 600, protected: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TriageConfig {
    pub auto: bool,
    pub min_confidence: f64,
}

impl Default for TriageConfig {
    fn default() -> Self {
        Self { auto: false, min_confidence: 0.7 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ActionsConfig {
    /// Several, with commas between them, race.
    pub agent: AgentId,
    pub strategy: FixStrategy,
    pub width: u32,
    pub max_attempts: u32,
    pub trigger_label: String,
    pub max_open_prs: u32,
}

impl Default for ActionsConfig {
    fn default() -> Self {
        Self {
            agent: "forq".into(),
            strategy: FixStrategy::Speculative,
            width: 3,
            max_attempts: 8,
            trigger_label: "forq".to_owned(),
            max_open_prs: 10,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct FundingConfig {
    pub mode: FundingMode,
    pub run_usd: f64,
    pub day_usd: f64,
}

impl Default for FundingConfig {
    fn default() -> Self {
        Self { mode: FundingMode::OwnerFunded, run_usd: 3.0, day_usd: 25.0 }
    }
}

wire_enum!(ConfigSource {
    File = "file",
    /// Kept in forq, for a repository that has no file.
    Stored = "stored",
    Default = "default",
});

/// Why a key has its value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConfigOrigin {
    pub kind: OriginKind,
    /// Where `forq.yml` sets the key, if it does.
    pub line: Option<u64>,
    /// The files that detection went by.
    pub files: Vec<String>,
    pub cap: Option<ConfigCap>,
}

wire_enum!(OriginKind {
    File = "file",
    Detected = "detected",
    Default = "default",
    Capped = "capped",
});

/// The operator's variable that lowers a value, and what the value would otherwise be.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigCap {
    pub variable: String,
    pub asked: String,
}

impl ConfigOrigin {
    /// What there is to say beyond its kind.
    pub fn detail(&self) -> String {
        match (&self.cap, self.line) {
            (Some(ConfigCap { variable, asked }), Some(line)) => {
                format!("by {variable}; line {line} asks for {asked}")
            }
            (Some(ConfigCap { variable, asked }), None) => {
                format!("by {variable}; the default is {asked}")
            }
            (None, Some(line)) => format!("line {line}"),
            (None, None) if self.files.is_empty() => String::new(),
            (None, None) => format!("from {}", self.files.join(", ")),
        }
    }
}

impl fmt::Display for ConfigOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.kind, self.detail()).trim_end())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConfigValue {
    /// Such as `test.command`.
    pub key: String,
    /// As text, with a line for each item of a list.
    pub value: Option<String>,
    pub origin: ConfigOrigin,
}

/// Why no run can start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigProblem {
    pub message: String,
    pub line: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedForqConfig {
    pub repo_id: RepoId,
    pub source: ConfigSource,
    pub path: Option<String>,
    /// The file's blob.
    pub sha: Option<String>,
    /// The tip of the default branch, where the file is read.
    pub commit: String,
    /// What is in force, with what was detected and after the operator's caps.
    pub config: ForqConfig,
    pub values: Vec<ConfigValue>,
    pub raw: Option<String>,
    pub problem: Option<ConfigProblem>,
}
