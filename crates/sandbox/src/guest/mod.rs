//! Process 1 of a fork: the forq binary itself, which runs commands for the host.
//!
//! When the host closes the socket, or dies, the guest exits, and the kernel ends every other
//! process in the fork.

mod confine;
mod supervise;
mod usage;

use std::io::{self, BufRead, BufReader, IoSlice, Write};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, TcpListener};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, Shutdown};

use crate::protocol::{GUEST_ARGUMENT, Launch, MAX_DESCRIPTORS, Reply, Request, encode};
use crate::{Exit, GATEWAY_PORT, WORKSPACE};

pub fn run_if_requested() -> Option<ExitCode> {
    // The guest signals every process that it can see, so it must be alone in its namespace.
    let requested = std::env::args_os().nth(1)? == GUEST_ARGUMENT && std::process::id() == 1;
    requested.then(|| match serve() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "{error}");
            ExitCode::FAILURE
        }
    })
}

fn serve() -> io::Result<()> {
    confine::confine_self()?;
    let host = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    for line in BufReader::new(&host).lines() {
        if let Request::Run(launch) = serde_json::from_str(&line?)? {
            let exit = run(&host, &launch)?;
            send(&host, &Reply::Ended(exit), &[])?;
        }
    }
    Ok(())
}

fn run(host: &UnixStream, launch: &Launch) -> io::Result<Exit> {
    confine::set_backstops(&launch.limits)?;
    // The pipes are made here so that they belong to the fork's user, who may reopen /dev/stdout.
    let (stdin, feed) = io::pipe()?;
    let (stdout_drain, stdout) = io::pipe()?;
    let (stderr_drain, mut stderr) = io::pipe()?;
    let listener = launch
        .open_gateway
        .then(|| TcpListener::bind((Ipv4Addr::LOCALHOST, GATEWAY_PORT)))
        .transpose()?;
    let mut descriptors = vec![feed.as_fd(), stdout_drain.as_fd(), stderr_drain.as_fd()];
    descriptors.extend(listener.as_ref().map(AsFd::as_fd));
    send(host, &Reply::Started, &descriptors)?;
    drop((feed, stdout_drain, stderr_drain));

    let program = launch.argv.first().map_or("", String::as_str);
    let spawned = Command::new(program)
        .args(launch.argv.iter().skip(1))
        .env_clear()
        .envs(launch.env.iter().map(|(name, value)| (name, value)))
        .current_dir(WORKSPACE)
        .process_group(0)
        .stdin(stdin)
        .stdout(stdout)
        .stderr(stderr.try_clone()?)
        .spawn();
    let exit = match spawned {
        Ok(child) => supervise::until_end(&child, host, &launch.limits),
        Err(error) => {
            writeln!(stderr, "cannot run `{program}`: {error}")?;
            Ok(Exit::Code(if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 }))
        }
    };
    if let Some(listener) = listener {
        // Frees the port for the next command, however long the host takes to close its copy.
        rustix::net::shutdown(listener, Shutdown::Both)?;
    }
    exit
}

fn send(host: &UnixStream, reply: &Reply, descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        ancillary.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    rustix::net::sendmsg(
        host,
        &[IoSlice::new(&encode(reply)?)],
        &mut ancillary,
        SendFlags::NOSIGNAL,
    )?;
    Ok(())
}
