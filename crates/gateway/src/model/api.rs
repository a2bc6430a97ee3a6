//! What sets the three model APIs apart: their paths, their replies and their errors.

use forq_shared::ModelApi;
use http::StatusCode;
use serde_json::{Value, json};

/// Anthropic's types of error, by the status that each comes with.
pub const MESSAGES_ERRORS: [(u16, &str); 9] = [
    (400, "invalid_request_error"),
    (401, "authentication_error"),
    (402, "billing_error"),
    (403, "permission_error"),
    (404, "not_found_error"),
    (413, "request_too_large"),
    (429, "rate_limit_error"),
    (504, "timeout_error"),
    (529, "overloaded_error"),
];

/// OpenAI's error codes that are not the server's own fault.
const OPENAI_ERRORS: [(u16, &str); 5] = [
    (400, "context_length_exceeded"),
    (400, "invalid_prompt"),
    (401, "invalid_api_key"),
    (429, "insufficient_quota"),
    (429, "rate_limit_exceeded"),
];

#[derive(Clone, Copy)]
pub enum Endpoint {
    Model(ModelApi),
    CountTokens,
}

impl Endpoint {
    pub fn at(path: &str) -> Option<Self> {
        let mut all = ModelApi::ALL.iter().copied().map(Self::Model).chain([Self::CountTokens]);
        all.find(|endpoint| path.strip_prefix("/v1") == Some(endpoint.path()))
    }

    /// Below the base URL.
    pub const fn path(self) -> &'static str {
        match self {
            Self::Model(ModelApi::Chat) => "/chat/completions",
            Self::Model(ModelApi::Messages) => "/messages",
            Self::Model(ModelApi::Responses) => "/responses",
            Self::CountTokens => "/messages/count_tokens",
        }
    }

    pub const fn api(self) -> ModelApi {
        match self {
            Self::Model(api) => api,
            Self::CountTokens => ModelApi::Messages,
        }
    }

    pub fn is_answered_by(self, reply: &Value) -> bool {
        let (pointer, fits): (_, fn(&Value) -> bool) = match self {
            Self::Model(ModelApi::Chat) => ("/choices/0/message", Value::is_object),
            Self::Model(ModelApi::Messages) => ("/content", Value::is_array),
            Self::Model(ModelApi::Responses) => ("/output", Value::is_array),
            Self::CountTokens => ("/input_tokens", Value::is_u64),
        };
        reply.pointer(pointer).is_some_and(fits)
    }
}

pub const fn name(api: ModelApi) -> &'static str {
    match api {
        ModelApi::Chat => "the chat-completions API",
        ModelApi::Messages => "Anthropic's Messages API",
        ModelApi::Responses => "OpenAI's Responses API",
    }
}

pub const fn reply_name(api: ModelApi) -> &'static str {
    match api {
        ModelApi::Chat => "a chat completion",
        ModelApi::Messages => "a message",
        ModelApi::Responses => "a response",
    }
}

/// What an event of Messages or Responses calls itself.
pub fn kind(event: &Value) -> &str {
    event.get("type").and_then(Value::as_str).unwrap_or_default()
}

pub fn error_in(reply: &Value) -> Option<&Value> {
    let at = |pointer| reply.pointer(pointer).filter(|error| !error.is_null());
    let is_error = matches!(kind(reply), "error" | "response.failed");
    at("/error").or(at("/response/error")).or(is_error.then_some(reply))
}

/// The status that this error would have had, had it come before the reply began.
pub fn status_of(error: &Value) -> StatusCode {
    let known = |field, table: &[(u16, &str)]| {
        let said = error.get(field)?.as_str()?;
        StatusCode::from_u16(table.iter().find(|(_, name)| *name == said)?.0).ok()
    };
    let status = known("code", &OPENAI_ERRORS).or_else(|| known("type", &MESSAGES_ERRORS));
    status.unwrap_or(StatusCode::BAD_GATEWAY)
}

/// It has a tool, as an agent's calls have. Servers of OpenAI's APIs disagree on how to cap a
/// reply's length, so there only the prompt keeps it short.
pub fn trial_request(api: ModelApi, model: &str) -> Value {
    let messages = json!([{ "role": "user", "content": "Reply with the one word: ok" }]);
    let (name, about) = ("wait", "Does nothing.");
    let schema = json!({ "type": "object", "properties": {} });
    match api {
        ModelApi::Chat => {
            let function = json!({ "name": name, "description": about, "parameters": schema });
            let tool = json!({ "type": "function", "function": function });
            json!({ "model": model, "messages": messages, "tools": [tool] })
        }
        ModelApi::Messages => {
            let tool = json!({ "name": name, "description": about, "input_schema": schema });
            json!({ "model": model, "messages": messages, "tools": [tool], "max_tokens": 64 })
        }
        ModelApi::Responses => {
            let tool = json!({ "type": "function", "name": name, "parameters": schema });
            json!({ "model": model, "input": messages, "tools": [tool], "store": false })
        }
    }
}
