//! One machine, from its creation to its end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forq_boxd::Origin;
use forq_boxd::wire::Vm;
use tokio_util::task::AbortOnDropHandle;

use super::fleet::{Fleet, State};
use super::hold::Hold;
use crate::{Error, Result};

/// boxd deletes a machine this long after forq last held it, whatever has become of forq.
const FORK_LIFE: Duration = Duration::from_hours(1);
const GOLDEN_LIFE: Duration = Duration::from_hours(30 * 24);
const RENEW_EVERY: Duration = Duration::from_mins(10);
const START_TIME: Duration = Duration::from_mins(5);
const UPLOAD_TIME: Duration = Duration::from_mins(20);
/// Only root could listen there, and no command is root.
const CLOSED_PORT: u16 = 1;

/// Dropping it destroys the machine, unless that is a sealed golden.
pub struct Machine {
    pub fleet: Arc<Fleet>,
    pub name: String,
    hold: Option<Hold>,
    is_kept: bool,
    _renewal: AbortOnDropHandle<()>,
}

impl Machine {
    fn held(fleet: &Arc<Fleet>, name: String, hold: Hold, is_kept: bool) -> Self {
        let _renewal = renew(fleet, &name, if is_kept { GOLDEN_LIFE } else { FORK_LIFE });
        Self { fleet: fleet.clone(), name, hold: Some(hold), is_kept, _renewal }
    }

    /// A sealed golden.
    pub async fn open(fleet: &Arc<Fleet>, name: String) -> Result<Option<Self>> {
        let Some(hold) = Hold::shared(&fleet.holds, &name)? else { return Ok(None) };
        let is_there = match fleet.client.machine(&name).await? {
            Some(machine) => State::of(&machine) == State::Sealed && machine.status != "failed",
            None => fleet.client.snapshot(&name).await?.is_some_and(|it| it.status == "ready"),
        };
        if is_there {
            fleet.client.delete_after(&name, GOLDEN_LIFE).await?;
        }
        Ok(is_there.then(|| Self::held(fleet, name, hold, true)))
    }

    /// A copy of `source`, or a new machine.
    pub async fn start(fleet: &Arc<Fleet>, name: String, source: Option<&Self>) -> Result<Self> {
        let hold = Hold::shared(&fleet.holds, &name)?.ok_or(Error::Ended)?;
        // From here on, any failure destroys it.
        let (machine, since) = (Self::held(fleet, name, hold, false), Instant::now());
        let created = loop {
            match machine.create(source).await {
                Err(Error::Boxd(error)) if error.is_exhausted() => fleet.make_room(since).await?,
                created => break created?,
            }
        };
        let (client, name) = (&fleet.client, &machine.name);
        if !created.is_shut_in() {
            return Err(Error::machine(
                name,
                "was not isolated with its egress closed, so forq runs nothing on it",
            ));
        }
        client.never_hibernate(name).await?;
        if created.delete_at_ms == 0 {
            client.delete_after(name, FORK_LIFE).await?;
        }
        if source.is_none() {
            let furnished =
                tokio::time::timeout(UPLOAD_TIME, fleet.furniture.install(client, name)).await;
            furnished
                .map_err(|_| Error::machine(name, "took too long to receive forq's binary"))??;
        }
        Ok(machine)
    }

    async fn create(&self, source: Option<&Self>) -> Result<Vm> {
        let Self { fleet, name, .. } = self;
        let _copying = fleet.room.copying.read().await;
        let origin = match source {
            None => fleet.furniture.image.as_deref().map_or(Origin::Image, Origin::Snapshot),
            Some(Self { name: source, .. }) => {
                fleet.room.touch(source);
                match fleet.client.machine(source).await? {
                    None => Origin::Snapshot(source),
                    Some(found) if found.status == "running" => Origin::Machine(source),
                    // boxd would boot a copy of it cold.
                    Some(_) => fleet.ready(source).await.map(|_| Origin::Machine(source))?,
                }
            }
        };
        fleet.client.create(name, origin, fleet.labels(State::Running), FORK_LIFE).await?;
        // At once, since an operator's snapshot may have a listener. boxd may not take it that early.
        let is_pinned = fleet.client.route(name, CLOSED_PORT).await.is_ok();
        let machine = fleet.ready(name).await?;
        if !is_pinned {
            fleet.client.route(name, CLOSED_PORT).await?;
        }
        Ok(machine)
    }

    pub async fn seal(&mut self, bytes: u64) -> Result<()> {
        let Self { fleet, name, hold, .. } = self;
        let is_golden = fleet.is_golden(name);
        if is_golden {
            hold.as_ref().ok_or(Error::Ended)?.note_bytes(bytes)?;
            self._renewal = renew(fleet, name, GOLDEN_LIFE);
            fleet.client.delete_after(name, GOLDEN_LIFE).await?;
        }
        fleet.room.touch(name);
        fleet.client.set_labels(name, fleet.labels(State::Sealed)).await?;
        self.is_kept = is_golden;
        Ok(())
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let doomed = self.hold.take().filter(|_| !self.is_kept);
        let Some((hold, runtime)) = doomed.zip(tokio::runtime::Handle::try_current().ok()) else {
            return;
        };
        let (fleet, name) = (self.fleet.clone(), self.name.clone());
        let remove = async move {
            if let Err(error) = fleet.remove(&name, hold).await {
                tracing::warn!("{name} is left to the reaper: {error}");
            }
        };
        self.fleet.cleanups.spawn_on(remove, &runtime);
    }
}

fn renew(fleet: &Fleet, name: &str, life: Duration) -> AbortOnDropHandle<()> {
    let (client, name) = (fleet.client.clone(), name.to_owned());
    AbortOnDropHandle::new(tokio::spawn(async move {
        loop {
            tokio::time::sleep(RENEW_EVERY).await;
            if let Err(error) = client.delete_after(&name, life).await {
                tracing::warn!("{error}");
            }
        }
    }))
}

impl Fleet {
    /// boxd says `running` before a machine takes commands.
    pub async fn ready(&self, name: &str) -> Result<Vm> {
        let answers = || async {
            let found = self.client.machine(name).await?.filter(|it| it.status != "failed");
            let machine = found.ok_or_else(|| Error::machine(name, "has failed, or is gone"))?;
            self.client.rouse(&machine).await?;
            let answers =
                machine.status == "running" && self.client.run(name, "true").await.is_ok();
            Ok(answers.then_some(machine))
        };
        poll(START_TIME, answers).await?.ok_or_else(|| Error::machine(name, "did not become ready"))
    }
}

/// `None` if the time runs out.
pub async fn poll<T, F: Future<Output = Result<Option<T>>>>(
    time: Duration,
    look: impl Fn() -> F,
) -> Result<Option<T>> {
    let looks = async {
        let mut pause = Duration::from_millis(10);
        loop {
            if let Some(found) = look().await? {
                return Ok(found);
            }
            tokio::time::sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(500));
        }
    };
    tokio::time::timeout(time, looks).await.ok().transpose()
}
