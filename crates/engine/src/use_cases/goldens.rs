//! What is known of each repository's golden, and what can be asked of it.

use forq_config::Resolution;
use forq_shared::{
    ActionKind, ConfigSource, ForqConfig, FundingMode, Golden, GoldenConfig, GoldenSetupRequest,
    GoldenSetupResponse, GoldenStatus, PlannedIssue, PutGoldenRequest, Recipe, Repo, RepoId, Run,
    SyncGoldenRequest, TargetType,
};
use forq_store::{GoldenTarget, RunFilter, RunOrder};
use forq_suite::TestStatus;

use crate::proof::TestRun;
use crate::run::Job;
use crate::{Caller, Engine, Error, Result};

const MAX_FAILING_TESTS: usize = 50;

impl Caller {
    pub async fn get_golden(&self, id: &RepoId) -> Result<Golden> {
        self.engine.describe_golden(&self.may_read(id).await?).await
    }

    /// Unlike [`Self::get_golden`], it asks nothing of git, and so knows nothing of the next golden.
    pub async fn get_last_golden(&self, id: &RepoId) -> Result<Golden> {
        self.engine.last_golden(&self.may_read(id).await?).await
    }

    /// For a repository with no `forq.yml`. With nothing set, it forgets what was stored.
    pub async fn put_golden(&self, id: &RepoId, request: PutGoldenRequest) -> Result<Golden> {
        let repo = self.may_write(id, "changed the golden's settings").await?;
        let yaml = forq_config::golden_file(&request);
        forq_config::parse(yaml.as_bytes())?;
        if !yaml.is_empty() && self.engine.config_file(&repo).await?.source == ConfigSource::File {
            return Err(Error::HasConfigFile);
        }
        self.engine.check_branch(&repo, request.config.branch.as_deref()).await?;
        self.engine.store.put_stored_config(id, yaml).await?;
        self.get_golden(id).await
    }

    /// If a sync is under way, that one is the answer's `runId`.
    pub async fn sync_golden(&self, id: &RepoId, request: SyncGoldenRequest) -> Result<Golden> {
        let repo = self.may_write(id, "synced the golden").await?;
        let start = |key| async move {
            self.engine.plan_at_tip(&repo).await?;
            let checkpoint =
                serde_json::to_value(Job { rebuilds: request.rebuild, ..Job::default() })?;
            let order = self.plain_order(id, ActionKind::Sync, FundingMode::OwnerFunded, key)?;
            self.engine
                .start_on(RunOrder { checkpoint, ..order }, of_no_issue("Sync the golden"), None)
                .await
        };
        let run_id = Some(self.once(("sync", id, request.rebuild), start).await?);
        Ok(Golden { run_id, ..self.get_golden(id).await? })
    }

    pub async fn set_up_golden(&self, request: GoldenSetupRequest) -> Result<GoldenSetupResponse> {
        let GoldenSetupRequest { repo_id, branch: git_ref, agent } = request.clone();
        let (engine, repo) = (&self.engine, &self.may_write(&repo_id, "started a set-up").await?);
        let start = |key| async move {
            let funding = engine.current_config(repo).await?.funding.mode;
            let order = self.plain_order(&repo.id, ActionKind::Setup, funding, key)?;
            if let Some(agent) = &agent {
                engine.ready_racers(agent, &*engine.model_for(funding, &order.asker).await?)?;
            }
            engine.check_branch(repo, git_ref.as_deref()).await?;
            engine
                .start_on(
                    RunOrder { git_ref, agent, ..order },
                    of_no_issue("Set up the golden"),
                    None,
                )
                .await
        };
        let job_id = self.once(("setup", request), start).await?;
        Ok(GoldenSetupResponse { job_id, golden: self.get_golden(&repo_id).await? })
    }

    /// Those that are built, are being built, or have failed.
    pub async fn list_goldens(&self) -> Result<Vec<Golden>> {
        let mut goldens = Vec::new();
        for repo in self.list_repos().await? {
            if repo.golden_status != GoldenStatus::NotConfigured {
                goldens.push(self.engine.describe_golden(&repo).await?);
            }
        }
        Ok(goldens)
    }
}

pub(super) fn of_no_issue(title: &str) -> PlannedIssue {
    PlannedIssue { kind: TargetType::Issue, number: 0, title: title.to_owned() }
}

impl Engine {
    pub(super) async fn check_branch(&self, repo: &Repo, branch: Option<&str>) -> Result<()> {
        match branch.map(str::to_owned) {
            Some(branch) if !self.forge(repo).branches().await?.contains(&branch) => {
                Err(Error::UnknownBranch(branch))
            }
            _ => Ok(()),
        }
    }

    pub(crate) async fn latest_run(
        &self,
        repo: &RepoId,
        action: ActionKind,
    ) -> Result<Option<Run>> {
        let filter = RunFilter {
            repo_id: Some(repo.clone()),
            action: Some(action),
            limit: Some(1),
            ..RunFilter::default()
        };
        Ok(self.store.runs(&filter).await?.pop())
    }

    async fn describe_golden(&self, repo: &Repo) -> Result<Golden> {
        let mut next = Resolution::default();
        let next_commit = async {
            let file = self.config_file(repo).await?;
            next = file.parse()?;
            self.resolve(repo, &file, &mut next).await
        }
        .await;
        let ForqConfig { golden: config, test, .. } = next.config;
        let mut last = self.last_golden(repo).await?;
        last.error = last.error.or(next_commit.as_ref().err().map(ToString::to_string));
        let Some(commit) = &last.last_synced_sha else {
            return Ok(Golden { config, test_command: test.command, ..last });
        };
        let GoldenConfig { branch, install, build, env, .. } = last.config;
        let has_same_steps =
            (&install, &build, &env) == (&config.install, &config.build, &config.env);
        Ok(Golden {
            is_outdated: next_commit.is_ok_and(|next| next != *commit || !has_same_steps),
            config: GoldenConfig { branch, install, build, env, ..config },
            ..last
        })
    }

    async fn last_golden(&self, repo: &Repo) -> Result<Golden> {
        let mut golden = Golden::new(repo.id.clone(), repo.golden_status);
        let (sync, setup) = (
            self.latest_run(&repo.id, ActionKind::Sync).await?,
            self.latest_run(&repo.id, ActionKind::Setup).await?,
        );
        golden.run_id = sync.into_iter().chain(setup).map(|run| run.id).max();
        let mut kept = self.store.kept_goldens().await?;
        kept.retain(|it| it.repo_id == repo.id);
        golden.disk_bytes = kept.iter().map(|it| it.bytes).sum();
        let target = self.store.golden_target(&repo.id).await?;
        let Some(target) = target.filter(|_| golden.status != GoldenStatus::NotConfigured) else {
            return Ok(golden);
        };
        let GoldenTarget { mut name, mut commit, branch, mut recipe, error, healthy } = target;
        match healthy {
            // The build of a newer one may have been aborted.
            Some(healthy) if golden.status == GoldenStatus::Ready => {
                (name, commit, recipe) = (healthy.name, healthy.commit, healthy.recipe)
            }
            healthy => golden.healthy_sha = healthy.map(|healthy| healthy.commit),
        }
        golden.generation =
            kept.iter().find(|it| it.name == name).map_or(0, |it| it.lineage.generation);
        let Recipe { install, build, env, test, .. } = recipe;
        golden.config = GoldenConfig { branch, install, build, env, ..golden.config };
        (golden.test_command, golden.last_synced_sha, golden.error) =
            (Some(test), Some(commit), error);

        let Some(built) = self.store.built_golden::<TestRun>(&name).await? else {
            return Ok(golden);
        };
        // Short of ready, a stored baseline is that of an earlier test command.
        let baseline = built.baseline.filter(|_| golden.status == GoldenStatus::Ready);
        let failing = baseline.iter().flat_map(|run| run.with_status(TestStatus::Failed));
        Ok(Golden {
            last_synced_at: Some(built.built_at),
            last_used_at: Some(built.used_at),
            failing_tests: failing.take(MAX_FAILING_TESTS).cloned().collect(),
            baseline: baseline.map(|run| run.result),
            hosts: built.hosts,
            ..golden
        })
    }
}
