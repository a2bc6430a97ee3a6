use clap::Args;
use forq_cli::render::{checks, terminal};
use forq_cli::{Exit, Failure};
use forq_engine::Settings;
use forq_shared::{Check, Items};

use super::OrFail;
use crate::web;

pub const NOT_HYDRATED: &str = "This forq was built without the WASM target, so its pages do not \
    update by themselves. Build it with scripts/build.";

const EXAMPLES: &str = "Examples:
  forq doctor
  forq doctor --json";

/// Check whether this machine is ready
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Doctor {
    /// Print the checks as JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub async fn run(self) -> Result<Exit, Failure> {
        let mut settings = Settings::from_env().or_fail()?;
        settings.own_checks.push(dashboard_check());
        let items = forq_engine::doctor(settings).await;
        let is_ready = items.iter().all(|check| check.ok);
        terminal::show(self.json, &Items { items }, |found| {
            checks::report(&found.items, "This machine is ready.", |it| it.detail == NOT_HYDRATED)
        })?;
        Ok(Exit::success_if(is_ready))
    }
}

/// Pages that need a reload still work, so this never fails the machine.
pub fn dashboard_check() -> Check {
    let detail = if web::IS_HYDRATED { "Pages update live." } else { NOT_HYDRATED };
    Check { name: "dashboard".to_owned(), ok: true, detail: detail.to_owned() }
}
