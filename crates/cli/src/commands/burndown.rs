use clap::Args;
use forq_shared::{ActionKind, ActionTarget, BatchActionRequest, IssueSort};

use super::batch_start::BatchOptions;
use super::selection::Selection;
use super::{AgentChoice, Connection, one_of, repo_name};
use crate::{Exit, Failure};

pub const USAGE: &str =
    "forq burndown [REPO] (NUMBER... | --label NAME | --search WORDS | --all) [OPTIONS]";

pub const EXAMPLES: &str = "Examples:
  forq burndown --all --dry-run
  forq burndown shop 12 20-29
  forq burndown --all --sort worth --budget 20
  forq burndown --label bug --budget 40 --yes --json > report.json";

#[derive(Debug, Args)]
pub struct Burndown {
    /// A repository's id, name or path [default: the current folder's], then issues: 12, '#12' or 3-9
    #[arg(value_name = "REPO|NUMBER")]
    words: Vec<String>,
    #[command(flatten)]
    options: BatchOptions,
    /// The order of issues that are not named [default: oldest]
    #[arg(long, ignore_case = true, value_parser = one_of(IssueSort::ALL, IssueSort::as_str))]
    sort: Option<IssueSort>,
    /// Triage each issue first, and fix only those found worth it [default: as triage.auto, unless named]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    triage: Option<bool>,
    /// Stop each run once its reproduction is red, and saved
    #[arg(long)]
    reproduce_only: bool,
    #[command(flatten)]
    choice: AgentChoice,
}

impl Burndown {
    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let Self { words, options, sort, triage, reproduce_only, choice } = self;
        let (client, selection) = (&connection.client, Selection::parse(words)?);
        options.check(connection, selection.names_issues())?;
        let repo = repo_name::find_or_current(client, selection.repo.as_deref()).await?;
        let numbers = selection.numbers(client, &repo.id).await?;
        let request = BatchActionRequest {
            targets: numbers.into_iter().map(ActionTarget::issue).collect(),
            sort,
            triage_first: triage,
            reproduce_only,
            strategy: choice.strategy,
            agent: choice.agent,
            ..BatchActionRequest::new(repo.id.clone(), ActionKind::Implement)
        };
        options.start(connection, &repo, request).await
    }
}
