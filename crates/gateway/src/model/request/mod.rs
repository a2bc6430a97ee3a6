//! Rewrites a fork's request into the one that the provider gets: for the operator's model, at its
//! plain price, and with no way to the web or to what the provider stores for the operator.

mod allowed;
mod content;
mod object;
mod tools;

use forq_shared::ModelApi;
use http::HeaderMap;
use serde_json::{Value, json};

use super::api::kind;
use super::failure::ModelFailure;
use object::Object;

pub struct PinnedRequest {
    pub body: Vec<u8>,
    /// For the `anthropic-beta` header.
    pub betas: Vec<&'static str>,
    /// Whether the agent itself asked for a chat stream's closing usage chunk.
    pub wants_usage_chunk: bool,
}

/// Text, schemas and the arguments of tool calls pass through byte for byte.
pub fn pin(
    api: ModelApi,
    headers: &HeaderMap,
    body: &[u8],
    model: &str,
) -> Result<PinnedRequest, ModelFailure> {
    let mut request = Object::parse(body)?;
    if let Some(field) = allowed::STORED_STATE.iter().find(|field| request.has(field)) {
        return Err(content::stored(field));
    }
    request.retain(|field| allowed::is_field(api, field));
    request.set("model", model)?;
    tools::screen_request(api, &mut request)?;
    content::screen_request(api, &mut request)?;

    let mut wants_usage_chunk = false;
    match api {
        ModelApi::Chat if request.value("stream") == true => {
            let asked = request.value("stream_options");
            wants_usage_chunk = asked.get("include_usage") == Some(&Value::Bool(true));
            request.set("stream_options", &json!({ "include_usage": true }))?;
        }
        ModelApi::Chat => {}
        ModelApi::Messages => keep_free_edits(&mut request)?,
        ModelApi::Responses => request.set("store", &false)?,
    }
    let body = Box::<str>::from(request.to_raw()?).into_string().into_bytes();
    Ok(PinnedRequest { body, betas: allowed::betas(headers), wants_usage_chunk })
}

/// Clearing old context is free, but compacting it is a model call that `usage` leaves out.
fn keep_free_edits(request: &mut Object) -> Result<(), ModelFailure> {
    if !request.has("context_management") {
        return Ok(());
    }
    let asked = request.value("context_management");
    let edits = asked.get("edits").and_then(Value::as_array).into_iter().flatten();
    let free: Vec<_> = edits.filter(|edit| kind(edit).starts_with("clear_")).collect();
    request.set("context_management", &json!({ "edits": free }))
}
