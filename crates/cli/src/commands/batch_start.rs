//! Showing a batch's plan, starting it, and following it.

use clap::Args;
use forq_shared::{
    ApiErrorCode, BatchActionRequest, BatchActionResponse, Repo, SkipReason, counted,
};

use super::batch_watch::{self, Standing};
use super::{Connection, resend};
use crate::render::plan::plan;
use crate::render::terminal;
use crate::{Exit, Failure, Interrupts, input};

#[derive(Debug, Args)]
pub struct BatchOptions {
    /// Take the open issues with this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Take the open issues with all these words
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Take every open issue
    #[arg(long)]
    pub all: bool,
    /// The most that the whole batch may cost, in US dollars
    #[arg(long, value_name = "USD", value_parser = dollars)]
    pub budget: Option<f64>,
    /// Only show the issues, and the most that they can cost
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask before starting
    #[arg(long, short)]
    yes: bool,
    /// Start the batch and return at once; needs `forq serve`
    #[arg(long)]
    pub detach: bool,
    /// Print the batch, its runs and the plan as JSON
    #[arg(long)]
    pub json: bool,
}

pub fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse::<f64>().ok();
    amount
        .filter(|amount| amount.is_finite() && *amount > 0.0)
        .ok_or("write US dollars above 0, such as 20 or 7.50")
}

impl BatchOptions {
    pub fn is_filtered(&self) -> bool {
        self.label.is_some() || self.search.is_some()
    }

    pub fn check(&self, connection: &Connection, names_issues: bool) -> Result<(), Failure> {
        if [names_issues, self.is_filtered(), self.all].iter().filter(|way| **way).count() != 1 {
            return Err(Failure::Usage(
                "Choose the issues in one way: by their numbers, by --label and --search, or with --all."
                    .to_owned(),
            ));
        }
        connection.check_detach(self.detach && !self.dry_run)
    }

    pub async fn start(
        self,
        connection: &Connection,
        repo: &Repo,
        request: BatchActionRequest,
    ) -> Result<Exit, Failure> {
        let Self { label, search, all, budget, dry_run, yes, detach, json } = self;
        let request = BatchActionRequest { label, search, all, budget_usd: budget, ..request };
        let foreseen = connection.client.start_batch(&request).await?;
        let is_unmatched = foreseen.plan.issues.is_empty() && foreseen.plan.skipped.is_empty();
        if let Some(label) =
            request.label.as_ref().filter(|_| is_unmatched && request.search.is_none())
        {
            terminal::warn(&format!("No open issue has the label `{label}`."));
        }
        let describe = |it: &BatchActionResponse| plan(&it.plan, repo, budget, dry_run);
        if dry_run || foreseen.plan.issues.is_empty() {
            terminal::show(json, &foreseen, describe)?;
            return Ok(Exit::success_if(dry_run || !leaves_live_runs(&foreseen)));
        }
        terminal::note(&describe(&foreseen));
        let runs = counted(foreseen.plan.issues.len(), "run");
        if !yes && !input::agrees(&format!("Start {runs}?")) {
            return Err(Failure::new(ApiErrorCode::Conflict, "Nothing was started."));
        }

        let mut interrupts = Interrupts::listen()?;
        let started = start_as_shown(connection, request, foreseen).await?;
        let Some(batch) = started.batch.clone() else {
            terminal::show(json, &started, describe)?;
            return Ok(Exit::NotAchieved);
        };
        if detach {
            return batch_watch::leave(&batch, &started, json);
        }
        let standing = batch_watch::follow(connection, batch, &mut interrupts).await?;
        let exit = standing.exit();
        if json {
            let Standing { batch, runs } = standing;
            terminal::print_json(&BatchActionResponse { batch: Some(batch), runs, ..started })?;
        } else {
            standing.show(connection, json).await?;
        }
        Ok(exit)
    }
}

fn leaves_live_runs(response: &BatchActionResponse) -> bool {
    response.plan.skipped.iter().any(|issue| issue.reason == SkipReason::Live)
}

/// The queue and forq.yml may have changed while the question stood.
async fn start_as_shown(
    connection: &Connection,
    request: BatchActionRequest,
    BatchActionResponse { plan, .. }: BatchActionResponse,
) -> Result<BatchActionResponse, Failure> {
    let request = request.as_planned(&plan);
    let mut started =
        resend::once(&connection.client, async |client| client.start_batch(&request).await).await?;
    for late in &started.plan.skipped {
        terminal::warn(&format!(
            "#{} is skipped: it now {}.",
            late.number,
            late.reason.explanation()
        ));
    }
    started.plan.skipped.extend(plan.skipped);
    Ok(started)
}
