//! What a fork's guest and its driver say to each other: JSON lines on a Unix socket.

use serde::{Deserialize, Serialize};

use crate::{Exit, Limits};

/// The hidden first argument that makes the forq binary act as the guest.
pub const GUEST_ARGUMENT: &str = "__guest";

/// The user and group in a fork: in a range that neither distributions nor systemd hand out.
pub const FORK_UID: u32 = 61000;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    Run(Launch),
    /// Ends the running command. It is ignored if the command has just ended by itself.
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Launch {
    pub argv: Vec<String>,
    pub env: Vec<(String, String)>,
    pub limits: Limits,
    pub open_gateway: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// Carries the host's ends of stdin, stdout and stderr, then the gateway's listening socket.
    Started,
    /// No process but the guest is left.
    Ended(Exit),
}

/// The most descriptors that a reply carries.
pub const MAX_DESCRIPTORS: usize = 4;

pub fn encode(message: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}
