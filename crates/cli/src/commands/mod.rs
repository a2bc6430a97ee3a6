mod audit;
mod backlog;
mod batch_start;
mod batch_watch;
mod batches;
mod boxd;
mod burndown;
mod github;
mod golden;
mod implement;
mod issues;
mod limits;
mod login;
mod model;
mod paging;
mod previews;
mod proposals;
mod repo_name;
mod repos;
mod resend;
mod runs;
mod runtimes;
mod secret;
mod selection;
mod tokens;
mod tree;
mod triage;
mod watch;
mod work;

use clap::{Args, Subcommand};
use forq_client::Client;

pub use self::implement::AgentChoice;
pub use self::watch::ProgressOptions;
use crate::{Exit, Failure};

/// The server that a command talks to.
pub struct Connection {
    pub client: Client,
    pub lifetime: Lifetime,
}

impl Connection {
    /// What `forq login` has stored.
    pub fn saved_login() -> Result<Option<login::SavedLogin>, Failure> {
        login::SavedLogin::read()
    }

    fn check_detach(&self, detach: bool) -> Result<(), Failure> {
        if detach && self.lifetime == Lifetime::ThisCommand {
            return Err(Failure::Usage(
                "--detach needs a server to carry on with the work. Start `forq serve`, or leave \
                 --detach out."
                    .to_owned(),
            ));
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// `forq serve`: its runs go on after the command.
    Lasting,
    /// Started for this command alone, and its runs end with it.
    ThisCommand,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List, add and view repositories
    #[command(after_help = repos::EXAMPLES)]
    Repos(Group<repos::Action>),
    /// List, view, write, import, label and close issues
    #[command(after_help = issues::examples())]
    Issues(Group<issues::Action>),
    /// List the pull requests: in a local repository, the branches that forq has published
    Pulls(Group<issues::Pulls>),
    /// Have a model judge issues: what to fix, what is a duplicate, and what needs a question
    #[command(override_usage = triage::USAGE, after_help = triage::EXAMPLES)]
    Triage(triage::Triage),
    /// List, approve and dismiss the labels, comments and closes that triage proposes
    #[command(after_help = proposals::EXAMPLES)]
    Proposals(Group<proposals::Action>),
    /// Fix an issue of the queue, and prove the fix
    #[command(after_help = implement::EXAMPLES)]
    Implement(implement::Implement),
    /// Fix many issues of the queue, within a budget
    #[command(override_usage = burndown::USAGE, after_help = burndown::EXAMPLES)]
    Burndown(burndown::Burndown),
    /// Rerun the saved reproductions, and name the commits that fixed or broke them; it costs nothing
    #[command(after_help = backlog::SWEEP_EXAMPLES)]
    Sweep(backlog::Report),
    /// Run the open pull requests: what each fixes and breaks, and in what order they merge
    #[command(after_help = backlog::CHECK_EXAMPLES)]
    Check(backlog::Check),
    /// Have agents replay the repository's past fixes, and judge them by the real tests
    #[command(after_help = backlog::BACKTEST_EXAMPLES)]
    Backtest(backlog::Backtest),
    /// List, watch, pause, resume and abort batches
    #[command(after_help = batches::EXAMPLES)]
    Batches(Group<batches::Action>),
    /// List, watch, abort and reply to runs, and get their trees, diffs and receipts
    #[command(after_help = runs::EXAMPLES)]
    Runs(Group<runs::Action>),
    /// Show, pause, resume or abort all work
    #[command(after_help = work::EXAMPLES)]
    Work(Group<work::Action>),
    /// Run a pull request or a branch, and print its address; needs `forq serve`
    #[command(after_help = previews::EXAMPLES)]
    Preview(previews::Start),
    /// List and stop previews
    #[command(after_help = previews::EXAMPLES)]
    Previews(Group<previews::Action>),
    /// Show, sync or set up a repository's golden: the warm copy that its runs are forked from
    #[command(after_help = golden::EXAMPLES)]
    Golden(golden::ShowGolden),
    /// List, check and try the coding agents
    #[command(after_help = runtimes::EXAMPLES)]
    Runtimes(Group<runtimes::Action>),
    /// Show the model, and store or remove its key
    #[command(after_help = model::EXAMPLES)]
    Model(model::Model),
    /// Show where forks run, and store or remove a key for boxd
    #[command(after_help = boxd::EXAMPLES)]
    Boxd(Group<boxd::Action>),
    /// List the budgets and limits in force, with their variables
    #[command(after_help = limits::EXAMPLES)]
    Limits(limits::ListLimits),
    /// Show the connection to GitHub
    #[command(name = "github", after_help = github::EXAMPLES)]
    GitHub(github::GitHub),
    /// List who did what, where and when
    #[command(after_help = audit::EXAMPLES)]
    Audit(audit::Audit),
    /// List, create and revoke your API tokens
    #[command(after_help = tokens::EXAMPLES)]
    Tokens(Group<tokens::Action>),
    /// Use a server from now on; the token is read from standard input, or asked for
    #[command(after_help = login::EXAMPLES)]
    Login(login::Login),
    /// Forget the server and the token of `forq login`
    #[command(after_help = "Examples:\n  forq logout")]
    Logout(login::Logout),
}

/// A noun and its verbs. Without a verb, it lists.
#[derive(Debug, Args)]
pub struct Group<A: Subcommand> {
    #[command(subcommand)]
    action: Option<A>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

impl Command {
    pub async fn run(self, connection: &Connection) -> Result<Exit, Failure> {
        let client = &connection.client;
        match self {
            Self::Repos(Group { action, json }) => repos::run(client, action, json).await?,
            Self::Issues(Group { action, json }) => issues::run(client, action, json).await?,
            Self::Pulls(Group { action, json }) => {
                action
                    .map(|issues::Pulls::List(list)| list)
                    .unwrap_or_default()
                    .pulls(client, json)
                    .await?;
            }
            Self::Triage(triage) => return triage.run(connection).await,
            Self::Proposals(Group { action, json }) => {
                return proposals::run(client, action, json).await;
            }
            Self::Implement(implement) => return implement.run(connection).await,
            Self::Burndown(burndown) => return burndown.run(connection).await,
            Self::Batches(Group { action, json }) => {
                return batches::run(connection, action, json).await;
            }
            Self::Work(Group { action, json }) => work::run(connection, action, json).await?,
            Self::Golden(golden) => return golden.run(connection).await,
            Self::Preview(preview) => return preview.run(connection).await,
            Self::Previews(Group { action, json }) => previews::run(client, action, json).await?,
            Self::Runtimes(Group { action, json }) => {
                return runtimes::run(client, action, json).await;
            }
            Self::Sweep(report) => return report.sweep(connection).await,
            Self::Check(check) => return check.run(connection).await,
            Self::Backtest(backtest) => return backtest.run(connection).await,
            Self::Boxd(Group { action, json }) => boxd::run(client, action, json).await?,
            Self::Model(model) => model.run(client).await?,
            Self::Limits(limits) => limits.run(client).await?,
            Self::GitHub(github) => github.run(client).await?,
            Self::Audit(audit) => audit.run(client).await?,
            Self::Tokens(Group { action, json }) => tokens::run(client, action, json).await?,
            Self::Login(login) => login.run().await?,
            Self::Logout(logout) => logout.run()?,
            Self::Runs(Group { action, json }) => return runs::run(connection, action, json).await,
        }
        Ok(Exit::Success)
    }
}

/// Parses one of an enum's spellings in any letter case, and lists them in `--help`.
fn one_of<T>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl clap::builder::TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + std::str::FromStr<Err = forq_shared::UnknownVariant> + 'static,
{
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(all.iter().map(|value| name(*value)))
        .try_map(|text| text.to_lowercase().parse::<T>())
}
