//! Machines and snapshots, by name.

use std::time::Duration;

use tonic::Code;

use crate::wire::{self, Labels, Name, SetTimer, SnapshotInfo, Vm};
use crate::{Client, Result};

/// The egress list that allows nothing.
const NO_EGRESS: &str = "none";

pub struct Account {
    pub name: String,
    pub machines: u32,
    pub max_machines: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Origin<'a> {
    /// boxd's own.
    Image,
    Machine(&'a str),
    Snapshot(&'a str),
}

impl Vm {
    /// It has no credential of the account, and no way out.
    pub fn is_shut_in(&self) -> bool {
        self.isolated && self.egress_allow == [NO_EGRESS]
    }
}

fn named(name: &str) -> Name {
    Name { name: name.to_owned() }
}

fn if_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_not_found() => Ok(None),
        result => result.map(Some),
    }
}

impl Client {
    pub async fn account(&self) -> Result<Account> {
        let (who, limit): (wire::Identity, wire::MachineLimit) =
            tokio::try_join!(self.call("Whoami", ()), self.call("GetOrgMachineLimit", ()))?;
        let name = if who.display_name.is_empty() { who.user_id } else { who.display_name };
        Ok(Account { name, machines: limit.vm_count, max_machines: limit.max_vms })
    }

    /// Asks for a machine that is shut in, never suspends and takes no SSH. `name` must be new:
    /// these calls have no idempotency key, so a machine of that name is taken for an earlier try's.
    pub async fn create(
        &self,
        name: &str,
        origin: Origin<'_>,
        labels: Labels,
        life: Duration,
    ) -> Result<()> {
        let config = Some(wire::VmConfig {
            srf: Some(wire::SrfConfig { auto_suspend_timeout_secs: Some(0) }),
            network: Some(wire::NetworkConfig { ssh: Some(false) }),
        });
        let spec = |labels| {
            let egress = vec![NO_EGRESS.to_owned()];
            Some(wire::MachineSpec { version: 1, labels, isolated: true, egress })
        };
        let (wanted, name, delete_after_secs) = (name, name.to_owned(), Some(life.as_secs()));
        let created: Result<()> = match origin {
            Origin::Image => {
                let spec = spec(labels);
                self.call("CreateVm", wire::CreateVm { name, config, spec, delete_after_secs })
                    .await
            }
            Origin::Machine(source) => {
                let (source_vm_id, isolated) = (source.to_owned(), true);
                let fork = wire::ForkVm {
                    source_vm_id,
                    name,
                    config,
                    isolated,
                    labels,
                    delete_after_secs,
                };
                self.call("ForkVm", fork).await
            }
            Origin::Snapshot(snapshot) => {
                let (snapshot, spec) = (snapshot.to_owned(), spec(labels));
                let restore =
                    wire::CreateVmFromSnapshot { snapshot, name, config, spec, delete_after_secs };
                self.call("CreateVmFromSnapshot", restore).await
            }
        };
        match created {
            Err(error) if !error.has(&[Code::Unauthenticated]) => {
                self.machine(wanted).await.ok().flatten().map(drop).ok_or(error)
            }
            created => created,
        }
    }

    pub async fn machine(&self, name: &str) -> Result<Option<Vm>> {
        if_found(self.call("GetVm", named(name)).await)
    }

    /// An older server ignores the label, and lists all.
    pub async fn machines(&self, label: &str, value: &str) -> Result<Vec<Vm>> {
        let request = wire::ListVms { label_selector: vec![format!("{label}={value}")] };
        Ok(self.call::<wire::Vms>("ListVms", request).await?.vms)
    }

    /// Starts to bring a sleeping or stopped machine back.
    pub async fn rouse(&self, machine: &Vm) -> Result<()> {
        let method = match machine.status.as_str() {
            "suspended" | "standby" => "ResumeVm",
            "hibernated" => "WakeVm",
            "stopped" => "StartVm",
            _ => return Ok(()),
        };
        match self.call(method, named(&machine.name)).await {
            // Another caller was first.
            Err(error) if error.has(&[Code::FailedPrecondition, Code::Aborted]) => Ok(()),
            roused => roused,
        }
    }

    pub async fn destroy(&self, machine: &str) -> Result<()> {
        if_found(self.call::<()>("DestroyVm", named(machine)).await).map(drop)
    }

    pub async fn delete_after(&self, machine: &str, life: Duration) -> Result<()> {
        let timer = SetTimer { vm_id: machine.to_owned(), secs: life.as_secs() };
        if_found(self.call::<()>("SetDeleteAfter", timer).await).map(drop)
    }

    pub async fn never_hibernate(&self, machine: &str) -> Result<()> {
        self.call("SetAutoHibernateTimeout", SetTimer { vm_id: machine.to_owned(), secs: 0 }).await
    }

    pub async fn set_labels(&self, machine: &str, set: Labels) -> Result<()> {
        self.call("UpdateVmLabels", wire::UpdateVmLabels { vm: machine.to_owned(), set }).await
    }

    /// Where the machine's public URL leads. Until this is called, boxd looks for an open port.
    pub async fn route(&self, machine: &str, port: u16) -> Result<()> {
        let route = wire::SetProxyPort { port: port.to_string(), vm: machine.to_owned() };
        self.call("SetProxyPort", route).await
    }

    /// Starts a snapshot under the machine's own name.
    pub async fn save(&self, machine: &str) -> Result<()> {
        let (vm, name) = (machine.to_owned(), machine.to_owned());
        self.call("CreateSnapshot", wire::CreateSnapshot { vm, name }).await
    }

    pub async fn snapshot(&self, name: &str) -> Result<Option<SnapshotInfo>> {
        let found = if_found(self.call::<wire::Snapshot>("GetSnapshot", named(name)).await)?;
        Ok(found.and_then(|found| found.snapshot))
    }

    pub async fn snapshots(&self) -> Result<Vec<SnapshotInfo>> {
        Ok(self.call::<wire::Snapshots>("ListSnapshots", ()).await?.snapshots)
    }

    pub async fn delete_snapshot(&self, name: &str) -> Result<()> {
        if_found(self.call::<()>("DeleteSnapshot", named(name)).await).map(drop)
    }
}
