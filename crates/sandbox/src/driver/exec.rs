//! The host's side of one command: its input, its output, its gateway, and the limits that the
//! guest does not watch.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::net::TcpListener;
use tokio::net::unix::pipe;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use super::control::Control;
use super::disk::DiskWatch;
use crate::protocol::{Launch, Reply, Request};
use crate::{Command, Exit, Gateway, Limit, Output, Stream};

const CHUNK_BYTES: usize = 32 << 10;
const DISK_LOOK_EVERY: Duration = Duration::from_millis(100);
const MAX_GATEWAY_CONNECTIONS: usize = 128;

pub struct Pipes {
    stdin: pipe::Sender,
    stdout: pipe::Receiver,
    stderr: pipe::Receiver,
    listener: Option<TcpListener>,
}

pub async fn start(control: &mut Control, launch: Launch) -> io::Result<Pipes> {
    control.send(&Request::Run(launch)).await?;
    let Reply::Started = control.receive().await? else { return Err(out_of_turn()) };
    let mut descriptors = control.take_descriptors().into_iter();
    let mut next = || descriptors.next().ok_or_else(out_of_turn);
    let stdin = pipe::Sender::from_owned_fd(next()?)?;
    let stdout = pipe::Receiver::from_owned_fd(next()?)?;
    let stderr = pipe::Receiver::from_owned_fd(next()?)?;
    let listener = descriptors.next().map(std::net::TcpListener::from).map(|listener| {
        listener.set_nonblocking(true)?;
        TcpListener::from_std(listener)
    });
    Ok(Pipes { stdin, stdout, stderr, listener: listener.transpose()? })
}

pub async fn follow(
    control: &mut Control,
    pipes: Pipes,
    command: Command,
    output: &mut dyn Output,
    mut disk: Option<&mut DiskWatch>,
) -> io::Result<Exit> {
    let Pipes { mut stdin, stdout, stderr, listener } = pipes;
    let Command { stdin: mut input, timeout, max_output_bytes, gateway, .. } = command;

    // Dropped, and so ended, when the command ends.
    let mut side_work = JoinSet::new();
    side_work.spawn(async move {
        // A command is free to ignore its input.
        let _ = tokio::io::copy(&mut input, &mut stdin).await;
    });
    if let Some((listener, gateway)) = listener.zip(gateway) {
        side_work.spawn(serve_gateway(listener, gateway));
    }

    let (mut stdout, mut stderr) = (Drain::new(stdout), Drain::new(stderr));
    let mut output_left = max_output_bytes;
    let mut deadline = std::pin::pin!(sleep(timeout));
    let mut disk_looks = interval_at(Instant::now() + DISK_LOOK_EVERY, DISK_LOOK_EVERY);
    disk_looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let (mut exit, mut stopped_at) = (None, None);
    loop {
        if let Some(exit) = exit.filter(|_| !stdout.is_open && !stderr.is_open) {
            return Ok(stopped_at.map_or(exit, Exit::Stopped));
        }
        let is_running = exit.is_none() && stopped_at.is_none();
        let mut pass_on = async |stream, bytes: &[u8]| {
            let allowed =
                bytes.get(..usize::try_from(output_left).unwrap_or(usize::MAX)).unwrap_or(bytes);
            output_left -= allowed.len() as u64;
            if !allowed.is_empty() {
                output.take(stream, allowed).await;
            }
            (allowed.len() < bytes.len()).then_some(Limit::Output)
        };
        let exceeded = tokio::select! {
            bytes = stdout.next(), if stdout.is_open => pass_on(Stream::Stdout, bytes?).await,
            bytes = stderr.next(), if stderr.is_open => pass_on(Stream::Stderr, bytes?).await,
            reply = control.receive(), if exit.is_none() => {
                let Reply::Ended(ended) = reply? else { return Err(out_of_turn()) };
                exit = Some(ended);
                None
            }
            () = &mut deadline, if is_running => Some(Limit::Time),
            _ = disk_looks.tick(), if is_running && disk.is_some() => match &mut disk {
                Some(disk) => disk.is_exceeded().await.then_some(Limit::Disk),
                None => None,
            },
        };
        if exceeded.is_some() && stopped_at.is_none() {
            stopped_at = exceeded;
            control.send(&Request::Stop).await?;
        }
    }
}

struct Drain {
    pipe: pipe::Receiver,
    chunk: Vec<u8>,
    is_open: bool,
}

impl Drain {
    fn new(pipe: pipe::Receiver) -> Self {
        Self { pipe, chunk: Vec::with_capacity(CHUNK_BYTES), is_open: true }
    }

    async fn next(&mut self) -> io::Result<&[u8]> {
        self.chunk.clear();
        self.is_open = self.pipe.read_buf(&mut self.chunk).await? > 0;
        Ok(&self.chunk)
    }
}

async fn serve_gateway(listener: TcpListener, gateway: Arc<dyn Gateway>) {
    let mut connections = JoinSet::new();
    while let Ok((connection, _)) = listener.accept().await {
        let _ = connection.set_nodelay(true);
        let gateway = gateway.clone();
        connections.spawn(async move { gateway.serve(Box::new(connection)).await });
        while connections.try_join_next().is_some() {}
        if connections.len() >= MAX_GATEWAY_CONNECTIONS {
            connections.join_next().await;
        }
    }
}

fn out_of_turn() -> io::Error {
    io::Error::other("the guest answered out of turn")
}
