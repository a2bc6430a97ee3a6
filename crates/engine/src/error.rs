use std::path::PathBuf;

use forq_shared::{AgentId, ApiError, ApiErrorCode, DropReason, NodeId, RepoId, RunId, RunStatus};

pub type Result<T> = std::result::Result<T, Error>;

/// Each message names the cause and, where a user can mend it, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{name} is `{value}`, but must be {expected}")]
    BadSetting { name: &'static str, value: String, expected: &'static str },
    #[error("{set} is set, but {missing} is not. Set both, or neither.")]
    LoneSetting { set: &'static str, missing: &'static str },
    #[error("cannot use {}: {source}. Set FORQ_DATA_DIR to a folder that you can write to.", path.display())]
    DataDir { path: PathBuf, source: std::io::Error },
    #[error("{0}")]
    BadRequest(String),
    #[error("there is no repository `{0}`. `forq repos` lists them.")]
    NoSuchRepo(RepoId),
    #[error("this run's tree has no node `{0}`")]
    NoSuchNode(NodeId),
    #[error("only a run that waits for a person, and has a diff, can be published as a draft")]
    NothingToPublish,
    #[error("a later run, {0}, has taken over from this one. Go on from that.")]
    Superseded(RunId),
    #[error("the server is stopping")]
    Stopping,
    #[error(
        "a stored secret cannot be decrypted. Restore `secret.key` in the data folder, or FORQ_SECRET_KEY, or enter the secret again."
    )]
    Undecryptable,
    #[error(
        "forq is not connected to GitHub. Create its App on the settings page, or set GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY."
    )]
    NoGitHub,
    #[error("the webhook is not signed with the App's secret")]
    BadSignature,
    #[error("#{0} is a pull request. Name an issue.")]
    NotAnIssue(forq_shared::IssueNumber),
    #[error("this repository's issues come from GitHub. Open the issue there.")]
    IssuesAreMirrored,
    #[error("{0}")]
    Forbidden(String),
    #[error("{}", .0.explanation())]
    SignIn(forq_shared::SignInFailure),
    #[error("you have no API token with that id. `forq tokens` lists them.")]
    NoSuchToken,
    #[error("you have {} API tokens, which is the most. Revoke one.", forq_shared::MAX_API_TOKENS)]
    TooManyTokens,
    #[error("the run waits for a budget")]
    WaitsForBudget,
    #[error("the batch has spent its budget of {0}. Resume it with a larger one.")]
    BudgetSpent(String),
    #[error(
        "`funding.mode` has become `{0}` since this was asked for, which changes who pays. Ask again."
    )]
    FundingChanged(forq_shared::FundingMode),
    #[error("{0} asked for this run, and has since lost that access to the repository")]
    AskerLostAccess(String),
    #[error("the run has already ended as `{0}`")]
    AlreadyEnded(RunStatus),
    #[error("this run has no proven fix, and no edits to existing tests, that wait for approval")]
    NothingToApprove,
    #[error("the issue has a live run, {0}. Wait for it, or abort it.")]
    IssueIsBusy(RunId),
    #[error("the agent `{id}` is not installed: `{executable}` is not on PATH. {hint}")]
    AgentMissing { id: AgentId, executable: String, hint: String },
    #[error(
        "the agent `{id}` could not start in its fork:\n{output}\nIt needs all that it runs to be on PATH. If it was installed after the server started, restart the server."
    )]
    AgentCannotStart { id: AgentId, output: String },
    #[error(
        "the {step} command `{command}` {ending}:\n{output}\nMend it, or set `{key}` in forq.yml."
    )]
    SetUpFailed {
        step: &'static str,
        key: &'static str,
        command: String,
        ending: String,
        output: String,
    },
    #[error("git {ending} in the fork: {complaint}")]
    Workspace { ending: String, complaint: String },
    #[error("this receipt has version {0}, which this forq does not know. Upgrade forq.")]
    UnknownReceiptVersion(u32),
    #[error("they touch more than {0} files")]
    PatchTooLarge(usize),
    #[error("The patch edits {path}, which a proof may not: {}.", reason.explanation())]
    ForbiddenEdit { path: String, reason: DropReason },
    #[error("forq was ended {0} times while it worked on this run, and has given it up")]
    KeepsCrashing(i64),
    #[error("the run's stored progress lacks a step")]
    IncompleteJob,
    #[error("cannot record the run's progress: {0}")]
    Checkpoint(#[from] serde_json::Error),
    #[error("{0}")]
    ModelFailed(forq_gateway::ModelFailure),
    #[error(transparent)]
    NoModel(#[from] crate::NoModel),
    #[error(transparent)]
    BadModelKey(#[from] forq_gateway::ProviderError),
    #[error(
        "the demo runs on its scripted model, and keeps no key. Use `forq serve` or `forq demo --live`."
    )]
    DemoKeepsNoKey,
    #[error(transparent)]
    Runtime(#[from] forq_runtimes::RuntimeError),
    #[error(transparent)]
    Config(#[from] forq_config::ConfigError),
    #[error(transparent)]
    Index(#[from] forq_triage::index::IndexError),
    #[error(transparent)]
    Classifier(#[from] forq_triage::classifier::ClassifierError),
    #[error("{0}")]
    OverBudget(String),
    #[error("only a fix can be answered, approved, published or retried with guidance")]
    NotAFix,
    #[error("{0}")]
    NoSetup(String),
    #[error("the repository has a forq.yml, which decides its settings. Edit that.")]
    HasConfigFile,
    #[error(
        "forq does not know how to start this application. Set `golden.start` and `golden.port` in forq.yml, or run `forq golden setup`."
    )]
    NoStartCommand,
    #[error("a preview needs a server to run in. Start `forq serve`.")]
    PreviewNeedsServer,
    #[error(
        "there is no such preview. It has been stopped or has expired, or its pull request is closed."
    )]
    NoSuchPreview,
    #[error("this preview is not built yet, or its build has failed. Its run in forq tells which.")]
    PreviewNotBuilt,
    #[error("the application has stopped, or takes no connection")]
    PreviewIsDown,
    #[error("#{0} is not an open pull request, and has no fix's branch")]
    NothingToPreview(forq_shared::IssueNumber),
    #[error("#{0} is closed, and only what is open is triaged")]
    ClosedIssue(forq_shared::IssueNumber),
    #[error("a background task failed: {0}")]
    Task(#[from] tokio::task::JoinError),
    #[error(transparent)]
    Forge(#[from] forq_forge::Error),
    #[error("the backtest stops, since a replay failed: {0}")]
    ReplayFailed(String),
    #[error("{0} is not an open pull request into the golden's branch")]
    NoSuchChange(String),
    #[error("the repository has no branch `{0}`")]
    UnknownBranch(String),
    #[error("a backtest is under way. Wait for it, or end it with `forq runs abort {0}`.")]
    BacktestIsLive(forq_shared::RunId),
    #[error("{0}")]
    BackendStays(&'static str),
    #[error(transparent)]
    Boxd(#[from] forq_boxd::Error),
    #[error(transparent)]
    Sandbox(#[from] forq_sandbox::Error),
    #[error(transparent)]
    Store(#[from] forq_store::Error),
}

impl Error {
    /// The line of `forq.yml` that is at fault.
    pub(crate) fn config_line(&self) -> Option<u64> {
        if let Self::Config(error) = self { error.line() } else { None }
    }

    pub fn code(&self) -> ApiErrorCode {
        use forq_store::Error as Store;
        match self {
            Self::BadSignature | Self::SignIn(_) => ApiErrorCode::Unauthorized,
            Self::Forbidden(_) => ApiErrorCode::Forbidden,
            Self::Forge(error) if error.is_passing() => ApiErrorCode::Unavailable,
            Self::NotAnIssue(_) | Self::BadRequest(_) | Self::BadModelKey(_) => {
                ApiErrorCode::BadRequest
            }
            Self::NoSuchRepo(_)
            | Self::NoSuchNode(_)
            | Self::NoSuchToken
            | Self::NoSuchPreview
            | Self::Store(
                Store::NoSuchIssue(_)
                | Store::NoSuchChange(_)
                | Store::NoSuchRun(_)
                | Store::NoSuchBatch(_),
            ) => ApiErrorCode::NotFound,
            Self::AlreadyEnded(_)
            | Self::NothingToApprove
            | Self::NothingToPublish
            | Self::BudgetSpent(_)
            | Self::OverBudget(_)
            | Self::NotAFix
            | Self::BackendStays(_)
            | Self::BacktestIsLive(_)
            | Self::HasConfigFile
            | Self::NothingToPreview(_)
            | Self::ClosedIssue(_)
            | Self::WaitsForBudget
            | Self::TooManyTokens
            | Self::Superseded(_)
            | Self::IssueIsBusy(_)
            | Self::Store(
                Store::NumberTaken(_)
                | Store::TooManyLabels(_)
                | Store::ClosingBusyIssue(_)
                | Store::OutOfNumbers
                | Store::TooManyReaderRuns(_)
                | Store::BatchEnded(_)
                | Store::KeyReused
                | Store::Repeated,
            ) => ApiErrorCode::Conflict,
            Self::Sandbox(_)
            | Self::Stopping
            | Self::BadSetting { .. }
            | Self::LoneSetting { .. }
            | Self::DataDir { .. }
            | Self::Store(Store::Open(_)) => ApiErrorCode::Unavailable,
            Self::Store(_)
            | Self::Index(_)
            | Self::Task(_)
            | Self::Checkpoint(_)
            | Self::IncompleteJob
            | Self::KeepsCrashing(_) => ApiErrorCode::Internal,
            Self::AgentMissing { .. }
            | Self::AgentCannotStart { .. }
            | Self::SetUpFailed { .. }
            | Self::Workspace { .. }
            | Self::PatchTooLarge(_)
            | Self::ForbiddenEdit { .. }
            | Self::UnknownReceiptVersion(_)
            | Self::FundingChanged(_)
            | Self::AskerLostAccess(_)
            | Self::Undecryptable
            | Self::NoGitHub
            | Self::IssuesAreMirrored
            | Self::ModelFailed(_)
            | Self::Classifier(_)
            | Self::NoSetup(_)
            | Self::NoStartCommand
            | Self::Boxd(_)
            | Self::UnknownBranch(_)
            | Self::ReplayFailed(_)
            | Self::NoSuchChange(_)
            | Self::PreviewNotBuilt
            | Self::PreviewIsDown
            | Self::PreviewNeedsServer
            | Self::NoModel(_)
            | Self::DemoKeepsNoKey
            | Self::Runtime(_)
            | Self::Config(_)
            | Self::Forge(_) => ApiErrorCode::Unprocessable,
        }
    }
}

impl From<forq_forge::github::GitHubError> for Error {
    fn from(error: forq_forge::github::GitHubError) -> Self {
        Self::Forge(error.into())
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        match error.code() {
            code @ ApiErrorCode::Internal => {
                tracing::error!("{error}");
                Self::new(code, "forq hit an internal error. The server's log has the cause.")
            }
            code => Self {
                details: error.config_line().map(|line| serde_json::json!({ "line": line })),
                ..Self::new(code, error.to_string())
            },
        }
    }
}
