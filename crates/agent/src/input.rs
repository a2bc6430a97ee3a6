//! Standard input, bounded in size. A wait for it can be given up without losing a byte.

use std::io::{self, Read};

use tokio::sync::mpsc;

use crate::error::AgentError;

/// For a prompt, and for one line.
pub const MAX_INPUT_MIB: usize = 4;
const MAX_BYTES: usize = MAX_INPUT_MIB << 20;

pub struct Input {
    /// Left alone until it is needed: a prompt in the arguments takes nothing from it.
    unopened: Option<Box<dyn Read + Send>>,
    chunks: Option<mpsc::Receiver<io::Result<Vec<u8>>>>,
    buffer: Vec<u8>,
    is_line_too_long: bool,
}

impl Input {
    pub fn new(source: Box<dyn Read + Send>) -> Self {
        Self { unopened: Some(source), chunks: None, buffer: Vec::new(), is_line_too_long: false }
    }

    pub async fn all(&mut self) -> Result<String, AgentError> {
        while self.fill().await? {
            if self.buffer.len() > MAX_BYTES {
                return Err(AgentError::InputTooLong);
            }
        }
        Ok(text(&std::mem::take(&mut self.buffer)))
    }

    /// The next line, without its ending. One that is too long is skipped, with an error.
    pub async fn line(&mut self) -> Result<Option<String>, AgentError> {
        let mut searched = 0;
        let length = loop {
            if let Some(at) = self.buffer.iter().skip(searched).position(|&byte| byte == b'\n') {
                break searched + at + 1;
            }
            if self.buffer.len() > MAX_BYTES {
                self.buffer.clear();
                self.is_line_too_long = true;
            }
            searched = self.buffer.len();
            if !self.fill().await? {
                break searched;
            }
        };
        let line: Vec<u8> = self.buffer.drain(..length).collect();
        if std::mem::take(&mut self.is_line_too_long) || line.trim_ascii_end().len() > MAX_BYTES {
            return Err(AgentError::InputTooLong);
        }
        Ok((length > 0).then(|| text(&line).trim_end_matches(['\r', '\n']).to_owned()))
    }

    pub fn put_back(&mut self, line: &str) {
        self.buffer.splice(..0, line.bytes().chain(*b"\n"));
    }

    /// False at the end.
    async fn fill(&mut self) -> Result<bool, AgentError> {
        let failed = AgentError::io("read standard input");
        if let Some(source) = self.unopened.take() {
            self.chunks = Some(read_in_background(source).map_err(&failed)?);
        }
        let Some(chunks) = &mut self.chunks else { return Ok(false) };
        let Some(chunk) = chunks.recv().await else { return Ok(false) };
        self.buffer.extend(chunk.map_err(failed)?);
        Ok(true)
    }
}

/// On a thread of our own, since a runtime does not shut down while one of its threads reads.
fn read_in_background(
    mut source: Box<dyn Read + Send>,
) -> io::Result<mpsc::Receiver<io::Result<Vec<u8>>>> {
    let (sender, receiver) = mpsc::channel(1);
    std::thread::Builder::new().spawn(move || {
        loop {
            let mut chunk = vec![0; 64 << 10];
            match source.read(&mut chunk) {
                Ok(0) => return,
                Ok(length) => chunk.truncate(length),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return drop(sender.blocking_send(Err(error))),
            }
            if sender.blocking_send(Ok(chunk)).is_err() {
                return;
            }
        }
    })?;
    Ok(receiver)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned()
}
