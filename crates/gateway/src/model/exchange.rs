//! One admitted call, from sending it to its last token.

use std::sync::Arc;

use forq_shared::ModelApi;
use futures::channel::{mpsc, oneshot};
use http::header::CONTENT_TYPE;
use tokio::sync::OwnedSemaphorePermit;

use super::api::Endpoint;
use super::client::ModelClient;
use super::failure::ModelFailure;
use super::meter::Call;
use super::request::PinnedRequest;
use super::stream::Relay;

pub const EVENT_STREAM: &str = "text/event-stream";
const QUEUED_FRAMES: usize = 1;

pub enum Answer {
    Whole(String),
    Streamed(mpsc::Receiver<String>),
}

pub struct Exchange {
    pub client: Arc<ModelClient>,
    pub api: ModelApi,
    pub request: PinnedRequest,
    pub call: Call,
    pub slot: OwnedSemaphorePermit,
}

impl Exchange {
    /// Reads to the end even if the agent has hung up: the provider counts last, and no estimate
    /// can see what a model spent on reasoning.
    pub async fn carry_out(self, agent: oneshot::Sender<Result<Answer, ModelFailure>>) {
        let Self { client, api, request, mut call, slot: _slot } = self;
        let endpoint = Endpoint::Model(api);
        let reply = match client.send(endpoint, request.body, &request.betas).await {
            Ok(upstream) if is_event_stream(&upstream) => {
                let (frames, streamed) = mpsc::channel(QUEUED_FRAMES);
                drop(agent.send(Ok(Answer::Streamed(streamed))));
                let relay = Relay::new(&client, api, upstream, request.wants_usage_chunk);
                return relay.run(call, frames).await;
            }
            Ok(upstream) => client.read_reply(endpoint, upstream).await,
            Err(failure) => Err(failure),
        };
        let provider = client.provider();
        let reply = reply.and_then(|reply| {
            call.observe(&reply);
            ModelFailure::reported_in(provider, api, &reply).map_or(Ok(reply), Err)
        });
        call.end(reply.as_ref().err());
        drop(agent.send(reply.map(|reply| Answer::Whole(provider.without_key(reply.to_string())))));
    }
}

fn is_event_stream(upstream: &reqwest::Response) -> bool {
    let content_type = upstream.headers().get(CONTENT_TYPE);
    content_type.is_some_and(|value| value.as_bytes().starts_with(EVENT_STREAM.as_bytes()))
}
