use tonic::{Code, Status};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "boxd's address must be like https://boxd.sh:9443; plain http is only for this machine"
    )]
    BadAddress,
    #[error("a boxd key is one word of letters, digits and punctuation")]
    BadKey,
    #[error("cannot prepare the connection to boxd: {0}")]
    Tls(#[from] tonic::transport::Error),
    #[error("boxd's {method} failed: {}", explain(status))]
    Call { method: &'static str, status: Box<Status> },
    #[error("a command on the boxd machine {machine} did not finish: {complaint}")]
    Unfinished { machine: String, complaint: String },
    #[error("boxd stored {stored} of the {sent} bytes of {path}")]
    ShortWrite { path: String, sent: u64, stored: u64 },
}

fn explain(status: &Status) -> String {
    match status.code() {
        Code::Unauthenticated => format!("it does not accept the key ({})", status.message()),
        Code::Unavailable => format!("it cannot be reached ({})", status.message()),
        code => format!("{} ({code:?})", status.message()),
    }
}

impl Error {
    pub(crate) fn of(method: &'static str) -> impl Fn(Status) -> Self {
        move |status| Self::Call { method, status: Box::new(status) }
    }

    pub(crate) fn has(&self, codes: &[Code]) -> bool {
        matches!(self, Self::Call { status, .. } if codes.contains(&status.code()))
    }

    pub fn is_not_found(&self) -> bool {
        self.has(&[Code::NotFound])
    }

    /// The machine limit, or a rate limit: boxd has one code for both.
    pub fn is_exhausted(&self) -> bool {
        self.has(&[Code::ResourceExhausted])
    }
}
