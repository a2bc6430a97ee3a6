//! Commands that start one long run, and print its report.

use clap::Args;
use forq_client::Client;
use forq_shared::{
    ActionTarget, AgentId, ApiErrorCode, BacktestRequest, CheckPullsRequest, FixStrategy, RepoId,
    Run, RunStatus, TargetType,
};

use super::issues::issue_number;
use super::watch::StartOptions;
use super::{Connection, one_of, repo_name, resend};
use crate::render::backlog;
use crate::render::terminal::{line, show};
use crate::{Exit, Failure};

pub const SWEEP_EXAMPLES: &str = "Examples:
  forq burndown --label bug --reproduce-only
  forq sweep
  forq sweep --repo ~/shop --json
  forq sweep --last";

pub const CHECK_EXAMPLES: &str = "Examples:
  forq check
  forq check 12
  forq check --branch new-checkout";

pub const BACKTEST_EXAMPLES: &str = "Examples:
  forq backtest --dry-run --limit 50
  forq backtest --agent forq --agent claude-code --budget 20
  forq backtest --strategy single-shot --strategy speculative";

#[derive(Debug, Args)]
pub struct Report {
    /// An id, a name or a path [default: the only repository, or the current folder's]
    #[arg(long)]
    repo: Option<String>,
    /// Run nothing, and show what was last found
    #[arg(long)]
    last: bool,
    #[command(flatten)]
    start: StartOptions,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Report {
    /// Gives the repository once there is something to show.
    async fn make(
        &self,
        connection: &Connection,
        start: impl AsyncFn(&Client, &RepoId) -> Result<Run, forq_client::Error>,
    ) -> Result<Option<RepoId>, Failure> {
        let client = &connection.client;
        let repo = repo_name::find_or_current(client, self.repo.as_deref()).await?.id;
        if self.last {
            return Ok(Some(repo));
        }
        let request = async || {
            Ok(vec![resend::once(client, async |client| start(client, &repo).await).await?.id])
        };
        match self.start.start_many(connection, request).await?.0.pop() {
            Some(run) if self.start.detach => {
                show(self.json, &run, |run| line(run.id.as_str())).map(|()| None)
            }
            Some(Run { status: RunStatus::Completed, .. }) => Ok(Some(repo)),
            run => {
                let cause = run
                    .and_then(|run| run.error)
                    .unwrap_or_else(|| "The run was aborted.".to_owned());
                Err(Failure::new(ApiErrorCode::Unprocessable, cause))
            }
        }
    }

    pub async fn sweep(self, connection: &Connection) -> Result<Exit, Failure> {
        if let Some(repo) =
            self.make(connection, async |client, repo| client.sweep(repo).await).await?
        {
            show(self.json, &connection.client.list_reproductions(&repo).await?, |all| {
                backlog::reproductions(&all.items)
            })?;
        }
        Ok(Exit::Success)
    }
}

#[derive(Debug, Args)]
pub struct Check {
    /// One pull request [default: all that are open, and their order]
    #[arg(value_parser = issue_number, conflicts_with = "branch")]
    number: Option<u32>,
    /// One branch of a local repository
    #[arg(long)]
    branch: Option<String>,
    #[command(flatten)]
    report: Report,
}

impl Check {
    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let Self { number, branch, report } = self;
        let name = number.map(|number| format!("#{number}")).or(branch.clone());
        let target = name.is_some().then(|| ActionTarget {
            kind: TargetType::Pr,
            number: number.unwrap_or(0),
            git_ref: branch,
        });
        let request = CheckPullsRequest { target };
        let Some(repo) = report
            .make(connection, async |client, repo| client.check_pulls(repo, &request).await)
            .await?
        else {
            return Ok(Exit::Success);
        };
        let mut checks = connection.client.get_pull_checks(&repo).await?;
        if let Some(name) = &name {
            checks.items.retain(|it| it.name == *name);
            checks.order = None;
        }
        show(report.json, &checks, backlog::pull_checks)?;
        Ok(Exit::success_if(name.is_none() || checks.items.iter().all(|it| it.is_ready())))
    }
}

#[derive(Debug, Args)]
pub struct Backtest {
    /// Repeat it to compare several [default: forq.yml's]
    #[arg(long = "agent", value_name = "ID")]
    agents: Vec<AgentId>,
    /// Likewise
    #[arg(long = "strategy", ignore_case = true, value_parser = one_of(FixStrategy::ALL, FixStrategy::as_str))]
    strategies: Vec<FixStrategy>,
    /// How many past fixes, the latest first [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// The most that all of it may cost, in US dollars
    #[arg(long, value_name = "USD")]
    budget: Option<f64>,
    /// Only list the commits that changed both tests and source
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    report: Report,
}

impl Backtest {
    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let Self { agents, strategies, limit, budget: budget_usd, dry_run, report } = self;
        let request = BacktestRequest { agents, strategies, limit, budget_usd, dry_run };
        if let Some(repo) = report
            .make(connection, async |client, repo| client.backtest(repo, &request).await)
            .await?
        {
            let found = connection.client.get_backtest(&repo).await?;
            match dry_run {
                true => {
                    show(report.json, &forq_shared::Items { items: found.candidates }, |all| {
                        backlog::candidates(&all.items)
                    })?
                }
                false => show(report.json, &found, backlog::backtest)?,
            }
        }
        Ok(Exit::Success)
    }
}
