//! What a script answers, before it is put into the words of the request's API.

use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use forq_shared::ModelApi;
use serde_json::{Value, json};

use super::{Request, chat, messages, responses};

/// Of every request, the cached ones included.
pub(super) const INPUT_TOKENS: u64 = 100;
const JSON: &str = "application/json";

#[derive(Debug, Clone)]
pub struct Reply {
    content: Content,
    headers: HeaderMap,
    tokens: Tokens,
}

#[derive(Debug, Clone)]
enum Content {
    Said(Said),
    Raw { status: u16, body: String },
}

#[derive(Debug, Clone)]
pub(super) enum Said {
    Text(String),
    Tool { name: String, arguments: Value },
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Tokens {
    pub cache_read: u64,
    pub cache_written: u64,
    pub output: u64,
}

/// One reply in both of its forms.
pub(super) struct Worded {
    pub whole: Value,
    pub events: Vec<Value>,
}

impl Reply {
    pub fn tool(name: &str, arguments: Value) -> Self {
        Content::Said(Said::Tool { name: name.to_owned(), arguments }).into()
    }

    pub fn shell(command: impl Into<String>) -> Self {
        Self::tool("shell", json!({ "command": command.into() }))
    }

    pub fn text(text: impl Into<String>) -> Self {
        Content::Said(Said::Text(text.into())).into()
    }

    pub fn status(code: u16, body: impl ToString) -> Self {
        Content::Raw { status: code, body: body.to_string() }.into()
    }

    /// A 200 with exactly this body.
    pub fn raw(body: impl ToString) -> Self {
        Self::status(200, body)
    }

    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        let name = HeaderName::try_from(name).expect("a header name");
        self.headers.insert(name, value.parse().expect("a header value"));
        self
    }

    /// In place of 20.
    #[must_use]
    pub fn with_output_tokens(self, output: u64) -> Self {
        Self { tokens: Tokens { output, ..self.tokens }, ..self }
    }

    /// How many of the 100 input tokens were read from the cache, and how many written to it.
    #[must_use]
    pub fn with_cached_tokens(self, cache_read: u64, cache_written: u64) -> Self {
        assert!(cache_read + cache_written <= INPUT_TOKENS, "more cached tokens than input tokens");
        Self { tokens: Tokens { cache_read, cache_written, ..self.tokens }, ..self }
    }

    pub(super) fn respond(self, request: &Request) -> Response {
        let said = match self.content {
            Content::Raw { status, body } => return response(status, JSON, self.headers, body),
            Content::Said(said) => said,
        };
        let (word, closing): (fn(_, _, _) -> Worded, _) = match request.api {
            ModelApi::Chat => (chat::word, "data: [DONE]\n\n"),
            ModelApi::Messages => (messages::word, ""),
            ModelApi::Responses => (responses::word, ""),
        };
        let Worded { whole, events } = word(request, said, self.tokens);
        if request.body["stream"] != true {
            return response(200, JSON, self.headers, whole.to_string());
        }
        let framed = events.iter().map(|event| match event["type"].as_str() {
            Some(name) => format!("event: {name}\ndata: {event}\n\n"),
            None => format!("data: {event}\n\n"),
        });
        response(200, "text/event-stream", self.headers, framed.collect::<String>() + closing)
    }
}

impl From<Content> for Reply {
    fn from(content: Content) -> Self {
        let tokens = Tokens { cache_read: 0, cache_written: 0, output: 20 };
        Self { content, headers: HeaderMap::new(), tokens }
    }
}

/// Some agents merge the messages, or the tool calls, that share an id.
pub(super) fn fresh_id(prefix: &str) -> String {
    format!("{prefix}_{}", uuid::Uuid::new_v4().simple())
}

/// `base`, with the fields of `changes` laid over it.
pub(super) fn with(base: &Value, changes: Value) -> Value {
    let fields = [base, &changes].into_iter().filter_map(Value::as_object).flatten();
    fields.map(|(name, value)| (name.clone(), value.clone())).collect()
}

fn response(status: u16, kind: &'static str, mut headers: HeaderMap, body: String) -> Response {
    headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static(kind));
    let mut response = Response::new(Body::from(body));
    *response.status_mut() = StatusCode::from_u16(status).expect("an HTTP status");
    *response.headers_mut() = headers;
    response
}
