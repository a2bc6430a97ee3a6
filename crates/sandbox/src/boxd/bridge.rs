//! The forq binary on a boxd machine, as root. It runs one command under the same guest as a local
//! fork has, and speaks to forq on its stdin and stdout.

use std::io;
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::sync::Arc;

use async_trait::async_trait;
use yamux::Mode;

use super::link::{Arrivals, Opener, Order, Strand, kind, link, read_frame, write_frame};
use crate::driver::control::Control;
use crate::driver::{GUEST_PATH, basic_env, exec};
use crate::protocol::GUEST_ARGUMENT;
use crate::{Command, Connection, Gateway, Output, Stream};

pub const BRIDGE_ARGUMENT: &str = "__bridge";

pub fn bridge_if_requested() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
    args.next().filter(|first| first == BRIDGE_ARGUMENT)?;
    let (search_path, rustup) = (args.next()?, args.next()?);
    let mut env = basic_env(&search_path).to_vec();
    env.extend(Path::new(&rustup).is_dir().then(|| ("RUSTUP_HOME".to_owned(), rustup)));
    let served =
        tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
            let served = runtime.block_on(serve(env));
            // A read of stdin cannot be cancelled.
            runtime.shutdown_background();
            served
        });
    Some(
        served
            .inspect_err(|error| eprintln!("{error}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
    )
}

/// Until forq hangs up.
async fn serve(env: Vec<(String, String)>) -> io::Result<()> {
    let (opener, arrivals, drive) =
        link(tokio::io::join(tokio::io::stdin(), tokio::io::stdout()), Mode::Server);
    tokio::select! {
        Err(error) = obey(opener, arrivals, env) => Err(error),
        () = drive => Ok(()),
    }
}

async fn obey(
    opener: Opener,
    mut arrivals: Arrivals,
    env: Vec<(String, String)>,
) -> io::Result<()> {
    let (mut control, guest_end) = Control::pair()?;
    let _guest = tokio::process::Command::new("unshare")
        .args(["--pid", "--fork", "--kill-child", "--mount-proc", GUEST_PATH, GUEST_ARGUMENT])
        .stdin(guest_end)
        .stdout(Stdio::null())
        .spawn()?;
    let mut input = arrivals.next().await?;
    let Order { mut launch, timeout, max_output_bytes } =
        serde_json::from_slice(&read_frame(&mut input).await?.1)?;
    launch.env.splice(..0, env);
    let mut reports = Reports(opener.open().await?);
    let pipes = exec::start(&mut control, launch).await?;
    let command = Command { timeout, max_output_bytes, ..Command::new([""; 0]) };
    let command = command.stdin(input).gateway(Arc::new(opener));
    let exit = exec::follow(&mut control, pipes, command, &mut reports, None).await?;
    write_frame(&mut reports.0, kind::EXIT, &serde_json::to_vec(&exit)?).await?;
    std::future::pending().await
}

struct Reports(Strand);

#[async_trait]
impl Output for Reports {
    async fn take(&mut self, stream: Stream, bytes: &[u8]) {
        let kind = if stream == Stream::Stdout { kind::STDOUT } else { kind::STDERR };
        // If the link is gone, the bridge is ending.
        let _ = write_frame(&mut self.0, kind, bytes).await;
    }
}

#[async_trait]
impl Gateway for Opener {
    async fn serve(&self, mut connection: Box<dyn Connection>) {
        if let Ok(mut strand) = self.open().await {
            let _ = tokio::io::copy_bidirectional(&mut connection, &mut strand).await;
        }
    }
}
