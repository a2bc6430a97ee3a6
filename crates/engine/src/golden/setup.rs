//! Works out a repository's settings: by detection, or else with an agent. Either answer counts
//! only once a golden has been built from nothing with it.

use std::sync::Arc;

use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{
    ForqConfig, GoldenConfig, NodeId, PutGoldenRequest, Repo, RunResult, RunStatus, Setup,
};
use forq_suite::TestStatus;

use super::Builder;
use crate::agents::Brief;
use crate::base::Base;
use crate::network::Network;
use crate::plan::Plan;
use crate::preview::Process;
use crate::run::{Ending, Job, RunContext};
use crate::{Error, Result, workspace};

const PROMPT: &str = include_str!("setup.md");
const ANSWER: &str = ".forq/forq.yml";
const AGENT_TURNS: u32 = 3;

struct Task<'a> {
    context: &'a RunContext,
    job: &'a Job,
    repo: Repo,
    base: Arc<Base>,
    branch: String,
    config: ForqConfig,
}

pub async fn set_up(context: &RunContext, job: &Job) -> Result<Ending> {
    let RunContext { engine, run, log, .. } = context;
    context.advance(RunStatus::Triaging, "Reading the repository", job).await?;
    let repo = engine.repo(&run.repo_id).await?;
    engine.forge(&repo).refresh().await?;
    let config = engine.current_config(&repo).await?;
    let branch = run
        .target
        .git_ref
        .clone()
        .or(config.golden.branch.clone())
        .unwrap_or(repo.default_branch.clone());
    let base = engine.base_at_tip(&repo, &branch).await?;
    let task = Task { context, job, repo, base, branch, config };
    if run.agent.is_some() {
        return task.ask_agent(String::new()).await;
    }
    match task.check(&task.config).await {
        Err(fault) if is_of_the_settings(&fault) => {
            log.warn(format!("That will not do: {fault}")).await;
            match task.ask_agent(format!("\nforq's own guess did not work: {fault}\n")).await {
                Err(Error::NoModel(why)) => {
                    Err(Error::NoSetup(format!("{fault}\nAn agent could take over, but {why}")))
                }
                ending => ending,
            }
        }
        checked => checked.map(Ending::Completed),
    }
}

fn is_of_the_settings(error: &Error) -> bool {
    matches!(error, Error::Config(_) | Error::SetUpFailed { .. } | Error::NoSetup(_))
}

impl Task<'_> {
    async fn check(&self, config: &ForqConfig) -> Result<RunResult> {
        let RunContext { engine, log, .. } = self.context;
        let plan = Plan::new(&self.base, Some(self.branch.clone()), config).await?.golden;
        self.context.advance(RunStatus::Provisioning, "Building from nothing", self.job).await?;
        let builder = Builder::new(engine, &self.repo.id, self.base.clone(), &plan, log).await?;
        engine.make_room().await?;
        let golden = builder.afresh().await?;
        if golden.baseline.with_status(TestStatus::Passed).next().is_none() {
            let output = forq_shared::tail(&golden.baseline.result.output, 1500);
            let test = &plan.recipe.test;
            return Err(Error::NoSetup(format!(
                "`{test}` reports no passing test by its name:\n{output}"
            )));
        }
        let mut app = plan.app.clone();
        if let Some(found) = &plan.app {
            self.context.advance(RunStatus::Testing, "Starting the application", self.job).await?;
            match Process::start(engine, golden.snapshot.fork().await?, &plan.recipe, found, log)
                .await
            {
                // Many a `start` script is for something that serves no page.
                Err(_) if config.golden.start.is_none() => app = None,
                started => drop(started?),
            }
        }
        // It becomes the repository's if it is what the next run would build.
        if engine
            .plan_at_tip(&self.repo)
            .await
            .is_ok_and(|it| it.base_commit == self.base.commit && it.golden.recipe == plan.recipe)
        {
            engine.open_golden(builder, false).await?;
        }

        let (recipe, step) =
            (plan.recipe, |command: Option<String>| Some(command.unwrap_or_default()));
        let settings = PutGoldenRequest {
            config: GoldenConfig {
                branch: Some(self.branch.clone()).filter(|it| *it != self.repo.default_branch),
                install: step(recipe.install),
                build: step(recipe.build),
                port: app.as_ref().map(|app| app.port),
                start: app.map(|app| app.start),
                env: recipe.env,
                deploy: self.config.golden.deploy,
            },
            test_command: Some(recipe.test),
            junit: recipe.junit,
        };
        Ok(RunResult {
            reason: Some(format!("Built from nothing. Baseline: {}.", golden.baseline)),
            commit: Some(self.base.commit.clone()),
            setup: Some(Setup { yaml: forq_config::golden_file(&settings), settings }),
            ..RunResult::default()
        })
    }

    async fn ask_agent(&self, mut news: String) -> Result<Ending> {
        let RunContext { engine, run, log, purse, model, .. } = self.context;
        let racers =
            engine.ready_racers(run.agent.as_ref().unwrap_or(&self.config.actions.agent), model)?;
        let agent = racers.first().ok_or(Error::IncompleteJob)?;
        self.context.check_payer(&self.repo, self.config.funding.mode).await?;
        let budgets = self.context.budgets(&self.config.funding).await?;
        let mut fork = engine.sandbox()?.blank().await?;
        workspace::seed(fork.as_mut(), &self.base, &self.branch).await?;
        for _ in 0..AGENT_TURNS {
            self.context
                .advance(RunStatus::Implementing, "An agent works out the settings", self.job)
                .await?;
            fork.write(ANSWER, Vec::new()).await?;
            let brief = Brief {
                system_prompt: "",
                prompt: &format!("{PROMPT}{news}"),
                reading: &[],
                conversation: None,
                env: vec![("FORQ_STAGE".to_owned(), "setup".to_owned())],
                account: purse.account(NodeId::of_attempt(0), agent.tariff(), budgets),
                network: Network::any_host(),
            };
            let turn = agent.take_turn(fork.as_mut(), brief, &engine.settings, log).await?;
            let answer = fork.read(ANSWER, MAX_CONFIG_BYTES + 1).await?.unwrap_or_default();
            if answer.is_empty() {
                let cause = purse.exhausted().map(Error::OverBudget).or(agent.cannot_start(&turn));
                let trouble = turn.trouble().unwrap_or("ended".to_owned());
                let silent = Error::NoSetup(format!("the agent {trouble}, and wrote no {ANSWER}"));
                return Err(cause.or(turn.model_failure.map(Error::ModelFailed)).unwrap_or(silent));
            }
            let text = turn.log.secrets.redact(&forq_config::text(&answer));
            match async { self.check(&forq_config::parse(text.as_bytes())?).await }.await {
                Ok(result) => {
                    return Ok(Ending::Completed(RunResult {
                        agent: Some(agent.runtime.name()),
                        ..result
                    }));
                }
                Err(fault) if is_of_the_settings(&fault) => {
                    log.warn(format!("That will not do: {fault}")).await;
                    news = format!(
                        "\nYour last answer was:\n{text}\nIn a fresh copy it did not work: {fault}\n"
                    );
                }
                Err(error) => return Err(error),
            }
        }
        Err(Error::NoSetup(format!(
            "none of the agent's {AGENT_TURNS} answers worked. The log has each fault."
        )))
    }
}
