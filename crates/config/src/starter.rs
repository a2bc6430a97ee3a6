//! The file that `forq init` writes.

use forq_shared::{ActionsConfig, ForqConfig, FundingConfig, TriageConfig};

use crate::{ConfigError, RepoFiles, recipe, values};

/// A first `forq.yml`. It sets only the test command: a detected install follows the manifests as
/// they change, where a written one would go stale.
pub fn starter(files: &RepoFiles, test: Option<&str>) -> Result<String, ConfigError> {
    let mut config = ForqConfig::default();
    let test = match test.map(str::trim).filter(|test| !test.is_empty()) {
        Some(test) => test.to_owned(),
        None => recipe(&config, files)?.test,
    };
    config.test.command = Some(test);
    let recipe = recipe(&config, files)?;
    let step = |command: Option<String>| command.as_deref().map_or("false".to_owned(), scalar);
    let (install, build, test) = (step(recipe.install), step(recipe.build), scalar(&recipe.test));
    let timeout = values::time(recipe.timeout_seconds);
    let TriageConfig { auto, .. } = config.triage;
    let ActionsConfig { agent, .. } = config.actions;
    let FundingConfig { run_usd, day_usd, .. } = config.funding;
    Ok(format!(
        "\
# Settings for forq. A key in a comment shows what holds without it.
# `forq config check` lists every value in force.

golden:
  # Detected from the repository's manifests, unless you set them.
  # install: {install}
  # build: {build}

test:
  # Runs the whole suite, with no network.
  command: {test}
  # timeout: {timeout}

triage:
  # Whether the model triages each new issue.
  # auto: {auto}

actions:
  # `forq runtimes` lists the coding agents.
  # agent: {agent}

funding:
  # The most that a run, and a day, may cost in US dollars.
  # run_usd: {run_usd}
  # day_usd: {day_usd}
"
    ))
}

/// On one line. A JSON string is also a YAML one.
fn scalar(command: &str) -> String {
    let is_plain = command.starts_with(|c: char| c.is_ascii_alphabetic())
        && command.contains(' ')
        && command.chars().all(|c| c.is_ascii_alphanumeric() || " -_./=&|~".contains(c));
    if is_plain { command.to_owned() } else { serde_json::Value::from(command).to_string() }
}
