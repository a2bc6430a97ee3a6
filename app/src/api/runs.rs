//! Runs: starting, listing, reading and aborting them.

use forq_shared::{
    AgentId, IssueNumber, ListRunsQuery, LogPage, NodeId, Paginated, Repo, RepoId, Rights, Run,
    RunId, TreeNode,
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::{log_tail, replies::go_to, request::as_caller},
    crate::{paths, views::run::findings},
    forq_engine::{Caller, Error},
    forq_shared::{ActionTarget, ImplementActionRequest, LogFilter, NodeDetail, RunResult},
};

use super::{Activity, Failure};
use crate::ui::Drawn;

/// How far a conversation is followed, in each direction.
#[cfg(feature = "ssr")]
const MAX_CHAIN: usize = 10;

/// A run, with the parts of its result that can be huge taken out, cut to size and drawn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunReport {
    pub run: Run,
    pub rights: Rights,
    pub findings: Findings,
    /// The base commit that the run's receipt names, if it has a receipt.
    pub receipt_base: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub has_patch: bool,
    pub turned_green: usize,
    pub suite: Option<Drawn>,
    pub change: Option<Drawn>,
    pub test_edits: Option<Drawn>,
    /// The evidence, the changes, and what was kept out of them.
    pub sections: Option<Drawn>,
}

#[cfg(feature = "ssr")]
impl RunReport {
    async fn new(mut run: Run, caller: &Caller) -> Result<Self, Error> {
        let whole = paths::run_api(&run.id);
        let is_proven = run.outcome() == Some(forq_shared::Outcome::Proven);
        let offer = (is_proven && caller.may_preview(&run.repo_id).await?)
            .then(|| crate::views::golden::controls::offer_preview(&run));
        let mut findings =
            run.result.as_mut().map(|result| findings::of_run(&run.repo_id, result, whole, offer));
        let receipt = run.result.as_mut().and_then(|result| result.receipt.take());
        if let Some((findings, verdict)) = findings.as_mut().zip(run.verdict()) {
            let drawn = super::triage::draw_verdict(caller, &run.repo_id, verdict.clone());
            findings.sections = Some(drawn.await?);
        }
        Ok(Self {
            rights: caller.rights_over(&run),
            run,
            findings: findings.unwrap_or_default(),
            receipt_base: receipt.map(|receipt| receipt.base_commit),
        })
    }
}

/// The runs that one continues, and those that continue it. Both lists are oldest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    pub earlier: Vec<Run>,
    pub later: Vec<Run>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunPage {
    pub repo: Repo,
    pub report: RunReport,
    pub log: LogPage,
    pub nodes: Vec<TreeNode>,
    pub chain: Chain,
    /// Those that a retry can use.
    pub agents: Vec<AgentId>,
}

#[server(prefix = "/_fn", endpoint = "get_run_page", protocol = super::Wire)]
pub async fn get_run_page(id: RunId) -> Result<RunPage, Failure> {
    as_caller(async |caller| {
        // The log comes first: whatever happens after it reaches the page through its stream.
        let log = caller.get_log(&id, LogFilter::default(), log_tail()).await?;
        let (run, nodes) = (caller.get_run(&id).await?, caller.get_tree(&id).await?.nodes);
        let repo = caller.get_repo(&run.repo_id).await?.repo;
        let mut earlier = linked(&caller, &run, |run| run.parent_run_id.clone()).await?;
        earlier.reverse();
        let later = linked(&caller, &run, |run| run.continued_by.clone()).await?;
        let (chain, agents) = (Chain { earlier, later }, caller.list_agents().await?);
        Ok(RunPage { repo, report: RunReport::new(run, &caller).await?, log, nodes, chain, agents })
    })
    .await
}

/// Nearest first, with only the outcome of each result.
#[cfg(feature = "ssr")]
async fn linked(
    caller: &Caller,
    from: &Run,
    link: fn(&Run) -> Option<RunId>,
) -> Result<Vec<Run>, Error> {
    let mut runs = Vec::new();
    while let Some(id) = link(runs.last().unwrap_or(from)).filter(|_| runs.len() < MAX_CHAIN) {
        let run = caller.get_run(&id).await?;
        let result = Some(RunResult { outcome: run.outcome(), ..RunResult::default() });
        runs.push(Run { result, ..run });
    }
    Ok(runs)
}

#[server(prefix = "/_fn", endpoint = "get_run_report", protocol = super::Wire)]
pub async fn get_run_report(id: RunId) -> Result<(RunReport, Vec<TreeNode>), Failure> {
    as_caller(async |caller| {
        Ok((
            RunReport::new(caller.get_run(&id).await?, &caller).await?,
            caller.get_tree(&id).await?.nodes,
        ))
    })
    .await
}

/// One node of a search, cut to size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NodeReport {
    pub node: TreeNode,
    /// Why it ended as it did, and what it asked.
    pub accounts: Vec<String>,
    pub findings: Drawn,
    pub log: LogPage,
}

#[server(prefix = "/_fn", endpoint = "get_node_report", protocol = super::Wire)]
pub async fn get_node_report(run: RunId, id: NodeId) -> Result<NodeReport, Failure> {
    as_caller(async |caller| {
        let NodeDetail { node, result } = caller.get_node(&run, &id).await?;
        let mut result = result.unwrap_or_default();
        let findings = findings::of_node(&mut result, paths::node_api(&run, &id));
        let filter = LogFilter { node: Some(id), ..LogFilter::default() };
        let log = caller.get_log(&run, filter, log_tail()).await?;
        let accounts = result.reason.into_iter().chain(result.question).collect();
        Ok(NodeReport { node, accounts, findings, log })
    })
    .await
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunsPage {
    pub query: ListRunsQuery,
    pub activity: Activity,
    pub repos: Vec<Repo>,
    /// Those where the caller cannot approve.
    pub read_only: Vec<RepoId>,
    pub runs: Paginated<Run>,
}

#[server(prefix = "/_fn", endpoint = "get_runs_page", protocol = super::Wire)]
pub async fn get_runs_page(query: ListRunsQuery) -> Result<RunsPage, Failure> {
    as_caller(async |caller| {
        // It comes first: whatever happens after its `last_change` reaches the page's stream.
        let work = caller.work_status().await?;
        let runs = caller.list_runs(query.clone()).await?;
        let batches = match &query.batch_id {
            Some(id) => vec![caller.get_batch(id).await?],
            None => Vec::new(),
        };
        let (activity, repos) = (Activity { work, batches }, caller.list_repos().await?);
        let read_only =
            repos.iter().map(|repo| repo.id.clone()).filter(|id| !caller.writes(id)).collect();
        Ok(RunsPage { query, activity, repos, read_only, runs })
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "start_fix")]
pub async fn start_fix(repo: RepoId, issue: IssueNumber) -> Result<(), Failure> {
    let target = ActionTarget::issue(issue);
    let request = ImplementActionRequest {
        repo_id: repo,
        target,
        strategy: None,
        agent: None,
        reproduce_only: false,
    };
    as_caller(async |caller| caller.implement(request).await).await.map(go_to)
}

#[server(prefix = "/_fn", endpoint = "abort_run")]
pub async fn abort_run(id: RunId) -> Result<(), Failure> {
    as_caller(async |caller| caller.abort_run(&id).await).await?;
    Ok(())
}
