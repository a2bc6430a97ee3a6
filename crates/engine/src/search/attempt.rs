//! One node of the search: an agent writes a patch, and forq measures it.

use std::sync::Arc;

use forq_gateway::ModelFailure;
use forq_sandbox::{Fork, Snapshot};
use forq_shared::{
    AgentId, DropReason, DroppedEdit, NodeId, Outcome, RunResult, RunStatus, Stage, TreeNode,
    TreeNodeStatus, head,
};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, OnceCell};

use super::angles::Angle;
use super::policy::{ROOT, Score};
use crate::patch::{SortedFix, Sorter, layered};
use crate::proof::{Red, Standing, Verdict};
use crate::run::{AgentTask, Job, Stages, Work, prompts};
use crate::{Error, Result, workspace};

const MAX_HYPOTHESIS_BYTES: usize = 200;
const MAX_FILES_SHOWN: usize = 10;

pub struct Assignment {
    pub attempt: u32,
    pub depth: u32,
    pub angle: &'static Angle,
    /// See [`Stages::racer`].
    pub racer: usize,
    /// `None` for a fresh start from the reproduction.
    pub parent: Option<Arc<Attempt>>,
    /// Those that had failed when this one started.
    pub earlier: Vec<Arc<Attempt>>,
}

/// What is stored of an attempt, so that a restart does not pay for it again.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// All that the agent left that may enter a patch, as a diff against the base.
    pub patch: Option<String>,
    pub summary: Option<String>,
    pub agent: Option<AgentId>,
    pub model: Option<String>,
    pub dropped: Vec<DroppedEdit>,
    pub score: Option<Score>,
    pub proven_tree: Option<String>,
}

pub struct Attempt {
    pub number: u32,
    pub progress: Progress,
    pub result: RunResult,
    /// The agent's fork as it left it, with its conversation. A restart loses it.
    pub fork: Option<Arc<dyn Snapshot>>,
    pub conversation: Option<String>,
    pub model_failure: Option<ModelFailure>,
}

/// What the attempts of one search share.
pub struct Attempts<'a> {
    stages: &'a Stages<'a>,
    red: &'a Red,
    job: &'a Job,
    /// The run is `implementing` while any agent works, and `testing` otherwise.
    agents_at_work: Mutex<usize>,
    built_files: OnceCell<forq_forge::Edits>,
}

impl<'a> Attempts<'a> {
    pub fn new(stages: &'a Stages<'a>, red: &'a Red, job: &'a Job) -> Self {
        Self { stages, red, job, agents_at_work: Mutex::new(0), built_files: OnceCell::new() }
    }

    pub async fn run(&self, assignment: Assignment, progress: Progress) -> Result<Attempt> {
        let stages = self.stages.for_node(NodeId::of_attempt(assignment.attempt), assignment.racer);
        let mut attempt = Attempt {
            number: assignment.attempt,
            progress,
            result: RunResult::default(),
            fork: None,
            conversation: None,
            model_failure: None,
        };
        self.store(&assignment, TreeNodeStatus::Exploring, &attempt.progress, None).await?;
        let mut fork = None;
        if let Some(patch) = &attempt.progress.patch {
            let fix = stages.prover().load_fix(self.red, patch).await?;
            attempt.result = self.measure(&stages, &fix, &mut attempt.progress).await?;
        } else {
            self.count_agents(1).await?;
            let written = self.write_patch(&stages, &assignment, &mut attempt).await?;
            self.count_agents(-1).await?;
            let Progress { patch, summary, dropped, .. } = attempt.progress.clone();
            match (
                written,
                assignment.earlier.iter().find(|earlier| earlier.progress.patch == patch),
            ) {
                (None, _) => {}
                // It gets no score, since its twin stands for this tree.
                (Some(_), Some(twin)) => {
                    attempt.result = RunResult { summary, dropped, ..twin.result.clone() }
                }
                (Some((fix, agents_fork)), None) => {
                    attempt.result = self.measure(&stages, &fix, &mut attempt.progress).await?;
                    fork = Some(agents_fork);
                }
            }
        }

        attempt.result.agent.clone_from(&attempt.progress.agent);
        attempt.result.model.clone_from(&attempt.progress.model);
        if let Some(reason) = &attempt.result.reason {
            stages.log.warn(reason).await;
        }
        stages.log.flush().await;
        let status = if attempt.progress.proven_tree.is_some() {
            TreeNodeStatus::Passing
        } else {
            TreeNodeStatus::Failing
        };
        self.store(&assignment, status, &attempt.progress, Some(&attempt.result)).await?;
        if let Some(fork) = fork.filter(|_| status == TreeNodeStatus::Failing) {
            attempt.fork = Some(fork.seal().await?);
        }
        Ok(attempt)
    }

    /// With no patch to measure, the attempt has its result already.
    async fn write_patch(
        &self,
        stages: &Stages<'_>,
        assignment: &Assignment,
        attempt: &mut Attempt,
    ) -> Result<Option<(SortedFix, Box<dyn Fork>)>> {
        let (fork, Work { edits, secrets, summary, litter, model_failure, conversation, .. }) =
            match self.write(stages, assignment).await {
                Ok(Ok(written)) => written,
                Ok(Err(ending)) => {
                    attempt.result = *ending;
                    return Ok(None);
                }
                Err(Error::ModelFailed(failure)) => {
                    (attempt.result.reason, attempt.model_failure) =
                        (Some(failure.to_string()), Some(failure));
                    return Ok(None);
                }
                Err(error) => return Err(error),
            };
        let mut fix = Sorter::new(stages.golden, &secrets).fix(&edits, &self.red.tests).await?;
        let dropped = stages.note_dropped(fix.dropped.drain(..).chain(litter)).await;
        let (base, whole) = (
            &stages.golden.base,
            layered([&self.red.tests, &fix.source, &fix.new_tests, &fix.held]),
        );
        let patch = base.diff_to(&base.commit_edits(&whole).await?.tree).await?;
        attempt.progress = Progress {
            patch: Some(patch),
            summary,
            agent: stages.agent_id().cloned(),
            model: stages.purse.model_of(&stages.node),
            dropped,
            ..Progress::default()
        };
        (attempt.model_failure, attempt.conversation) = (model_failure, conversation);
        self.store(assignment, TreeNodeStatus::Exploring, &attempt.progress, None).await?;
        Ok(Some((fix, fork)))
    }

    async fn write(
        &self,
        stages: &Stages<'_>,
        assignment: &Assignment,
    ) -> crate::run::Staged<(Box<dyn Fork>, Work)> {
        let (base, red) = (&stages.golden.base, self.red);
        let built_files = self
            .built_files
            .get_or_try_init(|| stages.built_files(red.snapshot.as_ref(), &red.revision.commit))
            .await?;
        let parent = assignment.parent.as_deref();
        let inherited = parent.and_then(|parent| parent.fork.as_deref());
        let mut fork = inherited.unwrap_or(red.snapshot.as_ref()).fork().await?;
        match (inherited, parent.and_then(|parent| parent.progress.patch.as_deref())) {
            (Some(_), _) => workspace::forget_notes(fork.as_mut()).await?,
            (None, Some(patch)) => {
                let tree = base.mirror.apply(&base.commit, patch).await?;
                let commit =
                    base.mirror.commit_tree(&tree, &[&base.commit], "", Default::default()).await?;
                workspace::check_out(fork.as_mut(), base, &red.revision.commit, &commit).await?;
            }
            (None, None) => {
                if let Some(edits) = stages.inherited_edits(self.job).await? {
                    let start = base.commit_edits(&layered([&red.tests, &edits])).await?;
                    workspace::check_out(fork.as_mut(), base, &red.revision.commit, &start.commit)
                        .await?;
                }
            }
        }
        let conversation = inherited.and(parent).and_then(|parent| parent.conversation.as_deref());
        let task = AgentTask {
            stage: Stage::Fix,
            attempt: assignment.attempt,
            prompt: prompts::fix(stages, self.job, red, assignment, conversation.is_some()),
            reading: red
                .tests
                .iter()
                .filter(|(_, file)| file.is_some())
                .take(MAX_FILES_SHOWN)
                .map(|(path, _)| path.text().into_owned())
                .collect(),
            conversation,
            commit: &red.revision.commit,
            built_files,
        };
        Ok(stages.run_agent(fork.as_mut(), task).await?.map(|work| (fork, work)))
    }

    async fn count_agents(&self, change: isize) -> Result<()> {
        let mut at_work = self.agents_at_work.lock().await;
        let before = *at_work;
        *at_work = before.saturating_add_signed(change);
        match (before, *at_work) {
            (0, _) => {
                self.stages
                    .context
                    .advance(RunStatus::Implementing, "Writing the fix", self.job)
                    .await
            }
            (_, 0) => {
                self.stages
                    .context
                    .advance(RunStatus::Testing, "Verifying the patch in a clean fork", self.job)
                    .await
            }
            _ => Ok(()),
        }
    }

    async fn measure(
        &self,
        stages: &Stages<'_>,
        fix: &SortedFix,
        progress: &mut Progress,
    ) -> Result<RunResult> {
        let (base, red) = (&stages.golden.base, self.red);
        let Verdict { standing, revision, evidence, uses_held_edits } =
            stages.prover().prove(red, fix, self.job.approved_by.is_some()).await?;
        let unused = fix.held.keys().filter(|_| !uses_held_edits);
        let unused = unused.map(|path| DroppedEdit {
            path: path.text().into_owned(),
            stage: Stage::Fix,
            reason: DropReason::ExistingTest,
        });
        let dropped = [stages.note_dropped(unused).await, progress.dropped.clone()].concat();
        let diff = base.diff_to(&revision.tree).await?;

        let has_changed = revision != red.revision;
        progress.score = has_changed.then(|| score(&evidence, &diff));
        let result = RunResult {
            summary: progress.summary.clone(),
            dropped,
            diff: Some(diff),
            evidence: Some(evidence),
            ..RunResult::default()
        };
        Ok(match standing {
            Standing::Proven => {
                progress.proven_tree = Some(revision.tree);
                RunResult { outcome: Some(Outcome::Proven), ..result }
            }
            Standing::NeedsApproval(reason) => {
                // Against the fix and the reproduction's new files, the diff shows just what needs approval.
                let mut accepted = red.tests.clone();
                accepted.retain(|path, _| !base.has(path));
                accepted.extend(fix.source_on_base.clone());
                let accepted = base.commit_edits(&accepted).await?;
                let test_edits = base.mirror.diff(&accepted.tree, &revision.tree).await?;
                // A doctest is inside the fix itself.
                let test_edits =
                    if test_edits.is_empty() { result.diff.clone() } else { Some(test_edits) };
                RunResult {
                    outcome: Some(Outcome::Unproven),
                    reason: Some(reason),
                    test_edits,
                    ..result
                }
            }
            Standing::Unproven(shortfall) => {
                let outcome = if has_changed { Outcome::Unproven } else { Outcome::NoChange };
                RunResult { outcome: Some(outcome), reason: Some(shortfall.to_string()), ..result }
            }
        })
    }

    async fn store(
        &self,
        assignment: &Assignment,
        status: TreeNodeStatus,
        progress: &Progress,
        result: Option<&RunResult>,
    ) -> Result<()> {
        let stated = progress.summary.as_deref().and_then(|summary| summary.lines().next());
        let hypothesis = head(
            stated.unwrap_or(assignment.angle.label).trim_start_matches(['#', ' ']),
            MAX_HYPOTHESIS_BYTES,
        );
        let node = TreeNode {
            parent_id: Some(NodeId::of_attempt(
                assignment.parent.as_ref().map_or(ROOT, |parent| parent.number),
            )),
            depth: assignment.depth,
            agent: Stages { racer: assignment.racer, ..self.stages.clone() }.rival(),
            hypothesis: Some(hypothesis.to_owned()),
            score: if status == TreeNodeStatus::Passing {
                Some(1.0)
            } else {
                progress.score.map(Score::value)
            },
            ..TreeNode::new(assignment.attempt, status)
        };
        self.stages.context.put_node(&node, result, progress).await
    }
}

fn score(evidence: &forq_shared::Evidence, diff: &str) -> Score {
    let after = &evidence.after;
    let was_measured = !after.reproduction.is_empty();
    let suite_fails =
        after.suite.as_ref().is_some_and(|suite| suite.counts.is_none() && !suite.passed());
    Score {
        reproduction_passes: was_measured && after.reproduction.iter().all(|run| run.passed()),
        // A patch that does not build is further from a proof than any that does.
        failing_tests: if was_measured {
            (evidence.regressions.len() as u32).max(suite_fails.into())
        } else {
            u32::MAX
        },
        changed_lines: diff.lines().filter(|line| line.starts_with(['+', '-'])).count() as u32,
    }
}
