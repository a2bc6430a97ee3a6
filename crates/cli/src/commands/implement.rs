use clap::Args;
use forq_shared::{ActionTarget, AgentId, FixStrategy, ImplementActionRequest, IssueNumber};

use super::issues::issue_number;
use super::watch::StartOptions;
use super::{Connection, one_of, repo_name};
use crate::{Exit, Failure};

pub const EXAMPLES: &str = "Examples:
  forq implement shop 12
  forq implement . 12 --detach --json";

#[derive(Debug, Args)]
pub struct AgentChoice {
    /// An id that `forq runtimes` lists; several, with commas, race [default: forq.yml's, else forq]
    #[arg(long, value_name = "ID")]
    pub agent: Option<AgentId>,
    /// How to look for the fix [default: forq.yml's, else speculative]
    #[arg(long, ignore_case = true, value_parser = one_of(FixStrategy::ALL, FixStrategy::as_str))]
    pub strategy: Option<FixStrategy>,
}

#[derive(Debug, Args)]
pub struct Implement {
    /// An id, a name or a path
    repo: String,
    /// The issue's number
    #[arg(value_parser = issue_number)]
    number: IssueNumber,
    /// Stop once the reproduction is red, and saved
    #[arg(long)]
    reproduce_only: bool,
    #[command(flatten)]
    choice: AgentChoice,
    #[command(flatten)]
    start: StartOptions,
    /// Print the run as JSON
    #[arg(long)]
    json: bool,
}

impl Implement {
    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let request = ImplementActionRequest {
            repo_id: repo_name::find(&connection.client, &self.repo).await?.id,
            target: ActionTarget::issue(self.number),
            strategy: self.choice.strategy,
            agent: self.choice.agent,
            reproduce_only: self.reproduce_only,
        };
        self.start
            .start(connection, async |client| client.implement(&request).await, self.json)
            .await
    }
}
