//! Saving a run's reproduction with its issue, and giving it to later runs.

use chrono::Utc;
use forq_shared::{IssueDetail, Reproduction, ReproductionState};
use forq_store::{Finding, Frozen, KeptReproduction};
use forq_suite::TestStatus;

use crate::Result;
use crate::digest::digest;
use crate::engine::lock;
use crate::proof::{Red, TestRun};
use crate::run::{Job, Stages};

fn text_digest(issue: &IssueDetail, comments: usize) -> String {
    let comments = issue.comments.iter().take(comments).map(|comment| comment.body.as_str());
    digest(
        &Vec::from_iter([issue.item.title.as_str(), &issue.body].into_iter().chain(comments)),
        32,
    )
}

/// Whether the issue still has all the text that it had then.
pub fn is_written_from(
    Frozen { written_from: (comments, text), .. }: &Frozen,
    issue: &IssueDetail,
) -> bool {
    text_digest(issue, *comments) == *text
}

impl Stages<'_> {
    /// A follow-up's base is no commit of the branch, and a replay has no issue.
    fn keeps_reproductions(&self, job: &Job) -> bool {
        self.context.run.is_fix() && job.follow_up.is_none()
    }

    pub(super) async fn saved(&self) -> Result<Option<KeptReproduction>> {
        let (store, repo) = (&self.context.engine.store, &self.golden.repo_id);
        Ok(store.reproductions(repo, Some(self.issue.item.number)).await?.pop())
    }

    /// Only while the issue still has all the text that it was written from, which a hold is judged on.
    pub async fn offer_saved_reproduction(&self, job: &mut Job) -> Result<()> {
        let has_one = job.reproduction.is_some() || job.unchecked_reproduction.is_some();
        if has_one || job.wants_new_reproduction || !self.keeps_reproductions(job) {
            return Ok(());
        }
        let is_current = |it: &KeptReproduction| {
            it.finding.state.is_some() && is_written_from(&it.frozen, self.issue)
        };
        if let Some(KeptReproduction { frozen, .. }) = self.saved().await?.filter(is_current) {
            self.log.info("Trying the issue's saved reproduction.").await;
            (job.unchecked_reproduction, job.reader) =
                (Some(frozen.reproduction), job.reader.take().or(frozen.reader));
        }
        Ok(())
    }

    pub async fn save_reproduction(&self, job: &Job, red: &Red) -> Result<()> {
        let Some(reproduction) = job.reproduction.clone().filter(|_| self.keeps_reproductions(job))
        else {
            return Ok(());
        };
        let (tests, fails_to_load) = (red.tests_that_fail(self.golden), red.fails_to_load());
        let mut kept = self.kept(job, reproduction, tests, &self.golden.base.commit);
        (kept.frozen.fails_to_load, kept.finding.state) =
            (fails_to_load, Some(ReproductionState::Reproduces));
        kept.frozen.lacks_a_name = red.lacks_a_name();
        if let Some(earlier) =
            self.saved().await?.filter(|it| it.frozen.reproduction.script == red.script)
        {
            kept.cover = earlier.cover;
            // If it was last seen green, the next sweep finds the commit that broke it.
            if earlier.finding.was_ever_fixed {
                let range = earlier.finding.range.clone().filter(|_| !earlier.finding.was_green);
                kept.finding = Finding {
                    state: Some(ReproductionState::Regressed),
                    range,
                    detail: None,
                    ..earlier.finding
                };
            }
        }
        Ok(self.context.engine.store.put_reproduction(&self.golden.repo_id, &kept).await?)
    }

    /// A test that passes may be of a bug that was fixed after it was reported. The next sweep finds out.
    pub async fn save_for_a_look_back(&self, job: &Job, runs: &[TestRun; 2]) -> Result<()> {
        let (engine, base, [first, second]) = (&self.context.engine, &self.golden.base, runs);
        let is_own = |test: &&String| {
            second.status(test) == Some(TestStatus::Passed)
                && self.golden.baseline.status(test).is_none()
        };
        let tests = Vec::from_iter(first.with_status(TestStatus::Passed).filter(is_own).cloned());
        let is_wanted =
            self.keeps_reproductions(job) && !tests.is_empty() && self.saved().await?.is_none();
        let then = base.mirror.commit_at(&base.commit, self.issue.item.created_at).await?;
        let then = then.filter(|then| is_wanted && *then != base.commit);
        if let Some((reproduction, then)) = job.unchecked_reproduction.clone().zip(then) {
            self.log
                .info("The next sweep tries this test on the commit that the issue was filed at.")
                .await;
            engine
                .store
                .put_reproduction(&self.golden.repo_id, &self.kept(job, reproduction, tests, &then))
                .await?;
            lock(&engine.goldens.swept).remove(&self.golden.repo_id);
        }
        Ok(())
    }

    fn kept(
        &self,
        job: &Job,
        reproduction: Reproduction,
        tests: Vec<String>,
        red_at: &str,
    ) -> KeptReproduction {
        let comments = self.issue.comments.len();
        let frozen = Frozen {
            base_commit: self.golden.base.commit.clone(),
            reproduction,
            tests,
            fails_to_load: false,
            lacks_a_name: false,
            reader: job.reader.clone(),
            written_from: (comments, text_digest(self.issue, comments)),
        };
        let finding = Finding {
            state: None,
            seen_at: red_at.to_owned(),
            was_green: false,
            was_ever_fixed: false,
            range: None,
            detail: None,
            checked_commit: red_at.to_owned(),
            checked_at: Utc::now(),
        };
        KeptReproduction {
            issue: self.issue.item.number,
            run_id: self.context.run.id.clone(),
            frozen,
            finding,
            cover: None,
        }
    }
}
