use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{GitHubActor, InstallationId};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub authenticated: bool,
    pub user: Option<GitHubActor>,
    pub installation_ids: Vec<InstallationId>,
    pub boxd_connected: bool,
    pub app_install_url: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BoxdStatus {
    pub connected: bool,
    /// True when boxd is not connected.
    pub mock: bool,
    /// `local` or `boxd`. Once boxd is chosen, no fork runs locally, even while it cannot be reached.
    pub backend: String,
    /// This and the rest are for the operator alone.
    pub account: Option<String>,
    pub key_source: Option<KeySource>,
    /// All of the account's, and its limit.
    pub machines: Option<u32>,
    pub max_machines: Option<u32>,
    /// Why boxd, though chosen, is not connected.
    pub problem: Option<String>,
}

impl BoxdStatus {
    pub fn headline(&self) -> &'static str {
        match (self.backend.as_str(), self.connected) {
            ("local", _) => "Forks run on this machine.",
            (_, true) => "Forks run on boxd.",
            (_, false) => "Forks are to run on boxd, which is not connected.",
        }
    }

    pub fn details(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let key = self.key_source.map(|source| match source {
            KeySource::Environment => "from BOXD_API_KEY".to_owned(),
            KeySource::Stored => "stored encrypted".to_owned(),
        });
        let machines =
            self.machines.zip(self.max_machines).map(|(used, most)| format!("{used} of {most}"));
        [
            ("Account", self.account.clone()),
            ("Machines", machines),
            ("Key", key),
            ("Problem", self.problem.clone()),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
    }
}

wire_enum!(KeySource { Environment = "environment", Stored = "stored", });

/// It has no `Debug`, which would print the key.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BoxdKey {
    pub key: String,
    pub base_url: Option<String>,
}

/// Who is signed in, and where a command finds the same credential.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub login: String,
    /// Only the operator is told.
    pub data_dir: Option<String>,
    /// False if the token is the server's `FORQ_TOKEN`.
    pub has_token_file: bool,
    pub public_url: Option<String>,
}

/// One line of `forq doctor`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// What was found or, if it is not `ok`, the cause and the remedy.
    pub detail: String,
}
