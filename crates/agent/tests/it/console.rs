//! The whole command, with the test at the other end of its streams.

use std::io::{self, PipeWriter, Write};

use forq_agent::{Console, Signal, run_on};
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use crate::{Desk, parse};

#[derive(Debug)]
pub struct Ended {
    pub status: u8,
    pub stdout: String,
    pub stderr: String,
}

/// A person or a host, while the agent runs. Standard input ends when it is dropped.
pub struct User {
    stdin: PipeWriter,
    signals: mpsc::UnboundedSender<Signal>,
    pub stdout: Shown,
    pub stderr: Shown,
}

pub struct Shown {
    text: watch::Receiver<String>,
    seen: usize,
}

struct Sink(watch::Sender<String>);

impl Desk {
    pub async fn piped(&self, flags: &str, stdin: impl Into<Vec<u8>>) -> Ended {
        let stdin = stdin.into();
        self.live(flags, false, async |mut user| {
            // The agent need not read all of it.
            std::thread::spawn(move || user.stdin.write_all(&stdin));
        })
        .await
    }

    pub async fn live(&self, flags: &str, is_terminal: bool, act: impl AsyncFnOnce(User)) -> Ended {
        let (reader, stdin) = io::pipe().unwrap();
        let (signals, arrivals) = mpsc::unbounded_channel();
        let [(out, stdout), (err, stderr)] = [(); 2].map(|()| watch::channel(String::new()));
        let shown = |text: &watch::Receiver<String>| Shown { text: text.clone(), seen: 0 };
        let user = User { stdin, signals, stdout: shown(&stdout), stderr: shown(&stderr) };
        let console = Console {
            stdin: Box::new(reader),
            stdout: Box::new(Sink(out)),
            stderr: Box::new(Sink(err)),
            is_terminal,
        };
        let args = parse(flags).unwrap();
        let agent = run_on(&args, self.directory.path(), |name| self.var(name), console, arrivals);
        let (status, ()) = tokio::join!(agent, act(user));
        let [stdout, stderr] = [stdout, stderr].map(|text| text.borrow().clone());
        Ended { status, stdout, stderr }
    }
}

impl Ended {
    /// Fails unless every line of standard output is JSON.
    pub fn frames(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    pub fn of_results(&self, field: &str) -> Vec<Value> {
        let results = self.frames().into_iter().filter(|frame| frame["type"] == "result");
        results.map(|result| result[field].clone()).collect()
    }
}

impl User {
    pub fn types(&mut self, line: &str) {
        self.stdin.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn sends(&self, signal: Signal) {
        self.signals.send(signal).unwrap();
    }

    pub async fn answers(&mut self, cue: &str, line: &str) {
        self.stderr.shows(cue).await;
        self.types(line);
    }
}

impl Shown {
    /// Waits until `expected` follows what was last waited for.
    pub async fn shows(&mut self, expected: &str) {
        let place = |text: &str| text.get(self.seen..).unwrap().find(expected);
        let text = self.text.wait_for(|text| place(text).is_some()).await.expect(expected);
        self.seen += place(&text).unwrap() + expected.len();
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send_modify(|text| text.push_str(str::from_utf8(bytes).unwrap()));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
