//! From a commit to its running application. The commit may be a stranger's, so the commands are
//! the default branch's, and an install reaches only hosts that a golden has reached.

use forq_shared::{LogSource, Repo, RunResult, RunStatus, short_sha};
use forq_store::PreviewRecord;

use super::Process;
use crate::base::Base;
use crate::golden::{changes_dependencies, step_failed};
use crate::log::Log;
use crate::network::Network;
use crate::proof::Commands;
use crate::run::{Ending, Job, RunContext};
use crate::{Engine, Error, Result, workspace};

pub async fn preview(context: &RunContext, job: &Job) -> Result<Ending> {
    let RunContext { engine, run, log, .. } = context;
    let (store, settings) = (&engine.store, &engine.settings.previews);
    let record = store
        .claim_preview(&run.repo_id, &run.target, &run.id, settings.life, job.is_public)
        .await?;
    if !job.is_public && engine.previews.public_url(&record.id).is_some() {
        engine.previews.put_to_sleep(&record.id);
    }
    context.advance(RunStatus::Triaging, "Fetching its commit", job).await?;
    let repo = engine.repo(&run.repo_id).await?;
    let commit = engine.head_of(&repo, &record).await?;
    crate::engine::lock(&engine.previews.seen).insert(record.id.clone(), (None, commit.clone()));
    context.advance(RunStatus::Provisioning, "Building and starting it", job).await?;
    let process = engine.build_preview(&repo, Some(&commit), job.is_public, log).await?;
    if !store.set_preview_commit(&record.id, &commit).await? {
        return Err(Error::NoSuchPreview);
    }
    engine.previews.put_to_sleep(&record.id.before());
    let url = engine.put_preview(&record.id, process).process.public_url.clone();
    Ok(Ending::Completed(RunResult {
        commit: Some(commit),
        preview_url: Some(url.unwrap_or_else(|| settings.url(&record.id))),
        preview_id: Some(record.id),
        ..RunResult::default()
    }))
}

impl Engine {
    pub(super) async fn head_of(&self, repo: &Repo, record: &PreviewRecord) -> Result<String> {
        let forge = self.forge(repo);
        Ok(match &record.branch {
            Some(branch) => forge.tip(branch).await?,
            None => forge.pull_head(record.number.unwrap_or(0)).await?,
        })
    }

    /// Without a commit, it is of the golden's own.
    pub(super) async fn build_preview(
        &self,
        repo: &Repo,
        commit: Option<&str>,
        is_public: bool,
        log: &Log,
    ) -> Result<Process> {
        let (forge, plan) = (self.forge(repo), self.current_plan(repo).await?);
        let (app, recipe) =
            (plan.golden.app.as_ref().ok_or(Error::NoStartCommand)?, &plan.golden.recipe);
        let base = self.base(&repo.id, forge.as_ref(), &plan.base_commit).await?;
        let golden = self.golden(&repo.id, base, &plan.golden, log).await?;
        let mut fork = golden.snapshot.fork().await?;

        let commit = commit.unwrap_or(&golden.base.commit);
        let head = Base::load(forge.as_ref(), self.mirror(&repo.id), commit).await?;
        let changes = head.mirror.changes_between(&golden.base.commit, commit).await?;
        let differ = forq_shared::counted(changes.len(), "file");
        log.info(format!("Checking out {}, which differs in {differ}.", short_sha(commit))).await;
        if !changes.is_empty() {
            if recipe.build.is_some() && changes.iter().any(|(_, now)| now.is_none()) {
                workspace::remove_build_output(fork.as_mut()).await?;
            }
            workspace::advance(fork.as_mut(), &head, &golden.base.commit, "preview").await?;
            let known_hosts =
                Network::only(self.store.egress_hosts(&repo.id).await?, &self.settings);
            let remotes = (&known_hosts, repo.html_url.as_deref());
            workspace::attach(fork.as_mut(), &head, forge.as_ref(), remotes, log).await?;
            let install =
                recipe.install.as_ref().filter(|_| changes_dependencies(&plan.golden, &changes));
            let steps = [
                (("install", "golden.install"), install, known_hosts.clone()),
                (("build", "golden.build"), recipe.build.as_ref(), Network::closed(&self.settings)),
            ];
            let commands = Commands { settings: &self.settings, recipe, log };
            for (names, command, network) in steps {
                let Some(command) = command else { continue };
                let result = commands
                    .set_up(fork.as_mut(), command, &network, Some(LogSource::Golden))
                    .await?;
                if !result.passed() {
                    return Err(step_failed(names, command, &result));
                }
            }
        }
        let public_url = if is_public { fork.publish().await? } else { None };
        let mut process = Process::start(self, fork, recipe, app, log).await?;
        process.public_url = public_url;
        Ok(process)
    }
}
