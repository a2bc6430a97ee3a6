use std::path::{Path, PathBuf};

use clap::Subcommand;
use forq_client::Client;
use forq_shared::{
    AddRepoRequest, ForgeKind, Repo, RepoOutcomes, RepoTotals, ResolvedForqConfig, shell_word,
    short_sha, usd,
};

use super::repo_name;
use crate::Failure;
use crate::render::config;
use crate::render::layout::{Facts, date_and_time, table};
use crate::render::terminal::{self, STRONG, line, paint, show, text};

pub const EXAMPLES: &str = "Examples:
  forq repos add .
  forq repos
  forq repos view shop --json
  forq repos config shop";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List the repositories (the default)
    List,
    /// Add a git repository that is on the server's disk
    Add { path: PathBuf },
    /// Show a repository, and how forq installs, builds and tests it
    View {
        /// An id, a name or a path [default: the only repository, or the current folder's]
        repo: Option<String>,
    },
    /// Show each setting in force, and where it came from
    Config {
        /// An id, a name or a path [default: the only repository, or the current folder's]
        repo: Option<String>,
    },
}

pub async fn run(client: &Client, action: Option<Action>, json: bool) -> Result<(), Failure> {
    match action.unwrap_or(Action::List) {
        Action::List => show(json, &client.list_repos().await?, |repos| list(&repos.items)),
        Action::Add { path } => {
            let repo = client.add_repo(&AddRepoRequest { path: absolute(&path)? }).await?;
            show(json, &repo, added)
        }
        Action::View { repo } => {
            let id = repo_name::find_or_current(client, repo.as_deref()).await?.id;
            let detail = client.get_repo(&id).await?;
            if json {
                return terminal::print_json(&detail);
            }
            let totals = client.get_totals(&id).await?;
            let outcomes = match detail.repo.forge {
                ForgeKind::GitHub => Some(client.get_outcomes(&id).await?),
                ForgeKind::Local => None,
            };
            terminal::print(&view(&detail.repo, &totals, outcomes, client.get_config(&id).await))
        }
        Action::Config { repo } => {
            let id = repo_name::find_or_current(client, repo.as_deref()).await?.id;
            show(json, &client.get_config(&id).await?, settings)
        }
    }
}

fn absolute(path: &Path) -> Result<String, Failure> {
    let refuse =
        |cause: String| Failure::bad_input(format!("Cannot use {}: {cause}.", path.display()));
    let absolute = std::path::absolute(path).map_err(|error| refuse(error.to_string()))?;
    absolute.into_os_string().into_string().map_err(|_| refuse("its name is not UTF-8".to_owned()))
}

fn location(repo: &Repo) -> String {
    line(repo.path.as_ref().or(repo.html_url.as_ref()).unwrap_or(&repo.full_name))
}

fn list(repos: &[Repo]) -> String {
    if repos.is_empty() {
        return "No repositories yet. Add one with `forq repos add PATH`, or connect GitHub: see `forq github`.".to_owned();
    }
    let row = |repo: &Repo| {
        let (name, id) = (line(repo.title()), line(repo.id.as_str()));
        let problem = repo.sync_problem().map(|problem| paint(terminal::CAUTION, &line(problem)));
        let place = format!("{}  {}", location(repo), problem.unwrap_or_default());
        [name, id, repo.open_issues.to_string(), repo.golden_status.to_string(), place]
    };
    table(["NAME", "ID", "OPEN", "GOLDEN", "WHERE"], repos.iter().map(row))
}

fn added(repo: &Repo) -> String {
    let id = line(&shell_word(repo.id.as_str()));
    let mut facts = Facts::under(&format!("Added {}", paint(STRONG, &line(&repo.name))));
    facts.add("Id", line(repo.id.as_str()));
    facts.add("Where", location(repo));
    facts.add("Next", format!("forq issues import {id} FILE\nforq issues new {id} TITLE"));
    facts.finish()
}

fn view(
    repo: &Repo,
    totals: &RepoTotals,
    outcomes: Option<RepoOutcomes>,
    config: Result<ResolvedForqConfig, forq_client::Error>,
) -> String {
    let mut facts = Facts::under(&paint(STRONG, &line(&repo.full_name)));
    facts.add("Id", line(repo.id.as_str()));
    facts.add("Where", location(repo));
    facts.add("Branch", line(&repo.default_branch));
    facts.add("Synced", repo.synced_at.map(date_and_time).unwrap_or_default());
    facts.add_prose("Sync", &text(repo.sync_problem().unwrap_or_default()));
    facts.add("Issues", format!("{} open", repo.open_issues));
    facts.add(
        "Runs",
        format!("{} verified, {} waiting for you", totals.verified, totals.needs_human),
    );
    facts.add("Pulls", outcomes.map(pulls).unwrap_or_default());
    if totals.usage.requests > 0 {
        let each = totals
            .cost_per_verified_usd
            .map(|each| format!(", {} for each verified fix", usd(each)));
        facts.add(
            "Spent",
            totals.cost_usd.map_or("price unknown".to_owned(), usd) + &each.unwrap_or_default(),
        );
    }
    facts.add("Golden", repo.golden_status.as_str());
    match config {
        Ok(ResolvedForqConfig { path, config, problem, .. }) => {
            facts.add("Config", line(path.as_deref().unwrap_or("defaults (no forq.yml)")));
            facts.add("Install", text(&config.golden.install.unwrap_or_default()));
            facts.add("Build", text(&config.golden.build.unwrap_or_default()));
            facts.add("Test", text(&config.test.command.unwrap_or_default()));
            facts.add_prose("Problem", &text(&problem.map(|it| it.message).unwrap_or_default()));
        }
        Err(error) => facts.add("Config", paint(terminal::BAD, &error.to_string())),
    }
    facts.finish()
}

fn pulls(outcomes: RepoOutcomes) -> String {
    let RepoOutcomes { open, merged, closed, cost_per_merged_usd, .. } = outcomes;
    let parts = [
        Some(format!("{open} open, {merged} merged, {closed} closed")),
        outcomes.merge_percent().map(|rate| format!("merge rate {rate}")),
        cost_per_merged_usd.map(|each| format!("{} for each merged fix", usd(each))),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

fn settings(resolved: &ResolvedForqConfig) -> String {
    let ResolvedForqConfig { path, commit, values, problem, .. } = resolved;
    let place = format!(" at {}", short_sha(commit));
    config::settings(path.as_deref(), &place, values, problem.as_ref())
}
