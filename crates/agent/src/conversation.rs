//! The messages so far, in a form that belongs to neither API.
//!
//! A result is part of its call. So however a turn ends, no call lacks one, which providers reject.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use uuid::Uuid;

const UNFINISHED_CALL: &str = "Error: interrupted. The call may have been carried out in part.";
const UNFINISHED_TURN: &str = "[This turn was stopped before it was finished.]";
const SILENCE: &str = "[exit status 0, no output]";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    Prompt(Prompt),
    /// The agent's own words to the model.
    Nudge(String),
    Reply(Reply),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Prompt {
    pub text: String,
    /// Stands for the messages that compaction removed.
    pub recap: Option<Recap>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Recap {
    pub first_prompt: Option<String>,
    pub summary: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// As the API gave it, to send back: models keep their reasoning in it.
    pub original: Option<Value>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which may not be JSON.
    pub arguments: String,
    pub outcome: Outcome,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Conversation {
    pub messages: Vec<Message>,
}

impl Conversation {
    /// Closes an unfinished turn first: some models take only roles that alternate.
    pub fn add_prompt(&mut self, text: &str) {
        match self.messages.last() {
            None => {}
            Some(Message::Reply(reply)) if reply.calls.is_empty() => {}
            Some(_) => self.add_words(UNFINISHED_TURN.to_owned()),
        }
        self.messages.push(Message::Prompt(Prompt { text: text.to_owned(), recap: None }));
    }

    /// As if the model had said them.
    pub fn add_words(&mut self, text: String) {
        self.messages.push(Message::Reply(Reply { text, ..Reply::default() }));
    }

    pub fn replies(&mut self) -> impl DoubleEndedIterator<Item = &mut Reply> {
        self.messages.iter_mut().filter_map(|message| match message {
            Message::Reply(reply) => Some(reply),
            _ => None,
        })
    }

    /// For another model, API or system prompt, which may reject this one's signatures and ids.
    pub fn make_portable(&mut self) {
        for reply in self.replies() {
            reply.original = None;
            reply.calls.iter_mut().for_each(|call| call.id = fresh_id());
        }
    }
}

impl Prompt {
    pub fn for_model(&self) -> String {
        let Some(Recap { first_prompt, summary }) = &self.recap else { return self.text.clone() };
        let first =
            first_prompt.iter().map(|it| format!("<first-request>\n{it}\n</first-request>\n\n"));
        format!(
            "{}{}\n\n<your-notes>\nEarlier messages were removed to save room. These are your own \
             notes on them.\n\n{summary}\n</your-notes>",
            first.collect::<String>(),
            self.text,
        )
    }
}

impl ToolCall {
    /// Makes up what the model left out.
    pub fn new(id: Option<&str>, name: Option<&str>, arguments: Option<&Value>) -> Self {
        let is_legal = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let name = forq_shared::head(name.unwrap_or("unnamed"), 64);
        Self {
            id: id.map_or_else(fresh_id, str::to_owned),
            name: name.replace(|c| !is_legal(c), "_"),
            arguments: match arguments {
                Some(Value::String(text)) => text.clone(),
                Some(value) => value.to_string(),
                None => "{}".to_owned(),
            },
            outcome: Outcome { text: UNFINISHED_CALL.to_owned(), is_error: true },
        }
    }

    /// The arguments, or none if they are not an object.
    pub fn input(&self) -> Value {
        serde_json::from_str::<Map<String, Value>>(&self.arguments).unwrap_or_default().into()
    }

    pub fn as_block(&self) -> Value {
        json!({ "type": "tool_use", "id": self.id, "name": self.name, "input": self.input() })
    }
}

impl Outcome {
    pub fn success(text: String) -> Self {
        Self {
            text: if text.trim().is_empty() { SILENCE.to_owned() } else { text },
            is_error: false,
        }
    }

    pub fn is_silence(&self) -> bool {
        self.text == SILENCE
    }
}

fn fresh_id() -> String {
    format!("call_{}", Uuid::new_v4().simple())
}
