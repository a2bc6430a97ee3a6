use clap::{Args, Subcommand};
use forq_client::Client;
use forq_shared::{
    MAX_MODEL_SETTING_BYTES, ModelSettings, ModelSource, ModelSummary, PersonalKey, Provider,
    SetModelKeyRequest,
};

use super::{Group, one_of, secret};
use crate::Failure;
use crate::render::layout::Facts;
use crate::render::terminal::{BAD, STRONG, line, paint, show};

pub const EXAMPLES: &str = "Examples:
  forq model
  forq model set --provider anthropic
  forq model set --provider openai --base-url http://localhost:11434/v1 --model qwen3-coder < key.txt
  forq model set --personal --provider anthropic
  forq model remove";

#[derive(Debug, Args)]
pub struct Model {
    #[command(flatten)]
    group: Group<Action>,
    /// Your own key, which pays for your runs where funding.mode is contributor-byo
    #[arg(long, global = true)]
    personal: bool,
}

#[derive(Debug, Subcommand)]
pub enum Action {
    /// Show the model that runs use, and where its key comes from (the default)
    Show,
    /// Try a key and store it; the key is read from standard input, or asked for
    Set {
        /// Whose key it is; for any other OpenAI-compatible server, openai with --base-url
        #[arg(long, ignore_case = true, value_parser = one_of(Provider::ALL, Provider::as_str))]
        provider: Provider,
        /// The root of the API [default: the provider's own; with --personal, the first that the server allows]
        #[arg(long, value_name = "URL")]
        base_url: Option<String>,
        /// The model's id [default: the provider's default]
        #[arg(long, value_name = "ID")]
        model: Option<String>,
    },
    /// Remove the stored key
    Remove,
}

impl Model {
    pub async fn run(self, client: &Client) -> Result<(), Failure> {
        let Self { group: Group { action, json }, personal } = self;
        match (action.unwrap_or(Action::Show), personal) {
            (Action::Show, false) => show(json, &client.get_model().await?, describe),
            (Action::Show, true) => show(json, &client.get_personal_key().await?, describe_own),
            (Action::Set { provider, base_url, model }, _) => {
                let key =
                    secret::read(&format!("{} key: ", provider.label()), MAX_MODEL_SETTING_BYTES)?;
                let request = SetModelKeyRequest { provider, key, base_url, model };
                if personal {
                    return show(json, &client.set_personal_key(&request).await?, describe_own);
                }
                show(json, &client.set_model_key(&request).await?, describe)
            }
            (Action::Remove, false) => show(json, &client.remove_model_key().await?, describe),
            (Action::Remove, true) => {
                show(json, &client.remove_personal_key().await?, describe_own)
            }
        }
    }
}

fn describe_own(PersonalKey { stored, problem, addresses }: &PersonalKey) -> String {
    if let Some(model) = stored {
        return facts("Where contributors pay, your runs use", model);
    }
    let state =
        problem.as_ref().map_or("You have no personal key.".to_owned(), |it| paint(BAD, &line(it)));
    let mut facts = Facts::under(&format!("{state}\n`forq model set --personal` takes one for:"));
    for address in addresses {
        facts.add(address.provider.as_str(), line(&address.base_url));
    }
    facts.finish()
}

fn describe(ModelSettings { in_use, stored, problem }: &ModelSettings) -> String {
    let unused = stored.as_ref().filter(|stored| in_use.as_ref() != Some(stored));
    let parts = [
        in_use.as_ref().map(|model| facts("Runs use", model)),
        unused.map(|model| facts("Stored, but the environment's key wins:", model)),
        problem.as_ref().map(|problem| paint(BAD, problem)),
    ];
    let told = parts.into_iter().flatten().reduce(|told, part| format!("{told}\n{part}"));
    told.unwrap_or_else(|| "No model key is set. Add one with `forq model set`.".to_owned())
}

fn facts(heading: &str, model: &ModelSummary) -> String {
    let mut facts = Facts::under(&format!("{heading} {}", paint(STRONG, &line(&model.model))));
    facts.add("Provider", line(&model.provider));
    facts.add("Address", line(&model.base_url));
    let place = match (model.source, &model.variable) {
        (ModelSource::Demo, _) => "none; the demo's replies are scripted",
        (_, Some(variable)) => variable,
        (_, None) => "stored",
    };
    let ending = model.key_ending.as_ref().map(|ending| format!(", ends in {ending}"));
    facts.add("Key", line(&format!("{place}{}", ending.unwrap_or_default())));
    facts.add(
        "Price",
        model.price.map_or("unknown; FORQ_PRICES sets it".to_owned(), |price| price.to_string()),
    );
    facts.finish()
}
