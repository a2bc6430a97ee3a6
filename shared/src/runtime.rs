//! The coding agents that forq can launch.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{AgentId, LogLine, ModelApi, RepoId, TokenUsage};

/// Some agents take their prompt as one argument, which Linux caps at 128 KiB.
pub const MAX_TRIAL_PROMPT_BYTES: usize = 100 << 10;
pub const MAX_RACING_AGENTS: usize = 8;

impl AgentId {
    /// Where a run's agent is chosen, several ids with commas make them race.
    pub fn racers(&self) -> impl Iterator<Item = Self> {
        self.as_str().split(',').map(str::trim).filter(|id| !id.is_empty()).map(Self::from)
    }

    pub fn race(agents: impl IntoIterator<Item = Self>) -> Self {
        agents.into_iter().map(|id| id.to_string()).collect::<Vec<_>>().join(",").into()
    }
}

/// As a Coven manifest declares them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    pub stream: bool,
    pub preassigned_session_id: bool,
    pub think: bool,
    pub speed: bool,
}

/// What an agent's manifest and profile say.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RuntimeDescription {
    pub id: AgentId,
    /// The manifest's, not the program's.
    pub version: Option<String>,
    pub label: String,
    pub description: Option<String>,
    pub homepage: Option<String>,
    pub executable: String,
    pub install_hint: String,
    /// Its file, unless forq ships it. Only the operator is told.
    pub manifest: Option<String>,
    pub capabilities: Capabilities,
    /// Whether a child node continues its parent's conversation.
    pub resumes: bool,
    pub apis: Vec<ModelApi>,
    pub needs_model: bool,
}

impl RuntimeDescription {
    /// In a word each.
    pub fn abilities(&self) -> Vec<&'static str> {
        let Capabilities { stream, preassigned_session_id, think, speed } = self.capabilities;
        let all = [
            (self.resumes, "resume"),
            (stream, "stream"),
            (preassigned_session_id, "session-id"),
            (think, "think"),
            (speed, "speed"),
        ];
        all.into_iter().filter_map(|(has, word)| has.then_some(word)).collect()
    }
}

/// An agent, as it stands on the server's machine.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RuntimeInfo {
    #[serde(flatten)]
    pub description: RuntimeDescription,
    /// Those that a pin can name.
    pub versions: Vec<String>,
    pub installed: bool,
    /// The one that it would get.
    pub model: Option<String>,
    /// Why it cannot run, although it is installed.
    pub problem: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ManifestReport {
    pub path: String,
    /// What was loaded from it.
    pub runtimes: Vec<AgentId>,
    pub violations: Vec<String>,
    pub unknown_keys: Vec<String>,
}

impl ManifestReport {
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }

    pub fn check(&self) -> crate::Check {
        let names: Vec<_> = self.runtimes.iter().map(AgentId::as_str).collect();
        let verdict = match (self.is_valid(), names.is_empty()) {
            (true, true) => " is valid".to_owned(),
            (true, false) => format!(" gives {}", names.join(", ")),
            (false, _) => " is not valid:".to_owned(),
        };
        let violations = self.violations.iter().map(|violation| format!("\n- {violation}"));
        let unknown =
            self.unknown_keys.iter().map(|key| format!("\n- {key} is unknown, and ignored"));
        let detail = [self.path.clone(), verdict].into_iter().chain(violations).chain(unknown);
        crate::Check { name: "manifest".to_owned(), ok: self.is_valid(), detail: detail.collect() }
    }
}

impl fmt::Display for ManifestReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.violations.join("; "))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuntimeChecksQuery {
    /// Only this agent.
    pub id: Option<AgentId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct TrialRequest {
    pub prompt: String,
    /// Its default branch is checked out. Without one, the folder is empty.
    pub repo_id: Option<RepoId>,
}

/// One prompt to one agent, in a fork that is then thrown away. Nothing of it is verified.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    pub agent: AgentId,
    /// Its last words.
    pub answer: Option<String>,
    /// Why it did not finish.
    pub failure: Option<String>,
    pub diff: Option<String>,
    /// Its latest lines.
    pub log: Vec<LogLine>,
    pub model: Option<String>,
    pub usage: TokenUsage,
    /// `null` when it is unknown.
    pub cost_usd: Option<f64>,
}
