//! Repeats what a provider said, on one line and without the key.

use serde_json::Value;

use super::provider::{MIN_REAL_KEY_BYTES, ModelProvider, REDACTED};

pub const MAX_QUOTE_BYTES: usize = 400;

/// `: "what the provider said"`, or nothing if it said nothing.
pub fn quote(provider: &ModelProvider, body: &str) -> String {
    let json = serde_json::from_str::<Value>(body).ok();
    let message = ["/error/message", "/error", "/message", "/detail"]
        .iter()
        .find_map(|pointer| Some(json.as_ref()?.pointer(pointer)?.as_str()?.to_owned()));
    // Writing JSON out again undoes escapes that would hide the key from `one_line`.
    let text = message.or(json.map(|json| json.to_string())).unwrap_or_else(|| body.to_owned());
    let text = one_line(provider, &text, MAX_QUOTE_BYTES);
    if text.is_empty() { text } else { format!(": \"{text}\"") }
}

pub fn one_line(provider: &ModelProvider, text: &str, max_bytes: usize) -> String {
    let key = &provider.api_key;
    let text = if key.len() < 4 { text.to_owned() } else { text.replace(key, REDACTED) };
    let words = forq_shared::head(&text, max_bytes).split(|c: char| c.is_control() || c == ' ');
    let shown = |word| if starts_to_quote(key, word) { REDACTED } else { word };
    words.filter(|word| !word.is_empty()).map(shown).collect::<Vec<_>>().join(" ")
}

/// Providers quote a key with its middle starred out, or cut short.
fn starts_to_quote(key: &str, word: &str) -> bool {
    const TELLING_BYTES: usize = 8;
    key.len() >= MIN_REAL_KEY_BYTES && word.contains(forq_shared::head(key, TELLING_BYTES))
}
