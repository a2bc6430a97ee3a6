//! An application that runs in a fork.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use forq_sandbox::tunnel::Tunnels;
use forq_sandbox::{Connection, Fork};
use forq_shared::{LogSource, Recipe, tail};
use tokio_util::sync::CancellationToken;

use crate::log::{CommandLog, Log};
use crate::plan::App;
use crate::{Engine, Error, Result};

const CONNECT_TIME: Duration = Duration::from_secs(10);

/// Dropping it destroys its fork.
pub struct Process {
    /// The fork's own address on the internet.
    pub public_url: Option<String>,
    /// How it ended, if it did so by itself.
    pub crash: Arc<OnceLock<String>>,
    tunnels: Tunnels,
    stopped: CancellationToken,
}

impl Process {
    /// Waits until it listens.
    pub async fn start(
        engine: &Engine,
        mut fork: Box<dyn Fork>,
        recipe: &Recipe,
        App { start, port }: &App,
        log: &Log,
    ) -> Result<Self> {
        let (settings, started) = (&engine.settings.previews, Instant::now());
        log.info(format!("$ {start}")).await;
        let (command, tunnels) = Tunnels::to(start, *port);
        let command = command
            .envs([("PORT", port.to_string())])
            .envs(recipe.env.clone())
            .timeout(settings.life);
        let process = Self {
            public_url: None,
            crash: Arc::default(),
            tunnels,
            stopped: CancellationToken::new(),
        };
        let (stopped, mut output) =
            (process.stopped.clone(), CommandLog::new(log, Some(LogSource::Golden)));
        let crash = process.crash.clone();
        let mut ending = engine.previews.processes.spawn(async move {
            let exit = stopped.run_until_cancelled(fork.exec(command, &mut output)).await;
            let output = output.finish().await.both;
            if let Some(Ok(exit)) = &exit {
                let _ = crash.set(format!("the application {exit}:\n{}", tail(&output, 1500)));
            }
            stopped.cancel();
            (exit, output)
        });

        let listens = tokio::time::timeout(settings.start_time, process.tunnels.open());
        let (exit, output) = tokio::select! {
            ended = &mut ending => ended?,
            listens = listens => match listens {
                Ok(Some(_)) => {
                    log.info(format!("It listens on port {port} after {:.1?}.", started.elapsed())).await;
                    return Ok(process);
                }
                Ok(None) => ending.await?,
                Err(_) => {
                    process.stop();
                    ending.await?
                }
            },
        };
        let ending = match exit.transpose()? {
            Some(exit) => format!("{exit} before it listened on port {port}"),
            None => format!("did not listen on port {port} within {:?}", settings.start_time),
        };
        let (command, output) = (start.clone(), tail(&output, 1500).to_owned());
        Err(Error::SetUpFailed { step: "start", key: "golden.start", command, ending, output })
    }

    pub async fn connect(&self) -> Result<Box<dyn Connection>> {
        let opened = tokio::time::timeout(CONNECT_TIME, self.tunnels.open()).await;
        opened.ok().flatten().ok_or(Error::PreviewIsDown)
    }

    pub fn is_alive(&self) -> bool {
        !self.stopped.is_cancelled()
    }

    pub fn stop(&self) {
        self.stopped.cancel();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
