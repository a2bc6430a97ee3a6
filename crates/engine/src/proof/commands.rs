//! Runs a repository's own commands, and records how they went.

use std::collections::BTreeSet;
use std::fmt;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use forq_sandbox::{Command, Exit, Fork, Output, Snapshot, Stream, TOOLS};
use forq_shared::{CommandResult, LogSource, Recipe, TestCounts};
use forq_suite::{TestReport, TestStatus};
use serde::{Deserialize, Serialize};

use super::REPRO_SCRIPT;
use crate::log::{CommandLog, Log};
use crate::network::Network;
use crate::{Result, Settings, workspace};

/// How python, npm and make say that what they were asked to run is not there.
const NO_SUCH_COMMAND: [&str; 6] = [
    "python: No module named",
    "python3: No module named",
    ": can't open file",
    "Missing script",
    "No rule to make target",
    "] Error 127",
];

/// How Python and JavaScript say that a test uses a name that is not there.
const NO_SUCH_NAME: [&str; 9] = [
    "AttributeError",
    "NameError",
    "ImportError",
    "ModuleNotFoundError",
    "unexpected keyword argument",
    "ReferenceError",
    "is not a function",
    "is not a constructor",
    "Cannot find module",
];

#[derive(Clone, Serialize, Deserialize)]
pub struct TestRun {
    pub result: CommandResult,
    pub report: TestReport,
    /// For a suite: the files that afterwards differed from the tree that was checked out.
    pub touched: BTreeSet<String>,
}

impl TestRun {
    pub fn has_results(&self) -> bool {
        !self.report.tests.is_empty() || !self.report.load_failures.is_empty()
    }

    pub fn status(&self, test: &str) -> Option<TestStatus> {
        self.report.tests.get(test).map(|case| case.status)
    }

    pub fn with_status(&self, status: TestStatus) -> impl Iterator<Item = &String> {
        self.report
            .tests
            .iter()
            .filter(move |(_, case)| case.status == status)
            .map(|(test, _)| test)
    }

    pub fn lacks_a_name(&self) -> bool {
        NO_SUCH_NAME.iter().any(|words| self.result.output.contains(words))
    }

    pub fn lacks_its_command(&self) -> bool {
        let CommandResult { exit_code, output, .. } = &self.result;
        let says_so = |line: &str| NO_SUCH_COMMAND.iter().any(|words| line.contains(words));
        let is_missing = matches!(exit_code, Some(126 | 127))
            || (!self.result.passed() && output.lines().any(says_so));
        is_missing && !self.has_results()
    }
}

impl fmt::Display for TestRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.result.counts.filter(|_| self.result.stopped.is_none()) {
            Some(counts) => write!(f, "{counts}"),
            None => write!(f, "it {}", ending(&self.result)),
        }
    }
}

/// Such as "exited with 1".
pub fn ending(result: &CommandResult) -> String {
    result
        .stopped
        .clone()
        .unwrap_or_else(|| Exit::Code(result.exit_code.unwrap_or_default()).to_string())
}

/// Each method's `shown` is the source under which the output is logged, if it is.
#[derive(Clone, Copy)]
pub struct Commands<'a> {
    pub settings: &'a Settings,
    pub recipe: &'a Recipe,
    pub log: &'a Log,
}

impl Commands<'_> {
    /// An install or a build.
    pub async fn set_up(
        &self,
        fork: &mut dyn Fork,
        script: &str,
        network: &Network,
        shown: Option<LogSource>,
    ) -> Result<CommandResult> {
        if shown.is_some() {
            self.log.info(format!("$ {script}")).await;
        }
        let mut output = CommandLog::new(self.log, shown);
        let command =
            self.configured(Command::shell(script), network).timeout(self.settings.command_time);
        let started = Instant::now();
        let exit = fork.exec(command, &mut output).await?;
        let mut result = record(exit, started, output).await;
        if let Some(egress) = network.egress.as_ref().filter(|_| !result.passed()) {
            result.output.extend(
                egress.refusals().iter().map(|why| format!("\nforq refused a connection: {why}")),
            );
        }
        Ok(result)
    }

    pub async fn suite(
        &self,
        snapshot: &dyn Snapshot,
        shown: Option<LogSource>,
    ) -> Result<TestRun> {
        let mut fork = snapshot.fork().await?;
        let run = self.tests(fork.as_mut(), &self.recipe.test, shown).await?;
        Ok(TestRun { touched: workspace::touched_files(fork.as_mut()).await?, ..run })
    }

    pub async fn reproduction(
        &self,
        snapshot: &dyn Snapshot,
        shown: Option<LogSource>,
    ) -> Result<TestRun> {
        self.tests(snapshot.fork().await?.as_mut(), &format!("sh {REPRO_SCRIPT}"), shown).await
    }

    pub async fn reproduction_twice(&self, snapshot: &dyn Snapshot) -> Result<[TestRun; 2]> {
        Ok(tokio::try_join!(
            self.reproduction(snapshot, Some(LogSource::Test)),
            self.reproduction(snapshot, None)
        )?
        .into())
    }

    pub async fn tests(
        &self,
        fork: &mut dyn Fork,
        script: &str,
        shown: Option<LogSource>,
    ) -> Result<TestRun> {
        let argv = forq_suite::instrumented(TOOLS, script, self.recipe.junit.as_deref());
        let timeout =
            Duration::from_secs(self.recipe.timeout_seconds).min(self.settings.command_time);
        let command =
            self.configured(Command::new(argv), &Network::closed(self.settings)).timeout(timeout);
        let mut output = TestOutput { report: Vec::new(), log: CommandLog::new(self.log, shown) };
        let started = Instant::now();
        let exit = fork.exec(command, &mut output).await?;
        let result = record(exit, started, output.log).await;
        let report = forq_suite::parse_report(
            self.log.secrets.redact(&String::from_utf8_lossy(&output.report)).as_bytes(),
        );

        let mut run = TestRun { result, report, touched: BTreeSet::new() };
        let count = |status| run.with_status(status).count() as u32;
        let failed = count(TestStatus::Failed) + run.report.load_failures.len() as u32;
        let counts = TestCounts {
            passed: count(TestStatus::Passed),
            failed,
            skipped: count(TestStatus::Skipped),
        };
        run.result.counts = run.has_results().then_some(counts);
        Ok(run)
    }

    fn configured(&self, command: Command, network: &Network) -> Command {
        network.connect(command.envs([("CI", "1")]).envs(self.recipe.env.clone()))
    }
}

async fn record(exit: Exit, started: Instant, output: CommandLog) -> CommandResult {
    let (exit_code, stopped) = if let Exit::Code(code) = exit {
        (Some(code), None)
    } else {
        (None, Some(exit.to_string()))
    };
    let duration_ms = started.elapsed().as_millis() as u64;
    CommandResult {
        exit_code,
        stopped,
        duration_ms,
        counts: None,
        output: output.finish().await.both,
    }
}

/// An instrumented command writes its report to stdout, and all else to stderr.
struct TestOutput {
    report: Vec<u8>,
    log: CommandLog,
}

#[async_trait]
impl Output for TestOutput {
    async fn take(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Stdout => self.report.extend_from_slice(bytes),
            Stream::Stderr => self.log.take(stream, bytes).await,
        }
    }
}
