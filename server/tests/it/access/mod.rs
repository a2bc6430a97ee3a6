//! People who sign in with GitHub, and what each may see and do.

mod audit;
mod sign_in;
mod table;
pub mod team;
mod tokens;
mod visibility;
