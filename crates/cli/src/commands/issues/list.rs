//! Listing issues and pull requests.

use clap::Args;
use forq_client::Client;
use forq_shared::{
    IssueSort, IssueState, ListIssuesQuery, Progress, QueueItem, ReproductionState,
    TriageSuggestedAction,
};

use super::labels;
use crate::Failure;
use crate::commands::paging::{Amount, show_list};
use crate::commands::{one_of, repo_name};
use crate::render::layout::table;
use crate::render::summary;
use crate::render::terminal::{FAINT, line, paint};

#[derive(Debug, Default, Args)]
pub struct List {
    /// An id, a name or a path [default: the only repository, or the current folder's]
    repo: Option<String>,
    /// Only those in this state [default: open]
    #[arg(long, ignore_case = true, value_parser = one_of(IssueState::ALL, IssueState::as_str))]
    state: Option<IssueState>,
    /// Only those with this label
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Only those with all these words
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    search: Option<String>,
    /// Only issues whose latest run has got this far
    #[arg(long, ignore_case = true, value_parser = one_of(Progress::ALL, Progress::as_str))]
    progress: Option<Progress>,
    /// Only those for which triage advises this
    #[arg(long, ignore_case = true, value_parser = one_of(TriageSuggestedAction::ALL, TriageSuggestedAction::as_str))]
    verdict: Option<TriageSuggestedAction>,
    /// Only issues whose saved reproduction is in this state
    #[arg(long, ignore_case = true, value_parser = one_of(ReproductionState::ALL, ReproductionState::as_str))]
    reproduction: Option<ReproductionState>,
    /// [default: newest]
    #[arg(long, ignore_case = true, value_parser = one_of(IssueSort::ALL, IssueSort::as_str))]
    sort: Option<IssueSort>,
    #[command(flatten)]
    amount: Amount,
}

impl List {
    pub async fn issues(self, client: &Client, json: bool) -> Result<(), Failure> {
        let repo = repo_name::find_or_current(client, self.repo.as_deref()).await?;
        let page =
            async |cursor, limit| client.list_issues(&repo.id, &self.query(cursor, limit)).await;
        let row = |issue: &QueueItem| {
            [format!("#{}", issue.number), state(issue), run(issue), title(issue)]
        };
        let nothing = format!("No issues to show in {}.", line(&repo.name));
        show_list(json, &self.amount.fetch(page).await?, &nothing, |issues| {
            if issues.iter().all(|issue| issue.triage.is_none()) {
                return table(["ISSUE", "STATE", "RUN", "TITLE"], issues.iter().map(row));
            }
            let with_triage = |issue: &QueueItem| {
                let [number, state, run, title] = row(issue);
                [
                    number,
                    state,
                    issue.triage.map(|mark| mark.to_string()).unwrap_or_default(),
                    run,
                    title,
                ]
            };
            table(["ISSUE", "STATE", "TRIAGE", "RUN", "TITLE"], issues.iter().map(with_triage))
        })
    }

    pub async fn pulls(self, client: &Client, json: bool) -> Result<(), Failure> {
        let repo = repo_name::find_or_current(client, self.repo.as_deref()).await?;
        let page =
            async |cursor, limit| client.list_pulls(&repo.id, &self.query(cursor, limit)).await;
        let row = |pull: &QueueItem| {
            let branch = pull.pull.as_ref().map(|pull| line(&pull.head_ref));
            let stage = match pull.pull.as_ref().and_then(|pull| pull.stage()) {
                Some(stage) => stage.to_owned(),
                None => run(pull),
            };
            [format!("#{}", pull.number), stage, branch.unwrap_or_default(), title(pull)]
        };
        let nothing = format!("No pull requests to show in {}.", line(&repo.name));
        show_list(json, &self.amount.fetch(page).await?, &nothing, |pulls| {
            table(["NUMBER", "RUN", "BRANCH", "TITLE"], pulls.iter().map(row))
        })
    }

    fn query(&self, cursor: Option<String>, limit: u32) -> ListIssuesQuery {
        let Self { state, progress, verdict, reproduction, sort, .. } = *self;
        let (label, search) = (self.label.clone(), self.search.clone());
        ListIssuesQuery {
            state,
            label,
            search,
            progress,
            verdict,
            reproduction,
            sort,
            cursor,
            limit: Some(limit),
        }
    }
}

fn run(item: &QueueItem) -> String {
    item.latest_run.as_ref().map(|run| summary::state(run.status, run.outcome)).unwrap_or_default()
}

fn title(item: &QueueItem) -> String {
    format!("{}  {}", line(&item.title), paint(FAINT, &labels(item)))
}

fn state(issue: &QueueItem) -> String {
    match issue.reproduction {
        Some(reproduction) => {
            format!("{}, {}", issue.state, crate::render::backlog::state(reproduction))
        }
        None => issue.state.to_string(),
    }
}
