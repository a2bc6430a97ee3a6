use clap::{Args, Subcommand};
use forq_client::Client;
use forq_shared::{
    AgentId, ApiErrorCode, Golden, GoldenSetupRequest, PutGoldenRequest, Repo, RunId,
    SyncGoldenRequest, megabytes, short_sha,
};

use super::watch::StartOptions;
use super::{Connection, repo_name};
use crate::render::layout::{Facts, date_and_time, table};
use crate::render::terminal::{STRONG, line, paint, program_output, show, text};
use crate::{Exit, Failure};

pub const EXAMPLES: &str = "Examples:
  forq golden
  forq golden shop --json
  forq golden --all
  forq golden sync shop
  forq golden setup";

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct ShowGolden {
    #[command(subcommand)]
    action: Option<Action>,
    /// An id, a name or a path [default: the only repository, or the current folder's]
    repo: Option<String>,
    /// List the goldens of all repositories
    #[arg(long, conflicts_with = "repo")]
    all: bool,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Bring the golden to the tip of its branch
    Sync {
        repo: Option<String>,
        /// From nothing, with a new install
        #[arg(long)]
        rebuild: bool,
        #[command(flatten)]
        start: StartOptions,
    },
    /// Work out how to install, test and start the repository, and print that as a forq.yml
    Setup {
        repo: Option<String>,
        /// [default: the golden's]
        #[arg(long)]
        branch: Option<String>,
        /// Ask this agent, even if detection would do
        #[arg(long, value_name = "ID")]
        agent: Option<AgentId>,
        #[command(flatten)]
        start: StartOptions,
    },
    /// Store a set-up's settings in forq, for a repository with no forq.yml
    Use { run: RunId },
    /// Forget the stored settings
    Forget { repo: Option<String> },
}

impl Action {
    async fn run(self, connection: &Connection, json: bool) -> Result<Exit, Failure> {
        let client = &connection.client;
        let find =
            async |name: Option<String>| repo_name::find_or_current(client, name.as_deref()).await;
        let (repo, settings) = match self {
            Self::Sync { repo, rebuild, start } => {
                let (repo, request) = (find(repo).await?.id, SyncGoldenRequest { rebuild });
                let sync = async |client: &Client| {
                    let run = client.sync_golden(&repo, &request).await?.run_id;
                    client.get_run(&run.unwrap_or("".into())).await
                };
                return start.start(connection, sync, json).await;
            }
            Self::Setup { repo, branch, agent, start } => {
                let request = GoldenSetupRequest { repo_id: find(repo).await?.id, branch, agent };
                let set_up = async |client: &Client| {
                    client.get_run(&client.set_up_golden(&request).await?.job_id).await
                };
                return start.start(connection, set_up, json).await;
            }
            Self::Use { run } => {
                let run = client.get_run(&run).await?;
                let none =
                    || Failure::new(ApiErrorCode::NotFound, "That run has found no settings.");
                let settings =
                    run.result.and_then(|result| result.setup).ok_or_else(none)?.settings;
                (find(Some(run.repo_id.to_string())).await?, settings)
            }
            Self::Forget { repo } => (find(repo).await?, PutGoldenRequest::default()),
        };
        show(json, &client.put_golden(&repo.id, &settings).await?, |golden| view(&repo, golden))?;
        Ok(Exit::Success)
    }
}

impl ShowGolden {
    pub async fn run(mut self, connection: &Connection) -> Result<Exit, Failure> {
        match self.action.take() {
            Some(action) => action.run(connection, self.json).await,
            None => self.show(&connection.client).await.map(|()| Exit::Success),
        }
    }

    async fn show(self, client: &Client) -> Result<(), Failure> {
        if self.all {
            let repos = client.list_repos().await?.items;
            return show(self.json, &client.list_goldens().await?, |all| list(&repos, &all.items));
        }
        let repo = repo_name::find_or_current(client, self.repo.as_deref()).await?;
        show(self.json, &client.get_golden(&repo.id).await?, |golden| view(&repo, golden))
    }
}

fn commit(golden: &Golden) -> String {
    line(short_sha(golden.last_synced_sha.as_deref().unwrap_or_default()))
}

fn list(repos: &[Repo], goldens: &[Golden]) -> String {
    if goldens.is_empty() {
        return "No goldens yet. A repository's first run builds one.".to_owned();
    }
    let row = |golden: &Golden| {
        let used = golden.last_used_at.map(date_and_time).unwrap_or_default();
        [
            repo_name::of(repos, &golden.repo_id),
            golden.status.label().to_owned(),
            commit(golden),
            megabytes(golden.disk_bytes),
            used,
        ]
    };
    table(["REPOSITORY", "STATUS", "COMMIT", "DISK", "LAST USED"], goldens.iter().map(row))
}

fn view(repo: &Repo, golden: &Golden) -> String {
    let shown = |value: &Option<String>| text(value.as_deref().unwrap_or_default());
    let mut facts = Facts::under(&format!("The golden of {}", paint(STRONG, &line(&repo.name))));
    facts.add("Status", golden.status.label());
    if golden.is_outdated {
        facts.add("", "The branch or its commands have changed; the next run builds a new one.");
    }
    facts.add("Branch", shown(&golden.config.branch));
    facts.add("Commit", commit(golden));
    facts.add("Built", golden.last_synced_at.map(date_and_time).unwrap_or_default());
    facts.add("Last used", golden.last_used_at.map(date_and_time).unwrap_or_default());
    if let Some(commit) = &golden.healthy_sha {
        facts.add("Healthy at", line(short_sha(commit)));
    }
    if golden.disk_bytes > 0 {
        facts.add("Disk", megabytes(golden.disk_bytes));
        facts.add("Generation", golden.generation.to_string());
    }
    facts.add("Install", shown(&golden.config.install));
    facts.add("Build", shown(&golden.config.build));
    facts.add("Start", shown(&golden.config.start));
    facts.add("Test", shown(&golden.test_command));
    facts.add("Baseline", golden.baseline_summary().unwrap_or_default());
    facts.add("Failing", text(&golden.failing_tests.join("\n")));
    facts.add("Hosts", text(&golden.hosts.join("\n")));
    facts.add("Error", program_output(golden.error.as_deref().unwrap_or_default()));
    facts.finish()
}
