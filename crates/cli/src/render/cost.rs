//! What was spent. An unknown price is shown in tokens, and never as nothing.

use std::collections::BTreeSet;

use forq_shared::{TokenUsage, usd};

use super::layout::{count_of, grouped};
use super::terminal::line;

/// For a table's cell. Empty before the first call to a model.
pub fn brief(cost_usd: Option<f64>, usage: TokenUsage) -> String {
    match cost_usd {
        _ if usage.requests == 0 => String::new(),
        Some(cost) => usd(cost),
        None => match usage.input_tokens.saturating_add(usage.output_tokens) {
            tokens @ 0..1000 => format!("{tokens} tokens"),
            tokens @ 1000..1_000_000 => format!("{}k tokens", tokens / 1000),
            tokens => format!("{:.1}M tokens", tokens as f64 / 1e6),
        },
    }
}

/// Empty before the first call to a model.
pub fn full<'a>(
    cost_usd: Option<f64>,
    usage: TokenUsage,
    models: impl IntoIterator<Item = &'a String>,
) -> String {
    if usage.requests == 0 {
        return String::new();
    }
    let models: BTreeSet<&str> = models.into_iter().map(String::as_str).collect();
    let models = Vec::from_iter(models).join(" and ");
    format!(
        "{}: {} to {}, {} tokens in, {} out",
        cost_usd.map_or("price unknown".to_owned(), usd),
        count_of(usage.requests, "request"),
        line(if models.is_empty() { "the model" } else { &models }),
        grouped(usage.input_tokens),
        grouped(usage.output_tokens),
    )
}
