//! A conversation as each model API wants it, and each API's reply as a part of it.

mod chat;
mod messages;
mod written;

use forq_shared::ModelApi;
use serde_json::Value;

use crate::args::Effort;
use crate::conversation::{Message, Reply};
use crate::tools::Definition;

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub tools: &'a [Definition],
    pub messages: &'a [Message],
    pub reasoning: Reasoning,
}

#[derive(Clone, Copy, Default)]
pub struct Reasoning {
    pub thinking_tokens: Option<u32>,
    pub effort: Option<Effort>,
}

pub struct Completion {
    pub reply: Reply,
    pub stop: Stop,
    /// The size of the question, cached or not, if the provider said.
    pub input_tokens: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Finished,
    CutOff,
    Refused,
    /// The text holds a tool call that cannot be read.
    Garbled,
}

pub fn encode(api: ModelApi, question: Question<'_>) -> serde_json::Result<Vec<u8>> {
    if api == ModelApi::Messages { messages::encode(question) } else { chat::encode(question) }
}

pub fn decode(api: ModelApi, body: &Value) -> Completion {
    let mut completion =
        if api == ModelApi::Messages { messages::decode(body) } else { chat::decode(body) };
    if completion.reply.calls.is_empty() && completion.stop == Stop::Finished {
        match written::calls(&completion.reply.text) {
            Some(reply) => completion.reply = reply,
            None if written::has_markup(&completion.reply.text) => completion.stop = Stop::Garbled,
            None => {}
        }
    }
    completion
}

/// Of a message's content, which is a string or a list of blocks.
pub fn texts(content: Option<&Value>) -> Vec<&str> {
    match content {
        Some(Value::String(text)) => vec![text],
        Some(Value::Array(blocks)) => blocks
            .iter()
            .filter(|block| matches!(text_at(block, "/type"), None | Some("text")))
            .filter_map(|block| text_at(block, "/text"))
            .collect(),
        _ => Vec::new(),
    }
}

fn text_at<'a>(value: &'a Value, pointer: &str) -> Option<&'a str> {
    value.pointer(pointer)?.as_str().filter(|text| !text.is_empty())
}
