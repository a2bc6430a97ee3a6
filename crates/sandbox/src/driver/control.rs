//! The host's end of the socket to a guest.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use tokio::io::{AsyncWriteExt, Interest};
use tokio::net::UnixStream;

use crate::protocol::{MAX_DESCRIPTORS, Reply, Request, encode};

pub struct Control {
    socket: UnixStream,
    unread: Vec<u8>,
    descriptors: Vec<OwnedFd>,
}

impl Control {
    /// Also returns the guest's end.
    pub fn pair() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        Ok((
            Self {
                socket: UnixStream::from_std(ours)?,
                unread: Vec::new(),
                descriptors: Vec::new(),
            },
            theirs.into(),
        ))
    }

    pub async fn send(&mut self, request: &Request) -> io::Result<()> {
        self.socket.write_all(&encode(request)?).await
    }

    /// Safe to cancel.
    pub async fn receive(&mut self) -> io::Result<Reply> {
        loop {
            if let Some(end) = self.unread.iter().position(|&byte| byte == b'\n') {
                return Ok(serde_json::from_slice(self.unread.drain(..=end).as_slice())?);
            }
            let Self { socket, unread, descriptors } = self;
            socket.async_io(Interest::READABLE, || read_some(socket, unread, descriptors)).await?;
        }
    }

    /// The descriptors that came with the replies so far.
    pub fn take_descriptors(&mut self) -> Vec<OwnedFd> {
        std::mem::take(&mut self.descriptors)
    }
}

fn read_some(
    socket: &UnixStream,
    unread: &mut Vec<u8>,
    descriptors: &mut Vec<OwnedFd>,
) -> io::Result<()> {
    let mut bytes = [0; 128];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let received = recvmsg(
        socket,
        &mut [IoSliceMut::new(&mut bytes)],
        &mut ancillary,
        RecvFlags::CMSG_CLOEXEC,
    )?;
    if received.bytes == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    unread.extend(bytes.iter().take(received.bytes));
    for message in ancillary.drain() {
        if let RecvAncillaryMessage::ScmRights(passed) = message {
            descriptors.extend(passed);
        }
    }
    Ok(())
}
