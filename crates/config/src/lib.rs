//! `forq.yml`, and the defaults for a repository without one. No I/O.

mod defaults;
mod error;
mod files;
mod keys;
mod language;
mod name;
mod resolution;
mod schema;
mod starter;
mod values;
mod yaml;

pub use defaults::{installs_from_manifests, recipe, start_command, wanted_files};
pub use error::ConfigError;
pub use files::RepoFiles;
pub use language::language;
pub use name::{FILE_NAMES, check_name, meant_file};
pub use resolution::{Cap, Caps, Resolution};
pub use schema::json_schema;
pub use starter::{golden_file, starter};
pub use yaml::{parse, text, trigger_label};
