//! The steps of an implement run. Each is safe to repeat, and is skipped if the job shows it done.

use forq_shared::{
    AgentId, DropReason, DroppedEdit, FixStrategy, ForgeKind, IssueDetail, NodeId, Outcome,
    RunResult, RunStatus,
};
use forq_store::Budgets;

use super::{Job, Purse, RunContext, publish};
use crate::agents::Agent;
use crate::golden::{Golden, Lab};
use crate::log::Log;
use crate::proof::{Prover, Red};
use crate::search::{Found, search};
use crate::{Error, Result};

const MAX_DROPPED_LISTED: usize = 200;
const MAX_DROPPED_LOGGED: usize = 20;

pub enum Ending {
    /// Committed in the mirror, and ready to publish.
    Committed(RunResult),
    NeedsHuman(RunResult),
    /// With a verdict.
    Completed(RunResult),
    /// With what there was by then.
    Failed(Error, RunResult),
}

impl Ending {
    /// For a run that nobody will publish or reply to.
    pub fn unpublished(self) -> Self {
        match self {
            Self::Committed(result) | Self::NeedsHuman(result) => Self::Completed(result),
            other => other,
        }
    }
}

/// What a stage gives the next one, or how it ends.
pub type Staged<T> = Result<std::result::Result<T, Box<RunResult>>>;

/// A run whose golden is ready, as one of its nodes sees it.
#[derive(Clone)]
pub struct Stages<'a> {
    pub context: &'a RunContext,
    pub purse: &'a Purse,
    pub budgets: Budgets,
    pub golden: &'a Golden,
    pub issue: &'a IssueDetail,
    /// The repository's own instructions for agents.
    pub guidance: Option<&'a str>,
    /// More than one race each other.
    pub racers: &'a [AgentId],
    /// Which of them works on this node, counted round and round.
    pub racer: usize,
    pub node: NodeId,
    pub log: Log,
}

pub async fn implement(context: &RunContext, job: &mut Job) -> Result<Ending> {
    let RunContext { engine, run, log, purse, .. } = context;
    if run.status == RunStatus::Queued {
        let note = if job.awaits_triage {
            "Judging whether it is worth fixing"
        } else {
            "A person asked for this"
        };
        context.advance(RunStatus::Triaging, note, job).await?;
    } else {
        log.info("Resuming after the last finished step.").await;
    }
    if let Some(committed) = &job.committed {
        return Ok(Ending::Committed(committed.clone()));
    }

    let repo = engine.repo(&run.repo_id).await?;
    let issue = match &job.issue {
        Some(issue) => issue.clone(),
        None => engine
            .store
            .issue(&repo.id, run.target.number)
            .await?
            .ok_or(forq_store::Error::NoSuchIssue(run.target.number))?,
    };
    if repo.forge == ForgeKind::GitHub {
        job.issue = Some(issue.clone());
    }
    let plan = match &job.plan {
        Some(plan) => plan.clone(),
        None => {
            match engine.forge(&repo).refresh().await {
                Err(error) if error.is_passing() => {
                    log.warn(format!("Working from the last copy of the code: {error}")).await
                }
                refreshed => refreshed?,
            }
            let plan = match &mut job.follow_up {
                Some(follow_up) => engine.plan_follow_up(&repo, follow_up).await?,
                None => engine.current_plan(&repo).await?,
            };
            job.plan.insert(plan).clone()
        }
    };
    context.check_funding(&repo, job, &plan).await?;
    let failed = engine
        .store
        .golden_target(&repo.id)
        .await?
        .filter(|it| it.error.is_some() && it.commit != plan.base_commit);
    if let Some(failed) =
        failed.filter(|it| it.healthy.as_ref().is_some_and(|it| it.commit == plan.base_commit))
    {
        let commit = forq_shared::short_sha(&failed.commit);
        log.warn(format!(
            "The golden does not build at {commit}, so this starts from the last one that did."
        ))
        .await;
    }
    if job.awaits_triage {
        let verdict = context.judge(&engine.current_config(&repo).await?).await?;
        if !verdict.act {
            return Ok(Ending::judged(verdict));
        }
        job.awaits_triage = false;
    }
    let base = engine.base(&repo.id, engine.forge(&repo).as_ref(), &plan.base_commit).await?;
    if let Some(draft) = job.draft.clone() {
        let committed = publish::commit_draft(context, &base, &issue, draft).await?;
        return ready_to_publish(context, job, committed, "Publishing the best attempt as a draft")
            .await;
    }

    context.advance(RunStatus::Provisioning, "Preparing the golden", job).await?;
    let guidance = base
        .read_first(&["AGENTS.md", "CLAUDE.md"])
        .await?
        .map(|(_, text)| String::from_utf8_lossy(&text).into_owned());
    let golden = match run.is_fix() {
        true => engine.golden(&repo.id, base, &plan.golden, log).await?,
        false => engine.golden_aside(&repo.id, base, &plan.golden, log).await?,
    };
    let lab = Lab { engine, repo: &repo, golden: &golden, plan: &plan.golden, log };
    let budgets = context.budgets(&plan.funding).await?;
    let (node, guidance) = (NodeId::of_attempt(0), guidance.as_deref());
    let racers: Vec<_> = run.agent.iter().flat_map(AgentId::racers).collect();
    let stages = Stages {
        context,
        purse,
        budgets,
        golden: &golden,
        issue: &issue,
        guidance,
        racers: &racers,
        racer: 0,
        log: log.for_node(&node),
        node,
    };

    if let Some(covered) = stages.covered_by_a_fix(job).await? {
        return Ok(Ending::Completed(covered));
    }
    stages.inherit_reproduction(job).await?;
    stages.offer_saved_reproduction(job).await?;
    let red = match stages.reproduce(job).await? {
        Ok(red) => red,
        Err(result) => return Ok(stages.needs_human(*result)),
    };
    if let Some(ending) = stages.stop_at_red(&lab, &red, job).await? {
        return Ok(Ending::Completed(ending));
    }
    let with_dropped = |result: RunResult, job: &Job| RunResult {
        dropped: [job.dropped.clone(), result.dropped].concat(),
        ..result
    };
    match search(&stages, &red, job).await? {
        Found::Proof(result, tree) => {
            purse.close().await;
            let result = with_dropped(result, job);
            if let Some((outcome, reason)) =
                stages.objection_to_follow_up(job, &result, &tree).await?
            {
                return Ok(Ending::NeedsHuman(RunResult {
                    outcome: Some(outcome),
                    reason: Some(reason),
                    ..result
                }));
            }
            let result =
                RunResult { also_fixes: Box::pin(stages.also_fixed(&lab, &tree)).await?, ..result };
            let committed = publish::commit_proof(&stages, job, result, tree).await?;
            ready_to_publish(context, job, committed, "Publishing the verified tree").await
        }
        Found::CutShort(result, error) => {
            Ok(Ending::Failed(error, RunResult { outcome: None, reason: None, ..result }))
        }
        Found::Best(result) => {
            // A reproduction without a fix is still worth having.
            let diff = result
                .diff
                .clone()
                .or_else(|| job.reproduction.as_ref().map(|tests| tests.patch.clone()));
            let evidence = result.evidence.clone().or_else(|| Some(red.evidence(&golden)));
            Ok(stages.needs_human(with_dropped(RunResult { diff, evidence, ..result }, job)))
        }
    }
}

async fn ready_to_publish(
    context: &RunContext,
    job: &mut Job,
    committed: RunResult,
    note: &str,
) -> Result<Ending> {
    job.committed = Some(committed.clone());
    context.advance(RunStatus::Testing, note, job).await?;
    Ok(Ending::Committed(committed))
}

impl Stages<'_> {
    pub fn for_node(&self, node: NodeId, racer: usize) -> Self {
        Self { log: self.log.for_node(&node), node, racer, ..self.clone() }
    }

    pub fn prover(&self) -> Prover<'_> {
        Prover { engine: &self.context.engine, golden: self.golden, log: &self.log }
    }

    pub fn agent_id(&self) -> Option<&AgentId> {
        self.racers.iter().cycle().nth(self.racer)
    }

    /// Who works on this node, if that needs saying.
    pub fn rival(&self) -> Option<AgentId> {
        self.agent_id().filter(|_| self.racers.len() > 1).cloned()
    }

    pub fn agent(&self) -> Result<Agent<'_>> {
        let RunContext { engine, model, .. } = self.context;
        engine.ready_agent(self.agent_id().ok_or(Error::IncompleteJob)?, model)
    }

    /// The width, and the most attempts.
    pub fn search_size(&self, job: &Job) -> (u32, u32) {
        let is_speculative =
            self.context.run.strategy == Some(FixStrategy::Speculative) && job.patch.is_none();
        job.plan.as_ref().filter(|_| is_speculative).map_or((1, 1), |plan| {
            (
                plan.actions.width.min(self.context.engine.settings.max_width),
                plan.actions.max_attempts,
            )
        })
    }

    /// An ending, if no fix is wanted or needed.
    async fn stop_at_red(&self, lab: &Lab<'_>, red: &Red, job: &Job) -> Result<Option<RunResult>> {
        let ending = match job.reproduces_only {
            true => {
                let reason = Some(
                    "The reproduction is saved. Sweeps rerun it, and a fix starts from it."
                        .to_owned(),
                );
                Some(RunResult {
                    outcome: Some(Outcome::Reproduced),
                    reason,
                    ..RunResult::default()
                })
            }
            false => Box::pin(self.covered_by_a_pull(lab, job)).await?,
        };
        let diff = job.reproduction.as_ref().map(|tests| tests.patch.clone());
        Ok(ending.map(|it| RunResult {
            diff,
            evidence: Some(red.evidence(self.golden)),
            dropped: job.dropped.clone(),
            ..it
        }))
    }

    fn needs_human(&self, result: RunResult) -> Ending {
        let has_own_request = result.test_edits.is_some() || result.question.is_some();
        Ending::NeedsHuman(match self.purse.exhausted().filter(|_| !has_own_request) {
            Some(reason) => {
                RunResult { outcome: Some(Outcome::OverBudget), reason: Some(reason), ..result }
            }
            None => result,
        })
    }

    /// Logs what was dropped, and returns as much of it as a result lists.
    pub async fn note_dropped(
        &self,
        dropped: impl IntoIterator<Item = DroppedEdit>,
    ) -> Vec<DroppedEdit> {
        // Litter can run to thousands of files, and matters least.
        let (litter, others): (Vec<_>, Vec<_>) =
            dropped.into_iter().partition(|edit| edit.reason == DropReason::Litter);
        for edit in others.iter().take(MAX_DROPPED_LOGGED) {
            self.log
                .warn(format!("Dropped the edit to {}: {}.", edit.path, edit.reason.explanation()))
                .await;
        }
        if !litter.is_empty() {
            self.log
                .info(format!("Left out {} of litter.", forq_shared::counted(litter.len(), "file")))
                .await;
        }
        let listed = others.into_iter().chain(litter).take(MAX_DROPPED_LISTED);
        listed
            .map(|edit| DroppedEdit { path: self.log.secrets.redact(&edit.path), ..edit })
            .collect()
    }
}
