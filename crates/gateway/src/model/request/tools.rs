//! Keeps the tools that the agent runs itself. Those that the provider runs have prices of their
//! own, and reach the web or the operator's files.

use forq_shared::ModelApi;
use serde_json::Value;
use serde_json::value::RawValue;

use super::object::{Object, items};
use crate::ModelFailure;
use crate::model::api::kind;

/// How the dated types of Anthropic's own client tools start.
const MESSAGES_FAMILIES: [&str; 4] = ["bash_20", "computer_20", "memory_20", "text_editor_20"];

/// A request that is about a dropped tool is refused, or the model would make up its result.
pub fn screen_request(api: ModelApi, request: &mut Object) -> Result<(), ModelFailure> {
    let choice = request.value("tool_choice");
    let is_chosen = |tool: &&Object| match choice.get("name") {
        Some(name) => tool.value("name") == *name,
        None => choice.get("type") == Some(&tool.value("type")),
    };
    let (kept, dropped) = screen(api, request)?;
    match dropped.iter().find(|tool| kept == 0 || is_chosen(tool)) {
        Some(tool) => Err(refusal(tool)),
        None => Ok(()),
    }
}

/// Filters `holder`'s `tools`. Gives how many are left, and those that were dropped.
pub fn screen(api: ModelApi, holder: &mut Object) -> Result<(usize, Vec<Object>), ModelFailure> {
    let Some(tools) = holder.get("tools") else { return Ok((0, Vec::new())) };
    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    for tool in items(tools)? {
        let tool = Object::of(tool)?;
        if runs_in_the_agent(api, &tool)? { kept.push(tool.to_raw()?) } else { dropped.push(tool) }
    }
    holder.set("tools", &kept)?;
    Ok((kept.len(), dropped))
}

/// For a tool that is defined in the middle of a conversation.
pub fn check(api: ModelApi, tool: &RawValue) -> Result<Box<RawValue>, ModelFailure> {
    let tool = Object::of(tool)?;
    if runs_in_the_agent(api, &tool)? { tool.to_raw() } else { Err(refusal(&tool)) }
}

fn runs_in_the_agent(api: ModelApi, tool: &Object) -> Result<bool, ModelFailure> {
    Ok(match (api, tool.value("type").as_str()) {
        (_, None) => api == ModelApi::Messages && !tool.has("type"),
        (_, Some("function" | "custom")) => true,
        (ModelApi::Messages, Some(kind)) => MESSAGES_FAMILIES.iter().any(|it| kind.starts_with(it)),
        (ModelApi::Responses, Some("apply_patch" | "computer" | "local_shell")) => true,
        (ModelApi::Responses, Some("tool_search")) => tool.value("execution") == "client",
        (ModelApi::Responses, Some("shell")) => {
            !tool.has("environment") || kind(&tool.value("environment")) == "local"
        }
        (ModelApi::Responses, Some("namespace")) => {
            let members = tool.get("tools").map(items).transpose()?.unwrap_or_default();
            let is_plain = |member: Object| {
                matches!(member.value("type").as_str(), Some("function" | "custom"))
            };
            members.into_iter().all(|member| Object::of(member).is_ok_and(is_plain))
        }
        _ => false,
    })
}

fn refusal(tool: &Object) -> ModelFailure {
    let kind = tool.value("type");
    ModelFailure::bad_request(format!(
        "forq's gateway allows only tools that the agent runs itself, and `{}` is not one. There \
         is no web access here",
        forq_shared::head(Value::as_str(&kind).unwrap_or("this"), 64),
    ))
}
