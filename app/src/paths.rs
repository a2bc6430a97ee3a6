//! Every URL that the dashboard links to.

use forq_shared::{
    API_BASE_PATH, ActionKind, BatchId, IssueNumber, ListRunsQuery, NodeId, RepoId,
    RunChangesQuery, RunId, RunStatus,
};
use leptos::prelude::*;
use leptos_router::hooks::use_params_map;
use leptos_router::params::ParamsMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

pub const RUNS: &str = "/runs";
pub const SETTINGS: &str = "/settings";

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

fn escaped(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, RESERVED)
}

pub fn with_query(path: &str, pairs: &[(&str, Option<&str>)]) -> String {
    let pair =
        |(name, value): &(&str, Option<&str>)| Some(format!("{name}={}", escaped((*value)?)));
    let query = pairs.iter().filter_map(pair).collect::<Vec<_>>().join("&");
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RepoPage {
    Overview,
    Triage,
    Queue,
    Backlog,
    Golden,
    Settings,
}

impl RepoPage {
    pub const ALL: [Self; 6] =
        [Self::Overview, Self::Triage, Self::Queue, Self::Backlog, Self::Golden, Self::Settings];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Triage => "Triage",
            Self::Queue => "Queue",
            Self::Backlog => "Backlog",
            Self::Golden => "Golden",
            Self::Settings => "Settings",
        }
    }
}

pub fn repo(repo: &RepoId, page: RepoPage) -> String {
    let ending = match page {
        RepoPage::Overview => "",
        RepoPage::Triage => "/triage",
        RepoPage::Queue => "/queue",
        RepoPage::Backlog => "/backlog",
        RepoPage::Golden => "/golden",
        RepoPage::Settings => "/settings",
    };
    format!("/repos/{}{ending}", escaped(repo.as_str()))
}

pub fn queue(id: &RepoId) -> String {
    repo(id, RepoPage::Queue)
}

pub fn issue(repo: &RepoId, number: IssueNumber) -> String {
    format!("{}?issue={number}", queue(repo))
}

pub fn run(run: &RunId) -> String {
    format!("{RUNS}/{}", escaped(run.as_str()))
}

pub fn node(id: &RunId, node: &NodeId) -> String {
    with_query(&run(id), &[("node", Some(node.as_str()))])
}

#[cfg(feature = "ssr")]
pub fn node_api(run: &RunId, node: &NodeId) -> String {
    format!("{}/tree/{}", run_api(run), escaped(node.as_str()))
}

pub fn changes_api(query: &RunChangesQuery) -> String {
    let after = query.after.map(|after| after.to_string());
    let pairs = [
        ("repoId", query.repo_id.as_ref().map(RepoId::as_str)),
        ("batchId", query.batch_id.as_ref().map(BatchId::as_str)),
        ("after", after.as_deref()),
    ];
    with_query(&format!("{API_BASE_PATH}{RUNS}/changes"), &pairs)
}

/// The run in the REST API.
pub fn run_api(id: &RunId) -> String {
    format!("{API_BASE_PATH}{}", run(id))
}

/// The `:id` of the current route.
pub fn use_id<Id: From<String> + PartialEq + Send + Sync + 'static>() -> Memo<Id> {
    let params = use_params_map();
    Memo::new(move |_| params.read().get("id").unwrap_or_default().into())
}

pub fn runs(query: &ListRunsQuery) -> String {
    let pairs = [
        ("repo", query.repo_id.as_ref().map(RepoId::as_str)),
        ("batch", query.batch_id.as_ref().map(BatchId::as_str)),
        ("action", query.action.map(ActionKind::as_str)),
        ("status", query.status.map(RunStatus::as_str)),
        ("unanswered", (query.unanswered == Some(true)).then_some("true")),
        ("cursor", query.cursor.as_deref()),
    ];
    with_query(RUNS, &pairs)
}

pub fn parse_runs_query(query: &ParamsMap) -> ListRunsQuery {
    ListRunsQuery {
        repo_id: filled(query, "repo").map(RepoId::from),
        batch_id: filled(query, "batch").map(BatchId::from),
        action: query.get_str("action").and_then(|action| action.parse().ok()),
        status: query.get_str("status").and_then(|status| status.parse().ok()),
        unanswered: (query.get_str("unanswered") == Some("true")).then_some(true),
        cursor: filled(query, "cursor"),
        limit: None,
    }
}

/// The runs of `query`'s repository and batch that wait for a person.
pub fn needing_you(query: ListRunsQuery) -> ListRunsQuery {
    let (status, unanswered) = (Some(RunStatus::NeedsHuman), Some(true));
    ListRunsQuery { status, unanswered, action: None, cursor: None, ..query }
}

/// A plain form also sends its empty fields.
pub fn filled(query: &ParamsMap, name: &str) -> Option<String> {
    query.get(name).filter(|value| !value.is_empty())
}
