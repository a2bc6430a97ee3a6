//! What the pages about a repository, and about forq itself, read and change.

mod agents;
mod operator;
mod personal;
mod repository;

pub use agents::*;
pub use operator::*;
pub use personal::*;
pub use repository::*;
