use std::path::Path;
use std::time::Duration;

use clap::Args;
use forq_cli::render::terminal::{self, line};
use forq_cli::{Exit, Failure};
use forq_demo::ScriptedModel;
use forq_engine::{Caller, Settings};
use forq_gateway::{Entered, ModelProvider};
use forq_shared::{Price, RepoId, shell_word};

use super::OrFail;
use super::demo_folder::DemoFolder;
use super::serve::{Address, DEFAULT_ADDRESS, Dashboard};
use crate::http::{ANY_LOOPBACK_PORT, Listener};

const SCRIPTED: &str = "Demo: the model's replies are scripted. All else is real: the agent, the \
    forks, the tests and git.";
const LIVE: &str = "Demo: a sample repository, with a real model. Runs cost money.";

/// That of a mid-range model, so that costs and budgets read as they would with a real one.
const PRICE: Price = Price { input: 2.0, cached_input: 0.5, cache_write: 2.0, output: 8.0 };

const EXAMPLES: &str = "Examples:
  forq demo
  OPENAI_API_KEY=... forq demo --live";

/// Serve a sample repository and its queue; needs no key and no network
///
/// Each start is fresh. The demo has its own folder and database, apart from your repositories and runs.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Demo {
    /// Use your real model, not the scripted one
    #[arg(long)]
    live: bool,
    /// How long the scripted model takes over each reply, in milliseconds
    #[arg(long, value_name = "MS", default_value_t = 350, conflicts_with = "live")]
    pace: u32,
    #[command(flatten)]
    address: Address,
}

impl Demo {
    pub async fn run(self) -> Result<Exit, Failure> {
        let listener = bind(self.address).await?;
        let mut settings = Settings::from_env().or_fail()?;
        let scripted = if self.live {
            settings.model().map_err(|error| Failure::unavailable(error.to_string()))?;
            None
        } else {
            let model = ScriptedModel::start(Duration::from_millis(self.pace.into())).await;
            Some(model.map_err(cannot_prepare)?)
        };
        if let Some(model) = &scripted {
            settings.use_scripted_model(provider(model), PRICE);
        }

        let folder = DemoFolder::claim(&settings.data_dir).await?;
        settings.data_dir = folder.path().to_owned();
        settings.database_url = None;
        let dashboard = Dashboard::open(listener, settings).await?;
        let repo = stock(&dashboard.engine.operator(), &folder.path().join(REPOSITORY)).await?;

        let data_dir = line(&shell_word(&folder.path().to_string_lossy()));
        let notice = if self.live { LIVE } else { SCRIPTED };
        let banner = format!("{notice} For commands, set FORQ_DATA_DIR={data_dir}");
        terminal::note(&banner);
        dashboard.serve(Some(banner), Some(&format!("/repos/{repo}/triage"))).await
    }
}

const REPOSITORY: &str = "halfsies";

async fn bind(address: Address) -> Result<Listener, Failure> {
    Ok(match address.chosen() {
        Some(address) => Listener::bind(&address).await?,
        None => match Listener::bind(DEFAULT_ADDRESS).await {
            Err(error) if error.is_taken() => Listener::bind(ANY_LOOPBACK_PORT).await?,
            bound => bound?,
        },
    })
}

fn provider(model: &ScriptedModel) -> ModelProvider {
    ModelProvider {
        name: "scripted".into(),
        base_url: model.base_url(),
        api_key: "the-scripted-model-needs-no-key".into(),
        model: forq_demo::MODEL.into(),
        entered: Entered::InSettings,
    }
}

/// Makes the sample repository at `path`, and fills its queue.
async fn stock(operator: &Caller, path: &Path) -> Result<RepoId, Failure> {
    forq_demo::create_repository(path).map_err(cannot_prepare)?;
    let repo = operator.add_repo(path).await.or_fail()?.id;
    operator.import_issues(&repo, forq_demo::issues()).await.or_fail()?;
    Ok(repo)
}

fn cannot_prepare(cause: impl std::fmt::Display) -> Failure {
    Failure::unavailable(format!("Cannot prepare the demo: {cause}"))
}
