//! From a commit to its running application.

use forq_shared::{LogSource, Repo, RunResult, RunStatus, short_sha};
use forq_store::PreviewRecord;

use super::Process;
use crate::golden::Lab;
use crate::log::Log;
use crate::run::{Ending, Job, RunContext};
use crate::{Engine, Error, Result};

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
        let commit = commit.unwrap_or(&golden.base.commit);
        forge.fetch(&golden.base.mirror, commit).await?;
        log.info(format!("Checking out {}.", short_sha(commit))).await;
        let lab = Lab { engine: self, repo, golden: &golden, plan: &plan.golden, log };
        let mut fork = lab.fork_at(commit, Some(LogSource::Golden)).await?;
        let public_url = if is_public { fork.publish().await? } else { None };
        let mut process = Process::start(self, fork, recipe, app, log).await?;
        process.public_url = public_url;
        Ok(process)
    }
}
