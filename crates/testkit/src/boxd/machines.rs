//! Machines and snapshots, as records and as folders.

use std::path::{Path, PathBuf};
use std::process::Command;

use forq_boxd::wire::{MachineSpec, Vm, VmConfig};
use tonic::Status;

use super::{Machine, Service};

/// The host's `/usr` is mounted into it. Every command has all capabilities, so `sudo` has nothing to do.
const IMAGE: &str = r#"
    mkdir -p usr etc opt/bin home/boxd var/tmp tmp && chmod 1777 tmp var/tmp && chmod 755 .
    for dir in bin sbin lib lib64; do if [ -e "/$dir" ]; then ln -s "usr/$dir" "$dir"; fi; done
    for name in alternatives ld.so.cache; do cp -a "/etc/$name" etc/ 2>/dev/null || true; done
    echo 'root:x:0:0::/root:/bin/sh' >etc/passwd && echo 'root:x:0:' >etc/group
    echo '127.0.0.1 localhost' >etc/hosts
    printf '#!/bin/sh\nshift\nexec "$@"\n' >opt/bin/sudo && chmod 755 opt/bin/sudo
"#;

/// forq's binary is large and never changes, so it is linked.
const COPY: &str = r#"
    chmod 755 . && cd "$1"
    find . -mindepth 1 -maxdepth 1 ! -name forq -exec cp -a -t "$OLDPWD" {} +
    if [ -d forq ]; then
        cp -al forq "$OLDPWD" && rm -rf "$OLDPWD/forq/home" && cp -a forq/home "$OLDPWD/forq"
    fi
"#;

pub enum Source {
    Image,
    Machine(String),
    Snapshot(String),
}

pub struct Order {
    pub name: String,
    pub config: Option<VmConfig>,
    pub spec: Option<MachineSpec>,
    pub life: Option<u64>,
}

/// The start of boxd's reply to a create or a fork.
#[derive(prost::Message)]
pub struct Created {
    #[prost(string, tag = "1")]
    vm_id: String,
    #[prost(string, tag = "2")]
    name: String,
}

pub fn in_seconds(seconds: u64) -> i64 {
    chrono::Utc::now().timestamp_millis() + 1000 * seconds as i64
}

fn fill(dir: &Path, script: &str, source: &Path) {
    std::fs::create_dir_all(dir).unwrap();
    assert!(
        Command::new("sh")
            .args(["-ec", script, "sh"])
            .arg(source)
            .current_dir(dir)
            .status()
            .unwrap()
            .success()
    );
}

fn no_machine() -> Status {
    Status::not_found("no such machine")
}

impl Service {
    pub fn root_of(&self, machine: &str) -> PathBuf {
        self.dir.path().join(machine)
    }

    fn snapshot_dir(&self, name: &str) -> PathBuf {
        self.dir.path().join("snapshots").join(name)
    }

    pub fn with_machine<T>(
        &self,
        name: &str,
        look: impl FnOnce(&mut Machine) -> T,
    ) -> Result<T, Status> {
        self.world().machines.get_mut(name).map(look).ok_or_else(no_machine)
    }

    /// A machine is up only at the second look.
    pub fn look_at(&self, name: &str) -> Result<Vm, Status> {
        self.with_machine(name, |machine| {
            let seen = machine.record.clone();
            if seen.status == "starting" {
                machine.record.status = "running".to_owned();
            }
            seen
        })
    }

    pub fn create(
        &self,
        source: Source,
        Order { name, config, spec, life }: Order,
    ) -> Result<Created, Status> {
        let mut world = self.world();
        let is_plain = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        if !is_plain || !(1..=63).contains(&name.len()) {
            return Err(Status::invalid_argument("bad name"));
        } else if world.machines.contains_key(&name) {
            return Err(Status::failed_precondition("that name is taken"));
        } else if world.machines.len() >= world.max_machines as usize {
            return Err(Status::resource_exhausted("machine limit reached"));
        }
        let (mut record, script, from, source) = match source {
            Source::Image => {
                let record =
                    Vm { status: "running".into(), auto_suspend_timeout_secs: 30, ..Vm::default() };
                (record, IMAGE, PathBuf::new(), None)
            }
            Source::Machine(it) => (
                world.machines.get(&it).ok_or_else(no_machine)?.record.clone(),
                COPY,
                self.root_of(&it),
                Some(it),
            ),
            Source::Snapshot(it) => {
                let saved = world.snapshots.get(&it).ok_or_else(no_machine)?.clone();
                (
                    Vm { egress_allow: Vec::new(), delete_at_ms: 0, ..saved },
                    COPY,
                    self.snapshot_dir(&it),
                    Some(it),
                )
            }
        };
        fill(&self.root_of(&name), script, &from);
        let (config, spec, booted_cold) =
            (config.unwrap_or_default(), spec.unwrap_or_default(), record.status != "running");
        (record.vm_id, record.name) = (name.clone(), name.clone());
        (record.status, record.access_domain) = ("starting".to_owned(), "boxd.invalid".to_owned());
        record.isolated |= spec.isolated && !world.ignores_isolation;
        record.labels.extend(spec.labels);
        record.egress_allow.extend(spec.egress);
        record.delete_at_ms = life.map_or(record.delete_at_ms, in_seconds);
        if let Some(seconds) = config.srf.and_then(|it| it.auto_suspend_timeout_secs) {
            record.auto_suspend_timeout_secs = seconds;
        }
        let takes_ssh = config.network.and_then(|it| it.ssh).unwrap_or(true);
        let (route, ended) = ("auto".to_owned(), Default::default());
        world.machines.insert(
            name.clone(),
            Machine { record, route, takes_ssh, source, booted_cold, has_agent: false, ended },
        );
        Ok(Created { vm_id: name.clone(), name })
    }

    pub fn destroy(&self, name: &str) -> Result<(), Status> {
        self.world().machines.remove(name).ok_or_else(no_machine)?.ended.cancel();
        // Its processes may still be writing.
        let _ = std::fs::remove_dir_all(self.root_of(name));
        Ok(())
    }

    pub fn save(&self, machine: &str, name: String) -> Result<(), Status> {
        let record = self.with_machine(machine, |it| it.record.clone())?;
        fill(&self.snapshot_dir(&name), COPY, &self.root_of(machine));
        self.world().snapshots.insert(name, record);
        Ok(())
    }
}
