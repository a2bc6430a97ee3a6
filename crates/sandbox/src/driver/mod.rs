//! Drives a guest from outside its namespaces: on this machine, or on one of boxd's.

pub mod control;
pub mod disk;
pub mod exec;

use crate::{HOME, WORKSPACE};

/// Where a fork has forq's own binary.
pub const GUEST_PATH: &str = "/forq/bin/forq";

/// The variables of every command. `search_path` has the machine's own programs.
pub fn basic_env(search_path: &str) -> [(String, String); 4] {
    let own = format!("/forq/bin:{HOME}/.venv/bin:{WORKSPACE}/.venv/bin:{HOME}/.local/bin");
    let path = format!("{own}:{WORKSPACE}/node_modules/.bin:{search_path}");
    [("PATH", path.as_str()), ("HOME", HOME), ("USER", "forq"), ("LANG", "C.UTF-8")]
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
}
