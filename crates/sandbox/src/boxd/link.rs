//! What forq and its bridge on a machine say to each other, as several streams inside one exec stream.
//!
//! forq opens one stream, with an [`Order`] and then the command's input. The bridge opens one for
//! its reports, and then one for each connection to the gateway.

use std::future::poll_fn;
use std::io;
use std::task::{Poll, ready};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio_util::compat::{Compat, FuturesAsyncReadCompatExt, TokioAsyncReadCompatExt};
use yamux::{Config, Connection, Mode};

use crate::protocol::Launch;

const MAX_FRAME_BYTES: u32 = 16 << 20;
const MAX_STREAMS: usize = 512;
const MAX_BUFFERED_BYTES: usize = 128 << 20;

pub type Strand = Compat<yamux::Stream>;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub launch: Launch,
    pub timeout: Duration,
    pub max_output_bytes: u64,
}

/// What a frame holds.
pub mod kind {
    pub const ORDER: u8 = 0;
    pub const STDOUT: u8 = 1;
    pub const STDERR: u8 = 2;
    /// An [`Exit`](crate::Exit). Nothing else says that a command has ended.
    pub const EXIT: u8 = 3;
}

pub async fn write_frame(strand: &mut Strand, kind: u8, bytes: &[u8]) -> io::Result<()> {
    let length = u32::try_from(bytes.len()).map_err(io::Error::other)?;
    strand.write_all(&[&[kind][..], &length.to_be_bytes(), bytes].concat()).await
}

pub async fn read_frame(strand: &mut Strand) -> io::Result<(u8, Vec<u8>)> {
    let (kind, length) = (strand.read_u8().await?, strand.read_u32().await?);
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::other("a frame is too long"));
    }
    let mut bytes = vec![0; length as usize];
    strand.read_exact(&mut bytes).await?;
    Ok((kind, bytes))
}

#[derive(Clone)]
pub struct Opener(mpsc::UnboundedSender<oneshot::Sender<Strand>>);

impl Opener {
    pub async fn open(&self) -> io::Result<Strand> {
        let (give, given) = oneshot::channel();
        self.0.send(give).map_err(|_| closed())?;
        let mut strand = given.await.map_err(|_| closed())?;
        // The other end learns of a stream only by its first byte.
        strand.write_u8(0).await?;
        Ok(strand)
    }
}

pub struct Arrivals(mpsc::UnboundedReceiver<Strand>);

impl Arrivals {
    pub async fn next(&mut self) -> io::Result<Strand> {
        let mut strand = self.0.recv().await.ok_or_else(closed)?;
        strand.read_u8().await?;
        Ok(strand)
    }
}

pub fn closed() -> io::Error {
    io::Error::other("the exec stream ended before the command did")
}

/// Nothing moves unless the future is polled. It ends with the carrier.
pub fn link(
    carrier: impl AsyncRead + AsyncWrite + Unpin,
    mode: Mode,
) -> (Opener, Arrivals, impl Future<Output = ()>) {
    let mut config = Config::default();
    config
        .set_max_num_streams(MAX_STREAMS)
        .set_max_connection_receive_window(Some(MAX_BUFFERED_BYTES));
    let mut connection = Connection::new(carrier.compat(), config, mode);
    let (ask, mut asked) = mpsc::unbounded_channel::<oneshot::Sender<Strand>>();
    let (arrive, arrivals) = mpsc::unbounded_channel();
    let mut waiting = None;
    let drive = poll_fn(move |context| {
        loop {
            if waiting.is_none()
                && let Poll::Ready(next) = asked.poll_recv(context)
            {
                waiting = next;
            }
            if waiting.is_some()
                && let Poll::Ready(opened) = connection.poll_new_outbound(context)
            {
                let Some((give, stream)) = waiting.take().zip(opened.ok()) else {
                    return Poll::Ready(());
                };
                let _ = give.send(stream.compat());
                continue;
            }
            let Some(Ok(stream)) = ready!(connection.poll_next_inbound(context)) else {
                return Poll::Ready(());
            };
            let _ = arrive.send(stream.compat());
        }
    });
    (Opener(ask), Arrivals(arrivals), drive)
}
