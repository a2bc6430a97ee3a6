mod change;
mod list;

use std::path::{Path, PathBuf};

use clap::Subcommand;
use forq_client::Client;
use forq_shared::limits::MAX_ISSUE_BYTES;
use forq_shared::{
    GH_EXPORT, ImportIssuesRequest, ImportSummary, IssueDetail, IssueNumber, Label, NewIssue,
    QueueItem, Renumbered, TriageVerdict, shell_word,
};

use self::list::List;
use super::repo_name;
use crate::render::layout::{Facts, date_and_time};
use crate::render::terminal::{self, FAINT, STRONG, line, paint, show, text};
use crate::render::{summary, triage};
use crate::{Failure, import, input};

pub fn examples() -> String {
    format!("Examples:
  forq issues list shop --label bug --search \"leap year\" --sort oldest
  forq issues close shop 12 20-29 && forq issues undo shop
  forq issues new shop \"Totals ignore the discount\" --body \"Two items at 10% off cost full price.\"
  {GH_EXPORT} |
    forq issues import . -")
}

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List a repository's issues (the default)
    List(List),
    /// Show an issue with its comments
    View {
        /// An id, a name or a path
        repo: String,
        #[arg(value_parser = issue_number)]
        number: IssueNumber,
    },
    /// List the earlier issues that read most like one; needs no model
    Similar {
        /// An id, a name or a path
        repo: String,
        #[arg(value_parser = issue_number)]
        number: IssueNumber,
    },
    /// Write an issue
    New {
        /// An id, a name or a path
        repo: String,
        title: String,
        /// Its text, or - for standard input
        #[arg(long, allow_hyphen_values = true)]
        body: Option<String>,
        /// A label; repeat it for more
        #[arg(long = "label", value_name = "NAME")]
        labels: Vec<String>,
    },
    /// Import JSON Lines, or the output of `gh issue list --json`
    Import {
        /// An id, a name or a path
        repo: String,
        /// A file, or - for standard input
        file: PathBuf,
    },
    #[command(flatten)]
    Change(change::Change),
}

#[derive(Debug, Subcommand)]
pub enum Pulls {
    /// List a repository's pull requests (the default)
    List(List),
}

/// `12` or `#12`.
pub fn issue_number(text: &str) -> Result<IssueNumber, &'static str> {
    import::issue_number(text).ok_or("write an issue's number, such as 12")
}

pub async fn run(client: &Client, action: Option<Action>, json: bool) -> Result<(), Failure> {
    match action.unwrap_or_else(|| Action::List(List::default())) {
        Action::List(options) => options.issues(client, json).await,
        Action::Change(change) => change.run(client, json).await,
        Action::View { repo, number } => {
            let repo = repo_name::find(client, &repo).await?;
            let (issue, verdict) = tokio::try_join!(
                client.get_issue(&repo.id, number),
                client.get_verdict(&repo.id, number)
            )?;
            show(json, &issue, |issue| view(issue, verdict.as_ref()))
        }
        Action::Similar { repo, number } => {
            let repo = repo_name::find(client, &repo).await?;
            show(json, &client.similar_issues(&repo.id, number).await?, |found| {
                match found.items.as_slice() {
                    [] => format!("No earlier issue is like #{number}."),
                    issues => triage::similar(issues),
                }
            })
        }
        Action::New { repo, title, body, labels } => {
            let repo = repo_name::find(client, &repo).await?;
            let body = input::argument(body.unwrap_or_default(), MAX_ISSUE_BYTES)?;
            let labels = labels.into_iter().map(Label::named).collect();
            let issue =
                NewIssue { title, body: Some(body), labels: Some(labels), ..NewIssue::default() };
            show(json, &client.create_issue(&repo.id, &issue).await?, |issue| {
                let (repo, number) = (line(&shell_word(repo.id.as_str())), issue.item.number);
                format!("Created issue #{number}. Fix it with `forq implement {repo} {number}`.")
            })
        }
        Action::Import { repo, file } => import_file(client, &repo, &file, json).await,
    }
}

async fn import_file(client: &Client, repo: &str, file: &Path, json: bool) -> Result<(), Failure> {
    let repo = repo_name::find(client, repo).await?;
    let issues = import::read(file, " Nothing was imported.")?;
    let mut total = ImportSummary::default();
    for issues in import::batches(issues) {
        let sent = client.import_issues(&repo.id, &ImportIssuesRequest { issues }).await;
        let done = total.created + total.updated;
        if sent.is_err() && done > 0 {
            terminal::warn(&format!("{done} issues were imported. Import again for the rest."));
        }
        let summary = sent?;
        total.created += summary.created;
        total.updated += summary.updated;
        total.renumbered.extend(summary.renumbered);
    }
    show(json, &total, |ImportSummary { created, updated, renumbered }| {
        let moves = renumbered.iter().map(|Renumbered { from, to }| {
            format!("The issue that was typed here as #{from} is now #{to}.\n")
        });
        let name = line(&repo.name);
        format!(
            "Imported into {name}: {created} new, {updated} updated.\n{}",
            String::from_iter(moves)
        )
    })
}

fn labels(issue: &QueueItem) -> String {
    let names: Vec<_> = issue.labels.iter().map(|it| format!("[{}]", line(&it.name))).collect();
    names.join(" ")
}

fn view(issue: &IssueDetail, verdict: Option<&TriageVerdict>) -> String {
    let item = &issue.item;
    let mut facts =
        Facts::under(&paint(STRONG, &format!("#{} {}", item.number, line(&item.title))));
    facts.add("State", item.state.as_str());
    facts.add("Author", line(item.author.as_ref().map_or("", |author| &author.login)));
    facts.add("Opened", date_and_time(item.created_at));
    facts.add("Labels", labels(item));
    facts.add("Link", line(item.html_url.as_deref().unwrap_or_default()));
    if let Some(run) = &item.latest_run {
        let state = summary::state(run.status, run.outcome);
        facts.add("Run", format!("{} ({state})", line(run.id.as_str())));
    }
    if let Some(verdict) = verdict {
        triage::add_verdict(&mut facts, verdict);
    }
    let mut page = format!("{}\n{}\n", facts.finish(), text(issue.body.trim_end()));
    for comment in &issue.comments {
        let author = line(comment.author.as_deref().unwrap_or("comment"));
        let when = comment.created_at.map(date_and_time).unwrap_or_default();
        let byline = paint(FAINT, format!("── {author}  {when}").trim_end());
        page += &format!("\n{byline}\n{}\n", text(comment.body.trim_end()));
    }
    page
}
