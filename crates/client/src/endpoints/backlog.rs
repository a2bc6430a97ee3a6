use forq_shared::{
    Backtest, BacktestRequest, CheckPullsRequest, Items, PullChecks, RepoId, Run, SavedReproduction,
};

use crate::{Client, Error};

impl Client {
    pub async fn list_reproductions(
        &self,
        repo: &RepoId,
    ) -> Result<Items<SavedReproduction>, Error> {
        self.get(&["repos", repo.as_str(), "reproductions"]).await
    }

    pub async fn sweep(&self, repo: &RepoId) -> Result<Run, Error> {
        self.post(&["repos", repo.as_str(), "sweep"], &()).await
    }

    pub async fn get_pull_checks(&self, repo: &RepoId) -> Result<PullChecks, Error> {
        self.get(&["repos", repo.as_str(), "pull-checks"]).await
    }

    pub async fn check_pulls(
        &self,
        repo: &RepoId,
        request: &CheckPullsRequest,
    ) -> Result<Run, Error> {
        self.post(&["repos", repo.as_str(), "pull-checks"], request).await
    }

    pub async fn get_backtest(&self, repo: &RepoId) -> Result<Backtest, Error> {
        self.get(&["repos", repo.as_str(), "backtest"]).await
    }

    pub async fn backtest(&self, repo: &RepoId, request: &BacktestRequest) -> Result<Run, Error> {
        self.post(&["repos", repo.as_str(), "backtest"], request).await
    }
}
