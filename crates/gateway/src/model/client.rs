//! The one HTTP client for models, used by the proxy and by forq's own agent.

use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use forq_shared::{ModelApi, Provider};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use serde_json::Value;
use url::{Host, Url};

use super::api::{self, Endpoint};
use super::failure::ModelFailure;
use super::provider::ModelProvider;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A reasoning model can think for many minutes before its first byte.
const CALL_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const TRIAL_TIMEOUT: Duration = Duration::from_secs(60);
/// A whole reply, or one event of a streamed one.
const MAX_REPLY_BYTES: usize = 16 << 20;
const ANTHROPIC_VERSION: &str = "2023-06-01";

/// Calls one provider. It costs nothing until the first call, and never retries.
pub struct ModelClient {
    provider: ModelProvider,
    http: OnceLock<Result<reqwest::Client, ModelFailure>>,
}

impl ModelClient {
    pub fn new(provider: ModelProvider) -> Self {
        Self { provider, http: OnceLock::new() }
    }

    pub fn provider(&self) -> &ModelProvider {
        &self.provider
    }

    /// Sends a JSON request that is not streamed. By its API, the reply has an object at
    /// `/choices/0/message`, a list at `/content`, or a list at `/output`.
    pub async fn complete(&self, api: ModelApi, request: Vec<u8>) -> Result<Value, ModelFailure> {
        let endpoint = Endpoint::Model(api);
        let reply = self.read_reply(endpoint, self.send(endpoint, request, &[]).await?).await?;
        ModelFailure::reported_in(&self.provider, api, &reply).map_or(Ok(reply), Err)
    }

    /// One small call, in the provider's first API.
    pub async fn try_out(&self) -> Result<(), ModelFailure> {
        let api = self.provider.apis().first().copied().unwrap_or(ModelApi::Chat);
        let request = api::trial_request(api, &self.provider.model).to_string();
        let reply = tokio::time::timeout(TRIAL_TIMEOUT, self.complete(api, request.into()));
        reply.await.map_err(|_| ModelFailure::too_slow(&self.provider))?.map(drop)
    }

    pub(crate) async fn send(
        &self,
        endpoint: Endpoint,
        body: Vec<u8>,
        betas: &[&str],
    ) -> Result<reqwest::Response, ModelFailure> {
        let provider = &self.provider;
        let url = provider.url(endpoint.path());
        let url =
            url.map_err(|error| ModelFailure::new(StatusCode::BAD_GATEWAY, error.to_string()))?;
        let http = self.http.get_or_init(|| self.build(&url)).as_ref().map_err(Clone::clone)?;
        let mut request = http.post(url).header(CONTENT_TYPE, "application/json").body(body);
        let is_messages = endpoint.api() == ModelApi::Messages;
        if is_messages {
            request = request
                .header("x-api-key", &provider.api_key)
                .header("anthropic-version", ANTHROPIC_VERSION);
            if !betas.is_empty() {
                request = request.header("anthropic-beta", betas.join(","));
            }
        }
        // A server that is set up as OpenAI's may want a bearer token on every path.
        if !is_messages || provider.name != Provider::Anthropic.as_str() {
            request = request.bearer_auth(&provider.api_key);
        }
        let response =
            request.send().await.map_err(|error| ModelFailure::from_transport(provider, error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let headers = response.headers().clone();
        let body = self.read_text(endpoint.api(), response).await.unwrap_or_default();
        Err(ModelFailure::from_status(provider, endpoint.api(), status, &body).advised_by(&headers))
    }

    pub(crate) async fn read_reply(
        &self,
        endpoint: Endpoint,
        response: reqwest::Response,
    ) -> Result<Value, ModelFailure> {
        let body = self.read_text(endpoint.api(), response).await?;
        match serde_json::from_str::<Value>(&body).unwrap_or_default() {
            reply if endpoint.is_answered_by(&reply) => Ok(reply),
            other => Err(ModelFailure::reported_in(&self.provider, endpoint.api(), &other)
                .unwrap_or_else(|| {
                    ModelFailure::not_a_reply(&self.provider, endpoint.api(), &body)
                })),
        }
    }

    pub(crate) async fn next_bytes(
        &self,
        response: &mut reqwest::Response,
    ) -> Result<Option<Bytes>, ModelFailure> {
        response.chunk().await.map_err(|error| {
            if error.is_timeout() {
                ModelFailure::too_slow(&self.provider)
            } else {
                ModelFailure::cut_short(&self.provider)
            }
        })
    }

    pub(crate) fn check_size(&self, api: ModelApi, bytes: usize) -> Result<(), ModelFailure> {
        if bytes <= MAX_REPLY_BYTES {
            return Ok(());
        }
        let cause = format!("more than {} MiB", MAX_REPLY_BYTES >> 20);
        Err(ModelFailure::not_a_reply(&self.provider, api, &cause))
    }

    async fn read_text(
        &self,
        api: ModelApi,
        mut response: reqwest::Response,
    ) -> Result<String, ModelFailure> {
        let mut body = Vec::new();
        while let Some(bytes) = self.next_bytes(&mut response).await? {
            body.extend_from_slice(&bytes);
            self.check_size(api, body.len())?;
        }
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    fn build(&self, url: &Url) -> Result<reqwest::Client, ModelFailure> {
        // An error only says that another part of the process installed it first.
        #[allow(deprecated, reason = "the other provider needs a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            .redirect(Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(CALL_TIMEOUT)
            .user_agent(concat!("forq/", env!("CARGO_PKG_VERSION")));
        if url.scheme() == "http" {
            // Loading the system's roots would take longer than the rest of start-up.
            builder = builder.tls_certs_only([]);
        }
        if is_loopback(url) {
            builder = builder.no_proxy();
        }
        builder.build().map_err(|error| ModelFailure::from_transport(&self.provider, error))
    }
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}
