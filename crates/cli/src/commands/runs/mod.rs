mod approve;
mod log;

use std::io::IsTerminal;

use clap::{Args, Subcommand};
use forq_client::Client;
use forq_shared::limits::MAX_REPLY_BYTES;
use forq_shared::{
    ActionKind, AgentId, AnswerRequest, ApiErrorCode, BatchId, FixStrategy, ListRunsQuery, NodeId,
    RetryRequest, Run, RunId, RunStatus,
};

use super::paging::{Amount, show_list};
use super::watch::{ProgressOptions, StartOptions, show_run, watch};
use super::{Connection, Lifetime, one_of, repo_name, tree};
use crate::render::layout::{date_and_time, table};
use crate::render::terminal::{self, line};
use crate::render::{self, cost, summary};
use crate::{Exit, Failure, input};

pub const EXAMPLES: &str = "Examples:
  forq runs list --repo shop --needs-you
  forq runs answer RUN \"Round half to even\"
  forq runs approve --held --repo shop
  forq runs tree RUN 3
  forq runs watch RUN --verbose
  forq runs log RUN --source test --grep FAILED --tail 20
  forq runs diff RUN | git apply
  forq runs receipt RUN > receipt.json";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List runs, newest first (the default)
    List(List),
    /// Show how a run stands
    View { run: RunId },
    /// Show a run's log from its start, and follow it to its end
    Watch {
        run: RunId,
        #[command(flatten)]
        progress: ProgressOptions,
    },
    /// Print a run's log so far, or a part of it
    Log(log::Log),
    /// Stop a run
    Abort { run: RunId },
    /// Let a held fix be pushed, or accept a run's edits to existing tests; each starts a new run
    Approve(approve::Approve),
    /// Answer a run's question, and go on in a new run
    Answer {
        run: RunId,
        /// The answer; - reads it from standard input
        #[arg(allow_negative_numbers = true)]
        text: String,
        #[command(flatten)]
        start: StartOptions,
    },
    /// Try again in a new run, which is told how this one ended
    Retry {
        run: RunId,
        /// What the agent should know; - reads it from standard input
        #[arg(long, value_name = "TEXT")]
        guidance: Option<String>,
        /// The agent's manifest id [default: the run's]
        #[arg(long, value_name = "ID")]
        agent: Option<AgentId>,
        /// How to look for the fix [default: the run's]
        #[arg(long, ignore_case = true, value_parser = one_of(FixStrategy::ALL, FixStrategy::as_str))]
        strategy: Option<FixStrategy>,
        /// Write the failing test anew, where it would be reused
        #[arg(long)]
        new_reproduction: bool,
        #[command(flatten)]
        start: StartOptions,
    },
    /// Publish a run's best attempt as a branch that is marked as having no proof
    Draft {
        run: RunId,
        #[command(flatten)]
        start: StartOptions,
    },
    /// Draw a run's search, or show one node's reason, tests, diff and log
    Tree {
        run: RunId,
        /// An attempt's number, or `root` for the reproduction
        node: Option<NodeId>,
    },
    /// Print a proven run's receipt, as JSON
    Receipt { run: RunId },
    /// Print a run's change, or its best attempt
    Diff { run: RunId },
}

#[derive(Debug, Default, Args)]
pub struct List {
    /// Only this repository's runs: an id, a name or a path
    #[arg(long)]
    repo: Option<String>,
    /// Only runs with this status
    #[arg(long, ignore_case = true, value_parser = one_of(RunStatus::ALL, RunStatus::as_str))]
    status: Option<RunStatus>,
    /// Only this batch's runs
    #[arg(long, value_name = "ID")]
    batch: Option<BatchId>,
    /// List triage runs instead of fixes
    #[arg(long)]
    triage: bool,
    /// Only runs that wait for a person, and have had no reply
    #[arg(long, conflicts_with = "status")]
    needs_you: bool,
    #[command(flatten)]
    amount: Amount,
}

pub async fn run(
    connection: &Connection,
    action: Option<Action>,
    json: bool,
) -> Result<Exit, Failure> {
    let client = &connection.client;
    match action.unwrap_or_else(|| Action::List(List::default())) {
        Action::List(options) => list(client, options, json).await?,
        Action::View { run } => show_run(client, &client.get_run(&run).await?, json).await?,
        Action::Watch { run, progress } => {
            let is_live = !client.get_run(&run).await?.status.is_terminal();
            if is_live && connection.lifetime == Lifetime::ThisCommand {
                terminal::warn(
                    "No server is running. Unless another command is working on this run, it \
                     waits for `forq serve`.",
                );
            }
            return watch(client, &run, &progress, json).await;
        }
        Action::Log(log) => log.print(client, json).await?,
        Action::Abort { run } => show_run(client, &client.abort_run(&run).await?, json).await?,
        Action::Approve(approve) => return approve.run(connection, json).await,
        Action::Answer { run, text, start } => {
            let request = AnswerRequest { text: input::argument(text, MAX_REPLY_BYTES)? };
            let answer = async |client: &Client| client.answer_run(&run, &request).await;
            return start.start(connection, answer, json).await;
        }
        Action::Retry { run, guidance, agent, strategy, new_reproduction, start } => {
            let guidance =
                guidance.map(|text| input::argument(text, MAX_REPLY_BYTES)).transpose()?;
            let request = RetryRequest { guidance, agent, strategy, new_reproduction };
            let retry = async |client: &Client| client.retry_run(&run, &request).await;
            return start.start(connection, retry, json).await;
        }
        Action::Draft { run, start } => {
            return start
                .start(connection, async |client| client.draft_run(&run).await, json)
                .await;
        }
        Action::Tree { run, node: None } => tree::show_tree(client, &run, json).await?,
        Action::Tree { run, node: Some(node) } => {
            tree::show_node(client, &run, &node, json).await?
        }
        Action::Receipt { run } => terminal::print_json(&client.get_receipt(&run).await?)?,
        Action::Diff { run } => diff(&client.get_run(&run).await?, json)?,
    }
    Ok(Exit::Success)
}

async fn list(client: &Client, options: List, json: bool) -> Result<(), Failure> {
    let List { repo, status, batch, triage, needs_you, amount } = options;
    let repo_id = repo_name::filter(client, repo.as_deref()).await?;
    let page = async |cursor, limit| {
        let query = ListRunsQuery {
            repo_id: repo_id.clone(),
            batch_id: batch.clone(),
            action: triage.then_some(ActionKind::Triage),
            status: needs_you.then_some(RunStatus::NeedsHuman).or(status),
            unanswered: needs_you.then_some(true),
            cursor,
            limit: Some(limit),
        };
        client.list_runs(&query).await
    };
    let runs = amount.fetch(page).await?;
    let repos = client.list_repos().await?.items;
    let row = |run: &Run| {
        [
            line(run.id.as_str()),
            summary::state_of(run),
            date_and_time(run.created_at),
            cost::brief(run.cost_usd, run.usage),
            repo_name::of(&repos, &run.repo_id) + &run.subject(),
            line(run.title.as_deref().unwrap_or_default()),
        ]
    };
    show_list(json, &runs, "No runs to show.", |runs| {
        table(["RUN", "STATE", "STARTED", "COST", "ISSUE", "TITLE"], runs.iter().map(row))
    })
}

fn diff(run: &Run, json: bool) -> Result<(), Failure> {
    let Some(diff) = run.result.as_ref().and_then(|result| result.diff.as_ref()) else {
        let id = &run.id;
        let message = format!("Run {id} has no diff. `forq runs view {id}` shows how it stands.");
        return Err(Failure::new(ApiErrorCode::NotFound, message));
    };
    if json {
        terminal::print_json(&serde_json::json!({ "diff": diff }))
    } else if std::io::stdout().is_terminal() {
        terminal::print(&render::diff(diff))
    } else {
        // `git apply` needs every byte.
        terminal::print_exactly(diff)
    }
}
