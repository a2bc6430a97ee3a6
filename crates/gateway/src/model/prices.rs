//! List prices of common models.

use forq_shared::Price;

use super::provider::NEBIUS_TRIAGE_MODEL;

const fn gpt(input: f64, cached_input: f64, output: f64) -> Price {
    Price { input, cached_input, cache_write: input, output }
}

/// Writing to the cache costs a quarter more than plain input, wherever it has a price of its own.
const fn price(input: f64, cached_input: f64, output: f64) -> Price {
    Price { input, cached_input, cache_write: 1.25 * input, output }
}

const PRICES: &[(&str, Price)] = &[
    (NEBIUS_TRIAGE_MODEL, gpt(0.1, 0.1, 0.3)),
    ("claude-haiku-4-5", price(1.0, 0.1, 5.0)),
    ("claude-opus-4-5", price(5.0, 0.5, 25.0)),
    ("claude-opus-4-6", price(5.0, 0.5, 25.0)),
    ("claude-opus-4-7", price(5.0, 0.5, 25.0)),
    ("claude-sonnet-4-5", price(3.0, 0.3, 15.0)),
    ("claude-sonnet-4-6", price(3.0, 0.3, 15.0)),
    ("gpt-4.1", gpt(2.0, 0.5, 8.0)),
    ("gpt-4.1-mini", gpt(0.4, 0.1, 1.6)),
    ("gpt-4o", gpt(2.5, 1.25, 10.0)),
    ("gpt-4o-mini", gpt(0.15, 0.075, 0.6)),
    ("gpt-5", gpt(1.25, 0.125, 10.0)),
    ("gpt-5-mini", gpt(0.25, 0.025, 2.0)),
    ("gpt-5-nano", gpt(0.05, 0.005, 0.4)),
    ("gpt-5.1", gpt(1.25, 0.125, 10.0)),
    ("gpt-5.2", gpt(1.75, 0.175, 14.0)),
];

/// The operator's prices, ahead of the built-in ones.
#[derive(Clone, Default)]
pub struct Prices(Vec<(String, Price)>);

impl Prices {
    pub const FORM: &str = "`MODEL=INPUT/OUTPUT`, optionally with `/CACHE_READ` and then `/CACHE_WRITE`, in US dollars for a million tokens, with commas between models";

    pub fn parse(text: &str) -> Option<Self> {
        let amount = |text: &str| {
            text.trim().trim_start_matches('$').parse().ok().filter(|usd| (0.0..=1e6).contains(usd))
        };
        let entry = |entry: &str| {
            let (model, amounts) = entry.rsplit_once('=')?;
            let price =
                match *amounts.split('/').map(amount).collect::<Option<Vec<f64>>>()?.as_slice() {
                    [input, output] => price(input, input, output),
                    [input, output, cached_input] => price(input, cached_input, output),
                    [input, output, cached_input, cache_write] => {
                        Price { input, cached_input, cache_write, output }
                    }
                    _ => return None,
                };
            Some((model.trim().to_owned(), price))
        };
        text.split(',')
            .filter(|entry| !entry.trim().is_empty())
            .map(entry)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// Adds a price, unless the operator has given the model one.
    pub fn suggest(&mut self, model: &str, price: Price) {
        self.0.push((model.to_owned(), price));
    }

    /// A dated snapshot, such as `gpt-5-2025-08-07`, costs what its model does.
    pub fn of(&self, model: &str) -> Option<Price> {
        let is_date = |suffix: &str| {
            suffix.starts_with("-20") && suffix.chars().all(|c| c == '-' || c.is_ascii_digit())
        };
        let own = self.0.iter().map(|(name, price)| (name.as_str(), *price));
        own.chain(PRICES.iter().copied()).find_map(|(name, price)| {
            let suffix = model.strip_prefix(name)?;
            (suffix.is_empty() || is_date(suffix)).then_some(price)
        })
    }
}
