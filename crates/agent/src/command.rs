//! `forq agent`: the standard streams, the signals and the exit status.

use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;
use std::process::ExitCode;

use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::agent::Agent;
use crate::args::{AgentArgs, Mode, OutputFormat};
use crate::error::AgentError;
use crate::modes::Sitting;
use crate::screen::Screen;

/// How the agent meets whoever started it.
pub struct Console {
    pub stdin: Box<dyn Read + Send>,
    pub stdout: Box<dyn Write + Send>,
    pub stderr: Box<dyn Write + Send>,
    /// Whether a person types `stdin`.
    pub is_terminal: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Signal {
    /// Stops the turn.
    Interrupt,
    /// Stops the turn and the agent.
    Terminate,
}

/// Needs a Tokio runtime with I/O and time enabled. One thread is enough.
pub async fn run(args: AgentArgs) -> ExitCode {
    let console = Console {
        stdin: Box::new(io::stdin()),
        stdout: Box::new(io::stdout()),
        stderr: Box::new(io::stderr()),
        is_terminal: io::stdin().is_terminal(),
    };
    let started = std::env::current_dir()
        .map_err(AgentError::io("find the working directory"))
        .and_then(|directory| Ok((directory, watch_signals(console.is_terminal)?)));
    ExitCode::from(match started {
        Ok((directory, signals)) => {
            run_on(&args, &directory, |name| std::env::var(name).ok(), console, signals).await
        }
        Err(error) => Screen::new(&args, console).give_up(&error),
    })
}

/// [`run`], with everything that it takes from the process handed in. Returns the exit status.
pub async fn run_on(
    args: &AgentArgs,
    directory: &Path,
    var: impl Fn(&str) -> Option<String>,
    console: Console,
    signals: UnboundedReceiver<Signal>,
) -> u8 {
    let mut screen = Screen::new(args, console);
    if args.mode() == Mode::Stream && args.output_format != OutputFormat::StreamJson {
        return screen.give_up(&AgentError::StreamNeedsStream);
    }
    let agent = match Agent::new(args, directory, var) {
        Ok(agent) => agent,
        Err(error) => return screen.give_up(&error),
    };
    screen.open(&agent);
    let mut sitting = Sitting { agent, screen, signals };
    let ended = match args.mode() {
        Mode::Once => sitting.once(args.prompt.as_deref()).await,
        Mode::Stream => sitting.stream().await,
        Mode::Chat => sitting.chat().await,
    };
    ended.unwrap_or_else(|error| sitting.screen.give_up(&error))
}

/// Commands run in process groups of their own, which a terminal's signals do not reach. So the
/// agent must live to end them. Away from a terminal it leaves a hang-up alone, for `nohup`.
fn watch_signals(is_terminal: bool) -> Result<UnboundedReceiver<Signal>, AgentError> {
    let (sender, receiver) = unbounded_channel();
    let always = [
        (SignalKind::interrupt(), Signal::Interrupt),
        (SignalKind::terminate(), Signal::Terminate),
    ];
    let hangup = is_terminal.then_some((SignalKind::hangup(), Signal::Terminate));
    for (kind, meaning) in always.into_iter().chain(hangup) {
        let mut arrivals = signal(kind).map_err(AgentError::io("watch for signals"))?;
        let sender = sender.clone();
        tokio::spawn(async move {
            while arrivals.recv().await.is_some() && sender.send(meaning).is_ok() {}
        });
    }
    Ok(receiver)
}
