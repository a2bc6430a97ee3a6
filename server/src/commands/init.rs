use std::path::PathBuf;

use clap::Args;
use forq_cli::render::terminal::{self, line, text};
use forq_cli::{Exit, Failure};

use super::OrFail;

const EXAMPLES: &str = "Examples:
  forq init
  forq init --repo ../shop --test \"make check\"";

/// Write a first forq.yml from what forq detects; needs no server
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Init {
    /// The repository
    #[arg(long, value_name = "PATH", default_value = ".")]
    repo: PathBuf,
    /// The command that runs the tests [default: detected]
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// Replace the file that is there
    #[arg(long)]
    force: bool,
    /// Print the file's path and text as JSON
    #[arg(long)]
    json: bool,
}

impl Init {
    pub async fn run(self) -> Result<Exit, Failure> {
        let written = forq_engine::init_config(&self.repo, self.test.as_deref(), self.force)
            .await
            .or_fail()?;
        terminal::show(self.json, &written, |written| {
            let (raw, path) = (text(&written.raw), line(&written.path));
            format!("{raw}\nWrote {path}. A server reads it once it is on the default branch.")
        })?;
        Ok(Exit::Success)
    }
}
