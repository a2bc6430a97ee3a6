//! What the inbox keeps in its URL, and in its buttons.

use forq_engine::Error;
use forq_shared::{
    ChangeId, ListProposalsQuery, ProposalDecision, ProposalKind, ProposalState, RepoId, RunId,
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::paths::{self, RepoPage};
use crate::ui::{Button, Size, Variant};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InboxQuery {
    pub state: ProposalState,
    pub kind: Option<ProposalKind>,
    pub cursor: Option<String>,
}

impl InboxQuery {
    pub fn parse(search: &str) -> Self {
        let mut query = Self::default();
        for (name, value) in form_urlencoded::parse(search.trim_start_matches('?').as_bytes()) {
            match &*name {
                "state" => query.state = value.parse().unwrap_or_default(),
                "kind" => query.kind = value.parse().ok(),
                "cursor" => query.cursor = Some(value.into_owned()),
                _ => {}
            }
        }
        query
    }

    pub fn path(&self, repo: &RepoId) -> String {
        let pairs = [
            ("state", (self.state != ProposalState::default()).then_some(self.state.as_str())),
            ("kind", self.kind.map(ProposalKind::as_str)),
            ("cursor", self.cursor.as_deref()),
        ];
        paths::with_query(&paths::repo(repo, RepoPage::Triage), &pairs)
    }
}

impl From<InboxQuery> for ListProposalsQuery {
    fn from(InboxQuery { state, kind, cursor }: InboxQuery) -> Self {
        Self { state: Some(state), kind, cursor, limit: None }
    }
}

/// A button's value.
#[derive(Serialize, Deserialize)]
pub enum Order {
    /// The budget is the most that the page said it could cost.
    Start {
        pulls: bool,
        budget_usd: Option<f64>,
    },
    Decide(ProposalDecision, Vec<RunId>),
    DecidePicked(ProposalDecision),
    ApproveAllLabels,
    Undo(ChangeId),
}

impl Order {
    pub fn parse(value: &str) -> Result<Self, Error> {
        serde_json::from_str(value)
            .map_err(|_| Error::BadRequest("Press one of the buttons.".to_owned()))
    }

    pub fn button(&self, variant: Variant, name: String, key: Option<&'static str>) -> AnyView {
        let value = serde_json::to_string(self).unwrap_or_default();
        view! { <Button variant size=Size::Sm attr:name="order" attr:value=value attr:data-key=key>{name}</Button> }.into_any()
    }
}
