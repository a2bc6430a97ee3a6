//! The reproduce stage, which is the root of the run's tree: an agent writes a failing test, and
//! forq sees it red.

use forq_shared::{Outcome, Reproduction, RunResult, RunStatus, Stage, TreeNode, TreeNodeStatus};

use super::{AgentTask, Job, Staged, Stages, Work, prompts};
use crate::patch::{SortedTests, Sorter};
use crate::proof::{NotRed, Red, Shortfall};
use crate::{Error, Result};

/// A rejected reproduction is often one slip away from a good one, so the agent hears why, once.
/// In a race, the agents take turns.
const TRIES: usize = 2;
const SEEING_RED: &str = "Seeing the reproduction fail";

impl Stages<'_> {
    pub async fn reproduce(&self, job: &mut Job) -> Staged<Red> {
        self.store_root(TreeNodeStatus::Exploring, None).await?;
        let reproduced = match self.reuse_reproduction(job).await? {
            Some(reused) => reused,
            None => self.write_reproduction(job).await?,
        };
        match &reproduced {
            Ok(red) => {
                job.reproduction = job.unchecked_reproduction.take().or(job.reproduction.take());
                self.save_reproduction(job, red).await?;
                let diff = job.reproduction.as_ref().map(|reproduction| reproduction.patch.clone());
                let (evidence, dropped) = (Some(red.evidence(self.golden)), job.dropped.clone());
                let result = RunResult { diff, evidence, dropped, ..RunResult::default() };
                self.store_root(TreeNodeStatus::Passing, Some(&result)).await?;
            }
            Err(result) => self.store_root(TreeNodeStatus::Failing, Some(result)).await?,
        }
        Ok(reproduced)
    }

    async fn store_root(&self, status: TreeNodeStatus, result: Option<&RunResult>) -> Result<()> {
        self.log.flush().await;
        let node = TreeNode {
            hypothesis: Some("Reproduce the issue".to_owned()),
            ..TreeNode::new(0, status)
        };
        self.context.put_node(&node, result, &()).await
    }

    /// This run's own reproduction must still be red. An unchecked one is only worth a try.
    async fn reuse_reproduction(
        &self,
        job: &mut Job,
    ) -> Result<Option<std::result::Result<Red, Box<RunResult>>>> {
        let Some(reproduction) = job.reproduction.as_ref().or(job.unchecked_reproduction.as_ref())
        else {
            return Ok(None);
        };
        self.context.advance(RunStatus::Testing, SEEING_RED, job).await?;
        match self.prover().load_red(reproduction).await {
            Ok(Ok(red)) => {
                // It may have been written against an older base.
                let patch = self.golden.base.diff_to(&red.revision.tree).await?;
                job.unchecked_reproduction =
                    Some(Reproduction { script: red.script.clone(), patch });
                Ok(Some(Ok(red)))
            }
            Ok(Err(_))
            | Err(
                Error::ForbiddenEdit { .. } | Error::Forge(forq_forge::Error::PatchDoesNotApply(_)),
            ) if job.reproduction.is_none() => {
                self.log.info("The stored reproduction is not red on this base.").await;
                job.unchecked_reproduction = None;
                Ok(None)
            }
            Ok(Err(not_red)) => Ok(Some(Err(Box::new(self.not_reproduced(*not_red).await?)))),
            Err(error) => Err(error),
        }
    }

    async fn write_reproduction(&self, job: &mut Job) -> Staged<Red> {
        let (golden, commit) = (self.golden.snapshot.as_ref(), &self.golden.base.commit);
        let built_files = &self.built_files(golden, commit).await?;
        let mut rejected: Option<(RunResult, String)> = None;
        let tries = TRIES.max(self.racers.len());
        for racer in (0..tries).take_while(|_| self.purse.exhausted().is_none()) {
            let prompt = prompts::reproduce(
                self,
                job,
                rejected.as_ref().map(|(result, script)| (result, script.as_str())),
            );
            self.context.advance(RunStatus::Implementing, "Writing a failing test", job).await?;
            let task = AgentTask {
                stage: Stage::Reproduce,
                attempt: 0,
                prompt,
                reading: Vec::new(),
                conversation: None,
                commit,
                built_files,
            };
            let stages = self.for_node(self.node.clone(), racer);
            let has_next = racer + 1 < self.racers.len();
            let worked = match stages.run_agent(golden.fork().await?.as_mut(), task).await {
                Err(error @ (Error::ModelFailed(_) | Error::AgentCannotStart { .. }))
                    if has_next =>
                {
                    self.log.warn(error.to_string()).await;
                    continue;
                }
                worked => worked?,
            };
            let Work { edits, script, secrets, summary, litter, model_failure, .. } =
                match (worked, rejected.take()) {
                    (Ok(work), _) => work,
                    (Err(result), earlier)
                        if result.outcome == Some(Outcome::NoChange) && has_next =>
                    {
                        rejected = earlier;
                        continue;
                    }
                    // Having heard why, the agent gave up: the rejection is the answer.
                    (Err(result), Some((rejection, _)))
                        if result.outcome == Some(Outcome::NoChange) =>
                    {
                        return Ok(Err(Box::new(RunResult {
                            summary: result.summary.or(rejection.summary),
                            ..rejection
                        })));
                    }
                    (Err(result), _) => return Ok(Err(result)),
                };
            let SortedTests { tests, dropped } =
                Sorter::new(self.golden, &secrets).reproduction(&edits).await?;
            job.dropped = self.note_dropped(dropped.into_iter().chain(litter)).await;

            let rejection = match &script {
                None => self.rejection(&Shortfall::NoScript).await,
                Some(script) => {
                    let base = &self.golden.base;
                    let patch = base.diff_to(&base.commit_edits(&tests).await?.tree).await?;
                    job.unchecked_reproduction =
                        Some(Reproduction { script: script.clone(), patch });
                    self.context.advance(RunStatus::Testing, SEEING_RED, job).await?;
                    match self.prover().see_red(tests, script.clone()).await? {
                        Ok(red) => return Ok(Ok(red)),
                        Err(not_red) => {
                            self.save_for_a_look_back(job, &not_red.runs).await?;
                            self.not_reproduced(*not_red).await?
                        }
                    }
                }
            };
            job.unchecked_reproduction = None;
            if let Some(failure) = model_failure.filter(|_| !has_next) {
                return Err(Error::ModelFailed(failure));
            }
            rejected = Some((
                RunResult { summary, dropped: job.dropped.clone(), ..rejection },
                script.unwrap_or_default(),
            ));
        }
        Ok(Err(Box::new(rejected.unwrap_or_default().0)))
    }

    async fn not_reproduced(
        &self,
        NotRed { shortfall, revision, evidence, .. }: NotRed,
    ) -> Result<RunResult> {
        let base = &self.golden.base;
        let diff = Some(base.diff_to(&revision.tree).await?).filter(|diff| !diff.is_empty());
        Ok(RunResult { diff, evidence: Some(evidence), ..self.rejection(&shortfall).await })
    }

    async fn rejection(&self, shortfall: &Shortfall) -> RunResult {
        self.log.warn(shortfall.to_string()).await;
        RunResult {
            outcome: Some(Outcome::CannotReproduce),
            reason: Some(shortfall.to_string()),
            ..RunResult::default()
        }
    }
}
