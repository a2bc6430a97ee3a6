//! One turn of an agent in a fork.

use std::sync::Arc;

use forq_gateway::{Account, ModelFailure, ModelSession};
use forq_runtimes::{Launch, LaunchRequest, ModelAccess, SessionUse};
use forq_sandbox::{Command, Exit, Fork, HOME, Limit};

use super::Agent;
use crate::log::{AgentLog, Heard, Log};
use crate::network::Network;
use crate::{Error, Result, Settings, workspace};

pub struct Brief<'a> {
    pub system_prompt: &'a str,
    pub prompt: &'a str,
    /// Files that the prompt is about.
    pub reading: &'a [String],
    /// A conversation that the fork's home holds, to go on with.
    pub conversation: Option<&'a str>,
    pub env: Vec<(String, String)>,
    pub account: Arc<dyn Account>,
    /// Beside the model.
    pub network: Network,
}

pub struct Turn {
    pub exit: Exit,
    pub heard: Heard,
    /// Set if a later turn can go on from this one.
    pub conversation: Option<String>,
    pub model_failure: Option<ModelFailure>,
    /// It also knows the token that the agent was given.
    pub log: Log,
}

impl Turn {
    /// Completes "The agent …", unless it ended well. Some exit with 0 whatever has happened.
    pub fn trouble(&self) -> Option<String> {
        let exit = self.exit;
        match (&self.heard.failure, exit) {
            (_, Exit::Stopped(Limit::Time)) => Some(format!("{exit} (FORQ_AGENT_TIME)")),
            (Some(cause), Exit::Code(_)) => Some(format!("gave up ({cause})")),
            _ => (!exit.succeeded()).then(|| exit.to_string()),
        }
    }
}

impl Agent<'_> {
    pub async fn take_turn(
        &self,
        fork: &mut dyn Fork,
        brief: Brief<'_>,
        settings: &Settings,
        log: &Log,
    ) -> Result<Turn> {
        let session =
            self.model.map(|(offer, _)| offer.gateway.open_session(brief.account.clone()));
        let mut log = log.clone();
        if let Some(session) = &session {
            log.secrets = log.secrets.with(session.token());
        }
        let new_id = uuid::Uuid::new_v4().to_string();
        let conversation = brief.conversation.map_or(SessionUse::New(&new_id), SessionUse::Resume);
        let Launch { args, env, files, stdin } = self.launch(
            &brief,
            &log.secrets.redact(brief.prompt),
            conversation,
            session.as_deref(),
        );
        for (path, content) in files {
            fork.write(&path, content.into_bytes()).await?;
        }
        let command = Command::new([&self.program])
            .args(args)
            .envs([("CI", "1")])
            .envs(brief.env)
            .envs(env)
            .stdin_bytes(stdin)
            .timeout(settings.agent_time);
        let network = Network { model: session.clone(), ..brief.network };

        let mut output = AgentLog::new(&log, self.runtime.dialect());
        workspace::set_aside(fork, self.runtime.set_aside()).await?;
        let exit = fork.exec(network.connect(command), &mut output).await?;
        let heard = output.finish().await;
        workspace::put_back(fork, self.runtime.set_aside()).await?;

        let given =
            self.runtime.takes_session_id().then_some(brief.conversation.unwrap_or(&new_id));
        // After a crash, there may be nothing saved under that id.
        let conversation = given
            .or(heard.session.as_deref())
            .filter(|_| self.runtime.can_resume() && exit.succeeded() && heard.failure.is_none())
            .map(str::to_owned);
        let model_failure = session.and_then(|session| session.failure());
        Ok(Turn { exit, heard, conversation, model_failure, log })
    }

    pub fn cannot_start(&self, turn: &Turn) -> Option<Error> {
        matches!(turn.exit, Exit::Code(126 | 127)).then(|| Error::AgentCannotStart {
            id: self.runtime.id().clone(),
            output: turn.heard.output.clone(),
        })
    }

    fn launch(
        &self,
        brief: &Brief,
        prompt: &str,
        conversation: SessionUse,
        session: Option<&ModelSession>,
    ) -> Launch {
        let gateway = Network::gateway_url();
        let model = self.model.zip(session).map(|((offer, api), session)| ModelAccess {
            gateway: &gateway,
            token: session.token(),
            model: &offer.gateway.provider().model,
            api,
        });
        self.runtime.launch(&LaunchRequest {
            system_prompt: brief.system_prompt,
            prompt,
            reading: brief.reading,
            home: HOME,
            model,
            session: conversation,
        })
    }
}
