use forq_shared::limits::MAX_CONFIG_BYTES;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConfigError {
    #[error("forq.yml is larger than {} KiB. Move long commands into scripts.", MAX_CONFIG_BYTES >> 10)]
    TooLarge,
    #[error("forq.yml is not UTF-8 text. Save it as UTF-8.")]
    NotText,
    #[error("forq.yml is a symbolic link or a folder. Make it a plain file.")]
    NotAFile,
    #[error("forq does not read {0}. Rename it to forq.yml.")]
    Misnamed(String),
    #[error("forq.yml cannot be read: {cause}. {remedy}")]
    Syntax { line: Option<u64>, cause: String, remedy: &'static str },
    #[error("forq.yml, line {line}: unknown key `{}`. {remedy}", key.escape_debug())]
    UnknownKey { line: u64, key: String, remedy: String },
    #[error("forq.yml, line {line}: `{key}` is set twice. Remove one of them.")]
    RepeatedKey { line: u64, key: &'static str },
    #[error("forq.yml, line {line}: `{key}` cannot be {found:?}. Give {expected}.")]
    BadValue { line: u64, key: &'static str, found: String, expected: String },
    #[error("forq.yml, line {line}: {cause}")]
    UnknownAgent { line: u64, cause: String },
    #[error(
        "{path} cannot be read: {cause}. Mend it, or set `test.command` and `golden.install` in forq.yml."
    )]
    BadManifest { path: &'static str, cause: String },
    #[error(
        "No test command was found: forq looks for Python tests, a `test` script or test files beside package.json, \
         Cargo.toml, go.mod, and a `test` target in a Makefile. Set `test.command` in forq.yml, or pass --test to `forq init` or `forq fix`."
    )]
    NoTestCommand,
}

impl ConfigError {
    /// The line of `forq.yml` that is at fault.
    pub fn line(&self) -> Option<u64> {
        match self {
            Self::Syntax { line, .. } => *line,
            Self::UnknownKey { line, .. }
            | Self::RepeatedKey { line, .. }
            | Self::UnknownAgent { line, .. }
            | Self::BadValue { line, .. } => Some(*line),
            Self::TooLarge
            | Self::NotText
            | Self::NotAFile
            | Self::Misnamed(_)
            | Self::BadManifest { .. }
            | Self::NoTestCommand => None,
        }
    }
}
