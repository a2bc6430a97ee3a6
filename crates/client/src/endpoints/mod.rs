//! One method for each endpoint.

mod access;
mod backlog;
mod boxd;
mod github;
mod goldens;
mod issues;
mod logs;
mod runtimes;
mod settings;
mod triage;

use forq_shared::{
    AddRepoRequest, AnswerRequest, Batch, BatchActionRequest, BatchActionResponse, BatchId,
    ForkTree, Golden, Health, ImplementActionRequest, Items, ListBatchesQuery, ListRunsQuery,
    NodeDetail, NodeId, Paginated, Receipt, Repo, RepoDetail, RepoId, RepoTotals,
    ResolvedForqConfig, ResumeBatchRequest, RetryRequest, Run, RunId, Session, WorkStatus,
};
use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Client, Error};

impl Client {
    pub async fn health(&self) -> Result<Health, Error> {
        self.get(&["health"]).await
    }

    pub async fn session(&self) -> Result<Session, Error> {
        self.get(&["auth", "session"]).await
    }

    pub async fn list_repos(&self) -> Result<Items<Repo>, Error> {
        self.get(&["repos"]).await
    }

    pub async fn add_repo(&self, request: &AddRepoRequest) -> Result<Repo, Error> {
        self.post(&["repos"], request).await
    }

    pub async fn get_repo(&self, repo: &RepoId) -> Result<RepoDetail, Error> {
        self.get(&["repos", repo.as_str()]).await
    }

    pub async fn get_config(&self, repo: &RepoId) -> Result<ResolvedForqConfig, Error> {
        self.get(&["repos", repo.as_str(), "config"]).await
    }

    pub async fn get_totals(&self, repo: &RepoId) -> Result<RepoTotals, Error> {
        self.get(&["repos", repo.as_str(), "totals"]).await
    }

    pub async fn get_golden(&self, repo: &RepoId) -> Result<Golden, Error> {
        self.get(&["repos", repo.as_str(), "golden"]).await
    }

    pub async fn list_goldens(&self) -> Result<Items<Golden>, Error> {
        self.get(&["golden"]).await
    }

    pub async fn implement(&self, request: &ImplementActionRequest) -> Result<Run, Error> {
        self.post(&["actions", "implement"], request).await
    }

    pub async fn list_runs(&self, query: &ListRunsQuery) -> Result<Paginated<Run>, Error> {
        self.page(&["runs"], query).await
    }

    pub async fn get_run(&self, run: &RunId) -> Result<Run, Error> {
        self.get(&["runs", run.as_str()]).await
    }

    pub async fn get_receipt(&self, run: &RunId) -> Result<Receipt, Error> {
        self.get(&["runs", run.as_str(), "receipt"]).await
    }

    pub async fn abort_run(&self, run: &RunId) -> Result<Run, Error> {
        self.act(&["runs", run.as_str(), "abort"]).await
    }

    /// Returns the new run, which completes the proof with the approved edits.
    pub async fn approve_run(&self, run: &RunId) -> Result<Run, Error> {
        self.act(&["runs", run.as_str(), "approve"]).await
    }

    pub async fn answer_run(&self, run: &RunId, request: &AnswerRequest) -> Result<Run, Error> {
        self.post(&["runs", run.as_str(), "answer"], request).await
    }

    pub async fn retry_run(&self, run: &RunId, request: &RetryRequest) -> Result<Run, Error> {
        self.post(&["runs", run.as_str(), "retry"], request).await
    }

    pub async fn draft_run(&self, run: &RunId) -> Result<Run, Error> {
        self.act(&["runs", run.as_str(), "draft"]).await
    }

    pub async fn get_tree(&self, run: &RunId) -> Result<ForkTree, Error> {
        self.get(&["runs", run.as_str(), "tree"]).await
    }

    pub async fn get_node(&self, run: &RunId, node: &NodeId) -> Result<NodeDetail, Error> {
        self.get(&["runs", run.as_str(), "tree", node.as_str()]).await
    }

    pub async fn start_batch(
        &self,
        request: &BatchActionRequest,
    ) -> Result<BatchActionResponse, Error> {
        self.post(&["actions", "batch"], request).await
    }

    pub async fn list_batches(&self, query: &ListBatchesQuery) -> Result<Paginated<Batch>, Error> {
        self.page(&["batches"], query).await
    }

    pub async fn get_batch(&self, batch: &BatchId) -> Result<Batch, Error> {
        self.get(&["batches", batch.as_str()]).await
    }

    pub async fn pause_batch(&self, batch: &BatchId) -> Result<Batch, Error> {
        self.act(&["batches", batch.as_str(), "pause"]).await
    }

    pub async fn resume_batch(
        &self,
        batch: &BatchId,
        request: &ResumeBatchRequest,
    ) -> Result<Batch, Error> {
        self.post(&["batches", batch.as_str(), "resume"], request).await
    }

    pub async fn abort_batch(&self, batch: &BatchId) -> Result<Batch, Error> {
        self.act(&["batches", batch.as_str(), "abort"]).await
    }

    pub async fn work_status(&self) -> Result<WorkStatus, Error> {
        self.get(&["work"]).await
    }

    pub async fn set_work_paused(&self, paused: bool) -> Result<WorkStatus, Error> {
        self.act(&["work", if paused { "pause" } else { "resume" }]).await
    }

    pub async fn abort_all_work(&self) -> Result<WorkStatus, Error> {
        self.act(&["work", "abort"]).await
    }

    async fn page<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<Paginated<T>, Error> {
        self.json(self.request(Method::GET, path).query(query)).await
    }

    async fn act<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, Error> {
        self.json(self.request(Method::POST, path)).await
    }

    async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T, Error> {
        self.json(self.request(Method::GET, path)).await
    }

    async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T, Error> {
        self.json(self.request(Method::POST, path).json(body)).await
    }
}
