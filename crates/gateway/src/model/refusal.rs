//! A failure, in the shape that an agent expects of its API.

use forq_shared::ModelApi;
use http::header::RETRY_AFTER;
use http::{HeaderMap, HeaderValue, StatusCode};
use serde_json::{Value, json};

use super::api::MESSAGES_ERRORS;
use super::failure::{GATEWAY_ERROR, ModelFailure, RETRY_AFTER_MS, SHOULD_RETRY};

pub fn status(api: ModelApi, failure: &ModelFailure) -> StatusCode {
    // Codex ignores `x-should-retry`, and retries every status but 400.
    match (api, failure.status.as_u16()) {
        (ModelApi::Responses, 401..=403) => StatusCode::BAD_REQUEST,
        _ => failure.status,
    }
}

pub fn body(api: ModelApi, failure: &ModelFailure) -> Value {
    if api == ModelApi::Messages {
        let known = MESSAGES_ERRORS.iter().find(|(status, _)| failure.status == *status);
        let kind = known.map_or("api_error", |(_, kind)| kind);
        return json!({ "type": "error", "error": error(kind, failure) });
    }
    // aider retries a 402 unless it has this type.
    let kind = if failure.is_transient() { "server_error" } else { "invalid_request_error" };
    json!({ "error": error(kind, failure) })
}

fn error(kind: &str, failure: &ModelFailure) -> Value {
    let (message, code) = (failure.to_string(), &failure.code);
    json!({ "type": kind, "message": message, "code": code, "source": GATEWAY_ERROR })
}

/// The event that ends a stream, after `relayed` others.
pub fn event(api: ModelApi, failure: &ModelFailure, relayed: u64) -> Value {
    if api != ModelApi::Responses {
        return body(api, failure);
    }
    let code = failure.code.as_deref().unwrap_or("server_error");
    let error = json!({ "message": failure.to_string(), "code": code, "source": GATEWAY_ERROR });
    json!({
        "type": "response.failed",
        "sequence_number": relayed,
        "response": { "object": "response", "status": "failed", "error": error, "output": [] },
    })
}

pub fn headers(failure: &ModelFailure) -> HeaderMap {
    let mut headers = HeaderMap::new();
    if !failure.is_transient() {
        headers.insert(SHOULD_RETRY, HeaderValue::from_static("false"));
    }
    if let Some(wait) = failure.retry_after().map(|wait| wait.as_secs_f64()) {
        headers.insert(RETRY_AFTER, (wait.ceil() as u64).into());
        headers.insert(RETRY_AFTER_MS, ((wait * 1e3).round() as u64).into());
    }
    headers
}
