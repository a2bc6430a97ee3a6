//! Commits that are ready to be tested.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use forq_forge::Edits;
use forq_sandbox::Snapshot;
use forq_shared::MergeFault;
use forq_suite::TestStatus::{Failed, Passed};
use tokio::sync::OnceCell;

use crate::engine::lock;
use crate::golden::Lab;
use crate::patch::Role;
use crate::proof::{TestRun, ending};
use crate::{Error, Result};

const BUILDS_KEPT: usize = 16;
const MAX_BROKEN_LISTED: usize = 100;

#[derive(Clone)]
pub struct Built {
    pub commit: String,
    pub snapshot: Arc<dyn Snapshot>,
    /// Put back before a reproduction runs, so that a change cannot pass it by editing what judges it.
    pub restored: Edits,
    /// Once its suite has run: those that passed on the base, and are now gone or skipped.
    pub lost_tests: Vec<String>,
}

pub type Build = std::result::Result<Built, MergeFault>;

/// So that each is built once, however many want it.
#[derive(Default)]
pub struct Builds(Mutex<HashMap<String, Arc<OnceCell<Build>>>>);

impl Builds {
    pub async fn get(
        &self,
        key: &str,
        build: impl Future<Output = Result<Build>>,
    ) -> Result<Build> {
        let cell = {
            let mut all = lock(&self.0);
            if all.len() >= BUILDS_KEPT && !all.contains_key(key) {
                all.clear();
            }
            all.entry(key.to_owned()).or_default().clone()
        };
        cell.get_or_try_init(|| build).await.cloned()
    }
}

impl Lab<'_> {
    pub fn base(&self) -> Built {
        Built {
            commit: self.golden.base.commit.clone(),
            snapshot: self.golden.snapshot.clone(),
            restored: Edits::new(),
            lost_tests: Vec::new(),
        }
    }

    /// A commit of the repository's own history.
    pub async fn build(&self, commit: &str) -> Result<Build> {
        match self.fork_at(commit, None).await {
            Ok(fork) => Ok(Ok(Built {
                commit: commit.to_owned(),
                snapshot: fork.seal().await?,
                restored: Edits::new(),
                lost_tests: Vec::new(),
            })),
            Err(Error::SetUpFailed { step, ending, .. }) => {
                Ok(Err(MergeFault::DoesNotBuild(format!("the {step} {ending}"))))
            }
            // Such as an old file in the way of one that the install made.
            Err(Error::Workspace { ending, .. }) => {
                Ok(Err(MergeFault::DoesNotBuild(format!("the checkout {ending}"))))
            }
            Err(error) => Err(error),
        }
    }

    /// The base with someone's change.
    pub async fn build_change(&self, commit: &str) -> Result<Build> {
        let (base, roles) = (&self.golden.base, &self.golden.roles);
        let changed = base
            .mirror
            .changes_between(&base.commit, commit)
            .await?
            .into_iter()
            .map(|(path, _)| path);
        let judges = changed.filter(|path| {
            matches!(roles.of(&path.text()), Role::Test | Role::TestConfig | Role::Harness)
        });
        let restored = base.read(Vec::from_iter(judges)).await?;
        Ok(self.build(commit).await?.map(|built| Built { restored, ..built }))
    }

    pub async fn merge(&self, onto: &str, head: &str) -> Result<Build> {
        match self.golden.base.mirror.merge(onto, head).await? {
            Ok(merged) => self.build_change(&merged).await,
            Err(files) => Ok(Err(MergeFault::Conflicts(files))),
        }
    }

    /// Fails if the suite shows the same new failure twice.
    pub async fn tested(&self, build: Build) -> Result<Build> {
        let Ok(built) = &build else { return Ok(build) };
        let (commands, snapshot) = (self.commands(), built.snapshot.as_ref());
        let (baseline, run) = (&self.golden.baseline, commands.suite(snapshot, None).await?);
        let lost = baseline
            .with_status(Passed)
            .filter(|test| !matches!(run.status(test), Some(Passed | Failed)));
        let (lost_tests, mut broken) =
            (lost.take(MAX_BROKEN_LISTED).cloned().collect(), newly_failing(baseline, &run));
        if !broken.is_empty() {
            let again =
                newly_failing(&self.golden.baseline, &commands.suite(snapshot, None).await?);
            broken.retain(|test| again.contains(test));
        }
        broken.truncate(MAX_BROKEN_LISTED);
        Ok(if broken.is_empty() {
            build.map(|built| Built { lost_tests, ..built })
        } else {
            Err(MergeFault::Breaks(broken))
        })
    }
}

fn newly_failing(baseline: &TestRun, run: &TestRun) -> Vec<String> {
    let failed = run.with_status(Failed).filter(|test| baseline.status(test) != Some(Failed));
    let unloaded = run.report.load_failures.difference(&baseline.report.load_failures);
    let mut broken = Vec::from_iter(unloaded.chain(failed).cloned());
    let fails_anew =
        run.result.stopped.is_some() || (baseline.result.passed() && !run.result.passed());
    if broken.is_empty() && fails_anew {
        broken.push(format!("the suite, which {}", ending(&run.result)));
    } else if broken.is_empty() && baseline.has_results() && !run.has_results() {
        broken.push("the suite, which runs no test".to_owned());
    }
    broken
}
