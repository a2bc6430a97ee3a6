//! Listing, checking and trying the coding agents.

use forq_shared::{AgentId, Check, MAX_TRIAL_PROMPT_BYTES, RuntimeInfo, Trial, TrialRequest};
use futures::future::join_all;

use crate::{Caller, Error, Result};

impl Caller {
    /// Only the operator is told of files and of the model.
    pub fn list_runtimes(&self) -> Vec<RuntimeInfo> {
        let (engine, is_operator) = (&self.engine, self.is_operator());
        let (registry, model) = (engine.runtimes(), engine.model());
        let listed = registry.all().map(|runtime| {
            let mut description = runtime.describe();
            description.manifest.take_if(|_| !is_operator);
            let installed = engine.program_of(runtime).is_ok();
            let ready =
                (installed && is_operator).then(|| engine.make_ready(runtime.clone(), &model));
            let versions = registry.versions(runtime.id().as_str()).filter_map(|it| it.version());
            RuntimeInfo {
                description,
                versions: versions.map(|version| version.to_string()).collect(),
                installed,
                model: ready.iter().flatten().find_map(|agent| agent.tariff().model),
                problem: ready.and_then(Result::err).map(|error| error.to_string()),
            }
        });
        listed.collect()
    }

    /// One agent, or else every manifest, and every agent that is installed or that one adds.
    pub async fn check_runtimes(&self, id: Option<&AgentId>) -> Result<Vec<Check>> {
        self.must_be_operator()?;
        let (engine, registry) = (&self.engine, self.engine.runtimes());
        if let Some(id) = id {
            return Ok(vec![engine.check_agent(registry.get(id)?.as_ref()).await]);
        }
        let expected =
            registry.all().filter(|it| !it.is_shipped() || engine.program_of(it).is_ok());
        let agents = join_all(expected.map(|it| engine.check_agent(it)).collect::<Vec<_>>()).await;
        Ok(registry.reports().iter().map(|report| report.check()).chain(agents).collect())
    }

    /// On the operator's key, whoever pays for the repository's runs.
    pub async fn try_runtime(&self, id: &AgentId, request: TrialRequest) -> Result<Trial> {
        self.must_be_operator()?;
        let TrialRequest { prompt, repo_id } = request;
        if prompt.trim().is_empty() || prompt.len() > MAX_TRIAL_PROMPT_BYTES {
            let most = MAX_TRIAL_PROMPT_BYTES >> 10;
            return Err(Error::BadRequest(format!("give a prompt, of {most} KiB at most")));
        }
        let (engine, model) = (&self.engine, self.engine.model());
        let agent = engine.ready_agent(id, &model)?;
        let repo = match &repo_id {
            Some(id) => Some(engine.repo(id).await?),
            None => None,
        };
        self.may_operate(Some(&format!("tried the agent {}", agent.runtime.name()))).await?;
        agent.try_out(engine, repo.as_ref(), &prompt).await
    }
}
