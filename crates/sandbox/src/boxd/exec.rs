//! forq's end of one command on a machine.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;
use yamux::Mode;

use super::bridge::BRIDGE_ARGUMENT;
use super::link::{Arrivals, Opener, Order, closed, kind, link, read_frame, write_frame};
use super::machine::Machine;
use crate::driver::GUEST_PATH;
use crate::protocol::Launch;
use crate::{Command, Error, Exit, Gateway, Output, Result, Stream};

/// The bridge stops a command on time. This is for a machine that has frozen.
const GRACE: Duration = Duration::from_mins(2);

pub async fn run(machine: &Machine, command: Command, output: &mut dyn Output) -> Result<Exit> {
    let Machine { fleet, name, .. } = machine;
    let Command { argv, env, stdin, timeout, max_output_bytes, gateway } = command;
    let env = [fleet.furniture.env.clone(), env].concat();
    let launch = Launch { argv, env, limits: fleet.limits, open_gateway: gateway.is_some() };
    let order = Order { launch, timeout, max_output_bytes };

    let (ours, theirs) = tokio::io::duplex(256 << 10);
    let (to_bridge, mut from_bridge) = tokio::io::split(theirs);
    let line = format!(
        r#"exec sudo -n {GUEST_PATH} {BRIDGE_ARGUMENT} "$PATH" "${{RUSTUP_HOME:-$HOME/.rustup}}""#
    );
    let (opener, arrivals, drive) = link(ours, Mode::Client);
    tokio::select! {
        biased;
        exit = converse(opener, arrivals, order, stdin, gateway, output) => Ok(exit?),
        // The bridge outlives its command, so the stream never ends first unless it is lost.
        complaint = fleet.client.exec(name, &line, to_bridge, &mut from_bridge) => {
            Err(io::Error::other(format!("{} {}", closed(), complaint?).trim()).into())
        }
        () = drive => Err(closed().into()),
        () = tokio::time::sleep(timeout.saturating_add(GRACE)) => Err(Error::machine(name, "stopped answering")),
    }
}

async fn converse(
    opener: Opener,
    mut arrivals: Arrivals,
    order: Order,
    mut stdin: Box<dyn tokio::io::AsyncRead + Send + Unpin>,
    gateway: Option<Arc<dyn Gateway>>,
    output: &mut dyn Output,
) -> io::Result<Exit> {
    let mut input = opener.open().await?;
    write_frame(&mut input, kind::ORDER, &serde_json::to_vec(&order)?).await?;
    // Dropped, and so ended, when the command ends.
    let mut side_work = JoinSet::new();
    side_work.spawn(async move {
        // A command is free to ignore its input.
        let _ = tokio::io::copy(&mut stdin, &mut input).await;
        let _ = input.shutdown().await;
    });
    let mut reports = arrivals.next().await?;
    if let Some(gateway) = gateway {
        side_work.spawn(serve_gateway(arrivals, gateway));
    }
    let mut output_left = order.max_output_bytes;
    loop {
        let (stream, bytes) = match read_frame(&mut reports).await? {
            (kind::EXIT, exit) => return Ok(serde_json::from_slice(&exit)?),
            (kind::STDOUT, bytes) => (Stream::Stdout, bytes),
            (_, bytes) => (Stream::Stderr, bytes),
        };
        let too_much = || io::Error::other("the machine sent more output than was allowed");
        output_left = output_left.checked_sub(bytes.len() as u64).ok_or_else(too_much)?;
        output.take(stream, &bytes).await;
    }
}

async fn serve_gateway(mut arrivals: Arrivals, gateway: Arc<dyn Gateway>) {
    let mut connections = JoinSet::new();
    while let Ok(connection) = arrivals.next().await {
        let gateway = gateway.clone();
        connections.spawn(async move { gateway.serve(Box::new(connection)).await });
        while connections.try_join_next().is_some() {}
    }
}
