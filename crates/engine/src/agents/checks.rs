//! Whether an agent starts in a fork, and knows the flags of its manifest. No prompt is sent.

use std::time::Duration;

use forq_runtimes::Runtime;
use forq_sandbox::{Command, Exit};
use forq_shared::{Check, tail};

use crate::{Engine, Error, Result};

const PROBE_TIME: Duration = Duration::from_secs(60);
const MAX_HELP_BYTES: u64 = 1 << 20;

impl Engine {
    pub(crate) async fn check_agent(&self, runtime: &Runtime) -> Check {
        crate::doctor::check(&format!("agent {}", runtime.name()), self.probe(runtime).await)
    }

    async fn probe(&self, runtime: &Runtime) -> Result<String> {
        let program = self.program_of(runtime)?;
        let mut fork = self.sandbox()?.blank().await?;
        let mut ask = async |args: Vec<String>| -> Result<(Exit, String)> {
            let command = Command::new([&program]).args(args).envs(runtime.constant_env());
            let command = command.timeout(PROBE_TIME).max_output_bytes(MAX_HELP_BYTES);
            let (exit, output) = fork.capture(command).await?;
            Ok((exit, format!("{}{}", String::from_utf8_lossy(&output.stdout), output.errors())))
        };
        let (args, flags) = runtime.probe();
        let (exit, help) = ask(args).await?;
        if !exit.succeeded() && !ask(vec!["--version".to_owned()]).await?.0.succeeded() {
            let output = format!("asked for its help, it {exit}: {}", tail(&help, 500));
            return Err(Error::AgentCannotStart { id: runtime.id().clone(), output });
        }
        // Programs hide some flags from their help, so this is no failure.
        let missing: Vec<_> = flags.into_iter().filter(|flag| !help.contains(flag)).collect();
        Ok(match missing.as_slice() {
            [] => format!("`{program}` starts in a fork"),
            _ => format!("`{program}` starts in a fork, but its help lacks {}", missing.join(", ")),
        })
    }
}
