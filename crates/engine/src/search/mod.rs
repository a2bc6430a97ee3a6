//! The fix stage: a best-first search over forks. `single-shot` is a search with one attempt.

mod angles;
mod attempt;
mod policy;
mod race;

use std::collections::BTreeMap;
use std::sync::Arc;

use forq_shared::{NodeId, Outcome, RunResult, TreeNode, TreeNodeStatus};
use futures::StreamExt;
use futures::stream::FuturesUnordered;

pub use attempt::{Assignment, Attempt};

use crate::proof::Red;
use crate::run::{Job, Stages};
use crate::{Error, Result};
use attempt::{Attempts, Progress};
use policy::{Policy, ROOT, Score, Step};
use race::Race;

pub enum Found {
    /// With the hash of the tree that was proven.
    Proof(RunResult, String),
    Best(RunResult),
    /// The model or forq itself failed before the search could end.
    CutShort(RunResult, Error),
}

struct Search {
    policy: Policy,
    race: Race,
    finished: BTreeMap<u32, Arc<Attempt>>,
}

/// The first proof wins: returning drops the other attempts, which destroys their forks.
pub async fn search(stages: &Stages<'_>, red: &Red, job: &Job) -> Result<Found> {
    let (width, max_attempts) = stages.search_size(job);
    let root = Score {
        reproduction_passes: false,
        failing_tests: red.failing_tests(stages.golden),
        changed_lines: 0,
    };
    let mut search = Search {
        policy: Policy::new(root, width, max_attempts).opening_with(stages.racers.len()),
        race: Race::new(stages.racers.len()),
        finished: BTreeMap::new(),
    };
    let attempts = Attempts::new(stages, red, job);
    let mut running = FuturesUnordered::new();

    for (step, node, progress) in stored_attempts(stages).await? {
        search.policy.adopt(step);
        let agent = node.node.agent.as_ref();
        search.race.enter(step, stages.racers.iter().position(|racer| Some(racer) == agent));
        match node.result.filter(|_| node.node.status == TreeNodeStatus::Failing) {
            Some(result) => search.take(Attempt {
                number: step.attempt,
                progress,
                result,
                fork: None,
                conversation: None,
                model_failure: None,
            }),
            None => running.push(attempts.run(search.assign(step), progress)),
        }
    }
    loop {
        if stages.purse.exhausted().is_some() {
            search.policy.stop();
        }
        for step in search.policy.start_more() {
            search.race.enter(step, None);
            // A run that continues another may bring its patch along, to be verified.
            let given = job.patch.clone().filter(|_| step.attempt == 1);
            let progress = given.map(|patch| Progress {
                patch: Some(patch),
                summary: job.summary.clone(),
                agent: job.agent.clone(),
                model: job.model.clone(),
                ..Progress::default()
            });
            running.push(attempts.run(search.assign(step), progress.unwrap_or_default()));
        }
        let finished = match running.next().await.transpose() {
            Err(error @ (Error::WaitsForBudget | Error::Store(_))) => return Err(error),
            Err(error) => return Ok(Found::CutShort(search.best(), error)),
            Ok(finished) => finished,
        };
        match finished {
            Some(Attempt {
                progress: Progress { proven_tree: Some(tree), .. }, result, ..
            }) => return Ok(Found::Proof(result, tree)),
            Some(attempt) => search.take(attempt),
            None => return Ok(search.into_best()),
        }
    }
}

impl Search {
    fn assign(&self, step: Step) -> Assignment {
        Assignment {
            attempt: step.attempt,
            depth: self.race.depth(step),
            angle: angles::angle(step.parent == ROOT, self.race.elders(step)),
            racer: self.race.racer_of(step.attempt).unwrap_or_default(),
            parent: self.finished.get(&step.parent).cloned(),
            earlier: self.finished.values().cloned().collect(),
        }
    }

    fn take(&mut self, attempt: Attempt) {
        // One that waits only for approval is done; a fresh start may still need none.
        let can_go_on = attempt.result.test_edits.is_none() && attempt.model_failure.is_none();
        self.policy.finish(attempt.number, attempt.progress.score.filter(|_| can_go_on));
        if attempt.model_failure.is_some() {
            self.race.retire(attempt.number);
        }
        if attempt.result.question.is_some() || self.race.all_have_retired() {
            self.policy.stop();
        }
        self.finished.insert(attempt.number, Arc::new(attempt));
    }

    fn best(&self) -> RunResult {
        let merit = |attempt: &&Arc<Attempt>| {
            let Attempt { number, progress, result, .. } = attempt.as_ref();
            (
                result.test_edits.is_some(),
                progress.score.map(Score::rank),
                std::cmp::Reverse(*number),
            )
        };
        let best = self.finished.values().max_by_key(merit);
        best.map(|best| best.result.clone()).unwrap_or_default()
    }

    fn into_best(self) -> Found {
        let result = self.best();
        let question = self.finished.values().find_map(|attempt| attempt.result.question.clone());
        let failure = self.finished.values().find_map(|attempt| attempt.model_failure.clone());
        match (question, failure.filter(|_| self.race.all_have_retired())) {
            _ if result.test_edits.is_some() => Found::Best(result),
            (Some(question), _) => Found::Best(RunResult {
                outcome: Some(Outcome::Question),
                question: Some(question),
                ..result
            }),
            (None, Some(failure)) => Found::CutShort(result, Error::ModelFailed(failure)),
            (None, None) => Found::Best(result),
        }
    }
}

/// What an earlier worker of this run left, in the order of the attempts.
async fn stored_attempts(
    stages: &Stages<'_>,
) -> Result<Vec<(Step, forq_shared::NodeDetail, Progress)>> {
    let (store, run) = (&stages.context.engine.store, &stages.context.run.id);
    let nodes = store.nodes(run).await?;
    let attempt_of =
        |id: &NodeId| nodes.iter().find(|node| node.id == *id).map(|node| node.attempt);
    let mut stored = Vec::new();
    for TreeNode { id, parent_id, attempt, .. } in nodes.iter().filter(|node| node.attempt != ROOT)
    {
        // Attempts that start together are stored in any order, so a crash can leave a gap.
        if *attempt as usize != stored.len() + 1 {
            break;
        }
        let step = Step {
            attempt: *attempt,
            parent: parent_id.as_ref().and_then(attempt_of).unwrap_or(ROOT),
        };
        let (detail, progress) = (store.node(run, id).await?, store.node_state(run, id).await?);
        let (detail, progress) = detail.zip(progress).ok_or(Error::IncompleteJob)?;
        stored.push((step, detail, progress));
    }
    Ok(stored)
}
