//! The HTTP side of the model proxy, as a fork sees it.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use forq_shared::ModelApi;
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, StatusCode};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, Limited, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use serde_json::Value;
use subtle::ConstantTimeEq;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Semaphore;

use super::api::Endpoint;
use super::client::ModelClient;
use super::exchange::{Answer, EVENT_STREAM, Exchange};
use super::failure::ModelFailure;
use super::meter::{Account, Meter};
use super::provider::ModelProvider;
use super::refusal;
use super::request::{PinnedRequest, pin};

const MAX_REQUEST_BYTES: usize = 16 << 20;
/// Longer than HTTP clients keep an idle connection, so that they close it first.
const READ_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_CONNECTIONS: usize = 64;
/// Further calls wait their turn, which bounds the memory that one fork can tie up.
const MAX_CALLS_AT_ONCE: usize = 4;
/// Counting tokens is free, so no budget stops it, yet it uses up the key's rate limit.
const MAX_TOKEN_COUNTS: usize = 500;

type Response = http::Response<UnsyncBoxBody<Bytes, Infallible>>;
/// Takes a call out of the hands of its request, which ends when the agent hangs up.
type HandOver = mpsc::UnboundedSender<(Exchange, oneshot::Sender<Result<Answer, ModelFailure>>)>;

/// Holds the operator's key.
pub struct ModelGateway {
    client: Arc<ModelClient>,
}

impl ModelGateway {
    pub fn new(provider: ModelProvider) -> Self {
        Self { client: Arc::new(ModelClient::new(provider)) }
    }

    pub fn provider(&self) -> &ModelProvider {
        self.client.provider()
    }

    pub fn open_session(&self, account: Arc<dyn Account>) -> Arc<ModelSession> {
        Arc::new(ModelSession {
            client: self.client.clone(),
            token: format!("forq-{}", uuid::Uuid::new_v4().simple()),
            meter: Meter::new(account),
            connections: Semaphore::new(MAX_CONNECTIONS),
            calls: Arc::new(Semaphore::new(MAX_CALLS_AT_ONCE)),
            token_counts: AtomicUsize::new(0),
        })
    }
}

/// The access to the model of one agent's launch, or of one triage.
pub struct ModelSession {
    client: Arc<ModelClient>,
    token: String,
    meter: Arc<Meter>,
    connections: Semaphore,
    calls: Arc<Semaphore>,
    token_counts: AtomicUsize,
}

impl ModelSession {
    /// What the fork gets in place of the key.
    pub fn token(&self) -> &str {
        &self.token
    }

    /// Why the latest call to the provider failed, if it did.
    pub fn failure(&self) -> Option<ModelFailure> {
        self.meter.failure()
    }

    /// A metered chat completion of forq's own, which is not streamed.
    pub async fn complete(&self, request: &Value) -> Result<Value, ModelFailure> {
        let request = self.client.provider().without_key(request.to_string());
        let mut call = self.meter.admit(ModelApi::Chat, request.len()).await?;
        let reply = self.client.complete(ModelApi::Chat, request.into()).await;
        if let Ok(reply) = &reply {
            call.observe(reply);
        }
        call.end(reply.as_ref().err());
        reply
    }

    pub fn model(&self) -> &str {
        &self.client.provider().model
    }

    /// Answers requests until the fork has hung up and its calls have ended. Dropping the future
    /// cancels them.
    pub async fn serve(
        self: Arc<Self>,
        connection: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) {
        let Ok(_slot) = self.connections.try_acquire() else { return };
        let (session, (hand_over, admitted)) = (self.clone(), mpsc::unbounded());
        let service = service_fn(move |request| {
            let (session, hand_over) = (session.clone(), hand_over.clone());
            async move { Ok::<_, Infallible>(session.respond(request, hand_over).await) }
        });
        let requests = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .serve_connection(TokioIo::new(connection), service);
        let calls = admitted
            .for_each_concurrent(None, |(exchange, agent)| Exchange::carry_out(exchange, agent));
        // A fork that breaks the protocol or hangs up harms only itself.
        let _ = futures::future::join(requests, calls).await;
    }

    async fn respond(&self, request: Request<Incoming>, hand_over: HandOver) -> Response {
        let endpoint = Endpoint::at(request.uri().path());
        let api = endpoint.map_or(ModelApi::Chat, Endpoint::api);
        if let Err(failure) = self.check_token(&request) {
            return refuse(api, failure.status, &failure);
        }
        let answer = self.answer(endpoint, request, hand_over).await;
        answer.unwrap_or_else(|failure| refuse(api, refusal::status(api, &failure), &failure))
    }

    async fn answer(
        &self,
        endpoint: Option<Endpoint>,
        request: Request<Incoming>,
        hand_over: HandOver,
    ) -> Result<Response, ModelFailure> {
        let endpoint = endpoint.filter(|_| request.method() == Method::POST).ok_or_else(|| {
            let message = "forq's gateway serves only POST /v1/chat/completions, /v1/messages, \
                           /v1/messages/count_tokens and /v1/responses";
            ModelFailure::new(StatusCode::NOT_FOUND, message)
        })?;
        let slot = self.calls.clone().acquire_owned().await.map_err(closing)?;
        let (head, body) = request.into_parts();
        let model = &self.client.provider().model;
        let request = pin(endpoint.api(), &head.headers, &read_body(body).await?, model)?;
        let Endpoint::Model(api) = endpoint else { return self.count_tokens(request).await };
        let call = self.meter.admit(api, request.body.len()).await?;
        let exchange = Exchange { client: self.client.clone(), api, request, call, slot };
        let (agent, answer) = oneshot::channel();
        hand_over.unbounded_send((exchange, agent)).map_err(closing)?;
        Ok(match answer.await.map_err(closing)?? {
            Answer::Whole(json) => json_response(json),
            Answer::Streamed(frames) => {
                let frames = frames.map(|frame| Ok(Frame::data(frame.into())));
                response(EVENT_STREAM, StreamBody::new(frames).boxed_unsync())
            }
        })
    }

    /// Agents do without a count, so its failure is not the session's.
    async fn count_tokens(&self, request: PinnedRequest) -> Result<Response, ModelFailure> {
        if self.token_counts.fetch_add(1, Ordering::Relaxed) >= MAX_TOKEN_COUNTS {
            let message = format!("an agent may count tokens only {MAX_TOKEN_COUNTS} times");
            return Err(ModelFailure::bad_request(message));
        }
        let upstream =
            self.client.send(Endpoint::CountTokens, request.body, &request.betas).await?;
        let count = self.client.read_reply(Endpoint::CountTokens, upstream).await?;
        Ok(json_response(self.client.provider().without_key(count.to_string())))
    }

    fn check_token(&self, request: &Request<Incoming>) -> Result<(), ModelFailure> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let bearer = header("authorization").and_then(|it| it.strip_prefix(b"Bearer "));
        let mut given = bearer.into_iter().chain(header("x-api-key"));
        if given.any(|token| token.ct_eq(self.token.as_bytes()).into()) {
            return Ok(());
        }
        let message = "this is not the run's token. Send the API key that the agent was given, as \
                       a bearer token or in x-api-key";
        Err(ModelFailure::new(StatusCode::UNAUTHORIZED, message))
    }
}

async fn read_body(body: Incoming) -> Result<Bytes, ModelFailure> {
    let body = Limited::new(body, MAX_REQUEST_BYTES).collect();
    match tokio::time::timeout(READ_TIMEOUT, body).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(_)) => Err(ModelFailure::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the request is cut short or over {} MiB", MAX_REQUEST_BYTES >> 20),
        )),
        Err(_) => Err(ModelFailure::new(StatusCode::REQUEST_TIMEOUT, "the request stalled")),
    }
}

fn refuse(api: ModelApi, status: StatusCode, failure: &ModelFailure) -> Response {
    let mut response = json_response(refusal::body(api, failure).to_string());
    *response.status_mut() = status;
    response.headers_mut().extend(refusal::headers(failure));
    response
}

fn closing<E>(_: E) -> ModelFailure {
    ModelFailure::new(StatusCode::SERVICE_UNAVAILABLE, "forq's gateway is closing")
}

fn response(content_type: &'static str, body: UnsyncBoxBody<Bytes, Infallible>) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn json_response(json: String) -> Response {
    response("application/json", Full::new(Bytes::from(json)).boxed_unsync())
}
