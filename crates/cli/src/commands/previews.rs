use clap::{Args, Subcommand};
use forq_client::Client;
use forq_shared::{ActionTarget, Preview, PreviewActionRequest, PreviewId, TargetType, short_sha};

use super::issues::issue_number;
use super::watch::StartOptions;
use super::{Connection, repo_name};
use crate::render::layout::table;
use crate::render::terminal::{line, program_output, show};
use crate::{Exit, Failure};

pub const EXAMPLES: &str = "Examples:
  forq preview shop 12
  forq preview . --branch new-checkout
  forq previews list shop
  forq previews stop ID";

#[derive(Debug, Args)]
pub struct Start {
    /// An id, a name or a path
    repo: String,
    /// A pull request, or an issue that has a fix
    #[arg(value_parser = issue_number, required_unless_present = "branch", conflicts_with = "branch")]
    number: Option<u32>,
    /// A branch instead
    #[arg(long)]
    branch: Option<String>,
    /// Let anyone in who has its address
    #[arg(long)]
    public: bool,
    #[command(flatten)]
    start: StartOptions,
    /// Print the run as JSON
    #[arg(long)]
    json: bool,
}

impl Start {
    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let request = PreviewActionRequest {
            repo_id: repo_name::find(&connection.client, &self.repo).await?.id,
            public: self.public,
            target: ActionTarget {
                kind: TargetType::Pr,
                number: self.number.unwrap_or(0),
                git_ref: self.branch,
            },
        };
        self.start.start(connection, async |client| client.preview(&request).await, self.json).await
    }
}

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List a repository's previews (the default)
    List {
        /// An id, a name or a path [default: the only repository, or the current folder's]
        repo: Option<String>,
    },
    /// Stop a preview, and free its fork
    Stop { id: PreviewId },
}

pub async fn run(client: &Client, action: Option<Action>, json: bool) -> Result<(), Failure> {
    match action.unwrap_or(Action::List { repo: None }) {
        Action::Stop { id } => show(json, &client.stop_preview(&id).await?, |it| {
            format!("Stopped the preview of {}.", line(&it.subject()))
        }),
        Action::List { repo } => {
            let repo = repo_name::find_or_current(client, repo.as_deref()).await?;
            let row = |it: &Preview| {
                let commit = short_sha(it.commit.as_deref().unwrap_or_default());
                let access = if it.public { "public" } else { "private" };
                [it.id.as_str(), &it.subject(), it.status.as_str(), access, commit, &it.url]
                    .map(line)
            };
            show(json, &client.list_previews(&repo.id).await?, |all| match all.items.as_slice() {
                [] => format!("No previews in {}. `forq preview` starts one.", line(&repo.name)),
                all => {
                    let failure = |it: &Preview| {
                        Some(format!(
                            "\n\n{}: {}",
                            line(&it.subject()),
                            program_output(it.error.as_ref()?)
                        ))
                    };
                    table(
                        ["PREVIEW", "OF", "STATUS", "ACCESS", "COMMIT", "URL"],
                        all.iter().map(row),
                    ) + &String::from_iter(all.iter().filter_map(failure))
                }
            })
        }
    }
}
