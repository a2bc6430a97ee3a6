use clap::Subcommand;
use forq_client::Client;
use forq_shared::{ApiErrorCode, RunCounts, WorkStatus, usd};

use super::{Connection, Lifetime, resend};
use crate::render::layout::{Facts, count_of};
use crate::render::next_steps::command;
use crate::render::terminal::{self, CAUTION, STRONG, paint};
use crate::render::{batch, cost};
use crate::{Failure, input};

pub const EXAMPLES: &str = "Examples:
  forq work
  forq work pause
  forq work abort --yes";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// Show what is queued and at work, and what today has cost (the default)
    Status,
    /// Start no queued run; those at work go on
    Pause,
    /// Start queued runs again
    Resume,
    /// Stop every live run and every batch, for good
    Abort {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub async fn run(
    connection: &Connection,
    action: Option<Action>,
    json: bool,
) -> Result<(), Failure> {
    let client = &connection.client;
    let status = match action.unwrap_or(Action::Status) {
        Action::Status => client.work_status().await?,
        Action::Pause => client.set_work_paused(true).await?,
        Action::Resume => resend::once(client, async |it| it.set_work_paused(false).await).await?,
        Action::Abort { yes } => abort(client, yes).await?,
    };
    terminal::show(json, &status, |status| describe(status, connection.lifetime))
}

async fn abort(client: &Client, yes: bool) -> Result<WorkStatus, Failure> {
    let before = client.work_status().await?;
    let live = before.queued + before.working;
    let runs = count_of(live, "live run");
    if !yes && live > 0 && !input::agrees(&format!("Abort {runs}, in all repositories?")) {
        return Err(Failure::new(ApiErrorCode::Conflict, "Nothing was aborted."));
    }
    let after = client.abort_all_work().await?;
    terminal::note(&format!("Aborted {runs}."));
    Ok(after)
}

fn describe(status: &WorkStatus, lifetime: Lifetime) -> String {
    let WorkStatus { paused, queued, working, .. } = *status;
    let mut facts = Facts::under(&match (paused, queued + working) {
        (true, _) => paint(CAUTION.bold(), "All work is paused"),
        (false, 0) => paint(STRONG, "No live runs"),
        (false, live) => paint(STRONG, &count_of(live, "live run")),
    });
    facts.gap();
    facts.add(
        "Runs",
        batch::counts(
            RunCounts { queued, working, ..RunCounts::default() },
            forq_shared::ActionKind::Implement,
        ),
    );
    facts.add("Today", cost::full(status.today_cost_usd, status.today_usage, None));
    facts
        .add("Budget", format!("{} a day (UTC), for all repositories", usd(status.day_budget_usd)));
    if paused {
        facts.add("Go on", command("forq work resume"));
    } else if queued > 0 && lifetime == Lifetime::ThisCommand {
        facts.add_prose(
            "Note",
            "No server is running. Queued runs wait for `forq serve` or `forq batches resume`.",
        );
    }
    facts.finish()
}
