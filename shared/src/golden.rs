use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{AgentId, CommandResult, RepoId, RunId, Timestamp};

wire_enum!(GoldenStatus {
    NotConfigured = "not_configured",
    Provisioning = "provisioning",
    Ready = "ready",
    Syncing = "syncing",
    Error = "error",
});

impl GoldenStatus {
    /// What people are shown.
    pub const fn label(self) -> &'static str {
        match self {
            Self::NotConfigured => "not built yet",
            Self::Provisioning => "building",
            Self::Ready => "ready",
            Self::Syncing => "syncing",
            Self::Error => "failed",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoldenDeployConfig {
    /// Whether a push to the branch resyncs the golden.
    pub auto: bool,
}

impl Default for GoldenDeployConfig {
    fn default() -> Self {
        Self { auto: true }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct GoldenConfig {
    pub branch: Option<String>,
    pub install: Option<String>,
    pub build: Option<String>,
    pub start: Option<String>,
    pub port: Option<u16>,
    pub env: BTreeMap<String, String>,
    pub deploy: GoldenDeployConfig,
}

/// What stands in for the `forq.yml` of a repository that has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PutGoldenRequest {
    #[serde(flatten)]
    pub config: GoldenConfig,
    pub test_command: Option<String>,
    pub junit: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SyncGoldenRequest {
    /// From nothing, with a new install.
    pub rebuild: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct GoldenSetupRequest {
    pub repo_id: RepoId,
    pub branch: Option<String>,
    /// Goes to this agent even if detection would do.
    pub agent: Option<AgentId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GoldenSetupResponse {
    /// A run, which ends with `result.setup`.
    pub job_id: RunId,
    pub golden: Golden,
}

/// Settings with which forq has built a golden from nothing, and run its tests.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    pub settings: PutGoldenRequest,
    /// The same, as a `forq.yml`.
    pub yaml: String,
}

/// The golden that a run last asked for or, if there is none, the one that the next run will build.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Golden {
    pub repo_id: RepoId,
    pub status: GoldenStatus,
    pub config: GoldenConfig,
    pub test_command: Option<String>,
    pub box_id: Option<String>,
    pub preview_url: Option<String>,
    /// The commit that it is built at, is being built at, or failed at.
    pub last_synced_sha: Option<String>,
    /// When it was built.
    pub last_synced_at: Option<Timestamp>,
    pub last_used_at: Option<Timestamp>,
    /// The branch or the commands have changed since.
    pub is_outdated: bool,
    /// The suite on the untouched commit.
    pub baseline: Option<CommandResult>,
    /// The first of the tests that fail there.
    pub failing_tests: Vec<String>,
    /// What its install and build reached.
    pub hosts: Vec<String>,
    /// Counts the syncs since it was last built from nothing.
    pub generation: u32,
    /// Of all the generations that are kept.
    pub disk_bytes: u64,
    /// While a newer one is built, or has failed: the commit of the last that was healthy.
    pub healthy_sha: Option<String>,
    /// Its latest sync or set-up.
    pub run_id: Option<RunId>,
    /// Why its build failed, or why none can start.
    pub error: Option<String>,
}

impl Golden {
    /// With nothing else known of it.
    pub fn new(repo_id: RepoId, status: GoldenStatus) -> Self {
        Self {
            repo_id,
            status,
            config: GoldenConfig::default(),
            test_command: None,
            box_id: None,
            preview_url: None,
            last_synced_sha: None,
            last_synced_at: None,
            last_used_at: None,
            is_outdated: false,
            baseline: None,
            failing_tests: Vec::new(),
            hosts: Vec::new(),
            generation: 0,
            disk_bytes: 0,
            healthy_sha: None,
            run_id: None,
            error: None,
        }
    }

    /// Such as `41 passed, 2 failed`. Some runners give only the whole suite's verdict.
    pub fn baseline_summary(&self) -> Option<String> {
        let baseline = self.baseline.as_ref()?;
        let verdict = if baseline.passed() { "the suite passes" } else { "the suite fails" };
        Some(baseline.counts.map_or(verdict.to_owned(), |counts| counts.to_string()))
    }
}
