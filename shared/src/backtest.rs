//! A repository's own past fixes, replayed by agents.

use serde::{Deserialize, Serialize};

use crate::{AgentId, Commit, FixStrategy, RunId, usd};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct BacktestRequest {
    /// Each tries every fix with each strategy. By default, forq.yml's.
    pub agents: Vec<AgentId>,
    pub strategies: Vec<FixStrategy>,
    /// How many fixes, the latest first.
    pub limit: Option<u32>,
    /// For all of it.
    pub budget_usd: Option<f64>,
    /// Only lists the commits that changed both tests and source.
    pub dry_run: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Backtest {
    pub run_id: Option<RunId>,
    pub fixes: Vec<PastFix>,
    pub scores: Vec<BacktestScore>,
    /// What a dry run has listed since.
    pub candidates: Vec<Commit>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PastFix {
    #[serde(flatten)]
    pub commit: Commit,
    /// Why it cannot judge an agent.
    pub skipped: Option<String>,
    pub replays: Vec<Replay>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    pub run_id: RunId,
    pub agent: AgentId,
    pub strategy: FixStrategy,
    /// By forq, with the agent's own tests.
    pub is_proven: bool,
    /// By the real fix's tests.
    pub is_solved: bool,
    pub seconds: f64,
    pub cost_usd: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BacktestScore {
    pub agent: AgentId,
    pub strategy: FixStrategy,
    pub tried: u32,
    pub solved: u32,
    pub proven: u32,
    /// Proven, and not solved.
    pub false_proofs: u32,
    pub solve_rate: f64,
    /// Of the proofs.
    pub false_proof_rate: Option<f64>,
    /// These two are of all tries, over those that were solved.
    pub seconds_per_fix: Option<f64>,
    pub cost_per_fix_usd: Option<f64>,
}

impl BacktestScore {
    pub const HEADINGS: [&str; 6] =
        ["Agent", "Strategy", "Solved", "False proofs", "Time per fix", "Cost per fix"];

    fn of(first: &Replay, all: &[&Replay]) -> Self {
        let alike = Vec::from_iter(
            all.iter().filter(|it| (&it.agent, it.strategy) == (&first.agent, first.strategy)),
        );
        let count = |which: fn(&Replay) -> bool| alike.iter().filter(|it| which(it)).count() as u32;
        let (tried, solved, proven) =
            (count(|_| true), count(|it| it.is_solved), count(|it| it.is_proven));
        let false_proofs = count(|it| it.is_proven && !it.is_solved);
        let over = |sum: f64, count: u32| (count > 0).then(|| sum / f64::from(count));
        Self {
            agent: first.agent.clone(),
            strategy: first.strategy,
            tried,
            solved,
            proven,
            false_proofs,
            solve_rate: over(solved.into(), tried).unwrap_or(0.0),
            false_proof_rate: over(false_proofs.into(), proven),
            seconds_per_fix: over(alike.iter().map(|it| it.seconds).sum(), solved),
            cost_per_fix_usd: alike
                .iter()
                .map(|it| it.cost_usd)
                .sum::<Option<f64>>()
                .and_then(|sum| over(sum, solved)),
        }
    }

    pub fn cells(&self) -> [String; 6] {
        let none = || "-".to_owned();
        let share = |part, whole, rate: f64| format!("{part} of {whole} ({:.0}%)", rate * 100.0);
        [
            self.agent.to_string(),
            self.strategy.to_string(),
            share(self.solved, self.tried, self.solve_rate),
            self.false_proof_rate
                .map_or_else(none, |rate| share(self.false_proofs, self.proven, rate)),
            self.seconds_per_fix.map_or_else(none, |seconds| format!("{seconds:.0} s")),
            self.cost_per_fix_usd.map_or_else(none, usd),
        ]
    }
}

impl Backtest {
    pub fn score(&mut self) {
        let all = Vec::from_iter(self.fixes.iter().flat_map(|fix| &fix.replays));
        self.scores.clear();
        for replay in &all {
            if !self
                .scores
                .iter()
                .any(|it| (&it.agent, it.strategy) == (&replay.agent, replay.strategy))
            {
                self.scores.push(BacktestScore::of(replay, &all));
            }
        }
    }
}

impl PastFix {
    pub fn account(&self) -> String {
        let solved = self.replays.iter().filter(|it| it.is_solved).count();
        match (&self.skipped, self.replays.len()) {
            (Some(why), _) => format!("skipped: {why}"),
            (None, 0) => "not replayed".to_owned(),
            (None, tries) => format!("solved by {solved} of {tries}"),
        }
    }
}
