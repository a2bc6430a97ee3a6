//! The first half of a proof: seeing the reproduction fail.

use std::sync::Arc;

use forq_forge::{Edits, Revision};
use forq_sandbox::Snapshot;
use forq_shared::{Evidence, LogSource, Measurements, ResultDetail};
use forq_suite::TestStatus::Failed;

use super::judge::{self, Before};
use super::{Prepared, Prover, Shortfall, TestRun};
use crate::Result;
use crate::golden::Golden;

/// A reproduction that forq has seen fail, frozen.
pub struct Red {
    pub tests: Edits,
    pub script: String,
    pub revision: Revision,
    /// The base with the reproduction, built.
    pub snapshot: Arc<dyn Snapshot>,
    pub(super) reproduction: [TestRun; 2],
    pub(super) suite: TestRun,
    build_failed: bool,
}

/// A reproduction that is not red, and what forq saw of it.
pub struct NotRed {
    pub shortfall: Shortfall,
    pub revision: Revision,
    pub evidence: Evidence,
    pub runs: [TestRun; 2],
}

impl Red {
    pub(super) fn before<'a>(&'a self, golden: &'a Golden) -> Before<'a> {
        Before {
            baseline: &golden.baseline,
            suite: &self.suite,
            reproduction: &self.reproduction,
            build_failed: self.build_failed,
            edits_existing_files: self.tests.keys().any(|path| golden.base.has(path)),
            files: self.tests.keys().map(|path| path.text().into_owned()).collect(),
        }
    }

    /// How many tests a fix has to turn.
    pub fn failing_tests(&self, golden: &Golden) -> u32 {
        let before = self.before(golden);
        before.regressions(&self.suite, &before.files).len().max(1) as u32
    }

    /// In both runs of the script, leaving out neighbours that have always failed if there are others.
    pub fn tests_that_fail(&self, golden: &Golden) -> Vec<String> {
        let [first, second] = &self.reproduction;
        let failing =
            first.with_status(Failed).filter(|test| second.status(test) == Some(Failed)).cloned();
        let (old, own): (Vec<_>, Vec<_>) =
            failing.partition(|test| golden.baseline.status(test) == Some(Failed));
        if own.is_empty() { old } else { own }
    }

    pub fn lacks_a_name(&self) -> bool {
        self.reproduction.iter().any(TestRun::lacks_a_name)
    }

    pub fn fails_to_load(&self) -> bool {
        self.build_failed
            || self.reproduction.iter().any(|run| !run.report.load_failures.is_empty())
    }

    /// The end of what the reproduction printed.
    pub fn output(&self) -> &str {
        let [first, _] = &self.reproduction;
        &first.result.output
    }

    pub fn evidence(&self, golden: &Golden) -> Evidence {
        evidence(golden, &self.reproduction, Some(&self.suite))
    }
}

impl Prover<'_> {
    pub async fn see_red(
        &self,
        tests: Edits,
        script: String,
    ) -> Result<std::result::Result<Red, Box<NotRed>>> {
        let Prepared { revision, snapshot, failure } =
            self.prepare(&tests, &script, false, Some(LogSource::Test)).await?;
        let reproduction = self.commands().reproduction_twice(snapshot.as_ref()).await?;
        if let Err(shortfall) = judge::check_red(&reproduction) {
            return Ok(Err(Box::new(NotRed {
                shortfall,
                revision,
                evidence: evidence(self.golden, &reproduction, None),
                runs: reproduction,
            })));
        }
        let suite = self.commands().suite(snapshot.as_ref(), Some(LogSource::Test)).await?;
        let red = Red {
            tests,
            script,
            revision,
            snapshot,
            reproduction,
            suite,
            build_failed: failure.is_some(),
        };
        if !red.before(self.golden).suite_is_red() {
            let shortfall = Shortfall::NoRedTest(self.golden.recipe.test.clone());
            return Ok(Err(Box::new(NotRed {
                shortfall,
                evidence: red.evidence(self.golden),
                revision: red.revision,
                runs: red.reproduction,
            })));
        }
        self.log
            .info(format!(
                "Red: the reproduction fails twice on the base, and is frozen. Suite: {}",
                red.suite
            ))
            .await;
        Ok(Ok(red))
    }
}

pub(super) fn measurements(reproduction: &[TestRun], suite: Option<&TestRun>) -> Measurements {
    let reproduction = reproduction.iter().map(|run| run.result.clone()).collect();
    Measurements { reproduction, suite: suite.map(|run| run.result.clone()) }
}

fn evidence(golden: &Golden, reproduction: &[TestRun], suite: Option<&TestRun>) -> Evidence {
    let has_results = golden.baseline.has_results() || suite.is_some_and(TestRun::has_results);
    Evidence {
        detail: if has_results { ResultDetail::PerTest } else { ResultDetail::ExitStatus },
        baseline: golden.baseline.result.clone(),
        before: measurements(reproduction, suite),
        after: Measurements::default(),
        turned_green: Vec::new(),
        regressions: Vec::new(),
        flaky: Vec::new(),
        flags: Vec::new(),
    }
}
