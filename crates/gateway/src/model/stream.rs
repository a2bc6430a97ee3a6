//! Relays a streamed reply event by event, metering it on the way.

use std::ops::ControlFlow::{self, Break, Continue};

use forq_shared::ModelApi;
use futures::SinkExt;
use futures::channel::mpsc;
use serde_json::Value;

use super::api::kind;
use super::client::ModelClient;
use super::failure::ModelFailure;
use super::meter::Call;
use super::refusal;
use super::sse::{Event, EventParser};

const DONE: &str = "data: [DONE]\n\n";
const PING: &str = ": ping\n\n";

pub struct Relay<'a> {
    client: &'a ModelClient,
    api: ModelApi,
    upstream: reqwest::Response,
    parser: EventParser,
    wants_usage_chunk: bool,
    seen: u64,
    /// A chat completion has said why it stopped. Some servers send no `[DONE]` after that.
    has_finished: bool,
}

impl<'a> Relay<'a> {
    pub fn new(
        client: &'a ModelClient,
        api: ModelApi,
        upstream: reqwest::Response,
        wants_usage_chunk: bool,
    ) -> Self {
        let parser = EventParser::default();
        Self { client, api, upstream, parser, wants_usage_chunk, seen: 0, has_finished: false }
    }

    /// The last frame is the API's closing event, or its error event. The call is charged before it.
    pub async fn run(mut self, mut call: Call, mut frames: mpsc::Sender<String>) {
        let ending = loop {
            match self.next_frame(&mut call).await {
                Ok(Continue(frame)) => frames.send(frame).await.unwrap_or_default(),
                Ok(Break(frame)) => break Ok(frame),
                Err(failure) => break Err(failure),
            }
        };
        call.end(ending.as_ref().err());
        let last = ending
            .unwrap_or_else(|failure| frame("", &refusal::event(self.api, &failure, self.seen)));
        frames.send(last).await.unwrap_or_default();
    }

    async fn next_event(&mut self) -> Result<Option<Event>, ModelFailure> {
        loop {
            if let Some(event) = self.parser.pop() {
                return Ok(Some(event));
            }
            self.client.check_size(self.api, self.parser.pending_bytes())?;
            match self.client.next_bytes(&mut self.upstream).await? {
                Some(bytes) => self.parser.feed(&bytes),
                None => return Ok(self.parser.finish()),
            }
        }
    }

    async fn next_frame(
        &mut self,
        call: &mut Call,
    ) -> Result<ControlFlow<String, String>, ModelFailure> {
        let (provider, api) = (self.client.provider(), self.api);
        while let Some(event) = self.next_event().await? {
            let data = match (event.data.trim(), serde_json::from_str::<Value>(&event.data)) {
                (_, Ok(data)) if data.is_object() => data,
                ("[DONE]", _) => {
                    self.has_finished = api == ModelApi::Chat && self.seen > 0;
                    break;
                }
                _ if event.is_unfinished => break,
                ("", _) => return Ok(Continue(PING.to_owned())),
                (other, _) => return Err(ModelFailure::not_a_reply(provider, api, other)),
            };
            call.observe(&data);
            if let Some(failure) = ModelFailure::reported_in(provider, api, &data) {
                return Err(failure);
            }
            self.seen += 1;
            let frame = provider.without_key(frame(&event.name, &data));
            match (api, kind(&data)) {
                (ModelApi::Messages, "message_stop")
                | (ModelApi::Responses, "response.completed" | "response.incomplete") => {
                    return Ok(Break(frame));
                }
                (ModelApi::Chat, _) => {
                    let reason = data.pointer("/choices/0/finish_reason").and_then(Value::as_str);
                    self.has_finished |= reason.is_some_and(|reason| !reason.is_empty());
                    // Some agents index `choices` blindly, so they get no chunk that they did not ask for.
                    if self.wants_usage_chunk || data.pointer("/choices/0").is_some() {
                        return Ok(Continue(frame));
                    }
                }
                _ => return Ok(Continue(frame)),
            }
        }
        match self.seen {
            _ if self.has_finished => Ok(Break(DONE.to_owned())),
            0 => Err(ModelFailure::not_a_reply(provider, api, "")),
            _ => Err(ModelFailure::cut_short(provider)),
        }
    }
}

/// An event with no name goes by its type, since Anthropic's SDKs skip one that has none.
fn frame(name: &str, data: &Value) -> String {
    let is_name = |name: &&str| !name.is_empty() && !name.contains(char::is_control);
    match [name, kind(data)].into_iter().find(is_name) {
        Some(name) => format!("event: {name}\ndata: {data}\n\n"),
        None => format!("data: {data}\n\n"),
    }
}
