use forq_shared::{
    Golden, GoldenSetupRequest, GoldenSetupResponse, Items, Preview, PreviewActionRequest,
    PreviewId, PutGoldenRequest, RepoId, Run, SyncGoldenRequest,
};
use reqwest::Method;

use crate::{Client, Error};

impl Client {
    pub async fn put_golden(
        &self,
        repo: &RepoId,
        request: &PutGoldenRequest,
    ) -> Result<Golden, Error> {
        self.json(self.request(Method::PUT, &["repos", repo.as_str(), "golden"]).json(request))
            .await
    }

    pub async fn sync_golden(
        &self,
        repo: &RepoId,
        request: &SyncGoldenRequest,
    ) -> Result<Golden, Error> {
        self.post(&["repos", repo.as_str(), "golden", "sync"], request).await
    }

    pub async fn set_up_golden(
        &self,
        request: &GoldenSetupRequest,
    ) -> Result<GoldenSetupResponse, Error> {
        self.post(&["golden", "setup"], request).await
    }

    pub async fn preview(&self, request: &PreviewActionRequest) -> Result<Run, Error> {
        self.post(&["actions", "preview"], request).await
    }

    pub async fn list_previews(&self, repo: &RepoId) -> Result<Items<Preview>, Error> {
        self.get(&["repos", repo.as_str(), "previews"]).await
    }

    pub async fn stop_preview(&self, id: &PreviewId) -> Result<Preview, Error> {
        self.json(self.request(Method::DELETE, &["previews", id.as_str()])).await
    }
}
