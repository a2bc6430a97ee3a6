//! OpenAI's chat completions. Its cache needs only that each request starts like the one before.
//!
//! No cap on the reply is sent: servers disagree on its name, and some count it as context.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Completion, Question, Reasoning, Stop, text_at, texts};
use crate::args::Effort;
use crate::conversation::{Message, Reply, ToolCall};
use crate::tools::Definition;

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    messages: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Function<'a> {
    function: &'a Definition,
}

pub fn encode(question: Question<'_>) -> serde_json::Result<Vec<u8>> {
    let mut messages = vec![json!({ "role": "system", "content": question.system })];
    for message in question.messages {
        match message {
            Message::Prompt(prompt) => {
                messages.push(json!({ "role": "user", "content": prompt.for_model() }));
            }
            Message::Nudge(text) => messages.push(json!({ "role": "user", "content": text })),
            Message::Reply(reply) => {
                messages.push(assistant(reply));
                messages.extend(reply.calls.iter().map(|call| {
                    json!({ "role": "tool", "tool_call_id": call.id, "content": call.outcome.text })
                }));
            }
        }
    }
    serde_json::to_vec(&Request {
        model: question.model,
        messages,
        tools: question.tools.iter().map(|function| Function { function }).collect(),
        reasoning_effort: reasoning_effort(question.model, question.reasoning),
    })
}

pub fn decode(body: &Value) -> Completion {
    let message = body.pointer("/choices/0/message").unwrap_or(&Value::Null);
    let text = texts(message.get("content")).concat();
    let text = text_at(message, "/refusal").filter(|_| text.is_empty()).unwrap_or(&text);
    let written = message.get("tool_calls").and_then(Value::as_array).into_iter().flatten();
    let mut calls: Vec<ToolCall> = Vec::new();
    for call in written {
        let id = text_at(call, "/id").filter(|id| calls.iter().all(|it| it.id != *id));
        let (name, arguments) =
            (text_at(call, "/function/name"), call.pointer("/function/arguments"));
        calls.push(ToolCall::new(id, name, arguments));
    }
    Completion {
        reply: Reply { text: text.trim().to_owned(), calls, original: Some(message.clone()) },
        stop: match text_at(body, "/choices/0/finish_reason") {
            Some("length") => Stop::CutOff,
            Some("content_filter") => Stop::Refused,
            _ => Stop::Finished,
        },
        input_tokens: body.pointer("/usage/prompt_tokens").and_then(Value::as_u64),
    }
}

/// Fields unknown to us stay. What would make a provider reject it as history is mended.
fn assistant(reply: &Reply) -> Value {
    let original = reply.original.as_ref();
    let mut message = overlaid(original, [("role", json!("assistant"))]);
    if original.is_none()
        || !reply.text.is_empty() && message.get("content").is_none_or(Value::is_null)
    {
        message.insert("content".to_owned(), json!(reply.text));
    }
    let written = message.remove("tool_calls").unwrap_or_default();
    let calls = reply.calls.iter().enumerate().map(|(index, call)| {
        let written = written.get(index);
        let is_object = serde_json::from_str::<Map<String, Value>>(&call.arguments).is_ok();
        let arguments = if is_object { call.arguments.as_str() } else { "{}" };
        let function = overlaid(
            written.and_then(|it| it.get("function")),
            [("name", json!(call.name)), ("arguments", json!(arguments))],
        );
        let fields =
            [("id", json!(call.id)), ("type", json!("function")), ("function", function.into())];
        overlaid(written, fields)
    });
    if !reply.calls.is_empty() {
        message.insert("tool_calls".to_owned(), calls.collect());
    }
    message.into()
}

fn overlaid<const N: usize>(
    base: Option<&Value>,
    fields: [(&str, Value); N],
) -> Map<String, Value> {
    let mut object = base.and_then(Value::as_object).cloned().unwrap_or_default();
    object.extend(fields.map(|(name, value)| (name.to_owned(), value)));
    object
}

/// This API has no budget for thinking, so one picks the nearest level.
fn reasoning_effort(model: &str, reasoning: Reasoning) -> Option<&'static str> {
    let by_budget = reasoning.thinking_tokens.map(|tokens| match tokens {
        ..4_096 => Effort::Low,
        4_096..16_384 => Effort::Medium,
        _ => Effort::High,
    });
    Some(match reasoning.effort.or(by_budget)? {
        Effort::Low => "low",
        Effort::Medium => "medium",
        Effort::Max if gpt_version(model) >= Some((5, 2)) => "xhigh",
        Effort::High | Effort::Max => "high",
    })
}

fn gpt_version(model: &str) -> Option<(u32, u32)> {
    let version = model.split_once("gpt-")?.1.split('-').next()?;
    let (major, minor) = version.split_once('.').unwrap_or((version, "0"));
    Some((major.parse().ok()?, minor.parse().ok()?))
}
