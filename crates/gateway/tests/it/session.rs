//! A session, as its fork and its account see it.

use std::sync::{Arc, Mutex};

use forq_gateway::{Account, Entered, ModelGateway, ModelProvider, ModelSession, Settle};
use forq_shared::{ModelApi, TokenUsage};
use forq_testkit::model::{Reply, StandInModel};
use serde_json::Value;

use crate::exchange;

pub const KEY: &str = "sk-the-operators-own-key";
pub const STREAM: &str = r#"{"stream":true}"#;

/// Adds up what calls used, and pays for them until it has a reason not to.
#[derive(Default)]
pub struct Tab {
    total: Arc<Mutex<TokenUsage>>,
    pub refusal: Mutex<Option<String>>,
}

#[async_trait::async_trait]
impl Account for Tab {
    async fn reserve(&self, _: TokenUsage) -> Result<Settle, String> {
        self.refusal.lock().unwrap().clone().map_or(Ok(()), Err)?;
        let total = self.total.clone();
        Ok(Box::new(move |call| {
            let mut total = total.lock().unwrap();
            *total = total.plus(call);
        }))
    }
}

pub struct Session {
    session: Arc<ModelSession>,
    pub tab: Arc<Tab>,
}

impl Session {
    pub fn of(provider: ModelProvider) -> Self {
        let tab = Arc::new(Tab::default());
        Self { session: ModelGateway::new(provider).open_session(tab.clone()), tab }
    }

    pub fn usage(&self) -> TokenUsage {
        *self.tab.total.lock().unwrap()
    }

    pub async fn send(&self, route: &str, headers: &str, body: &str) -> String {
        let serve = |connection| self.session.clone().serve(connection);
        exchange(serve, &request(route, headers, body)).await
    }

    pub async fn call(&self, api: ModelApi, body: impl ToString) -> String {
        self.send(route(api), &bearer(self.token()), &body.to_string()).await
    }
}

impl std::ops::Deref for Session {
    type Target = Arc<ModelSession>;

    fn deref(&self) -> &Self::Target {
        &self.session
    }
}

pub fn provider(name: &str, base_url: String, model: &str) -> ModelProvider {
    let (name, api_key, model) = (name.into(), KEY.into(), model.into());
    ModelProvider { name, base_url, api_key, model, entered: Entered::InEnvironment }
}

pub fn session_for(base_url: String, model: &str) -> Session {
    Session::of(provider("nebius", base_url, model))
}

pub fn answering(reply: Reply) -> (StandInModel, Session) {
    let model = StandInModel::start(move |_| reply.clone());
    let session = session_for(model.base_url(), "gpt-5");
    (model, session)
}

pub fn events(body: &str) -> Reply {
    Reply::raw(body).with_header("content-type", "text/event-stream")
}

pub fn stream_of(data: &[Value]) -> Reply {
    events(&data.iter().map(|data| format!("data: {data}\n\n")).collect::<String>())
}

pub fn route(api: ModelApi) -> &'static str {
    match api {
        ModelApi::Chat => "POST /v1/chat/completions",
        ModelApi::Messages => "POST /v1/messages?beta=true",
        ModelApi::Responses => "POST /v1/responses",
    }
}

pub fn bearer(token: &str) -> String {
    format!("Authorization: Bearer {token}")
}

pub fn request(route: &str, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "{route} HTTP/1.1\r\nHost: gateway\r\n{headers}\r\n\
         Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
}

pub fn status(response: &str) -> u16 {
    response.split(' ').nth(1).unwrap().parse().unwrap()
}

/// The JSON of a whole reply, or of a stream's last event.
pub fn last_json(response: &str) -> Value {
    let lines = response.lines().map(|line| line.trim_start_matches("data: "));
    serde_json::from_str(lines.rev().find(|line| line.starts_with('{')).unwrap()).unwrap()
}

pub fn usage(requests: u64, input_tokens: u64, output_tokens: u64) -> TokenUsage {
    TokenUsage { requests, input_tokens, output_tokens, ..TokenUsage::default() }
}
