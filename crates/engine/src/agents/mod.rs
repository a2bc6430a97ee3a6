//! The coding agents on this machine: which can run, on which model, and how one is run in a fork.

mod checks;
mod launch;
mod trial;

use std::sync::Arc;

use forq_runtimes::{Registry, Runtime};
use forq_shared::{AgentId, MAX_RACING_AGENTS, ModelApi};

pub use launch::{Brief, Turn};

use crate::model::{Model, Offer};
use crate::run::Tariff;
use crate::{Engine, Error, Result};

/// An agent that has all it needs to run.
pub struct Agent<'a> {
    pub runtime: Arc<Runtime>,
    /// A whole path, so that a repository cannot put a program of its own in the agent's place.
    program: String,
    model: Option<(&'a Offer, ModelApi)>,
}

impl Agent<'_> {
    pub fn tariff(&self) -> Tariff {
        self.model.map(|(offer, _)| offer.tariff.clone()).unwrap_or_default()
    }
}

impl Engine {
    /// Read anew each time, so that a new manifest needs no restart.
    pub(crate) fn runtimes(&self) -> Registry {
        Registry::load(self.settings.coven_home.as_deref())
    }

    pub(crate) fn ready_agent<'a>(&self, id: &AgentId, model: &'a Model) -> Result<Agent<'a>> {
        self.make_ready(self.runtimes().get(id)?, model)
    }

    /// Each agent of a race, once. There is at least one.
    pub(crate) fn ready_racers<'a>(
        &self,
        ids: &AgentId,
        model: &'a Model,
    ) -> Result<Vec<Agent<'a>>> {
        if !(1..=MAX_RACING_AGENTS).contains(&ids.racers().count()) {
            return Err(Error::BadRequest(format!("name 1 to {MAX_RACING_AGENTS} agents")));
        }
        let mut racers = Vec::<Agent>::new();
        for id in ids.racers() {
            let agent = self.ready_agent(&id, model)?;
            if racers.iter().all(|other| other.runtime.name() != agent.runtime.name()) {
                racers.push(agent);
            }
        }
        Ok(racers)
    }

    pub(crate) fn make_ready<'a>(
        &self,
        runtime: Arc<Runtime>,
        model: &'a Model,
    ) -> Result<Agent<'a>> {
        let program = self.program_of(&runtime)?;
        let model = match model.serving(&runtime.apis()) {
            Err(no_model) if runtime.needs_model() => return Err(no_model.into()),
            served => served.ok(),
        };
        Ok(Agent { runtime, program, model })
    }

    pub(crate) fn program_of(&self, runtime: &Runtime) -> Result<String> {
        let executable = runtime.executable().to_owned();
        if runtime.is_forq() {
            return Ok(executable);
        }
        if self.uses_boxd() {
            return Ok(forq_sandbox::boxd::program_path(&executable));
        }
        let found = forq_sandbox::local::find_program(&self.settings.env, &executable);
        found.map(|path| path.display().to_string()).ok_or_else(|| Error::AgentMissing {
            id: runtime.id().clone(),
            executable,
            hint: runtime.install_hint().to_owned(),
        })
    }
}
