//! Living within the account's machine limit. Sealed machines count against it too, so when it is
//! reached, the one that was forked longest ago is saved as a snapshot, which does not.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use forq_boxd::Account;
use tokio::sync::{Notify, RwLock};

use super::fleet::{Fleet, State};
use super::machine::poll;
use crate::{Error, Result};

/// boxd's default, until the account's own has been read.
const USUAL_LIMIT: u32 = 10;
/// For a running fork to end, which is cheaper than a snapshot.
const PATIENCE: Duration = Duration::from_secs(10);
const LOOK_EVERY: Duration = Duration::from_secs(1);
const GIVE_UP_AFTER: Duration = Duration::from_mins(30);
const SNAPSHOT_TIME: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Room {
    limit: AtomicU32,
    freed: Notify,
    last_forked: Mutex<HashMap<String, Instant>>,
    /// Read while a machine is copied, and written to destroy one that may be its source.
    pub copying: RwLock<()>,
    parking: tokio::sync::Mutex<()>,
}

impl Room {
    pub fn most_machines(&self) -> usize {
        Some(self.limit.load(Ordering::Relaxed)).filter(|limit| *limit > 0).unwrap_or(USUAL_LIMIT)
            as usize
    }

    fn last_forked(&self) -> MutexGuard<'_, HashMap<String, Instant>> {
        self.last_forked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn touch(&self, name: &str) {
        self.last_forked().insert(name.to_owned(), Instant::now());
    }

    pub fn freed(&self, name: &str) {
        self.last_forked().remove(name);
        self.freed.notify_waiters();
    }
}

impl Fleet {
    pub async fn read_limit(&self) -> Result<Account> {
        let account = self.client.account().await?;
        self.room.limit.store(account.max_machines, Ordering::Relaxed);
        Ok(account)
    }

    /// After boxd has refused a machine that has been wanted `since`. It returns when it is worth asking again.
    pub async fn make_room(&self, since: Instant) -> Result<()> {
        let freed = self.room.freed.notified();
        let turn = self.room.parking.lock().await;
        let Account { machines, max_machines: most, .. } = self.read_limit().await?;
        let own = self.machines().await?;
        let is_full = machines >= most;
        if since.elapsed() > GIVE_UP_AFTER
            || (own.is_empty() && self.read_limit().await?.machines >= most)
        {
            return Err(Error::NoRoom { machines, most });
        }
        let (sealed, running): (Vec<_>, Vec<_>) =
            own.iter().partition(|it| State::of(it) == State::Sealed);
        let must_park = is_full && (sealed.len() >= running.len() || since.elapsed() > PATIENCE);
        let stalest = sealed.iter().min_by_key(|it| self.room.last_forked().get(&it.name).copied());
        if let Some(machine) = stalest.filter(|_| must_park) {
            return match self.park(&machine.name).await {
                // Its holder has just let it go.
                Err(_) if self.client.machine(&machine.name).await?.is_none() => Ok(()),
                parked => parked,
            };
        }
        drop(turn);
        let _ = tokio::time::timeout(LOOK_EVERY, freed).await;
        Ok(())
    }

    async fn park(&self, name: &str) -> Result<()> {
        self.ready(name).await?;
        self.client.save(name).await?;
        let is_saved = || async {
            match self.client.snapshot(name).await?.unwrap_or_default().status.as_str() {
                "ready" => Ok(Some(())),
                "failed" | "" => Err(Error::machine(name, "could not be saved as a snapshot")),
                _ => Ok(None),
            }
        };
        poll(SNAPSHOT_TIME, is_saved)
            .await?
            .ok_or_else(|| Error::machine(name, "took too long to save"))?;
        let _alone = self.room.copying.write().await;
        self.client.destroy(name).await?;
        self.room.freed(name);
        Ok(())
    }
}
