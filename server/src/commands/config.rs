use std::path::PathBuf;

use clap::{Args, Subcommand};
use forq_cli::render::{config, terminal};
use forq_cli::{Exit, Failure};
use forq_engine::Settings;
use forq_shared::ApiError;

use super::OrFail;

const EXAMPLES: &str = "Examples:
  forq config check
  forq config check ../shop/forq.yml --json
  forq config schema > forq.schema.json";

/// Check a forq.yml, or print its JSON Schema; needs no server
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Config {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Show each setting that the working tree's file puts in force, and where it came from (the default)
    Check(Check),
    /// Print a JSON Schema of forq.yml, for editors
    Schema,
}

#[derive(Args, Default)]
struct Check {
    /// The file [default: the repository's forq.yml]
    file: Option<PathBuf>,
    /// The repository [default: the one that the file is in, or the current folder's]
    #[arg(long, value_name = "PATH")]
    repo: Option<PathBuf>,
}

impl Config {
    pub async fn run(self) -> Result<Exit, Failure> {
        match self.action.unwrap_or(Action::Check(Check::default())) {
            Action::Check(check) => check.run(self.json).await,
            Action::Schema => {
                terminal::print_json(&forq_engine::config_schema()).map(|()| Exit::Success)
            }
        }
    }
}

impl Check {
    async fn run(self, json: bool) -> Result<Exit, Failure> {
        let settings = Settings::from_env().or_fail()?;
        let checked =
            forq_engine::check_config(&settings, self.repo.as_deref(), self.file.as_deref());
        let checked = checked.await.map_err(ApiError::from)?;
        terminal::show(json, &checked, |it| {
            config::settings(it.path.as_deref(), "", &it.values, it.problem.as_ref())
        })?;
        Ok(Exit::success_if(checked.problem.is_none()))
    }
}
