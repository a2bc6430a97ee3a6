//! Goldens: what runs start from, their generations, their set-up, and what they hold.

pub mod attachments;
mod generations;
mod runs;
mod setup;
