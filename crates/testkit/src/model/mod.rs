//! A model server on loopback whose replies a test scripts. One script serves chat completions,
//! Anthropic Messages and OpenAI Responses, streamed or not.

mod chat;
mod messages;
mod reply;
mod request;
mod responses;

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, Uri};
use axum::routing::post;
use axum::{Json, Router};
use forq_shared::ModelApi;
use serde_json::{Value, json};

use crate::loopback::Loopback;
pub use reply::Reply;
pub use request::Request;

/// Stops when dropped.
pub struct StandInModel {
    server: Loopback,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl StandInModel {
    /// The script may block, to hold one call back while others go on. A request to count tokens
    /// is answered without it, and is not among [`Self::requests`].
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let script = Arc::new(script);
        let serving = |api| {
            let (script, log) = (script.clone(), requests.clone());
            post(move |uri: Uri, headers: HeaderMap, Json(body): Json<Value>| async move {
                let request = Request::new(api, uri.to_string(), headers, body);
                log.lock().expect("the request log").push(request.clone());
                let reply = tokio::task::spawn_blocking(move || script(&request).respond(&request));
                reply.await.expect("the model's script panicked")
            })
        };
        let count =
            |Json(_): Json<Value>| async { Json(json!({ "input_tokens": reply::INPUT_TOKENS })) };
        let app = Router::new()
            .route("/v1/chat/completions", serving(ModelApi::Chat))
            .route("/v1/messages", serving(ModelApi::Messages))
            .route("/v1/messages/count_tokens", post(count))
            .route("/v1/responses", serving(ModelApi::Responses));
        Self { server: Loopback::serve(app), requests }
    }

    /// Ends in `/v1`.
    pub fn base_url(&self) -> String {
        format!("{}/v1", self.server.url())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().expect("the request log").clone()
    }
}
