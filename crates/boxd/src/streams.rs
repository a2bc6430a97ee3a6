//! Commands and files.

use std::future::ready;

use futures::{Stream, StreamExt, stream};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_util::io::ReaderStream;
use tonic_prost::ProstCodec;

use crate::wire::{ExecChunk, FsWriteChunk, Written};
use crate::{Client, Error, Result};

const CHUNK_BYTES: usize = 256 << 10;
const MAX_COMPLAINT_BYTES: usize = 4000;
const LAST_WORD: &str = "forq-finished";

fn chunks(reader: impl AsyncRead) -> impl Stream<Item = Vec<u8>> {
    let read = ReaderStream::with_capacity(reader, CHUNK_BYTES);
    read.filter_map(|chunk| ready(chunk.ok().map(Vec::from)))
}

impl Client {
    /// Runs a line of `sh`, and gives the start of its stderr. Dropping the future kills it.
    ///
    /// It gives no exit code: on the wire, a stream that was cut looks like exit code 0.
    pub async fn exec(
        &self,
        machine: &str,
        line: &str,
        stdin: impl AsyncRead + Send + 'static,
        stdout: &mut (impl AsyncWrite + Unpin),
    ) -> Result<String> {
        let (vm_id, command, failed) = (machine.to_owned(), line.to_owned(), Error::of("Exec"));
        let opening = ExecChunk { vm_id, command, ..ExecChunk::default() };
        let input =
            chunks(stdin).map(|data| ExecChunk { data, stdin: true, ..ExecChunk::default() });
        let (mut grpc, request, path) =
            self.prepare("Exec", stream::iter([opening]).chain(input).boxed()).await?;
        let replies = grpc.streaming(request, path, ProstCodec::<_, ExecChunk>::default()).await;
        let (mut replies, mut stderr) = (replies.map_err(&failed)?.into_inner(), Vec::new());
        while let Some(chunk) = replies.message().await.map_err(&failed)? {
            if chunk.is_stderr {
                stderr.extend(chunk.data);
                stderr.truncate(MAX_COMPLAINT_BYTES);
            } else if stdout.write_all(&chunk.data).await.is_err() {
                break;
            }
        }
        Ok(String::from_utf8_lossy(&stderr).trim().to_owned())
    }

    /// Fails unless the script is seen to reach its end.
    pub async fn run(&self, machine: &str, script: &str) -> Result<()> {
        let (line, mut stdout) = (format!("set -e\n{script}\nprintf {LAST_WORD}"), Vec::new());
        let complaint = self.exec(machine, &line, tokio::io::empty(), &mut stdout).await?;
        if stdout.ends_with(LAST_WORD.as_bytes()) {
            Ok(())
        } else {
            Err(Error::Unfinished { machine: machine.to_owned(), complaint })
        }
    }

    /// An executable file, and the folders above it. A relative path is in the guest user's home.
    pub async fn upload(
        &self,
        machine: &str,
        path: &str,
        content: impl AsyncRead + Send + 'static,
        bytes: u64,
    ) -> Result<()> {
        let opening = FsWriteChunk {
            vm_id: machine.to_owned(),
            path: path.into(),
            mode: Some(0o755),
            expected_size: Some(bytes),
            data: Vec::new(),
        };
        let rest = chunks(content).map(|data| FsWriteChunk { data, ..FsWriteChunk::default() });
        let (mut grpc, request, method) =
            self.prepare("FsWrite", stream::iter([opening]).chain(rest).boxed()).await?;
        let reply =
            grpc.client_streaming(request, method, ProstCodec::<_, Written>::default()).await;
        match reply.map_err(Error::of("FsWrite"))?.into_inner().bytes_written {
            stored if stored == bytes => Ok(()),
            stored => Err(Error::ShortWrite { path: path.to_owned(), sent: bytes, stored }),
        }
    }
}
