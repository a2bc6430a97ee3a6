//! What the operator and a repository have set, and what their runs have come to.

mod broken_file;
mod machine;
mod model_key;
mod repository;
mod working_tree;
