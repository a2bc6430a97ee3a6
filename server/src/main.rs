//! The `forq` binary: wiring, REST, sign-in and the commands that need no server.

mod api;
mod auth;
mod commands;
mod connect;
mod http;
mod previews;
mod record;
mod web;

use std::process::ExitCode;

fn main() -> ExitCode {
    // Inside a fork, this binary is the first process; nothing else may start before it looks.
    if let Some(code) = forq_sandbox::run_if_requested() {
        return code;
    }
    commands::run()
}
