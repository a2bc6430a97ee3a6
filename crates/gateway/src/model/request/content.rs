//! Refuses a conversation that has the provider fetch something, from the web or from its storage.

use forq_shared::ModelApi;
use serde_json::value::RawValue;

use super::object::{Object, items, raw};
use super::tools;
use crate::ModelFailure;

/// The fields that hold further parts. A tool call's `input` is not one: it is the agent's own.
const NESTED: [&str; 6] = ["content", "environment", "file", "output", "source", "tool"];
/// Each is an address, or an object with one in `url`.
const ADDRESSES: [&str; 4] = ["audio_url", "file_url", "image_url", "video_url"];
const STORED: [&str; 2] = ["container_id", "file_id"];
const MAX_DEPTH: usize = 16;

pub fn screen_request(api: ModelApi, request: &mut Object) -> Result<(), ModelFailure> {
    screen_fields(api, request, &["input", "instructions", "messages", "system"], 0)
}

pub fn stored(field: &str) -> ModelFailure {
    ModelFailure::bad_request(format!(
        "forq's gateway allows no `{field}`, which refers to what the provider has stored. Send \
         the whole conversation, with its files, in each request"
    ))
}

fn screen_fields(
    api: ModelApi,
    holder: &mut Object,
    fields: &[&str],
    depth: usize,
) -> Result<(), ModelFailure> {
    for field in fields {
        if let Some(value) = holder.get(field).filter(|it| it.get().starts_with(['[', '{'])) {
            holder.set(field, &screen(api, value, depth + 1)?)?;
        }
    }
    Ok(())
}

fn screen(api: ModelApi, value: &RawValue, depth: usize) -> Result<Box<RawValue>, ModelFailure> {
    match value.get().chars().next() {
        _ if depth > MAX_DEPTH => Err(ModelFailure::bad_request(format!(
            "the conversation is nested more than {MAX_DEPTH} deep"
        ))),
        Some('[') => {
            let screened = items(value)?.into_iter().map(|item| screen(api, item, depth + 1));
            raw(&screened.collect::<Result<Vec<_>, _>>()?)
        }
        Some('{') => screen_part(api, Object::of(value)?, depth),
        _ => Ok(value.to_owned()),
    }
}

fn screen_part(
    api: ModelApi,
    mut part: Object,
    depth: usize,
) -> Result<Box<RawValue>, ModelFailure> {
    if let Some(field) = STORED.iter().find(|field| part.has(field)) {
        return Err(stored(field));
    }
    let kind = part.value("type");
    let is_bare_id = kind.is_null() && part.has("id") && !part.has("role");
    if api == ModelApi::Responses && (kind == "item_reference" || is_bare_id) {
        return Err(stored("item_reference"));
    }
    // Base64 has no colon, escaped or not, so bare data in `file_data` is told from an address by that.
    let is_address = |data: &RawValue| {
        !is_inline(data) && (data.get().contains(':') || data.get().contains("\\u"))
    };
    if kind == "url" || part.get("file_data").is_some_and(is_address) {
        return Err(fetched());
    }
    for field in ADDRESSES {
        let Some(address) = part.get(field).filter(|address| !is_inline(address)) else { continue };
        let holder = Object::of(address).ok().filter(|it| it.get("url").is_some_and(is_inline));
        part.set(field, &holder.ok_or_else(fetched)?.to_raw()?)?;
    }
    if let Some(definition) = part.get("definition") {
        part.set("definition", &tools::check(api, definition)?)?;
    }
    if api == ModelApi::Responses {
        tools::screen(api, &mut part)?;
    }
    // It can ask for a longer life in the cache, at a price that forq does not know.
    part.retain(|field| field != "prompt_cache_breakpoint");
    screen_fields(api, &mut part, &NESTED, depth)?;
    part.to_raw()
}

fn is_inline(address: &RawValue) -> bool {
    address.get().starts_with("\"data:")
}

fn fetched() -> ModelFailure {
    ModelFailure::bad_request(
        "forq's gateway does not let the provider fetch an image or a file from a URL. Send its \
         bytes, in base64",
    )
}
