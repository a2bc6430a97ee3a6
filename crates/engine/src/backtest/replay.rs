//! One agent's try at one past fix. It is a run like any fix, but that nothing is published.

use forq_shared::{
    ActionKind, AgentId, FixStrategy, Outcome, PlannedIssue, Replay, RunId, RunStatus, TargetType,
    short_sha,
};
use forq_store::{Created, Line, NewRun, RunOrder};

use super::{Case, Session};
use crate::golden::Lab;
use crate::plan::Plan;
use crate::run::{Job, RunContext};
use crate::{Engine, Error, Result};

/// A replay ends with its backtest.
struct Leash<'a>(&'a Engine, &'a RunId);

impl Drop for Leash<'_> {
    fn drop(&mut self) {
        self.0.workers.cancel(self.1);
    }
}

impl Session<'_> {
    /// `None` if the backtest's budget cut it short, which says nothing of the agent.
    pub(super) async fn replay(
        &self,
        lab: &Lab<'_>,
        case: &Case,
        plan: Plan,
        (agent, strategy): (&AgentId, FixStrategy),
        is_short_of_money: bool,
    ) -> Result<Option<Replay>> {
        let RunContext { engine, run, log, .. } = self.context;
        let (funding, asker) = run.funding.zip(run.asker.clone()).ok_or(Error::IncompleteJob)?;
        let job = Job {
            plan: Some(plan),
            keeps_plan: true,
            issue: Some(case.issue.clone()),
            ..Job::default()
        };
        let order = RunOrder {
            repo_id: run.repo_id.clone(),
            action: ActionKind::Replay,
            // A crash may have left the same replay live.
            git_ref: Some(format!("{} {}", short_sha(&case.commit.sha), uuid::Uuid::now_v7())),
            strategy: Some(strategy),
            agent: Some(agent.clone()),
            funding,
            asker,
            checkpoint: serde_json::to_value(job)?,
            key: None,
        };
        let issue = PlannedIssue {
            kind: TargetType::Issue,
            number: 0,
            title: log.secrets.redact(&format!(
                "{} {}",
                short_sha(&case.commit.sha),
                case.issue.item.title
            )),
        };
        // It needs no turn in the queue: the backtest only waits meanwhile.
        let new = NewRun {
            order,
            issue,
            parent_run_id: None,
            attended_for: Some(engine.settings.lease_time),
            most_of_a_reader: 0,
        };
        let Created::Leased(claim) = engine.store.create_run(new).await? else {
            return Err(Error::IncompleteJob);
        };
        let (id, line) = (
            claim.run.id.clone(),
            Line { is_chore: true, ..Line::of_writers(run.repo_id.clone()) },
        );
        let (leash, started) = (Leash(engine, &id), std::time::Instant::now());
        engine.spawn_worker(claim, line).await?;
        drop(leash);

        let (seconds, ended) = (started.elapsed().as_secs_f64(), engine.store.run(&id).await?);
        if ended.status != RunStatus::Completed {
            // A model that is down says nothing of the agent.
            return Err(Error::ReplayFailed(
                ended.error.unwrap_or_else(|| "it was aborted".to_owned()),
            ));
        }
        if is_short_of_money && ended.outcome() == Some(Outcome::OverBudget) {
            return Ok(None);
        }
        let is_proven = ended.outcome() == Some(Outcome::Proven);
        let is_solved = match ended.result.and_then(|result| result.diff) {
            Some(diff) => case.is_solved_by(lab, &diff).await?,
            None => false,
        };
        let verdict = if is_solved { "solved" } else { "did not solve" };
        log.info(format!("{agent} ({strategy}) {verdict} {}.", short_sha(&case.commit.sha))).await;
        Ok(Some(Replay {
            run_id: id,
            agent: agent.clone(),
            strategy,
            is_proven,
            is_solved,
            seconds,
            cost_usd: ended.cost_usd,
        }))
    }
}
