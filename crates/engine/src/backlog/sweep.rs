//! Reruns every saved reproduction on the tip of the branch, and finds out why one has turned.

use std::sync::Arc;

use chrono::Utc;
use forq_shared::ReproductionState::{Fixed, Flaky, Regressed, Reproduces, Stale};
use forq_shared::{
    IssueDetail, IssueState, Repo, RunResult, RunStatus, TriageSuggestedAction, TriageVerdict,
    counted, short_sha,
};
use forq_store::{Finding, KeptReproduction};
use futures::{StreamExt, TryStreamExt, stream};

use super::bisect::bisect;
use super::keep::is_written_from;
use super::{Builds, Built, Probe, Sight};
use crate::github::inert::inert;
use crate::golden::{Golden, Lab};
use crate::plan::{GoldenPlan, Plan};
use crate::run::{Ending, Job, RunContext};
use crate::{Error, Result};

/// How often a result that has turned must repeat, on either side. One that has flaked needs more.
const REPEATS: usize = 2;
const REPEATS_IF_FLAKY: usize = 8;
const TESTS_NAMED: usize = 5;

impl RunContext {
    /// The golden at the tip of its branch, for a run that needs no agent.
    pub(crate) async fn golden_at_tip(&self, job: &Job) -> Result<(Repo, GoldenPlan, Arc<Golden>)> {
        let Self { engine, run, log, .. } = self;
        self.advance(RunStatus::Triaging, "Finding the tip of the branch", job).await?;
        let repo = engine.repo(&run.repo_id).await?;
        engine.forge(&repo).refresh().await?;
        let (base, plan) = match engine.plan_at_tip(&repo).await {
            Ok(Plan { base_commit, golden, .. }) => {
                (engine.base(&repo.id, engine.forge(&repo).as_ref(), &base_commit).await?, golden)
            }
            // `forq fix` may have been given its test command.
            Err(error @ Error::Config(forq_config::ConfigError::NoTestCommand)) => {
                let recipe = engine.store.golden_target(&repo.id).await?.ok_or(error)?.recipe;
                let plan = GoldenPlan {
                    branch: Some(repo.default_branch.clone()),
                    recipe,
                    installs_from_manifests: false,
                    app: None,
                };
                (engine.base_at_tip(&repo, &repo.default_branch).await?, plan)
            }
            Err(error) => return Err(error),
        };
        self.advance(RunStatus::Provisioning, "Preparing the golden", job).await?;
        let golden = engine.golden(&repo.id, base, &plan, log).await?;
        Ok((repo, plan, golden))
    }
}

/// Whoever asks for a sweep while one runs gets that one, so it must not end on an older commit.
pub async fn sweep(context: &RunContext, job: &Job) -> Result<Ending> {
    let (engine, mut result) = (&context.engine, Box::pin(sweep_once(context, job)).await?);
    let repo = engine.repo(&context.run.repo_id).await?;
    if engine.plan_at_tip(&repo).await.is_ok_and(|plan| Some(plan.base_commit) != result.commit) {
        result = Box::pin(sweep_once(context, job)).await?;
    }
    Ok(Ending::Completed(result))
}

async fn sweep_once(context: &RunContext, job: &Job) -> Result<RunResult> {
    let RunContext { engine, log, .. } = context;
    let (repo, plan, golden) = &context.golden_at_tip(job).await?;
    let (lab, all) = (
        Lab { engine, repo, golden, plan, log },
        engine.store.reproductions(&repo.id, None).await?,
    );
    context
        .advance(
            RunStatus::Testing,
            &format!("Running {}", counted(all.len(), "reproduction")),
            job,
        )
        .await?;
    let sweep = Sweep { tip: lab.warmed().await?, lab, older: Builds::default() };
    let each = Vec::from_iter(all.iter().map(|kept| sweep.rerun(kept)));
    let states: Vec<_> = stream::iter(each).buffer_unordered(lab.width()).try_collect().await?;

    let count = |state| {
        Some(states.iter().filter(|it| **it == Some(state)).count()).filter(|count| *count > 0)
    };
    let counts = [Reproduces, Fixed, Regressed, Flaky, Stale]
        .map(|state| count(state).map(|count| format!("{state}: {count}")));
    let counts = Vec::from_iter(counts.into_iter().flatten()).join(", ");
    let reason = if counts.is_empty() {
        "No reproduction is saved.".to_owned()
    } else {
        format!("At {}, {counts}.", short_sha(&sweep.tip.commit))
    };
    Ok(RunResult { commit: Some(sweep.tip.commit), reason: Some(reason), ..RunResult::default() })
}

impl Lab<'_> {
    /// Each fork would otherwise compile the repository's Python anew.
    async fn warmed(&self) -> Result<Built> {
        if self.golden.base.language() != Some("Python") {
            return Ok(self.base());
        }
        let mut fork = self.golden.snapshot.fork().await?;
        fork.capture(forq_sandbox::Command::shell(
            "git ls-files '*.py' | python3 -I -m compileall -qq -i -",
        ))
        .await?;
        Ok(Built { snapshot: fork.seal().await?, ..self.base() })
    }
}

struct Sweep<'a> {
    lab: Lab<'a>,
    tip: Built,
    older: Builds,
}

impl Sweep<'_> {
    async fn rerun(
        &self,
        kept: &KeptReproduction,
    ) -> Result<Option<forq_shared::ReproductionState>> {
        let Lab { engine, repo, log, .. } = self.lab;
        let last = Finding {
            detail: None,
            checked_commit: self.tip.commit.clone(),
            checked_at: Utc::now(),
            ..kept.finding.clone()
        };
        let found = match self.lab.probe(&kept.frozen).await? {
            Some(probe) => {
                match self.examine(&probe, self.on_this_history(last.clone(), kept).await).await {
                    Err(fault @ Error::Workspace { .. }) => doubt(last, Stale, fault.to_string()),
                    examined => examined?,
                }
            }
            None => doubt(last, Stale, "the commit that it was written on is gone".to_owned()),
        };
        // One that has only ever passed is kept only if it did fail once.
        let found =
            Some(found).filter(|it| kept.finding.state.is_some() || it.state == Some(Fixed));
        let state = found.as_ref().and_then(|it| it.state);
        let mut proposal = None;
        if let Some(found) = found
            .as_ref()
            .filter(|it| (state, &it.range) != (kept.finding.state, &kept.finding.range))
        {
            let cause = found
                .detail
                .clone()
                .or(found.range.as_ref().map(|range| format!("by {range}")))
                .unwrap_or_default();
            log.info(format!("#{} is now {}: {cause}", kept.issue, state.unwrap_or(Stale))).await;
            let is_same_and_open = |it: IssueDetail| {
                it.item.state == IssueState::Open && is_written_from(&kept.frozen, &it)
            };
            let is_open =
                engine.store.issue(&repo.id, kept.issue).await?.is_some_and(is_same_and_open);
            proposal = (is_open && state == Some(Fixed)).then(|| closing(kept, found));
        }
        engine.store.put_finding(&repo.id, kept, found.as_ref(), proposal).await?;
        Ok(state)
    }

    /// A commit that was amended or pushed away must not be named. For a fix, the search starts again.
    async fn on_this_history(&self, last: Finding, kept: &KeptReproduction) -> Finding {
        let mirror = &self.lab.golden.base.mirror;
        match &last.range {
            Some(range) if !mirror.descends(&self.tip.commit, &range.last.sha).await => {
                match last.was_green {
                    true => Finding {
                        seen_at: kept.frozen.base_commit.clone(),
                        was_green: false,
                        was_ever_fixed: false,
                        range: None,
                        ..last
                    },
                    false => Finding { range: None, ..last },
                }
            }
            _ => last,
        }
    }

    async fn examine(&self, probe: &Probe, last: Finding) -> Result<Finding> {
        let (lab, tip, mirror) = (&self.lab, &self.tip, &self.lab.golden.base.mirror);
        let (now, before) =
            (lab.see(probe, tip).await?, if last.was_green { Sight::Green } else { Sight::Red });
        let repeats = match &now {
            Sight::Unrunnable(why) => return Ok(doubt(last, Stale, why.clone())),
            _ if last.state == Some(Flaky) => REPEATS_IF_FLAKY,
            _ if now == before => 0,
            _ => REPEATS,
        };
        let both_ways = |commit| format!("it has both passed and failed on {}", short_sha(commit));
        if !lab.always(&now, repeats, probe, tip).await? {
            return Ok(doubt(last, Flaky, both_ways(&tip.commit)));
        }
        if now == before {
            return Ok(settled(last, &now));
        }

        // The branch may have been rewritten, or the reproduction written on another.
        let Ok(older) = mirror.merge_base(&last.seen_at, &tip.commit).await else {
            return Ok(doubt(
                last,
                Stale,
                "the branch shares no commit with the one that it ran on".to_owned(),
            ));
        };
        let was_seen_there = older == last.seen_at && last.state.is_some();
        let again = match self.older.get(&older, lab.build(&older)).await? {
            Ok(built) if lab.always(&before, repeats, probe, &built).await? => before.clone(),
            Ok(built) => Some(lab.see(probe, &built).await?)
                .filter(|it| *it != before)
                .unwrap_or(now.clone()),
            Err(fault) => Sight::Unrunnable(fault.to_string()),
        };
        if was_seen_there && again == now && matches!(last.state, Some(Flaky | Stale)) {
            return Ok(doubt(
                last,
                Stale,
                format!("it no longer gives its old result on {}", short_sha(&older)),
            ));
        } else if was_seen_there && again == now {
            return Ok(doubt(last, Flaky, both_ways(&older)));
        } else if !was_seen_there && again != before {
            return Ok(doubt(
                last,
                Stale,
                "its last result was on a commit that this branch does not have".to_owned(),
            ));
        }
        let has_turned = |commit: String| {
            let now = &now;
            async move {
                let Ok(built) = self.older.get(&commit, lab.build(&commit)).await? else {
                    return Ok(None);
                };
                let sight = lab.see(probe, &built).await?;
                let is_firm = !matches!(sight, Sight::Unrunnable(_))
                    && lab.always(&sight, 1, probe, &built).await?;
                Ok(is_firm.then_some(sight == *now))
            }
        };
        let range = bisect(mirror, (&older, &tip.commit), has_turned).await?;
        Ok(settled(Finding { range, ..last }, &now))
    }
}

fn doubt(last: Finding, state: forq_shared::ReproductionState, why: String) -> Finding {
    Finding { state: Some(state), detail: Some(why), ..last }
}

fn settled(last: Finding, now: &Sight) -> Finding {
    let was_green = *now == Sight::Green;
    let state = match (was_green, last.was_ever_fixed) {
        (true, _) => Fixed,
        (false, true) => Regressed,
        (false, false) => Reproduces,
    };
    let (seen_at, was_ever_fixed) = (last.checked_commit.clone(), last.was_ever_fixed || was_green);
    Finding { state: Some(state), seen_at, was_green, was_ever_fixed, ..last }
}

fn closing(kept: &KeptReproduction, found: &Finding) -> TriageVerdict {
    let cause = found
        .range
        .as_ref()
        .map(|range| format!(" by {}", inert(&range.to_string())))
        .unwrap_or_default();
    let tests = kept
        .frozen
        .tests
        .iter()
        .take(TESTS_NAMED)
        .map(|test| format!("\n- `{}`", inert(test).replace(['`', '\n'], " ")));
    let evidence = format!(
        "Its reproduction fails before that, and passes on {}.",
        short_sha(&found.checked_commit)
    );
    TriageVerdict {
        act: false,
        confidence: None,
        reason: "A sweep found that it is fixed.".to_owned(),
        suggested_action: TriageSuggestedAction::Close,
        labels: Vec::new(),
        duplicate_of: None,
        comment: Some(format!("This was fixed{cause}. {evidence}{}", String::from_iter(tests))),
        worth: 0,
        model: None,
        similar: Vec::new(),
    }
}
