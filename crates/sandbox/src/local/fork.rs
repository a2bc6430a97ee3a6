//! A running fork, and the snapshot that it leaves.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::process::Child;

use super::layer::Layer;
use super::{Host, bwrap};
use crate::driver::control::Control;
use crate::driver::disk::DiskWatch;
use crate::driver::exec;
use crate::protocol::Launch;
use crate::{Command, Error, Exit, Fork, Output, Result, Snapshot};

pub struct LocalSnapshot {
    host: Arc<Host>,
    /// Oldest first.
    layers: Vec<Arc<Layer>>,
}

impl LocalSnapshot {
    pub fn of(host: &Arc<Host>, layers: Vec<Arc<Layer>>) -> Arc<dyn Snapshot> {
        Arc::new(Self { host: host.clone(), layers })
    }
}

#[async_trait]
impl Snapshot for LocalSnapshot {
    async fn fork(&self) -> Result<Box<dyn Fork>> {
        LocalFork::start(&self.host, self.layers.clone(), None)
    }
}

pub struct LocalFork {
    host: Arc<Host>,
    /// Gone once the fork has been sealed or has broken.
    mounted: Option<Mounted>,
    /// Taken while a command runs, so that abandoning the command ends the guest.
    control: Option<Control>,
    disk: DiskWatch,
    has_run_a_command: bool,
    golden_dir: Option<PathBuf>,
}

/// A bubblewrap process, and the layers that must stay until it has ended.
struct Mounted {
    bwrap: Child,
    lowers: Vec<Arc<Layer>>,
    top: Layer,
}

impl LocalFork {
    /// Does not wait for the guest: the first command does.
    pub fn start(
        host: &Arc<Host>,
        lowers: Vec<Arc<Layer>>,
        golden_dir: Option<PathBuf>,
    ) -> Result<Box<dyn Fork>> {
        let top = Layer::create(&host.storage)?;
        let (control, guest_end) = Control::pair()?;
        let mut command = bwrap::command(host, &lowers, &top);
        let spawned = command.stdin(guest_end).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let bwrap = spawned.map_err(|error| bwrap::cannot_start(host, &error))?;
        Ok(Box::new(Self {
            host: host.clone(),
            disk: DiskWatch::new(top.dir(), host.limits.disk_bytes),
            mounted: Some(Mounted { bwrap, lowers, top }),
            control: Some(control),
            has_run_a_command: false,
            golden_dir,
        }))
    }

    async fn explain(&mut self, error: io::Error) -> Error {
        let Some(Mounted { mut bwrap, lowers: _lowers, top: _top }) = self.mounted.take() else {
            return error.into();
        };
        let _ = bwrap.start_kill();
        let complaint =
            bwrap.wait_with_output().await.map(|output| output.stderr).unwrap_or_default();
        let complaint = String::from_utf8_lossy(&complaint);
        match complaint.trim() {
            complaint if !self.has_run_a_command => bwrap::diagnose(complaint),
            "" => error.into(),
            complaint => io::Error::other(complaint).into(),
        }
    }
}

#[async_trait]
impl Fork for LocalFork {
    async fn exec(&mut self, mut command: Command, output: &mut dyn Output) -> Result<Exit> {
        let mut control = self.control.take().ok_or(Error::Ended)?;
        let launch = Launch {
            argv: std::mem::take(&mut command.argv),
            env: self.host.view.env().iter().cloned().chain(command.env.drain(..)).collect(),
            limits: self.host.limits,
            open_gateway: command.gateway.is_some(),
        };
        let result = async {
            let pipes = exec::start(&mut control, launch).await?;
            self.has_run_a_command = true;
            exec::follow(&mut control, pipes, command, output, Some(&mut self.disk)).await
        };
        match result.await {
            Ok(exit) => {
                self.control = Some(control);
                Ok(exit)
            }
            Err(error) => {
                drop(control);
                Err(self.explain(error).await)
            }
        }
    }

    async fn seal(mut self: Box<Self>) -> Result<Arc<dyn Snapshot>> {
        drop(self.control.take().ok_or(Error::Ended)?);
        // A layer may be a lower one only after it is unmounted, which is when bubblewrap ends.
        self.mounted.as_mut().ok_or(Error::Ended)?.bwrap.wait().await?;
        let Mounted { mut lowers, top, .. } = self.mounted.take().ok_or(Error::Ended)?;
        match &self.golden_dir {
            None => lowers.push(Arc::new(top)),
            Some(dir) => {
                // Another process may have got there first, and from another parent.
                let _held = top.into_golden(dir, lowers.last().map(Arc::as_ref))?;
                let name = dir.file_name().unwrap_or_default().to_string_lossy();
                lowers = Layer::open_lineage(&self.host.storage, &name)?.ok_or(Error::Ended)?;
            }
        }
        Ok(LocalSnapshot::of(&self.host, lowers))
    }
}

impl Drop for LocalFork {
    fn drop(&mut self) {
        // Closing the control socket, which follows, ends the guest and all under it.
        if let Some(mut mounted) = self.mounted.take() {
            self.host.storage.clean_up(async move {
                let _ = mounted.bwrap.wait().await;
                drop(mounted);
            });
        }
    }
}
