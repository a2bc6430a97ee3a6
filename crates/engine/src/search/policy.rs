//! Which node to fork next. Pure: it sees only scores.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

/// The node that holds the reproduction. Attempts count from 1.
pub const ROOT: u32 = 0;

/// What forq measured of a tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub reproduction_passes: bool,
    /// Tests that have to pass and do not, the reproduction's among them.
    pub failing_tests: u32,
    pub changed_lines: u32,
}

impl Score {
    /// Higher is better.
    pub fn rank(self) -> impl Ord {
        (self.reproduction_passes, Reverse(self.failing_tests), Reverse(self.changed_lines))
    }

    /// A smaller diff alone is no progress.
    fn improves_on(self, other: Self) -> bool {
        Self { changed_lines: 0, ..self }.rank() > Self { changed_lines: 0, ..other }.rank()
    }

    /// For people: between 0 and 1, and in the order of [`rank`](Self::rank).
    pub fn value(self) -> f64 {
        let size = f64::from(self.changed_lines) / (f64::from(self.changed_lines) + 100.0);
        let closeness = 0.45 / (1.0 + f64::from(self.failing_tests) + size);
        closeness + if self.reproduction_passes { 0.5 } else { 0.0 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub attempt: u32,
    pub parent: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    /// Without a score, it left nothing to build on.
    Finished(Option<Score>),
}

pub struct Policy {
    width: usize,
    first_width: usize,
    max_attempts: usize,
    root: Score,
    attempts: Vec<(Step, State)>,
}

impl Policy {
    pub fn new(root: Score, width: u32, max_attempts: u32) -> Self {
        Self {
            width: width.max(1) as usize,
            first_width: 1,
            max_attempts: max_attempts as usize,
            root,
            attempts: Vec::new(),
        }
    }

    /// Agents that race start together, as far as the width allows.
    pub fn opening_with(self, attempts: usize) -> Self {
        Self { first_width: attempts.clamp(1, self.width), ..self }
    }

    /// The attempts to start now. They count as running.
    pub fn start_more(&mut self) -> Vec<Step> {
        let running = self.attempts.iter().filter(|(_, state)| *state == State::Running).count();
        // Most issues need one attempt, so only a failure widens the search.
        let width = if running == self.attempts.len() { self.first_width } else { self.width };
        let free = width
            .saturating_sub(running)
            .min(self.max_attempts.saturating_sub(self.attempts.len()));
        let mut started = Vec::new();
        for _ in 0..free {
            // A fresh start waits for the attempts in flight: one of them may be worth continuing.
            let Some(parent) = self.most_promising().or((running == 0).then_some(ROOT)) else {
                break;
            };
            let step = Step { attempt: self.attempts.len() as u32 + 1, parent };
            self.adopt(step);
            started.push(step);
        }
        started
    }

    /// Takes note of an attempt that was started before a restart.
    pub fn adopt(&mut self, step: Step) {
        self.attempts.push((step, State::Running));
    }

    pub fn finish(&mut self, attempt: u32, score: Option<Score>) {
        for (_, state) in self.attempts.iter_mut().filter(|(step, _)| step.attempt == attempt) {
            *state = State::Finished(score);
        }
    }

    /// Starts no further attempt.
    pub fn stop(&mut self) {
        self.max_attempts = 0;
    }

    /// The best node that made progress and has room for another child. It gets one fewer than the
    /// width, so that no round rests on one idea alone.
    fn most_promising(&self) -> Option<u32> {
        let children =
            |parent| self.attempts.iter().filter(|(step, _)| step.parent == parent).count();
        let candidates = self.attempts.iter().filter_map(|(step, _)| {
            let score = self.score_of(step.attempt)?;
            let is_open = score.improves_on(self.score_of(step.parent)?)
                && children(step.attempt) < (self.width - 1).max(1);
            is_open.then(|| (score.rank(), Reverse(step.attempt)))
        });
        candidates.max().map(|(_, Reverse(attempt))| attempt)
    }

    fn score_of(&self, attempt: u32) -> Option<Score> {
        match self.attempts.iter().find(|(step, _)| step.attempt == attempt) {
            Some((_, State::Finished(score))) => *score,
            Some((_, State::Running)) => None,
            None => Some(self.root),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn score(reproduction_passes: bool, failing_tests: u32) -> Score {
        Score { reproduction_passes, failing_tests, changed_lines: 3 }
    }

    fn parents(policy: &mut Policy) -> Vec<u32> {
        policy.start_more().iter().map(|step| step.parent).collect()
    }

    #[test]
    fn one_attempt_goes_first_then_the_search_widens_and_follows_progress() {
        let mut policy = Policy::new(score(false, 1), 3, 8);
        assert_eq!((parents(&mut policy), parents(&mut policy)), (vec![ROOT], vec![]));
        policy.finish(1, Some(score(false, 1)));
        assert_eq!(parents(&mut policy), [ROOT; 3]);
        policy.finish(3, None);
        assert_eq!(parents(&mut policy), [0; 0]);
        policy.finish(2, Some(score(true, 4)));
        assert_eq!(parents(&mut policy), [2, 2]);
        policy.finish(5, Some(score(true, 2)));
        policy.finish(4, Some(score(true, 3)));
        policy.finish(6, Some(score(true, 4)));
        assert_eq!(parents(&mut policy), [5, 5]);
    }

    fn any_score() -> impl Strategy<Value = Score> {
        (any::<bool>(), 0..4_u32, 0..500_u32).prop_map(|(passes, failing, changed_lines)| Score {
            changed_lines,
            ..score(passes, failing)
        })
    }

    proptest! {
        #[test]
        fn a_search_keeps_its_limits_and_uses_all_its_attempts(
            width in 1..5_u32,
            max_attempts in 1..20_u32,
            endings in prop::collection::vec((any::<prop::sample::Index>(), prop::option::of(any_score())), 20),
        ) {
            let mut policy = Policy::new(score(false, 2), width, max_attempts);
            let (mut running, mut scores) = (policy.start_more(), std::collections::HashMap::from([(ROOT, Some(score(false, 2)))]));
            for (which, ending) in endings {
                prop_assert!(running.len() <= width as usize);
                prop_assert!(running.iter().all(|step| scores[&step.parent].is_some()));
                if running.is_empty() {
                    break;
                }
                let step = running.remove(which.index(running.len()));
                scores.insert(step.attempt, ending);
                policy.finish(step.attempt, ending);
                running.extend(policy.start_more());
            }
            prop_assert_eq!(scores.len(), max_attempts as usize + 1);
        }

        #[test]
        fn the_shown_score_agrees_with_the_ranking(one in any_score(), other in any_score()) {
            prop_assert_eq!(one.value().total_cmp(&other.value()), one.rank().cmp(&other.rank()));
            prop_assert!((0.0..1.0).contains(&one.value()));
        }
    }
}
