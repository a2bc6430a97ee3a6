//! Previews: a fork of the golden at another commit, with the application running in it.

mod access;
mod build;
mod process;
mod settings;
mod tending;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use forq_sandbox::Connection;
use forq_shared::{Preview, PreviewId, PreviewStatus, RunStatus, Timestamp};
use forq_store::PreviewRecord;
use tokio_util::task::TaskTracker;

pub use self::access::Pass;
pub use self::build::preview;
pub use self::process::Process;
pub use self::settings::PreviewSettings;
use crate::engine::lock;
use crate::log::Log;
use crate::{Engine, Error, Result};

/// Those that this process runs.
#[derive(Default)]
pub struct Previews {
    running: Mutex<HashMap<PreviewId, Arc<Running>>>,
    /// So that the requests of one page wake a preview once.
    waking: Mutex<HashMap<PreviewId, Arc<tokio::sync::Mutex<()>>>>,
    /// The last news of each that was looked into: a commit, or a pull request's time of change.
    seen: Mutex<HashMap<PreviewId, (Option<Timestamp>, String)>>,
    processes: TaskTracker,
}

struct Running {
    process: Process,
    last_visit: Mutex<Instant>,
}

/// A connection to a preview's application. The preview stays awake while there is one.
pub struct Visit {
    pub connection: Box<dyn Connection>,
    pub presence: Arc<dyn Send + Sync>,
}

impl Previews {
    fn running(&self, id: &PreviewId) -> Option<Arc<Running>> {
        lock(&self.running).get(id).filter(|it| it.process.is_alive()).cloned()
    }

    fn public_url(&self, id: &PreviewId) -> Option<String> {
        self.running(id)?.process.public_url.clone()
    }

    /// It replaces the one that runs. Past `most`, the least recently visited goes to sleep.
    fn put(&self, id: &PreviewId, process: Process, most: usize) -> Arc<Running> {
        self.put_to_sleep(id);
        let running = Arc::new(Running { process, last_visit: Mutex::new(Instant::now()) });
        let mut all = lock(&self.running);
        let stalest =
            all.iter().min_by_key(|(_, it)| *lock(&it.last_visit)).map(|(id, _)| id.clone());
        if let Some(evicted) = stalest.filter(|_| all.len() >= most).and_then(|id| all.remove(&id))
        {
            evicted.process.stop();
        }
        all.insert(id.clone(), running.clone());
        running
    }

    fn put_to_sleep(&self, id: &PreviewId) {
        if let Some(running) = lock(&self.running).remove(id) {
            running.process.stop();
        }
    }

    /// Also those that are just waking.
    pub async fn sleep_all(&self) {
        self.processes.close();
        loop {
            lock(&self.running).drain().for_each(|(_, running)| running.process.stop());
            if tokio::time::timeout(std::time::Duration::from_millis(50), self.processes.wait())
                .await
                .is_ok()
            {
                return;
            }
        }
    }

    fn crash_of(&self, id: &PreviewId) -> Option<String> {
        lock(&self.running).get(id)?.process.crash.get().cloned()
    }
}

impl Engine {
    fn put_preview(&self, id: &PreviewId, process: Process) -> Arc<Running> {
        self.previews.put(
            id,
            process,
            self.within_machine_limit(self.settings.previews.most_running),
        )
    }

    /// Whether it needs no pass. Its twin always does.
    pub async fn is_public_preview(&self, id: &PreviewId) -> bool {
        self.store.preview(id).await.is_ok_and(|record| record.is_some_and(|it| it.is_public))
    }

    /// For a visitor whose pass was checked. It wakes the preview if need be.
    pub async fn visit_preview(&self, id: &PreviewId) -> Result<Visit> {
        let running = match self.previews.running(id) {
            Some(running) => running,
            // It goes on if the visitor gives up, so that the next one finds it awake.
            None => {
                let (engine, id) = (self.clone(), id.clone());
                let wake = self.workers.stopping.clone().run_until_cancelled_owned(async move {
                    Box::pin(engine.wake_preview(&id)).await
                });
                self.previews.processes.spawn(wake).await?.ok_or(Error::Stopping)??
            }
        };
        *lock(&running.last_visit) = Instant::now();
        Ok(Visit { connection: running.process.connect().await?, presence: running })
    }

    async fn wake_preview(&self, id: &PreviewId) -> Result<Arc<Running>> {
        let record = self.store.preview(&id.after()).await?.ok_or(Error::NoSuchPreview)?;
        let turn = lock(&self.previews.waking).entry(id.clone()).or_default().clone();
        let _turn = turn.lock().await;
        if let Some(running) = self.previews.running(id) {
            return Ok(running);
        }
        let commit = record.commit.as_deref().ok_or(Error::PreviewNotBuilt)?;
        let (repo, (log, _)) = (self.repo(&record.repo_id).await?, Log::new(self.secrets()));
        let is_twin = *id != record.id;
        let process = self
            .build_preview(&repo, (!is_twin).then_some(commit), record.is_public && !is_twin, &log)
            .await?;
        // A push may have been built, or a stop have come, meanwhile.
        let current = self.store.preview(&id.after()).await?.ok_or(Error::NoSuchPreview)?;
        if current.is_public != record.is_public {
            return Err(Error::PreviewIsDown);
        }
        Ok(match self.previews.running(id).filter(|_| current.commit != record.commit) {
            Some(newer) => newer,
            None => self.put_preview(id, process),
        })
    }

    pub(crate) async fn describe_preview(&self, record: PreviewRecord) -> Result<Preview> {
        let PreviewRecord {
            id,
            repo_id,
            number,
            branch,
            commit,
            run_id,
            expires_at,
            is_public: public,
            ..
        } = record;
        let run = self.store.run(&run_id).await?;
        let error = run.error.or_else(|| self.previews.crash_of(&id));
        let status = match run.status {
            status if !status.is_terminal() => PreviewStatus::Building,
            RunStatus::Completed if self.previews.running(&id).is_some() => PreviewStatus::Running,
            RunStatus::Completed if error.is_none() => PreviewStatus::Asleep,
            _ => PreviewStatus::Failed,
        };
        let url = self.previews.public_url(&id).unwrap_or_else(|| self.settings.previews.url(&id));
        Ok(Preview {
            id,
            repo_id,
            number,
            branch,
            commit,
            status,
            error,
            url,
            public,
            run_id,
            expires_at,
        })
    }
}
