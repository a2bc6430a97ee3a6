//! What a model costs, and how budgets are put into words.

use forq_shared::{Price, TokenUsage};
use forq_store::{Exhausted, Money};

/// For a model with no known price, a dollar of budget stands for this many tokens.
const TOKENS_PER_USD: f64 = 500_000.0;

#[derive(Clone, Default)]
pub struct Tariff {
    pub model: Option<String>,
    pub price: Option<Price>,
}

impl Tariff {
    pub fn is_unpriced(&self) -> bool {
        self.model.is_some() && self.price.is_none()
    }

    pub fn tokens_for(budget: Money) -> u64 {
        (budget.usd() * TOKENS_PER_USD) as u64
    }

    /// Such as `$3.00`.
    pub fn describe(&self, budget: Money) -> String {
        let usd = forq_shared::usd(budget.usd());
        if self.is_unpriced() {
            format!(
                "{} tokens (for {usd}, since the model has no known price)",
                Self::tokens_for(budget)
            )
        } else {
            usd
        }
    }

    pub fn charge_for(&self, usage: TokenUsage) -> Money {
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens);
        Money::from_usd(
            self.price.map_or(tokens as f64 / TOKENS_PER_USD, |price| price.cost_usd(usage)),
        )
    }

    pub fn explain(&self, exhausted: Exhausted) -> String {
        let (whose, budget, remedy) = match exhausted {
            Exhausted::Run(budget) => {
                ("The run's", budget, "Retry it, or raise `funding.run_usd` in forq.yml.")
            }
            Exhausted::Batch(budget) => {
                ("The batch's", budget, "Resume the batch with a larger one.")
            }
            Exhausted::Day(budget) => (
                "The repository's daily",
                budget,
                "It renews at midnight UTC; `funding.day_usd` in forq.yml sets it.",
            ),
            Exhausted::WholeDay(budget) => (
                "This forq's daily",
                budget,
                "It renews at midnight UTC; FORQ_MAX_DAY_USD sets it.",
            ),
        };
        format!("{whose} budget of {} is spent. {remedy}", self.describe(budget))
    }
}
