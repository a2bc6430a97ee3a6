//! The proof: red before and green after, measured in forks that no agent has touched.

mod commands;
mod flaky;
mod green;
mod judge;
mod objections;
mod red;
mod replay;
mod shortfall;

use std::sync::Arc;

use forq_forge::{Edits, Revision};
use forq_sandbox::Snapshot;
use forq_shared::{CommandResult, LogSource};

pub use commands::{Commands, TestRun, ending};
pub use flaky::Flakiness;
pub use green::{Standing, Verdict};
pub use red::{NotRed, Red};
pub use shortfall::Shortfall;

use crate::golden::Golden;
use crate::log::Log;
use crate::network::Network;
use crate::patch::Role;
use crate::{Engine, Result, workspace};

pub const REPRO_SCRIPT: &str = ".forq/repro.sh";

#[derive(Clone, Copy)]
pub struct Prover<'a> {
    pub engine: &'a Engine,
    pub golden: &'a Golden,
    pub log: &'a Log,
}

/// A tree, checked out and built in a clean fork. Each measurement gets its own fork of it, so
/// none can leave anything for another.
struct Prepared {
    revision: Revision,
    snapshot: Arc<dyn Snapshot>,
    /// The step that failed, `install` or `build`.
    failure: Option<(&'static str, CommandResult)>,
}

impl Prover<'_> {
    fn commands(&self) -> Commands<'_> {
        Commands { settings: &self.engine.settings, recipe: &self.golden.recipe, log: self.log }
    }

    async fn prepare(
        &self,
        edits: &Edits,
        script: &str,
        reinstall: bool,
        shown: Option<LogSource>,
    ) -> Result<Prepared> {
        let Golden { base, recipe, snapshot, repo_id, .. } = self.golden;
        let mut fork = snapshot.fork().await?;
        let revision = base.commit_edits(edits).await?;
        workspace::check_out(fork.as_mut(), base, &base.commit, &revision.commit).await?;

        if recipe.build.is_some() && edits.values().any(Option::is_none) {
            workspace::remove_build_output(fork.as_mut()).await?;
        }

        let paths = edits.keys().map(|path| path.text().into_owned());
        let sources = Vec::from_iter(paths.filter(|path| self.golden.roles.of(path) != Role::Test));
        let reinstall = reinstall || base.install_builds_from(recipe, &sources).await?;

        let mut failure = None;
        if let Some(install) = recipe.install.as_deref().filter(|_| reinstall) {
            let network = Network::only(
                self.engine.store.egress_hosts(repo_id).await?,
                &self.engine.settings,
            );
            let result = self.commands().set_up(fork.as_mut(), install, &network, shown).await?;
            failure = (!result.passed()).then_some(("install", result));
        }
        if let Some(build) = recipe.build.as_deref().filter(|_| failure.is_none()) {
            let result = self
                .commands()
                .set_up(fork.as_mut(), build, &Network::closed(&self.engine.settings), shown)
                .await?;
            failure = (!result.passed()).then_some(("build", result));
        }
        fork.write(REPRO_SCRIPT, script.into()).await?;
        Ok(Prepared { revision, snapshot: fork.seal().await?, failure })
    }
}
