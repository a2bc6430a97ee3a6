use forq_shared::limits::MAX_LABELS;
use forq_shared::{BatchId, BatchStatus, ChangeId, IssueNumber, RunId, RunStatus};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "cannot open the database: {0}. Check FORQ_DATA_DIR, or FORQ_DATABASE_URL (a `sqlite:` URL) if it is set."
    )]
    Open(String),
    #[error("the database failed: {0}")]
    Database(#[from] sea_orm::DbErr),
    #[error("the database holds a value that this version of forq cannot read: {0}")]
    Unreadable(String),
    #[error("there is no run `{0}`. `forq runs` lists them.")]
    NoSuchRun(RunId),
    #[error("there is no batch `{0}`. `forq batches` lists them.")]
    NoSuchBatch(BatchId),
    #[error("this repository has no issue #{0}. `forq issues list` shows its queue.")]
    NoSuchIssue(IssueNumber),
    #[error("this repository has no change `{0}`. `forq issues changes` lists them.")]
    NoSuchChange(ChangeId),
    #[error("issue #{0} would have over {MAX_LABELS} labels. Nothing was changed.")]
    TooManyLabels(IssueNumber),
    #[error("that would close issue #{0}, which has a live run. Wait for it, or abort it.")]
    ClosingBusyIssue(IssueNumber),
    #[error("without write access, you may have {} at a time. Wait for one, or abort it.", forq_shared::counted(*.0, "live run"))]
    TooManyReaderRuns(usize),
    #[error("the batch has already ended as `{0}`")]
    BatchEnded(BatchStatus),
    #[error(
        "this Idempotency-Key was used for another request. Use a new key for each new request."
    )]
    KeyReused,
    #[error("the same request was made at the same time")]
    Repeated,
    #[error("the run has ended, or another worker has taken it over")]
    LeaseLost,
    #[error("a run that is `{from}` cannot become `{to}`")]
    BadTransition { from: RunStatus, to: RunStatus },
    #[error("this repository already has an issue #{0}")]
    NumberTaken(u32),
    #[error("this repository has used up its issue numbers")]
    OutOfNumbers,
}
