use clap::Subcommand;
use forq_client::Client;
use forq_shared::{BoxdKey, BoxdStatus, MAX_MODEL_SETTING_BYTES};

use super::secret;
use crate::Failure;
use crate::render::layout::Facts;
use crate::render::terminal::{line, show};

pub const EXAMPLES: &str = "Examples:
  forq boxd
  forq boxd set < key.txt
  forq boxd remove";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// Show where forks run (the default)
    Status,
    /// Try a key and store it; the key is read from standard input, or asked for
    Set {
        /// Another region, or a self-hosted boxd [default: https://boxd.sh:9443]
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
    },
    /// Remove the stored key and forq's machines, and fork on this machine again
    Remove,
}

pub async fn run(client: &Client, action: Option<Action>, json: bool) -> Result<(), Failure> {
    let status = match action.unwrap_or(Action::Status) {
        Action::Status => client.boxd_status().await?,
        Action::Set { base_url } => {
            let key = secret::read("boxd key: ", MAX_MODEL_SETTING_BYTES)?;
            client.set_boxd_key(&BoxdKey { key, base_url }).await?
        }
        Action::Remove => client.remove_boxd_key().await?,
    };
    show(json, &status, describe)
}

fn describe(status: &BoxdStatus) -> String {
    let mut facts = Facts::under(status.headline());
    for (name, value) in status.details() {
        facts.add(name, line(&value));
    }
    facts.finish()
}
