use forq_shared::{AgentId, Check, Items, RuntimeChecksQuery, RuntimeInfo, Trial, TrialRequest};
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub async fn list_runtimes(&self) -> Result<Items<RuntimeInfo>, Error> {
        self.get(&["runtimes"]).await
    }

    pub async fn check_runtimes(&self, query: &RuntimeChecksQuery) -> Result<Items<Check>, Error> {
        self.json(self.request(Method::GET, &["runtimes", "checks"]).query(query)).await
    }

    /// Answers when the agent has finished.
    pub async fn try_runtime(&self, id: &AgentId, request: &TrialRequest) -> Result<Trial, Error> {
        self.json(self.request(Method::POST, &["runtimes", id.as_str(), "run"]).json(request)).await
    }
}
