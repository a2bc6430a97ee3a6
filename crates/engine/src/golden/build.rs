//! Builds one generation of a golden: from the last one where that is sound, or else from nothing.

use std::sync::Arc;
use std::time::Duration;

use forq_sandbox::{Fork, Snapshot};
use forq_shared::{CommandResult, LogSource, Recipe, RepoId, short_sha, tail};
use forq_store::{GoldenRecord, KeptGolden, Lineage};

use super::lineage::Parent;
use super::{Golden, State};
use crate::base::Base;
use crate::digest::digest;
use crate::log::Log;
use crate::network::Network;
use crate::patch::Roles;
use crate::plan::GoldenPlan;
use crate::proof::{Commands, TestRun};
use crate::{Engine, Error, Result, workspace};

/// Raise it when goldens that an earlier forq built would no longer do.
const LAYOUT_VERSION: &str = "1";

pub struct Builder<'a> {
    pub(super) engine: &'a Engine,
    pub(super) repo: &'a RepoId,
    pub(super) base: Arc<Base>,
    pub(super) plan: &'a GoldenPlan,
    pub(super) log: &'a Log,
    /// See [`Lineage::steps`].
    pub(super) steps: String,
    /// It says nothing of the repository's own golden.
    pub(super) is_aside: bool,
}

impl<'a> Builder<'a> {
    pub async fn new(
        engine: &'a Engine,
        repo: &'a RepoId,
        base: Arc<Base>,
        plan: &'a GoldenPlan,
        log: &'a Log,
    ) -> Result<Self> {
        let Recipe { install, build, env, .. } = &plan.recipe;
        let commands = serde_json::to_string(&(install, build, env))?;
        let steps = digest(&[LAYOUT_VERSION, engine.sandbox()?.fingerprint(), &commands], 32);
        Ok(Self { engine, repo, base, plan, log, steps, is_aside: false })
    }

    fn commands(&self) -> Commands<'_> {
        Commands { settings: &self.engine.settings, recipe: &self.plan.recipe, log: self.log }
    }

    pub(super) async fn open(&self, afresh: bool) -> Result<Golden> {
        let mut kin = self.engine.store.kept_goldens().await?;
        kin.retain(|it| !afresh && it.repo_id == *self.repo && it.lineage.steps == self.steps);
        // One that was derived, and never ran its suite, may be what made that fail.
        kin.retain(|it| it.is_healthy || it.lineage.ancestors.is_empty());
        for KeptGolden { name, .. } in kin.iter().filter(|it| it.commit == self.base.commit) {
            if let Some(snapshot) = self.engine.sandbox()?.golden(name).await? {
                return self.checked(name.clone(), snapshot).await;
            }
        }
        self.record(State::Building).await?;
        if let Some(parent) = self.parent_among(&kin).await? {
            match self.derive(parent).await {
                Ok(Some(golden)) => return Ok(golden),
                Ok(None) => {}
                Err(Error::SetUpFailed { step, .. }) => {
                    self.log
                        .warn(format!("The {step} command failed there, perhaps over a leftover."))
                        .await
                }
                Err(error) => return Err(error),
            }
        }
        self.afresh().await
    }

    /// It is kept, but does not become the repository's.
    pub async fn afresh(&self) -> Result<Golden> {
        let commit = short_sha(&self.base.commit);
        let reuse = if self.is_aside { "" } else { " Later runs reuse it." };
        self.log.info(format!("Building the golden at {commit}.{reuse}")).await;
        let (name, network) = (new_name(), Network::any_host());
        let mut fork = self.engine.sandbox()?.start_golden(&name).await?;
        workspace::seed(fork.as_mut(), &self.base, self.branch()).await?;
        self.attach(fork.as_mut(), &network).await?;
        let install = self.plan.recipe.install.as_deref();
        self.step(fork.as_mut(), ("install", "golden.install"), install, &network).await?;
        let lineage = Lineage { steps: self.steps.clone(), ancestors: Vec::new(), generation: 0 };
        self.finish(fork, name, &lineage, network, None).await
    }

    async fn derive(
        &self,
        Parent { golden, lineage, changes }: Parent<'_>,
    ) -> Result<Option<Golden>> {
        let (name, network) = (new_name(), Network::any_host());
        let fork = self.engine.sandbox()?.continue_golden(&name, &golden.name).await?;
        let Some(mut fork) = fork else { return Ok(None) };
        let (from, to) = (short_sha(&golden.commit), short_sha(&self.base.commit));
        self.log
            .info(format!("Syncing the golden from {from} to {to}. No dependency has changed."))
            .await;
        let builds = self.plan.recipe.build.is_some();
        if builds && changes.iter().any(|(_, now)| now.is_none()) {
            workspace::remove_build_output(fork.as_mut()).await?;
        }
        workspace::advance(fork.as_mut(), &self.base, &golden.commit, self.branch()).await?;
        self.attach(fork.as_mut(), &network).await?;
        // Python's caches compare whole seconds, and must see any later edit as newer.
        let has_python =
            builds && changes.iter().any(|(path, _)| path.as_bytes().ends_with(b".py"));
        let next_second = tokio::time::sleep(Duration::from_secs(has_python.into()));
        let (golden, ()) =
            tokio::join!(self.finish(fork, name, &lineage, network, Some(golden)), next_second);
        golden.map(Some)
    }

    fn branch(&self) -> &str {
        self.plan.branch.as_deref().filter(|branch| *branch != "HEAD").unwrap_or("main")
    }

    async fn attach(&self, fork: &mut dyn Fork, network: &Network) -> Result<()> {
        // `forq fix` and `forq verify` may come before their repository is added.
        let Some(repo) = self.engine.store.repo(self.repo).await? else { return Ok(()) };
        let (forge, origin) = (self.engine.forge(&repo), repo.html_url.as_deref());
        workspace::attach(fork, &self.base, forge.as_ref(), (network, origin), self.log).await
    }

    async fn finish(
        &self,
        mut fork: Box<dyn Fork>,
        name: String,
        lineage: &Lineage,
        network: Network,
        parent: Option<&KeptGolden>,
    ) -> Result<Golden> {
        let installed = workspace::installed(fork.as_mut()).await?;
        let build = self.plan.recipe.build.as_deref();
        self.step(fork.as_mut(), ("build", "golden.build"), build, &network).await?;
        workspace::finish_golden(fork.as_mut(), &installed).await?;

        // Recorded first: a record without a golden does no harm, while the reverse would never be removed.
        let mut hosts = network.egress.map(|egress| egress.used_hosts()).unwrap_or_default();
        hosts.extend(parent.iter().flat_map(|parent| parent.hosts.clone()));
        let (store, commit) = (&self.engine.store, &self.base.commit);
        store
            .put_golden(GoldenRecord { name: &name, repo_id: self.repo, commit, hosts, lineage })
            .await?;
        let snapshot = fork.seal().await?;
        store.set_golden_bytes(&name, self.engine.sandbox()?.golden_bytes(&name).await?).await?;
        self.checked(name, snapshot).await
    }

    async fn checked(&self, name: String, snapshot: Arc<dyn Snapshot>) -> Result<Golden> {
        let baseline = self.baseline(&name, snapshot.as_ref()).await?;
        let (repo_id, base, recipe) =
            (self.repo.clone(), self.base.clone(), self.plan.recipe.clone());
        let roles = Roles::new(&base, &recipe).await?;
        Ok(Golden {
            name,
            roles,
            repo_id,
            base,
            recipe,
            snapshot,
            baseline,
            flakiness: Default::default(),
            merged_pulls: Default::default(),
        })
    }

    async fn step(
        &self,
        fork: &mut dyn Fork,
        names: (&'static str, &'static str),
        command: Option<&str>,
        network: &Network,
    ) -> Result<()> {
        let Some(command) = command else { return Ok(()) };
        let result =
            self.commands().set_up(fork, command, network, Some(LogSource::Golden)).await?;
        if result.passed() { Ok(()) } else { Err(step_failed(names, command, &result)) }
    }

    async fn baseline(&self, name: &str, snapshot: &dyn Snapshot) -> Result<TestRun> {
        let Recipe { test, junit, .. } = &self.plan.recipe;
        let probes = forq_suite::PROBES.iter().map(|(_, content)| *content);
        let key = digest(
            &probes
                .chain([env!("CARGO_PKG_VERSION"), test, junit.as_deref().unwrap_or("")])
                .collect::<Vec<_>>(),
            32,
        );
        if let Some(baseline) = self.engine.store.baseline(name, &key).await? {
            return Ok(baseline);
        }
        self.log.info(format!("Running the suite on the base: {test}")).await;
        let baseline = self.commands().suite(snapshot, Some(LogSource::Test)).await?;
        if baseline.result.stopped.is_some() {
            return Err(step_failed(("test", "test.timeout"), test, &baseline.result));
        }
        if baseline.lacks_its_command() {
            return Err(step_failed(("test", "test.command"), test, &baseline.result));
        }
        self.engine.store.put_baseline(name, &key, &baseline).await?;
        Ok(baseline)
    }
}

pub fn step_failed(
    (step, key): (&'static str, &'static str),
    command: &str,
    result: &CommandResult,
) -> Error {
    let output = tail(&result.output, 1500).to_owned();
    Error::SetUpFailed {
        step,
        key,
        command: command.to_owned(),
        ending: crate::proof::ending(result),
        output,
    }
}

fn new_name() -> String {
    uuid::Uuid::now_v7().simple().to_string()
}
