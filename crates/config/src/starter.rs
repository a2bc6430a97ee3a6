//! The file that `forq init` writes.

use forq_shared::{
    ActionsConfig, ForqConfig, FundingConfig, GoldenConfig, PutGoldenRequest, TriageConfig,
};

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

/// A `forq.yml` with just these settings. A step that is empty is switched off.
pub fn golden_file(PutGoldenRequest { config, test_command, junit }: &PutGoldenRequest) -> String {
    let GoldenConfig { branch, install, build, start, port, env, deploy } = config;
    let text = |value: &Option<String>| value.as_deref().map(scalar);
    let step = |value: &Option<String>| {
        value.as_deref().map(|it| if it.is_empty() { "false".to_owned() } else { scalar(it) })
    };
    let section = |name: &str, keys: &[(&str, Option<String>)]| {
        let lines =
            keys.iter().filter_map(|(key, value)| Some(format!("  {key}: {}\n", value.as_ref()?)));
        Some(String::from_iter(lines))
            .filter(|it| !it.is_empty())
            .map(|it| format!("{name}:\n{it}"))
    };
    let golden = [
        ("branch", text(branch)),
        ("install", step(install)),
        ("build", step(build)),
        ("start", step(start)),
        ("port", port.map(|port| port.to_string())),
        ("env", (!env.is_empty()).then(|| serde_json::json!(env).to_string())),
        ("deploy", (!deploy.auto).then(|| "{ auto: false }".to_owned())),
    ];
    let test = [("command", text(test_command)), ("junit", text(junit))];
    section("golden", &golden).into_iter().chain(section("test", &test)).collect()
}

/// On one line. A JSON string is also a YAML one.
fn scalar(command: &str) -> String {
    let is_plain = command.starts_with(|c: char| c.is_ascii_alphabetic())
        && command.contains(' ')
        && command.chars().all(|c| c.is_ascii_alphanumeric() || " -_./=&|~".contains(c));
    if is_plain { command.to_owned() } else { serde_json::Value::from(command).to_string() }
}
