use std::path::Path;

use clap::Subcommand;
use forq_client::Client;
use forq_shared::{AgentId, Items, MAX_TRIAL_PROMPT_BYTES, RuntimeChecksQuery, TrialRequest};

use super::repo_name;
use crate::render::terminal::{line, note, show};
use crate::render::{checks, progress, runtimes};
use crate::{Exit, Failure, input};

pub const EXAMPLES: &str = "Examples:
  forq runtimes
  forq runtimes doctor
  forq runtimes doctor my-agent.json
  forq runtimes run claude-code \"Where are sessions expired?\"";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List the agents, with what each can do and whether it is installed (the default)
    List,
    /// Give an agent one prompt, in a fork that is then thrown away; shows its answer and its diff
    Run {
        /// An id, or a pin such as claude-code@1.0.0
        id: AgentId,
        /// - reads it from standard input
        prompt: String,
        /// An id, a name or a path [default: the current folder's, else an empty folder]
        #[arg(long)]
        repo: Option<String>,
    },
    /// Check the manifests, and start each installed agent in a fork; no model is called
    Doctor {
        /// Check only this manifest, or this agent
        #[arg(value_name = "FILE|ID")]
        only: Option<String>,
    },
}

pub async fn run(client: &Client, action: Option<Action>, json: bool) -> Result<Exit, Failure> {
    match action.unwrap_or(Action::List) {
        Action::List => {
            show(json, &client.list_runtimes().await?, |all| runtimes::list(&all.items))?;
            if !json {
                note(
                    "\nAn agent with a broken manifest is not listed: `forq runtimes doctor` says why.",
                );
            }
            Ok(Exit::Success)
        }
        Action::Run { id, prompt, repo } => try_out(client, &id, prompt, repo, json).await,
        Action::Doctor { only } => doctor(client, only, json).await,
    }
}

async fn try_out(
    client: &Client,
    id: &AgentId,
    prompt: String,
    repo: Option<String>,
    json: bool,
) -> Result<Exit, Failure> {
    let prompt = input::argument(prompt, MAX_TRIAL_PROMPT_BYTES)?;
    let repo = match repo {
        Some(name) => Some(repo_name::find(client, &name).await?),
        None => repo_name::find(client, ".").await.ok(),
    };
    note(&line(&match &repo {
        Some(repo) => {
            format!("In a fork of {} at {}.", repo.name, repo.default_branch)
        }
        None => "In an empty folder. For a repository, first run `forq repos add PATH`.".to_owned(),
    }));
    let request = TrialRequest { prompt, repo_id: repo.map(|repo| repo.id) };
    let trial = client.try_runtime(id, &request).await?;
    trial.log.iter().flat_map(progress::log_lines).for_each(|line| note(&line));
    show(json, &trial, runtimes::trial)?;
    Ok(Exit::success_if(trial.failure.is_none()))
}

async fn doctor(client: &Client, only: Option<String>, json: bool) -> Result<Exit, Failure> {
    let is_file = |name: &str| name.contains('/') || name.to_lowercase().ends_with(".json");
    let found = match only {
        Some(file) if is_file(&file) => {
            Items { items: vec![forq_runtimes::check_file(Path::new(&file)).check()] }
        }
        id => client.check_runtimes(&RuntimeChecksQuery { id: id.map(Into::into) }).await?,
    };
    show(json, &found, |found| checks::report(&found.items, "All is well.", |_| false))?;
    Ok(Exit::success_if(found.items.iter().all(|check| check.ok)))
}
