//! Anthropic's Messages.

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Completion, Question, Stop, text_at, texts};
use crate::conversation::{Message, Reply, ToolCall};
use crate::frames::text_block;

/// What every current model allows. Thinking counts against it.
const MAX_TOKENS: u32 = 32_000;
const MIN_THINKING_TOKENS: u32 = 1_024;
const ROOM_AFTER_THINKING: u32 = 8_000;
/// Later Claude models reject a budget for thinking.
const WITH_BUDGET: [&str; 6] = ["claude-3", "-4-0", "-4-1", "-4-2025", "-4-5", "-4-6"];

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    max_tokens: u32,
    system: [Value; 1],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Turn>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a RawValue,
}

#[derive(Serialize)]
struct Turn {
    role: &'static str,
    content: Vec<Value>,
}

pub fn encode(question: Question<'_>) -> serde_json::Result<Vec<u8>> {
    let mut system = text_block(question.system);
    let mut messages = turns(question.messages);
    // A question without tools is never asked again, and writing the cache costs extra.
    if !question.tools.is_empty() {
        // The first mark covers the tools too. The end of the previous request is marked again,
        // since the cache is searched only 20 blocks back from a mark.
        let from_user = messages.iter_mut().rev().filter(|turn| turn.role == "user");
        let ends = from_user.take(2).filter_map(|turn| turn.content.last_mut());
        for block in ends.chain([&mut system]).filter_map(Value::as_object_mut) {
            block.insert("cache_control".to_owned(), json!({ "type": "ephemeral" }));
        }
    }

    let model = question.model;
    let budget = question.reasoning.thinking_tokens.map(|it| it.max(MIN_THINKING_TOKENS));
    let takes_budget = !model.contains("claude") || WITH_BUDGET.iter().any(|it| model.contains(it));
    let tools = question.tools.iter().map(|tool| Tool {
        name: &tool.name,
        description: &tool.description,
        input_schema: &tool.parameters,
    });
    serde_json::to_vec(&Request {
        model,
        max_tokens: MAX_TOKENS.max(budget.unwrap_or(0).saturating_add(ROOM_AFTER_THINKING)),
        system: [system],
        tools: tools.collect(),
        messages,
        thinking: budget.map(|budget| match takes_budget {
            true => json!({ "type": "enabled", "budget_tokens": budget }),
            false => json!({ "type": "adaptive" }),
        }),
        output_config: question.reasoning.effort.map(|effort| json!({ "effort": effort })),
    })
}

pub fn decode(body: &Value) -> Completion {
    let mut blocks = body.get("content").and_then(Value::as_array).cloned().unwrap_or_default();
    // The API gives blank text, but does not take it back.
    blocks.retain(|block| match text_at(block, "/type") {
        Some("text") => text_at(block, "/text").is_some_and(|text| !text.trim().is_empty()),
        kind => kind.is_some(),
    });
    let mut calls = Vec::new();
    for block in blocks.iter_mut().filter(|block| text_at(block, "/type") == Some("tool_use")) {
        let call =
            ToolCall::new(text_at(block, "/id"), text_at(block, "/name"), block.get("input"));
        if let (Value::Object(fields), Value::Object(mended)) = (block, call.as_block()) {
            fields.extend(mended);
        }
        calls.push(call);
    }
    let text = texts(body.get("content")).join("\n").trim().to_owned();
    let counts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
    let counts = counts.iter().filter_map(|name| body.get("usage")?.get(name)?.as_u64());
    Completion {
        reply: Reply { text, calls, original: Some(blocks.into()) },
        stop: match text_at(body, "/stop_reason") {
            Some("max_tokens" | "model_context_window_exceeded") => Stop::CutOff,
            Some("refusal") => Stop::Refused,
            _ => Stop::Finished,
        },
        input_tokens: counts.reduce(u64::saturating_add),
    }
}

fn turns(messages: &[Message]) -> Vec<Turn> {
    let user = |content| Turn { role: "user", content };
    let mut turns = Vec::new();
    for message in messages {
        match message {
            Message::Prompt(prompt) => turns.push(user(vec![text_block(&prompt.for_model())])),
            Message::Nudge(text) => turns.push(user(vec![text_block(text)])),
            Message::Reply(reply) => {
                turns.push(Turn { role: "assistant", content: blocks(reply) });
                if !reply.calls.is_empty() {
                    turns.push(user(reply.calls.iter().map(result).collect()));
                }
            }
        }
    }
    turns
}

fn blocks(reply: &Reply) -> Vec<Value> {
    if let Some(Value::Array(original)) = &reply.original {
        return original.clone();
    }
    let text = (!reply.text.is_empty()).then(|| text_block(&reply.text));
    text.into_iter().chain(reply.calls.iter().map(ToolCall::as_block)).collect()
}

fn result(call: &ToolCall) -> Value {
    json!({
        "type": "tool_result",
        "tool_use_id": call.id,
        "content": call.outcome.text,
        "is_error": call.outcome.is_error,
    })
}
