//! Following a run to its end.

use std::path::Path;

use clap::Args;
use forq_client::Client;
use forq_shared::{ApiErrorCode, Run, RunId, RunStatus};
use futures::TryStreamExt;

use super::{Connection, Lifetime, resend};
use crate::render::terminal::{self, line};
use crate::render::{progress, summary, triage};
use crate::{Exit, Failure, Interrupts};

#[derive(Debug, Args)]
pub struct ProgressOptions {
    /// Show the whole output of installs, builds, tests and the agent's tools
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(Debug, Args)]
pub struct StartOptions {
    /// Start the run and return at once; needs `forq serve`
    #[arg(long)]
    pub detach: bool,
    #[command(flatten)]
    progress: ProgressOptions,
}

impl StartOptions {
    pub fn new(detach: bool) -> Self {
        Self { detach, progress: ProgressOptions { verbose: false } }
    }

    /// Sends `request`, which starts a run, and watches that run unless told not to.
    pub async fn start(
        &self,
        connection: &Connection,
        request: impl AsyncFn(&Client) -> Result<Run, forq_client::Error>,
        json: bool,
    ) -> Result<Exit, Failure> {
        let Connection { client, lifetime } = connection;
        connection.check_detach(self.detach)?;
        let mut interrupts = Interrupts::listen()?;
        let run = resend::once(client, request).await?;
        let id = line(run.id.as_str());
        if self.detach {
            terminal::show(json, &run, |_| id.clone())?;
            terminal::note(&format!("Follow it with `forq runs watch {id}`."));
            return Ok(Exit::Success);
        }
        tokio::select! {
            exit = watch(client, &run.id, &self.progress, json) => exit,
            () = interrupts.next() => Err(Failure::new(ApiErrorCode::Conflict, match lifetime {
                Lifetime::Lasting => format!(
                    "Stopped watching, but the run goes on. End it with `forq runs abort {id}`."
                ),
                Lifetime::ThisCommand => format!("Interrupted, so run {id} is aborted."),
            })),
        }
    }

    /// Waits for the runs that `request` starts, unless told not to. Gives them, and whether none
    /// has fallen short.
    pub async fn start_many(
        &self,
        connection: &Connection,
        request: impl AsyncFnOnce() -> Result<Vec<RunId>, Failure>,
    ) -> Result<(Vec<Run>, bool), Failure> {
        let Connection { client, lifetime } = connection;
        connection.check_detach(self.detach)?;
        let mut interrupts = Interrupts::listen()?;
        let all = async {
            let mut runs = Vec::new();
            for id in request().await? {
                if !self.detach {
                    let events = client.events(&id, 0).map_err(Failure::from);
                    progress::follow(events, self.progress.verbose).await?;
                }
                runs.push(client.get_run(&id).await?);
            }
            let went_well = self.detach || runs.iter().all(has_succeeded);
            Ok::<_, Failure>((runs, went_well))
        };
        tokio::select! {
            all = all => all,
            () = interrupts.next() => Err(Failure::new(ApiErrorCode::Conflict, match lifetime {
                Lifetime::Lasting => "Stopped watching, but the runs go on. `forq runs` lists them.",
                Lifetime::ThisCommand => "Interrupted, so the unfinished runs are aborted.",
            })),
        }
    }
}

/// A held fix is proven, and only its pushing waits.
fn has_succeeded(run: &Run) -> bool {
    matches!(run.status, RunStatus::PrOpened | RunStatus::Completed) || run.is_held()
}

pub async fn watch(
    client: &Client,
    id: &RunId,
    options: &ProgressOptions,
    json: bool,
) -> Result<Exit, Failure> {
    progress::follow(client.events(id, 0).map_err(Failure::from), options.verbose).await?;
    let run = client.get_run(id).await?;
    show_run(client, &run, json).await?;
    Ok(Exit::success_if(has_succeeded(&run)))
}

pub async fn show_run(client: &Client, run: &Run, json: bool) -> Result<(), Failure> {
    if json {
        return terminal::print_json(run);
    }
    let repos = client.list_repos().await?.items;
    let path = repos.iter().find(|repo| repo.id == run.repo_id).and_then(|repo| repo.path.as_ref());
    let tree = client.get_tree(&run.id).await?;
    terminal::print(&summary::run(run, &tree, path.map(Path::new)))?;
    if run.verdict().is_some_and(|verdict| !verdict.similar.is_empty()) {
        let similar = client.similar_issues(&run.repo_id, run.target.number).await?;
        terminal::print(&format!("\n{}", triage::similar(&similar.items)))?;
    }
    Ok(())
}
