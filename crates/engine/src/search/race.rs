//! Which agent takes each attempt. With one agent, this has nothing to decide.

use std::collections::{BTreeMap, BTreeSet};

use super::policy::{ROOT, Step};

pub struct Race {
    agents: usize,
    /// By attempt: its parent, and its agent's place among the racers.
    entries: BTreeMap<u32, (u32, usize)>,
    /// Those whose model has failed.
    retired: BTreeSet<usize>,
}

impl Race {
    pub fn new(agents: usize) -> Self {
        Self { agents, entries: BTreeMap::new(), retired: BTreeSet::new() }
    }

    /// A child keeps its parent's agent, and a fresh start goes to whoever has had the fewest.
    /// `known` is the agent of an attempt from before a restart.
    pub fn enter(&mut self, step: Step, known: Option<usize>) {
        let fittest = (0..self.agents).min_by_key(|racer| {
            (self.retired.contains(racer), self.children(ROOT, *racer).count())
        });
        let racer = known.or(self.racer_of(step.parent)).or(fittest).unwrap_or_default();
        self.entries.insert(step.attempt, (step.parent, racer));
    }

    pub fn racer_of(&self, attempt: u32) -> Option<usize> {
        self.entries.get(&attempt).map(|(_, racer)| *racer)
    }

    /// How many children its parent had before it, by the same agent.
    pub fn elders(&self, step: Step) -> usize {
        let racer = self.racer_of(step.attempt).unwrap_or_default();
        self.children(step.parent, racer).filter(|other| *other < step.attempt).count()
    }

    pub fn depth(&self, step: Step) -> u32 {
        let parent_of = |attempt: &u32| self.entries.get(attempt).map(|(parent, _)| *parent);
        std::iter::successors(Some(step.parent), parent_of).count() as u32
    }

    pub fn retire(&mut self, attempt: u32) {
        self.retired.extend(self.racer_of(attempt));
    }

    pub fn all_have_retired(&self) -> bool {
        self.retired.len() >= self.agents
    }

    fn children(&self, parent: u32, racer: usize) -> impl Iterator<Item = u32> {
        let own = self.entries.iter().filter(move |(_, entry)| **entry == (parent, racer));
        own.map(|(attempt, _)| *attempt)
    }
}
