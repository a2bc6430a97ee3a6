//! forq as a host of coding agents, and as one of them.

mod commands;
mod coven;
mod misbehaving;
mod race;
