//! What a person can say to a run that ended without a published proof. An ended run never
//! changes, so each reply starts a new run that continues it.

use forq_shared::limits::MAX_REPLY_BYTES;
use forq_shared::{
    ActionKind, AnswerRequest, GoldenSetupRequest, Outcome, PreviewActionRequest, RetryRequest,
    Run, RunId, RunResult, RunStatus, SyncGoldenRequest, TriageActionRequest, head,
};
use forq_store::RequestKey;

use super::start::Approach;
use crate::run::{Exchange, Job};
use crate::{Caller, Error, Result};

/// A prompt has room for no more.
const EXCHANGES_KEPT: usize = 3;
const MAX_ENDING_BYTES: usize = 1500;

/// A run that may be continued.
struct Ended {
    run: Run,
    result: RunResult,
    job: Job,
}

impl Caller {
    /// The reproduction is written anew, since the answer may change what it should assert.
    pub async fn answer_run(&self, id: &RunId, request: AnswerRequest) -> Result<Run> {
        if request.text.trim().is_empty() {
            return Err(Error::BadRequest("the answer is empty".to_owned()));
        }
        self.may_steer_run(id, "answered").await?;
        self.retry(
            id,
            RetryRequest {
                guidance: Some(request.text),
                new_reproduction: true,
                ..RetryRequest::default()
            },
        )
        .await
    }

    /// From the repository as it now stands, with the earlier reproduction if that is still red.
    pub async fn retry_run(&self, id: &RunId, request: RetryRequest) -> Result<Run> {
        self.may_steer_run(id, "retried").await?;
        let run = self.get_run(id).await?;
        if !run.is_fix() && request == RetryRequest::default() {
            return self.repeat(run).await;
        }
        self.retry(id, request).await
    }

    async fn repeat(&self, Run { id, action, repo_id, target, agent, .. }: Run) -> Result<Run> {
        let id = match action {
            ActionKind::Triage => {
                return self.triage(TriageActionRequest { repo_id, target }).await;
            }
            ActionKind::Preview => {
                return self.preview(PreviewActionRequest { repo_id, target, public: false }).await;
            }
            ActionKind::Setup => Some(
                self.set_up_golden(GoldenSetupRequest { repo_id, branch: target.git_ref, agent })
                    .await?
                    .job_id,
            ),
            ActionKind::Sweep => return self.sweep(&repo_id).await,
            ActionKind::Check => {
                let target = Some(target).filter(|it| it.number > 0 || it.git_ref.is_some());
                return self.check_pulls(&repo_id, forq_shared::CheckPullsRequest { target }).await;
            }
            ActionKind::Backtest => {
                let job: Job = self.engine.store.checkpoint(&id).await?.unwrap_or_default();
                return self.backtest(&repo_id, job.backtest.unwrap_or_default()).await;
            }
            ActionKind::Replay | ActionKind::Implement | ActionKind::GitHub => {
                return Err(Error::NotAFix);
            }
            ActionKind::Sync => {
                self.sync_golden(&repo_id, SyncGoldenRequest::default()).await?.run_id
            }
        };
        self.get_run(&id.ok_or(Error::IncompleteJob)?).await
    }

    async fn retry(&self, id: &RunId, request: RetryRequest) -> Result<Run> {
        let RetryRequest { guidance, agent, strategy, new_reproduction } = request.clone();
        let reply = guidance.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        if reply.as_ref().is_some_and(|text| text.len() > MAX_REPLY_BYTES) {
            return Err(Error::BadRequest(format!(
                "a reply may have {} KiB at most",
                MAX_REPLY_BYTES >> 10
            )));
        }
        let retry = |key| async move {
            let ended = self.ended(id).await?;
            let kept_plan = ended.job.plan.clone().filter(|_| ended.job.keeps_plan);
            let plan = match &kept_plan {
                Some(plan) => plan.clone(),
                None => {
                    self.engine.current_plan(&self.engine.repo(&ended.run.repo_id).await?).await?
                }
            };
            let mut job = Job {
                plan: kept_plan,
                wants_new_reproduction: new_reproduction,
                ..ended.next_job()
            };
            job.reproduces_only =
                ended.job.reproduces_only && ended.run.outcome() != Some(Outcome::Reproduced);
            if ended.job.committed.is_some()
                && reply.is_none()
                && !new_reproduction
                && ended.run.status != RunStatus::PrOpened
            {
                // Only its publishing is left, and the same commit is never published twice.
                job = Job {
                    plan: ended.job.plan.clone(),
                    committed: ended.job.committed.clone(),
                    is_cleared: ended.job.is_cleared,
                    ..job
                };
            } else if !new_reproduction && job.follow_up.is_none() {
                job.unchecked_reproduction =
                    ended.job.reproduction.clone().or(ended.job.unchecked_reproduction.clone());
            }
            job.conversation.extend(ended.exchange(reply));
            job.conversation.drain(..job.conversation.len().saturating_sub(EXCHANGES_KEPT));
            let (agent, strategy) =
                (agent.or(ended.run.agent.clone()), strategy.or(ended.run.strategy));
            let approach = match job.needs_agent() {
                true => Some(self.approach(&ended.run.repo_id, agent, strategy, &plan).await?),
                false => None,
            };
            self.continue_run(&ended.run, approach, job, key).await
        };
        self.get_run(&self.once(("retry", id, request), retry).await?).await
    }

    /// Lets a held fix be published, or accepts a run's edits to existing tests, whose patch the
    /// new run then verifies again.
    pub async fn approve_run(&self, id: &RunId) -> Result<Run> {
        self.may_write_run(id, "approved").await?;
        let approve = |key| async move {
            let run = self.get_run(id).await?;
            if run.result.as_ref().is_some_and(|result| result.held.is_some()) {
                return match &run.continued_by {
                    Some(releasing) => Ok(releasing.clone()),
                    None => self.release(&run, None, key).await,
                };
            }
            let ended = self.ended(id).await?;
            if ended.result.test_edits.is_none() {
                return Err(Error::NothingToApprove);
            }
            let job = Job { approved_by: Some(self.login().to_owned()), ..ended.same_patch() };
            self.continue_once(&ended, job, key).await
        };
        self.get_run(&self.once(("approve", id), approve).await?).await
    }

    /// Publishes a run's best diff, marked as unproven.
    pub async fn draft_run(&self, id: &RunId) -> Result<Run> {
        self.may_write_run(id, "published a draft of").await?;
        let draft = |key| async move {
            let ended = self.ended(id).await?;
            if ended.run.status != RunStatus::NeedsHuman
                || ended.job.follow_up.is_some()
                || ended.result.diff.as_ref().is_none_or(String::is_empty)
            {
                return Err(Error::NothingToPublish);
            }
            let job = Job {
                plan: ended.job.plan.clone(),
                reproduction: ended.job.reproduction.clone(),
                draft: Some(ended.result.clone()),
                ..ended.next_job()
            };
            self.continue_once(&ended, job, key).await
        };
        self.get_run(&self.once(("draft", id), draft).await?).await
    }

    async fn ended(&self, id: &RunId) -> Result<Ended> {
        let mut run = self.get_run(id).await?;
        if !run.is_fix() {
            return Err(Error::NotAFix);
        }
        if !run.status.is_terminal() {
            return Err(Error::IssueIsBusy(run.id));
        }
        if run.outcome() == Some(Outcome::Proven) {
            return Err(Error::AlreadyEnded(run.status));
        }
        let mut job: Job = self.engine.store.checkpoint(id).await?.unwrap_or_default();
        job.earlier_spend = job.earlier_spend.plus(&self.engine.store.run_spend(id).await?);
        Ok(Ended { result: run.result.take().unwrap_or_default(), run, job })
    }

    /// A second approval, or a second draft, gives the run that the first one started.
    async fn continue_once(
        &self,
        ended: &Ended,
        job: Job,
        key: Option<RequestKey>,
    ) -> Result<RunId> {
        if let Some(earlier) = &ended.run.continued_by {
            let status = self.get_run(earlier).await?.status;
            let its_job: Job = self.engine.store.checkpoint(earlier).await?.unwrap_or_default();
            let is_alike = (its_job.approved_by.is_some(), its_job.draft.is_some())
                == (job.approved_by.is_some(), job.draft.is_some());
            if is_alike && (status == RunStatus::PrOpened || !status.is_terminal()) {
                return Ok(earlier.clone());
            }
        }
        self.continue_run(&ended.run, None, job, key).await
    }

    /// Without an approach, the job must need no agent, and so needs no key.
    pub(crate) async fn continue_run(
        &self,
        run: &Run,
        approach: Option<Approach>,
        job: Job,
        key: Option<RequestKey>,
    ) -> Result<RunId> {
        if let Some(later) = &run.continued_by {
            return Err(Error::Superseded(later.clone()));
        }
        let same = || {
            let (agent, strategy, funding) = (run.agent.clone()?, run.strategy?, run.funding?);
            Some(Approach { agent, strategy, funding, asker: self.asker(&run.repo_id) })
        };
        let order =
            approach.or_else(same).ok_or(Error::IncompleteJob)?.order(&run.repo_id, &job, key)?;
        let issue = self.get_issue(&run.repo_id, run.target.number).await?;
        self.engine.start(order, &issue.item, Some(run.id.clone())).await
    }
}

impl Ended {
    /// What every continuation inherits.
    fn next_job(&self) -> Job {
        let Job { keeps_plan, conversation, earlier_spend, follow_up, issue, reader, .. } =
            self.job.clone();
        // A hold is judged on `issue` and `reader`, so those stay with whatever was made from them.
        Job { keeps_plan, conversation, earlier_spend, follow_up, issue, reader, ..Job::default() }
    }

    /// A job that verifies this run's diff on the same base, with no agent.
    fn same_patch(&self) -> Job {
        let RunResult { diff: patch, summary, agent, model, dropped, .. } = self.result.clone();
        Job {
            plan: self.job.plan.clone(),
            reproduction: self.job.reproduction.clone(),
            patch,
            summary,
            agent,
            model,
            dropped,
            ..self.next_job()
        }
    }

    fn exchange(&self, reply: Option<String>) -> Option<Exchange> {
        let RunResult { question, reason, summary, outcome, .. } = &self.result;
        let tried =
            summary.as_deref().and_then(|summary| summary.lines().next()).unwrap_or("(no summary)");
        let ending = match (question, reason) {
            (Some(question), _) => format!("The agent asked: {question}"),
            (None, Some(reason)) if *outcome != Some(Outcome::OverBudget) => {
                format!("The agent said: {tried}\nforq found: {reason}")
            }
            _ => reply.as_ref().map(|_| "It was stopped before its end.".to_owned())?,
        };
        Some(Exchange { ending: head(&ending, MAX_ENDING_BYTES).to_owned(), reply })
    }
}
