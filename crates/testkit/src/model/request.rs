//! What an agent asked, read in the same way whichever API it spoke.

use axum::http::HeaderMap;
use forq_shared::ModelApi;
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Request {
    pub api: ModelApi,
    /// With its query, if it has one.
    pub path: String,
    pub headers: HeaderMap,
    /// The whole header, such as `Bearer KEY`; empty if there was none.
    pub authorization: String,
    pub body: Value,
}

impl Request {
    pub(super) fn new(api: ModelApi, path: String, headers: HeaderMap, body: Value) -> Self {
        let request = Self { api, path, headers, authorization: String::new(), body };
        Self { authorization: request.header("authorization").to_owned(), ..request }
    }

    /// Empty if there was none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// The bearer token, or else `x-api-key`.
    pub fn key(&self) -> &str {
        self.authorization.strip_prefix("Bearer ").unwrap_or(self.header("x-api-key"))
    }

    /// The conversation as it was sent: `messages`, or the items of `input`.
    pub fn messages(&self) -> &[Value] {
        list(&self.body[if self.api == ModelApi::Responses { "input" } else { "messages" }])
    }

    /// The tools' names, or the type of one that has none.
    pub fn tools(&self) -> Vec<String> {
        let name = |tool: &Value| {
            let names = [&tool["name"], &tool["function"]["name"], &tool["type"]];
            names.into_iter().find_map(Value::as_str).map(str::to_owned)
        };
        let added = self.messages().iter().filter(|item| item["type"] == "additional_tools");
        let tools = added.chain([&self.body]).flat_map(|holder| list(&holder["tools"]));
        let tools = tools.flat_map(|tool| std::iter::once(tool).chain(list(&tool["tools"])));
        tools.filter_map(name).collect()
    }

    /// All the instructions that are not the user's.
    pub fn system(&self) -> String {
        let messages = self.messages().iter();
        let said = messages.filter(|it| it["role"] == "system" || it["role"] == "developer");
        let fields = [&self.body["system"], &self.body["instructions"]];
        lines(fields.into_iter().chain(said.map(|it| &it["content"])).map(text_of))
    }

    /// The instructions and the whole conversation, with its tool calls and their results.
    pub fn text(&self) -> String {
        let fields = ["system", "instructions", "messages", "input"];
        lines(fields.into_iter().flat_map(|field| strings(&self.body[field])))
    }

    /// The text of the last user message that holds no tool result.
    pub fn prompt(&self) -> String {
        let message = self.messages().iter().rfind(|message| is_prompt(message));
        text_of(message.map_or(&self.body["input"], |message| &message["content"]))
    }

    /// How many tool results follow the prompt.
    pub fn turn(&self) -> usize {
        self.messages().iter().rev().take_while(|it| !is_prompt(it)).flat_map(results_in).count()
    }

    /// The text of every tool result in the conversation, the oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        self.messages().iter().flat_map(results_in).map(text_of).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn is_prompt(message: &Value) -> bool {
    message["role"] == "user" && results_in(message).is_empty()
}

fn results_in(message: &Value) -> Vec<&Value> {
    if message["role"] == "tool" {
        return vec![&message["content"]];
    }
    if message["type"].as_str().is_some_and(|kind| kind.ends_with("_call_output")) {
        return vec![&message["output"]];
    }
    let blocks = list(&message["content"]).iter();
    blocks.filter(|block| block["type"] == "tool_result").map(|block| &block["content"]).collect()
}

fn text_of(content: &Value) -> String {
    let parts = list(content).iter().map(|part| &part["text"]);
    parts.chain([content]).filter_map(Value::as_str).collect()
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => {
            let said = fields.iter().filter(|(name, _)| !matches!(name.as_str(), "role" | "type"));
            said.flat_map(|(_, value)| strings(value)).collect()
        }
        _ => Vec::new(),
    }
}

fn lines(texts: impl Iterator<Item = String>) -> String {
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}
