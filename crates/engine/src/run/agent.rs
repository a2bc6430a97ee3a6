//! Runs an agent in a fork, and takes what it leaves. Its exit code and its claims count for nothing.

use forq_forge::{Edits, RepoPath};
use forq_gateway::ModelFailure;
use forq_runtimes::Runtime;
use forq_sandbox::{Fork, Snapshot};
use forq_shared::{DropReason, DroppedEdit, Outcome, RunResult, Stage};

use super::{Staged, Stages, prompts};
use crate::agents::{Agent, Brief, Turn};
use crate::log::Secrets;
use crate::patch::{is_litter, is_own_litter};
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
    /// Files that the prompt is about.
    pub reading: Vec<String>,
    /// That of the attempt which the fork was forked from, if it goes on.
    pub conversation: Option<&'a str>,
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
    pub conversation: Option<String>,
}

impl Stages<'_> {
    /// What the install and the build have changed in a snapshot of `commit`: that is no agent's doing.
    pub async fn built_files(&self, snapshot: &dyn Snapshot, commit: &str) -> Result<Edits> {
        if self.golden.recipe.install.is_none() && self.golden.recipe.build.is_none() {
            return Ok(Edits::new());
        }
        let (mut fork, agent) = (snapshot.fork().await?, self.agent()?.runtime);
        Ok(self.take_edits(fork.as_mut(), &agent, Stage::Setup, commit).await?.0)
    }

    /// Gives an ending if the agent asks a question, or leaves nothing.
    pub async fn run_agent(&self, fork: &mut dyn Fork, task: AgentTask<'_>) -> Staged<Work> {
        let agent = self.agent()?;
        let turn = self.take_turn(fork, &agent, &task).await?;
        let log = &turn.log;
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
        let explanation = summary.clone().or_else(|| turn.heard.last_words.clone());
        let ending = |outcome, reason| RunResult {
            outcome: Some(outcome),
            reason: Some(reason),
            summary: explanation,
            ..RunResult::default()
        };

        let (mut edits, mut litter) = match self
            .take_edits(fork, &agent.runtime, task.stage, task.commit)
            .await
        {
            Err(error @ (Error::Workspace { .. } | Error::PatchTooLarge(_) | Error::Forge(_))) => {
                let reason = Shortfall::UnreadableChanges(log.secrets.redact(&error.to_string()));
                return Ok(Err(Box::new(ending(Outcome::Unproven, reason.to_string()))));
            }
            taken => taken?,
        };
        edits.retain(|path, file| task.built_files.get(path) != Some(file));
        litter.iter_mut().for_each(|edit| edit.path = log.secrets.redact(&edit.path));
        let model_failure = turn.model_failure.clone().filter(|_| self.purse.exhausted().is_none());
        if !edits.is_empty() || script.is_some() {
            return Ok(Ok(Work {
                edits,
                litter,
                script: script.map(|script| script + "\n"),
                summary,
                model_failure,
                secrets: turn.log.secrets,
                conversation: turn.conversation,
            }));
        }
        if let Some(failure) = model_failure {
            return Err(Error::ModelFailed(failure));
        }
        // By the fix stage there is a reproduction, which should not be lost.
        if let Some(error) = agent.cannot_start(&turn).filter(|_| task.stage == Stage::Reproduce) {
            return Err(error);
        }
        let reason = match turn.trouble() {
            Some(trouble) => format!("The agent {trouble}, and changed nothing."),
            None => "The agent changed nothing.".to_owned(),
        };
        Ok(Err(Box::new(RunResult {
            dropped: self.note_dropped(litter).await,
            ..ending(Outcome::NoChange, reason)
        })))
    }

    async fn take_turn(
        &self,
        fork: &mut dyn Fork,
        agent: &Agent<'_>,
        task: &AgentTask<'_>,
    ) -> Result<Turn> {
        if let Some(thread) = prompts::whole_thread_if_cut(self.issue) {
            fork.write(prompts::THREAD_FILE, thread.into_bytes()).await?;
        }
        let place =
            [("FORQ_STAGE", task.stage.to_string()), ("FORQ_ATTEMPT", task.attempt.to_string())];
        let place = place.map(|(name, value)| (name.to_owned(), value));
        let brief = Brief {
            system_prompt: prompts::SYSTEM,
            prompt: &task.prompt,
            reading: &task.reading,
            conversation: task.conversation,
            env: self.golden.recipe.env.clone().into_iter().chain(place).collect(),
            network: crate::network::Network::closed(&self.context.engine.settings),
            account: self.purse.account(self.node.clone(), agent.tariff(), self.budgets),
        };
        let turn = agent.take_turn(fork, brief, &self.context.engine.settings, &self.log).await?;
        if let Some(budget) = self.purse.exhausted().filter(|_| turn.model_failure.is_some()) {
            self.log.warn(budget).await;
            if self.purse.must_wait() {
                return Err(Error::WaitsForBudget);
            }
        }
        if let Some(trouble) = turn.trouble() {
            self.log.warn(format!("The agent {trouble}.")).await;
        }
        Ok(turn)
    }

    /// Litter is told by its name, and never read: it may be gigabytes.
    async fn take_edits(
        &self,
        fork: &mut dyn Fork,
        agent: &Runtime,
        stage: Stage,
        commit: &str,
    ) -> Result<(Edits, Vec<DroppedEdit>)> {
        let (mut wanted, mut dropped) = (Vec::<RepoPath>::new(), Vec::new());
        for path in workspace::new_files(fork).await? {
            let mut drop_as = |reason| {
                dropped.push(DroppedEdit { path: path.text().into_owned(), stage, reason })
            };
            match () {
                () if is_litter(&path, self.golden) || is_own_litter(&path, agent) => {
                    drop_as(DropReason::Litter)
                }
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
