//! Which of an agent's edits may enter a patch.

mod doctests;
mod flags;
mod harness;
mod litter;
mod roles;
mod rust_tests;
mod sort;
mod test_settings;

use forq_forge::Edits;

pub use doctests::with_changed_doctests;
pub use flags::flags;
pub use litter::{is_cache, is_litter, is_own_litter};
pub use roles::{Role, Roles, role_by_name};
pub use rust_tests::Halves;
pub use sort::{SortedFix, SortedTests, Sorter};

/// Later edits win.
pub fn layered<'a>(layers: impl IntoIterator<Item = &'a Edits>) -> Edits {
    layers.into_iter().flatten().map(|(path, file)| (path.clone(), file.clone())).collect()
}
