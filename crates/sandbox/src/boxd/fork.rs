//! A machine as a fork, and as the snapshot that it leaves.

use std::sync::Arc;

use async_trait::async_trait;

use super::exec;
use super::machine::Machine;
use crate::{Command, Error, Exit, Fork, HOME, Output, PUBLIC_PORT, Result, Snapshot, WORKSPACE};

/// As in a local fork, only the workspace and the home are handed on.
const CLEAR_SCRATCH: &str = r#"
    find /tmp /var/tmp /dev/shm -mindepth 1 -maxdepth 1 -user "$(id -u)" \
        -exec sh -c 'chmod -R u+rwX -- "$@"; rm -rf -- "$@"' sh {} + 2>/dev/null
    if [ $# != 0 ]; then du -csk -- "$@" 2>/dev/null | tail -n 1 | cut -f 1; fi
"#;

pub struct BoxdSnapshot(Machine);

impl BoxdSnapshot {
    pub fn of(machine: Machine) -> Arc<dyn Snapshot> {
        Arc::new(Self(machine))
    }
}

#[async_trait]
impl Snapshot for BoxdSnapshot {
    async fn fork(&self) -> Result<Box<dyn Fork>> {
        let fleet = &self.0.fleet;
        Machine::start(fleet, fleet.fork_name(), Some(&self.0)).await.map(BoxdFork::on)
    }
}

/// Its machine is taken while a command runs, so that abandoning the command destroys it.
pub struct BoxdFork(Option<Machine>);

impl BoxdFork {
    pub fn on(machine: Machine) -> Box<dyn Fork> {
        Box::new(Self(Some(machine)))
    }
}

#[async_trait]
impl Fork for BoxdFork {
    async fn exec(&mut self, command: Command, output: &mut dyn Output) -> Result<Exit> {
        let machine = self.0.take().ok_or(Error::Ended)?;
        let exit = exec::run(&machine, command, output).await?;
        self.0 = Some(machine);
        Ok(exit)
    }

    async fn seal(mut self: Box<Self>) -> Result<Arc<dyn Snapshot>> {
        let is_golden = self.0.as_ref().is_some_and(|it| it.fleet.is_golden(&it.name));
        let measured = [WORKSPACE, HOME].into_iter().filter(|_| is_golden);
        let (_, said) = self.capture(Command::shell(CLEAR_SCRATCH).args(measured)).await?;
        let kibibytes: u64 = String::from_utf8_lossy(&said.stdout).trim().parse().unwrap_or(1);
        let mut machine = self.0.take().ok_or(Error::Ended)?;
        machine.seal(kibibytes.saturating_mul(1024)).await?;
        Ok(BoxdSnapshot::of(machine))
    }

    async fn publish(&mut self) -> Result<Option<String>> {
        let Machine { fleet, name, .. } = self.0.as_ref().ok_or(Error::Ended)?;
        fleet.client.route(name, PUBLIC_PORT).await?;
        let machine = fleet.client.machine(name).await?;
        Ok(machine.map(|machine| format!("https://{name}.{}", machine.access_domain)))
    }
}
