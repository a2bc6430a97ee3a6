use clap::{Args, Subcommand};
use forq_client::Client;
use forq_shared::{Batch, BatchId, ListBatchesQuery, ResumeBatchRequest};

use super::batch_start::dollars;
use super::batch_watch::{self, Standing};
use super::paging::{Amount, show_list};
use super::{Connection, Lifetime, repo_name, resend};
use crate::render::batch;
use crate::render::layout::{date_and_time, table};
use crate::render::terminal::{self, line};
use crate::{Exit, Failure, Interrupts};

pub const EXAMPLES: &str = "Examples:
  forq batches
  forq batches view BATCH
  forq batches resume BATCH --budget 80";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List batches, newest first (the default)
    List(List),
    /// Show how a batch stands, and what it needs from you
    View { batch: BatchId },
    /// Follow a batch until it ends or is held
    Watch { batch: BatchId },
    /// Start none of a batch's queued runs; those at work go on
    Pause { batch: BatchId },
    /// Go on with a batch, and follow it
    Resume {
        batch: BatchId,
        /// A new budget for the whole batch, with what it has spent, in US dollars
        #[arg(long, value_name = "USD", value_parser = dollars)]
        budget: Option<f64>,
        /// Resume it and return at once; needs `forq serve`
        #[arg(long)]
        detach: bool,
    },
    /// Stop all of a batch's runs, for good
    Abort { batch: BatchId },
}

#[derive(Debug, Default, Args)]
pub struct List {
    /// Only this repository's batches: an id, a name or a path
    #[arg(long)]
    repo: Option<String>,
    #[command(flatten)]
    amount: Amount,
}

pub async fn run(
    connection: &Connection,
    action: Option<Action>,
    json: bool,
) -> Result<Exit, Failure> {
    let client = &connection.client;
    let batch = match action.unwrap_or_else(|| Action::List(List::default())) {
        Action::List(options) => return list(client, options, json).await.map(|()| Exit::Success),
        Action::Watch { batch } => return watch(connection, &batch, json).await,
        Action::Resume { batch, budget, detach } => {
            let request = ResumeBatchRequest { budget_usd: budget };
            return resume(connection, &batch, &request, detach, json).await;
        }
        Action::View { batch } => client.get_batch(&batch).await?,
        Action::Pause { batch } => client.pause_batch(&batch).await?,
        Action::Abort { batch } => client.abort_batch(&batch).await?,
    };
    Standing::of(client, batch).await?.show(connection, json).await?;
    Ok(Exit::Success)
}

async fn watch(connection: &Connection, id: &BatchId, json: bool) -> Result<Exit, Failure> {
    let mut interrupts = Interrupts::listen()?;
    let batch = connection.client.get_batch(id).await?;
    if !batch.is_at_rest() && connection.lifetime == Lifetime::ThisCommand {
        terminal::warn(&format!(
            "No server is running. Unless another command is working on this batch, it waits for \
             `forq serve` or `forq batches resume {id}`."
        ));
    }
    let standing = tokio::select! {
        standing = batch_watch::watch(&connection.client, batch) => standing?,
        () = interrupts.next() => return Err(batch_watch::stopped_watching(id)),
    };
    conclude(connection, standing, json).await
}

async fn resume(
    connection: &Connection,
    id: &BatchId,
    request: &ResumeBatchRequest,
    detach: bool,
    json: bool,
) -> Result<Exit, Failure> {
    connection.check_detach(detach)?;
    let (client, mut interrupts) = (&connection.client, Interrupts::listen()?);
    let batch = resend::once(client, async |client| client.resume_batch(id, request).await).await?;
    if detach {
        let standing = Standing::of(client, batch).await?;
        return batch_watch::leave(&standing.batch, &standing, json);
    }
    conclude(connection, batch_watch::follow(connection, batch, &mut interrupts).await?, json).await
}

async fn conclude(
    connection: &Connection,
    standing: Standing,
    json: bool,
) -> Result<Exit, Failure> {
    let exit = standing.exit();
    standing.show(connection, json).await?;
    Ok(exit)
}

async fn list(client: &Client, List { repo, amount }: List, json: bool) -> Result<(), Failure> {
    let repo_id = repo_name::filter(client, repo.as_deref()).await?;
    let page = async |cursor, limit| {
        let query = ListBatchesQuery {
            repo_id: repo_id.clone(),
            unfinished: None,
            cursor,
            limit: Some(limit),
        };
        client.list_batches(&query).await
    };
    let batches = amount.fetch(page).await?;
    let repos = client.list_repos().await?.items;
    let row = |batch: &Batch| {
        [
            line(batch.id.as_str()),
            batch::state(batch),
            date_and_time(batch.created_at),
            repo_name::of(&repos, &batch.repo_id),
            batch::spent(batch),
            batch::counts(batch.counts, batch.action),
        ]
    };
    show_list(json, &batches, "No batches to show. `forq burndown` starts one.", |batches| {
        table(["BATCH", "STATE", "STARTED", "REPO", "COST", "RUNS"], batches.iter().map(row))
    })
}
