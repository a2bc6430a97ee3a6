//! Runs an agent in a fork, and takes what it leaves. Its exit code and its claims count for nothing.

use std::sync::Arc;

use forq_forge::{Edits, RepoPath};
use forq_gateway::{ModelFailure, ModelSession};
use forq_runtimes::{LaunchRequest, ModelAccess, SessionUse};
use forq_sandbox::{Command, Exit, Fork, Snapshot};
use forq_shared::{DropReason, DroppedEdit, LogSource, Outcome, RunResult, Stage};

use super::{Staged, Stages, prompts};
use crate::log::{CommandLog, Secrets, Tails};
use crate::network::Network;
use crate::patch::is_litter;
use crate::proof::{REPRO_SCRIPT, Shortfall};
use crate::workspace::{self, QUESTION, SUMMARY};
use crate::{Error, Result};

const MAX_NOTE_BYTES: usize = 16 << 10;
const MAX_SCRIPT_BYTES: usize = 256 << 10;
const MAX_PATCH_FILES: usize = 5_000;

pub struct AgentTask<'a> {
    pub stage: Stage,
    /// Counts the fix attempts from 1.
    pub attempt: u32,
    pub prompt: String,
    /// Whether the fork's home holds the conversation of the attempt that it was forked from.
    pub continues_conversation: bool,
    /// The commit that edits are counted from.
    pub commit: &'a str,
    /// See [`Stages::built_files`].
    pub built_files: &'a Edits,
}

pub struct Work {
    /// Not yet sorted.
    pub edits: Edits,
    pub litter: Vec<DroppedEdit>,
    pub script: Option<String>,
    pub summary: Option<String>,
    /// Why the agent may have been cut short.
    pub model_failure: Option<ModelFailure>,
    /// The run's secrets, and the token that this agent was given.
    pub secrets: Secrets,
}

impl Stages<'_> {
    /// What the install and the build have changed in a snapshot of `commit`: that is no agent's doing.
    pub async fn built_files(&self, snapshot: &dyn Snapshot, commit: &str) -> Result<Edits> {
        if self.golden.recipe.install.is_none() && self.golden.recipe.build.is_none() {
            return Ok(Edits::new());
        }
        Ok(self.take_edits(snapshot.fork().await?.as_mut(), Stage::Setup, commit).await?.0)
    }

    /// Gives an ending if the agent asks a question, or leaves nothing.
    pub async fn run_agent(&self, fork: &mut dyn Fork, task: AgentTask<'_>) -> Staged<Work> {
        let open_session = |gateway: &forq_gateway::ModelGateway| {
            gateway.open_session(self.purse.account(self.node.clone(), self.budgets))
        };
        let session = self.context.model.first().ok().map(|it| open_session(&it.gateway));
        let mut log = self.log.clone();
        if let Some(session) = &session {
            log.secrets = log.secrets.with(session.token());
        }
        if let Some(thread) = prompts::whole_thread_if_cut(self.issue) {
            fork.write(prompts::THREAD_FILE, thread.into_bytes()).await?;
        }
        let mut output = CommandLog::new(&log, Some(LogSource::Agent));
        let exit = fork.exec(self.launch(&task, session.clone())?, &mut output).await?;
        let Tails { stdout, both } = output.finish().await;
        let failure = session.and_then(|session| session.failure());
        if let Some(budget) = self.purse.exhausted().filter(|_| failure.is_some()) {
            log.warn(budget).await;
            if self.purse.must_wait() {
                return Err(Error::WaitsForBudget);
            }
        }
        if !exit.succeeded() {
            log.warn(format!("The agent {exit}.")).await;
        }

        let mut read = async |path, max_bytes: usize| {
            let bytes =
                fork.read(path, max_bytes + log.secrets.longest()).await?.unwrap_or_default();
            let text = log
                .secrets
                .redact_head(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n"), max_bytes);
            Result::Ok(
                Some(text.trim_start_matches('\u{feff}').trim().to_owned())
                    .filter(|text| !text.is_empty()),
            )
        };
        let (summary, question) =
            (read(SUMMARY, MAX_NOTE_BYTES).await?, read(QUESTION, MAX_NOTE_BYTES).await?);
        let script = if task.stage == Stage::Reproduce {
            read(REPRO_SCRIPT, MAX_SCRIPT_BYTES).await?
        } else {
            None
        };
        if question.is_some() {
            return Ok(Err(Box::new(RunResult {
                outcome: Some(Outcome::Question),
                question,
                summary,
                ..RunResult::default()
            })));
        }
        // Without a summary, its last words are the agent's explanation.
        let explanation = summary
            .clone()
            .or_else(|| [&stdout, &both].into_iter().find(|words| !words.is_empty()).cloned());
        let ending = |outcome, reason| RunResult {
            outcome: Some(outcome),
            reason: Some(reason),
            summary: explanation,
            ..RunResult::default()
        };

        let (mut edits, mut litter) = match self.take_edits(fork, task.stage, task.commit).await {
            Err(error @ (Error::Workspace { .. } | Error::PatchTooLarge(_) | Error::Forge(_))) => {
                let reason = Shortfall::UnreadableChanges(log.secrets.redact(&error.to_string()));
                return Ok(Err(Box::new(ending(Outcome::Unproven, reason.to_string()))));
            }
            taken => taken?,
        };
        edits.retain(|path, file| task.built_files.get(path) != Some(file));
        litter.iter_mut().for_each(|edit| edit.path = log.secrets.redact(&edit.path));
        let model_failure = failure.filter(|_| self.purse.exhausted().is_none());
        if !edits.is_empty() || script.is_some() {
            return Ok(Ok(Work {
                edits,
                litter,
                script: script.map(|script| script + "\n"),
                summary,
                model_failure,
                secrets: log.secrets,
            }));
        }
        let reason = match (model_failure, exit) {
            (Some(failure), _) => {
                return Err(Error::ModelFailed(failure));
            }
            // In the fix stage, it has been seen to start.
            (_, Exit::Code(126 | 127)) if task.stage == Stage::Reproduce => {
                return Err(Error::AgentCannotStart {
                    id: self.agent()?.id().clone(),
                    output: both,
                });
            }
            (_, Exit::Code(0)) => "The agent changed nothing.".to_owned(),
            (_, _) => format!("The agent {exit}, and changed nothing."),
        };
        Ok(Err(Box::new(RunResult {
            dropped: self.note_dropped(litter).await,
            ..ending(Outcome::NoChange, reason)
        })))
    }

    fn launch(&self, task: &AgentTask, session: Option<Arc<ModelSession>>) -> Result<Command> {
        let engine = &self.context.engine;
        let base_url = format!("{}/v1", Network::gateway_url());
        let access = session.as_ref().zip(self.context.model.first().ok().map(|it| &it.gateway));
        let model = access.map(|(session, gateway)| ModelAccess {
            base_url: &base_url,
            token: session.token(),
            model: &gateway.provider().model,
        });
        let prompt = self.log.secrets.redact(&task.prompt);
        // Each fork has its own home, so one id serves every conversation of the run.
        let id = self.context.run.id.as_str();
        let conversation =
            if task.continues_conversation { SessionUse::Resume(id) } else { SessionUse::New(id) };
        let request = LaunchRequest {
            system_prompt: prompts::SYSTEM,
            prompt: &prompt,
            model,
            session: Some(conversation),
        };
        let launch = self.agent()?.launch(&request);
        let command = Command::new(launch.argv)
            .envs([("CI", "1")])
            .envs(self.golden.recipe.env.clone())
            .envs([
                ("FORQ_STAGE", task.stage.to_string()),
                ("FORQ_ATTEMPT", task.attempt.to_string()),
            ])
            .envs(launch.env)
            .stdin_bytes(launch.stdin)
            .timeout(engine.settings.agent_time);
        Ok(Network { model: session, ..Network::closed(&engine.settings) }.connect(command))
    }

    /// Litter is told by its name, and never read: it may be gigabytes.
    async fn take_edits(
        &self,
        fork: &mut dyn Fork,
        stage: Stage,
        commit: &str,
    ) -> Result<(Edits, Vec<DroppedEdit>)> {
        let (mut wanted, mut dropped) = (Vec::<RepoPath>::new(), Vec::new());
        for path in workspace::new_files(fork).await? {
            let mut drop_as = |reason| {
                dropped.push(DroppedEdit { path: path.text().into_owned(), stage, reason })
            };
            match () {
                () if is_litter(&path, self.golden) => drop_as(DropReason::Litter),
                () if !path.is_safe() => drop_as(DropReason::Unsupported),
                () => wanted.push(path),
            }
        }
        if wanted.len() > MAX_PATCH_FILES {
            return Err(Error::PatchTooLarge(MAX_PATCH_FILES));
        }
        let edits = workspace::edits(fork, commit, &wanted).await?;
        if edits.len() > MAX_PATCH_FILES {
            Err(Error::PatchTooLarge(MAX_PATCH_FILES))
        } else {
            Ok((edits, dropped))
        }
    }
}
