//! Who asks for a run, whose key pays for it, and what each person may do.

use serde::{Deserialize, Serialize};

use crate::{FundingMode, ModelSummary, Provider, Run};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Asker {
    /// Unlike a login, it never passes to someone else.
    pub id: String,
    /// A login on GitHub, `owner`, or `forq` itself.
    pub login: String,
    /// At the time of the request. Nothing of a reader's run is published unless a writer says so.
    pub is_writer: bool,
}

impl Run {
    /// The person whose own key pays, unless the operator's does.
    pub fn payer(&self) -> Option<&Asker> {
        self.asker.as_ref().filter(|_| self.funding == Some(FundingMode::ContributorByo))
    }

    /// Such as `rita's personal key`, once a model has been called.
    pub fn paid_with(&self) -> Option<String> {
        (self.usage.requests > 0).then(|| match self.payer() {
            Some(payer) => format!("{}'s personal key", payer.login),
            None => "the operator's key".to_owned(),
        })
    }

    pub fn is_a_readers(&self) -> bool {
        self.asker.as_ref().is_some_and(|asker| !asker.is_writer)
    }
}

/// The key that pays for one person's runs where `funding.mode` is `contributor-byo`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PersonalKey {
    pub stored: Option<ModelSummary>,
    /// Why a key that is there cannot be used.
    pub problem: Option<String>,
    /// Where such a key may be sent. A provider's first is its default.
    pub addresses: Vec<ProviderAddress>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProviderAddress {
    pub provider: Provider,
    pub base_url: String,
}

/// What the caller may do with a repository, or with one run, so that a page offers only that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rights {
    /// Start a run; or abort, retry and answer this one.
    pub steer: bool,
    /// Approve, publish, and change issues.
    pub write: bool,
}
