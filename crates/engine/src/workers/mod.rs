//! The worker pool.

mod housekeeping;
mod scheduler;
mod work;

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use forq_shared::{BatchId, RunId};
use forq_store::Line;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use scheduler::Conditions;

use crate::engine::lock;
use crate::{Engine, Error, Result};

#[derive(Default)]
pub struct Workers {
    scope: Mutex<Scope>,
    has_work: Notify,
    pub stopping: CancellationToken,
    tasks: TaskTracker,
    running: Mutex<HashMap<RunId, Running>>,
}

/// Which queued runs this process takes.
#[derive(Default, Clone)]
enum Scope {
    /// A command takes none: it runs those that it starts, which are leased from the start.
    #[default]
    Nothing,
    /// Except for the batches that it starts or resumes.
    Batches(HashSet<BatchId>),
    Everything,
}

struct Running {
    line: Line,
    cancelled: CancellationToken,
}

impl Workers {
    pub fn is_serving(&self) -> bool {
        matches!(*lock(&self.scope), Scope::Everything)
    }

    pub fn use_forks(&self) -> bool {
        lock(&self.running).values().any(|running| !running.line.is_triage)
    }

    pub fn wake(&self) {
        self.has_work.notify_one();
    }

    pub fn cancel(&self, run: &RunId) {
        if let Some(running) = lock(&self.running).get(run) {
            running.cancelled.cancel();
        }
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

impl Engine {
    /// For a server: works on every queued run, and keeps house.
    pub fn start_workers(&self) {
        if matches!(
            std::mem::replace(&mut *lock(&self.workers.scope), Scope::Everything),
            Scope::Nothing
        ) {
            self.workers.tasks.spawn(self.clone().schedule());
        }
        self.workers.tasks.spawn(self.clone().keep_house());
        self.workers.tasks.spawn(
            self.workers
                .stopping
                .clone()
                .run_until_cancelled_owned(self.clone().attend_to_github()),
        );
    }

    pub(crate) fn work_on_batch(&self, batch: &BatchId) {
        let mut scope = lock(&self.workers.scope);
        match &mut *scope {
            Scope::Nothing => {
                *scope = Scope::Batches(HashSet::from([batch.clone()]));
                self.workers.tasks.spawn(self.clone().schedule());
            }
            Scope::Batches(batches) => batches.extend([batch.clone()]),
            Scope::Everything => {}
        }
        self.workers.wake();
    }
}

/// For work that has no caller to return an error to. Losing a race to end a run is no error.
pub fn report(result: Result<()>) {
    match result {
        Ok(())
        | Err(Error::Store(
            forq_store::Error::LeaseLost | forq_store::Error::BadTransition { .. },
        )) => {}
        Err(error) => tracing::error!("{error}"),
    }
}
