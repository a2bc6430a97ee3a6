//! Has agents replay a repository's own past fixes, and judges them by the real tests.

mod case;
mod replay;

use forq_shared::{
    ActionKind, AgentId, Backtest, FixStrategy, PastFix, RunResult, RunStatus, counted, short_sha,
};
use forq_store::Money;

use self::case::{Case, candidates};
use crate::golden::Lab;
use crate::plan::Plan;
use crate::run::{Ending, Job, RunContext};
use crate::{Error, Result};

pub const DEFAULT_FIXES: u32 = 10;
pub const MAX_FIXES: u32 = 500;
/// For each fix that is wanted. Past that, the history has too few that can be used.
const CANDIDATES_TRIED: usize = 5;

/// A worker that resumes goes on from the stored report.
pub async fn backtest(context: &RunContext, job: &Job) -> Result<Ending> {
    let RunContext { engine, run, .. } = context;
    let request = job.backtest.as_ref().ok_or(Error::IncompleteJob)?;
    context.advance(RunStatus::Triaging, "Looking for past fixes", job).await?;
    let repo = engine.repo(&run.repo_id).await?;
    engine.forge(&repo).refresh().await?;
    let (tip, config) =
        (engine.plan_at_tip(&repo).await?.base_commit, engine.current_config(&repo).await?);
    let wanted = request.limit.unwrap_or(DEFAULT_FIXES) as usize;
    let found = candidates(&engine.mirror(&repo.id), &tip).await?;
    if request.dry_run {
        let list = |report: &mut Backtest| {
            report.candidates = found.iter().take(wanted).map(|it| it.commit.clone()).collect()
        };
        engine.store.change_report(&repo.id, ActionKind::Backtest, list).await?;
        return Ok(ended("Found", found.len().min(wanted)));
    }
    let stored: Backtest = engine.store.report(&repo.id, ActionKind::Backtest).await?;
    let report = Some(stored).filter(|it| it.run_id.as_ref() == Some(&run.id));
    let report = report.unwrap_or(Backtest { run_id: Some(run.id.clone()), ..Backtest::default() });
    let pairs = request
        .agents
        .iter()
        .flat_map(|agent| request.strategies.iter().map(move |strategy| (agent, *strategy)));
    let mut session = Session {
        context,
        repo: &repo,
        entrants: pairs.collect(),
        budget: request.budget_usd.map(Money::from_usd),
        report,
    };

    let mut used = 0;
    for found in found.iter().take(wanted * CANDIDATES_TRIED) {
        if used == wanted
            || session.money_left().await?.is_some_and(|left| left <= Money::default())
        {
            break;
        }
        if session.fix(&found.commit.sha).is_none() {
            session.report.fixes.push(PastFix {
                commit: found.commit.clone(),
                skipped: None,
                replays: Vec::new(),
            });
        }
        let is_done = session.fix(&found.commit.sha).is_some_and(|it| {
            it.skipped.is_some()
                || it.replays.len() == request.agents.len() * request.strategies.len()
        });
        if !is_done {
            context
                .advance(
                    RunStatus::Testing,
                    &format!("Replaying {}", short_sha(&found.commit.sha)),
                    job,
                )
                .await?;
            let skipped = Box::pin(session.try_fix(found, &config)).await?;
            session.fix(&found.commit.sha).ok_or(Error::IncompleteJob)?.skipped = skipped;
            session.save().await?;
        }
        used += usize::from(session.fix(&found.commit.sha).is_some_and(|it| it.skipped.is_none()));
    }
    session.save().await?;
    Ok(ended("Replayed", used))
}

fn ended(verb: &str, commits: usize) -> Ending {
    let reason = format!(
        "{verb} {}. The Backlog page has the report, with what the replays cost.",
        counted(commits, "past commit")
    );
    Ending::Completed(RunResult { reason: Some(reason), ..RunResult::default() })
}

struct Session<'a> {
    context: &'a RunContext,
    repo: &'a forq_shared::Repo,
    entrants: Vec<(&'a AgentId, FixStrategy)>,
    budget: Option<Money>,
    report: Backtest,
}

impl Session<'_> {
    fn fix(&mut self, sha: &str) -> Option<&mut PastFix> {
        self.report.fixes.iter_mut().find(|it| it.commit.sha == sha)
    }

    async fn save(&mut self) -> Result<()> {
        self.report.score();
        let put = |stored: &mut Backtest| stored.clone_from(&self.report);
        Ok(self
            .context
            .engine
            .store
            .change_report(&self.repo.id, ActionKind::Backtest, put)
            .await?)
    }

    async fn money_left(&self) -> Result<Option<Money>> {
        let Some(mut left) = self.budget else { return Ok(None) };
        for replay in Vec::from_iter(self.report.fixes.iter().flat_map(|fix| &fix.replays)) {
            left = left - self.context.engine.store.run_spend(&replay.run_id).await?.charged;
        }
        Ok(Some(left))
    }

    /// Gives the reason if the commit cannot be used.
    async fn try_fix(
        &mut self,
        found: &forq_forge::PlainCommit,
        config: &forq_shared::ForqConfig,
    ) -> Result<Option<String>> {
        let (RunContext { engine, log, .. }, repo) = (self.context, self.repo);
        // Its golden has no later commit, and is set up as the repository then was.
        let base = std::sync::Arc::new(
            crate::base::Base::in_mirror(engine.mirror(&repo.id), &found.parent).await?,
        );
        let prepare = async {
            let plan = Plan::new(&base, None, config).await?;
            Ok((engine.golden_aside(&repo.id, base.clone(), &plan.golden, log).await?, plan))
        };
        let (golden, plan) = match prepare.await {
            Err(Error::SetUpFailed { step, ending, .. }) => {
                return Ok(Some(format!("on its parent, the {step} command {ending}")));
            }
            Err(Error::Config(_)) => return Ok(Some("its parent has no test command".to_owned())),
            prepared => prepared?,
        };
        let lab = Lab { engine, repo, golden: &golden, plan: &plan.golden, log };
        let case = Case::prepare(&lab, &found.commit).await?;
        if let Ok(case) = &case {
            let done = self.fix(&found.commit.sha).map_or(0, |it| it.replays.len());
            for entrant in self.entrants.clone().into_iter().skip(done) {
                let (mut plan, left) =
                    (plan.clone(), self.money_left().await?.map_or(f64::MAX, |left| left.usd()));
                let is_short = left < plan.funding.run_usd;
                plan.funding.run_usd = plan.funding.run_usd.min(left);
                let replayed = if left > 0.0 {
                    self.replay(&lab, case, plan, entrant, is_short).await?
                } else {
                    None
                };
                let Some(replay) = replayed else {
                    self.budget = Some(Money::default());
                    break;
                };
                self.fix(&found.commit.sha).ok_or(Error::IncompleteJob)?.replays.push(replay);
                self.save().await?;
            }
        }
        let name = golden.name.clone();
        drop(golden);
        if engine
            .store
            .golden_target(&repo.id)
            .await?
            .and_then(|it| it.healthy)
            .is_none_or(|it| it.name != name)
        {
            engine.sandbox()?.settle().await;
            engine.remove_golden(&repo.id, &name).await?;
        }
        Ok(case.err().map(str::to_owned))
    }
}
