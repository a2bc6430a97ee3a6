//! Forks of a golden at other commits. Such a commit may be a stranger's, so the commands are the
//! golden's, and an install reaches only hosts that a golden has reached.

use forq_sandbox::Fork;
use forq_shared::{LogSource, Repo};

use super::Golden;
use super::build::step_failed;
use crate::base::Base;
use crate::log::Log;
use crate::network::Network;
use crate::plan::GoldenPlan;
use crate::proof::Commands;
use crate::{Engine, Result, workspace};

/// A golden, and what it takes to try other code on it.
#[derive(Clone, Copy)]
pub struct Lab<'a> {
    pub engine: &'a Engine,
    pub repo: &'a Repo,
    pub golden: &'a Golden,
    pub plan: &'a GoldenPlan,
    pub log: &'a Log,
}

impl Lab<'_> {
    pub fn commands(&self) -> Commands<'_> {
        Commands { settings: &self.engine.settings, recipe: &self.golden.recipe, log: self.log }
    }

    /// Installed and built. The commit must be in the mirror.
    pub async fn fork_at(&self, commit: &str, shown: Option<LogSource>) -> Result<Box<dyn Fork>> {
        let Self { engine, repo, golden: Golden { base, recipe, snapshot, .. }, plan, log } = *self;
        let (mut fork, changes) =
            (snapshot.fork().await?, base.mirror.changes_between(&base.commit, commit).await?);
        if changes.is_empty() {
            return Ok(fork);
        }
        if recipe.build.is_some() && changes.iter().any(|(_, now)| now.is_none()) {
            workspace::remove_build_output(fork.as_mut()).await?;
        }
        let head = Base::in_mirror(base.mirror.clone(), commit).await?;
        workspace::advance(fork.as_mut(), &head, &base.commit, "trial").await?;
        let known_hosts =
            Network::only(engine.store.egress_hosts(&repo.id).await?, &engine.settings);
        let remotes = (&known_hosts, repo.html_url.as_deref());
        workspace::attach(fork.as_mut(), &head, engine.forge(repo).as_ref(), remotes, log).await?;
        let needs_install = base.needs_new_install(plan, &changes).await?;
        let install = recipe.install.as_ref().filter(|_| needs_install);
        let steps = [
            (("install", "golden.install"), install, known_hosts.clone()),
            (("build", "golden.build"), recipe.build.as_ref(), Network::closed(&engine.settings)),
        ];
        for (names, command, network) in steps {
            let Some(command) = command else { continue };
            let result = self.commands().set_up(fork.as_mut(), command, &network, shown).await?;
            if !result.passed() {
                return Err(step_failed(names, command, &result));
            }
        }
        Ok(fork)
    }
}
