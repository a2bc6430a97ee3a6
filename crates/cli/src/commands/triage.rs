use std::path::{Path, PathBuf};

use clap::Args;
use forq_shared::{ActionKind, ActionTarget, BatchActionRequest, TriageActionRequest};

use super::batch_start::BatchOptions;
use super::selection::Selection;
use super::watch::StartOptions;
use super::{Connection, repo_name};
use crate::{Exit, Failure};

pub const USAGE: &str = "forq triage [REPO] [NUMBER... | --label NAME | --search WORDS] [OPTIONS]
       forq triage --file FILE [--json]";

pub const EXAMPLES: &str = "Examples:
  forq triage --dry-run
  forq triage shop --budget 2
  forq triage shop 12
  forq triage --file issues.jsonl";

#[derive(Debug, Args)]
pub struct Triage {
    /// A repository's id, name or path [default: the current folder's], then issues [default: all open ones]
    #[arg(value_name = "REPO|NUMBER")]
    words: Vec<String>,
    /// Take pull requests instead of issues
    #[arg(long)]
    pulls: bool,
    /// Also take those that are unchanged since their verdict, as after a change of model
    #[arg(long)]
    again: bool,
    /// Only find the similar issues in an export, or - for standard input; needs no server and no key
    #[arg(long, conflicts_with_all = ["words", "pulls", "again", "label", "search", "all", "budget", "dry_run", "detach"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    options: BatchOptions,
}

impl Triage {
    /// The export that it is to read in place of a server, and whether to print JSON.
    pub fn export(&self) -> Option<(&Path, bool)> {
        Some((self.file.as_deref()?, self.options.json))
    }

    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let Self { words, pulls, again, mut options, .. } = self;
        let (client, selection) = (&connection.client, Selection::parse(words)?);
        options.all |= !selection.names_issues() && !options.is_filtered();
        options.check(connection, selection.names_issues())?;
        let repo = repo_name::find_or_current(client, selection.repo.as_deref()).await?;
        let numbers = selection.numbers(client, &repo.id).await?;
        let targets = Vec::from_iter(numbers.into_iter().map(ActionTarget::issue));
        if let ([target], false, None) = (targets.as_slice(), options.dry_run, options.budget) {
            let request = TriageActionRequest { repo_id: repo.id, target: target.clone() };
            let start = StartOptions::new(options.detach);
            return start
                .start(connection, async |to| to.triage(&request).await, options.json)
                .await;
        }
        let request = BatchActionRequest::new(repo.id.clone(), ActionKind::Triage);
        options
            .start(connection, &repo, BatchActionRequest { targets, pulls, again, ..request })
            .await
    }
}
