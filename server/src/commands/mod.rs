//! The command line.

mod config;
mod demo;
mod demo_folder;
mod doctor;
mod fix;
mod init;
mod serve;
mod triage_file;
mod uncommitted;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use forq_cli::render::terminal;
use forq_cli::{Command, Exit, Failure};
use forq_shared::{ApiError, ApiErrorCode, ErrorEnvelope};
use tokio::runtime::Builder;

use crate::connect;

/// An unoptimised build copies the engine's large futures on the stack, past the usual 2 MiB.
const STACK_BYTES: usize = 8 << 20;

const EXAMPLES: &str = "Examples:
  forq demo                                    See it work; needs no key
  forq fix \"parse('') panics on empty input\"   Fix a bug in this repository
  forq triage                                  Rank the queue, and find its duplicates
  forq burndown --label bug --budget 20        Fix many issues of the queue
  forq repos add . && forq serve               Work through a queue in the browser";

/// Burns down an issue queue with coding agents, and proves each fix
#[derive(Parser)]
#[command(name = "forq", version, after_help = EXAMPLES)]
enum Cli {
    #[command(flatten)]
    Job(Job),
    /// forq's own coding agent; runs start it inside their forks
    Agent(forq_agent::AgentArgs),
}

#[derive(Subcommand)]
enum Job {
    Demo(demo::Demo),
    Fix(fix::Fix),
    Verify(verify::Verify),
    Init(init::Init),
    Config(config::Config),
    Serve(serve::Serve),
    #[command(flatten)]
    Client(Command),
    Doctor(doctor::Doctor),
}

pub fn run() -> ExitCode {
    // Read here, since it also decides how a command line that does not parse is reported.
    let json = std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json");
    let ended = match Cli::try_parse_from(with_agent_first(std::env::args_os().collect())) {
        Ok(Cli::Agent(args)) => block_on(Builder::new_current_thread(), forq_agent::run(args)),
        Ok(Cli::Job(job)) => {
            start_logging();
            block_on(Builder::new_multi_thread(), job.run()).flatten().map(ExitCode::from)
        }
        Err(error) => Ok(report_usage(&error, json)),
    };
    ended.unwrap_or_else(|failure| failure.report(json))
}

/// A Coven host puts a manifest's flags, each with its value, ahead of the subcommand.
fn with_agent_first(mut args: Vec<OsString>) -> Vec<OsString> {
    const AHEAD: [&str; 3] = ["--model", "--permission-mode", "--append-system-prompt"];
    let rest = args.get_mut(1..).unwrap_or_default();
    let flags = rest.iter().step_by(2).take_while(|arg| AHEAD.iter().any(|flag| arg == flag));
    let end = 2 * flags.count();
    if let Some(leading) = rest.get_mut(..=end).filter(|it| it.ends_with(&["agent".into()])) {
        leading.rotate_right(1);
    }
    args
}

impl Job {
    async fn run(self) -> Result<Exit, Failure> {
        match self {
            Self::Demo(demo) => demo.run().await,
            Self::Fix(fix) => fix.run().await,
            Self::Verify(verify) => verify.run().await,
            Self::Init(init) => init.run().await,
            Self::Config(config) => config.run().await,
            Self::Serve(serve) => serve.run().await,
            Self::Client(Command::Login(login)) => login.run().await.map(|()| Exit::Success),
            Self::Client(Command::Logout(logout)) => logout.run().map(|()| Exit::Success),
            Self::Client(Command::Triage(ref triage))
                if let Some((file, json)) = triage.export() =>
            {
                triage_file::run(file, json)
            }
            Self::Client(command) => connect::with_server(async |to| command.run(to).await).await,
            Self::Doctor(doctor) => doctor.run().await,
        }
    }
}

fn block_on<T>(mut builder: Builder, job: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = builder.enable_all().thread_stack_size(STACK_BYTES).build();
    let runtime =
        runtime.map_err(|error| Failure::unavailable(format!("Cannot start: {error}.")))?;
    Ok(runtime.block_on(job))
}

/// `--help` and `--version` come here too.
fn report_usage(error: &clap::Error, json: bool) -> ExitCode {
    // A failure to print this has nowhere to go.
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if json {
        let message = error.to_string();
        let error = ApiError::new(ApiErrorCode::BadRequest, message.trim_start_matches("error: "));
        let _ = terminal::print_json(&ErrorEnvelope { error });
    }
    ExitCode::from(2)
}

fn start_logging() {
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::WARN)
        .with_target(false)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .init();
}

/// An environment variable, unless it is blank.
pub fn setting(name: &str) -> Option<String> {
    let value = std::env::var_os(name)?.to_string_lossy().trim().to_owned();
    (!value.is_empty()).then_some(value)
}

pub trait OrFail<T> {
    /// Unlike a caller of the API, the operator is told the cause of an internal error.
    fn or_fail(self) -> Result<T, Failure>;
}

impl<T> OrFail<T> for Result<T, forq_engine::Error> {
    fn or_fail(self) -> Result<T, Failure> {
        self.map_err(|error| Failure::new(error.code(), error.to_string()))
    }
}

/// Runs `job` as the operator on an engine of this process, and leaves no work running.
async fn with_engine<T>(
    job: impl AsyncFnOnce(&forq_engine::Caller) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let settings = forq_engine::Settings::from_env().or_fail()?;
    let engine = forq_engine::Engine::open(settings).await.or_fail()?;
    let result = job(&engine.operator()).await;
    engine.shutdown().await;
    result
}
