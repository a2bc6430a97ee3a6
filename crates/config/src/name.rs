//! Which file in a repository's root is its configuration.

use crate::ConfigError;

/// The first one found is used.
pub const FILE_NAMES: [&str; 2] = ["forq.yml", "forq.yaml"];

/// The file that is meant, among a root's names. It may be one that [`check_name`] refuses.
pub fn meant_file<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> Option<T> {
    let is_meant = |name: &T| {
        let name = name.as_ref().trim_start_matches('.');
        FILE_NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))
    };
    let rank = |name: &T| FILE_NAMES.iter().take_while(|known| **known != name.as_ref()).count();
    names.into_iter().filter(is_meant).min_by_key(rank)
}

/// A `Forq.yml` or a `.forq.yml` that was passed over would leave its budgets at their defaults.
pub fn check_name(name: &str) -> Result<(), ConfigError> {
    if FILE_NAMES.contains(&name) { Ok(()) } else { Err(ConfigError::Misnamed(name.to_owned())) }
}
