use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no usable sandbox, and forq never runs code unconfined: {cause}. {remedy}")]
    Unusable { cause: String, remedy: &'static str },
    #[error("the sandbox could not use {}: {source}", path.display())]
    Storage { path: PathBuf, source: std::io::Error },
    #[error("the fork stopped answering: {0}")]
    Lost(#[from] std::io::Error),
    #[error("the fork has ended: an earlier command was abandoned, or broke it")]
    Ended,
    #[error(transparent)]
    Boxd(#[from] forq_boxd::Error),
    #[error("the boxd machine {name} {fault}")]
    Machine { name: String, fault: String },
    #[error(
        "boxd has no room for another machine: the account has {machines} of {most}. Delete some, or ask boxd for a higher limit."
    )]
    NoRoom { machines: u32, most: u32 },
    #[error("could not write {path} in the fork: {cause}")]
    Write { path: String, cause: String },
    #[error("`{0}` cannot name a golden")]
    BadName(String),
}

impl Error {
    pub(crate) fn machine(name: &str, fault: &str) -> Self {
        Self::Machine { name: name.to_owned(), fault: fault.to_owned() }
    }

    pub(crate) fn storage(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Storage { path: path.to_owned(), source }
    }
}
