//! A session's account. [`Meter::admit`] lets every call in, and dropping its [`Call`] charges it.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use forq_shared::{ModelApi, TokenUsage};
use http::StatusCode;
use serde_json::Value;

use super::failure::ModelFailure;
use super::usage::Tally;
use crate::lock;

/// What is held for a reply, before its length is known.
const EXPECTED_OUTPUT_TOKENS: u64 = 1000;
/// The agent is not told the sum: opencode retries any error with a figure such as 500 in it.
const UNPAID: &str = "a budget is spent, or forq could not charge the call to it";

/// Who pays for a session's calls.
#[async_trait]
pub trait Account: Send + Sync {
    /// Admits a call that is likely to use `estimate`, or says which budget is spent.
    async fn reserve(&self, estimate: TokenUsage) -> Result<Settle, String>;
}

/// Takes what the call really used.
pub type Settle = Box<dyn FnOnce(TokenUsage) + Send + Sync>;

pub struct Meter {
    account: Arc<dyn Account>,
    failure: Mutex<Option<ModelFailure>>,
}

impl Meter {
    pub fn new(account: Arc<dyn Account>) -> Arc<Self> {
        Arc::new(Self { account, failure: Mutex::default() })
    }

    pub async fn admit(
        self: &Arc<Self>,
        api: ModelApi,
        request_bytes: usize,
    ) -> Result<Call, ModelFailure> {
        let tally = Tally::new(api, request_bytes);
        let estimate = TokenUsage { output_tokens: EXPECTED_OUTPUT_TOKENS, ..tally.usage() };
        match self.account.reserve(estimate).await {
            Ok(settle) => Ok(Call { meter: self.clone(), settle: Some(settle), tally }),
            Err(reason) => {
                *lock(&self.failure) =
                    Some(ModelFailure::new(StatusCode::PAYMENT_REQUIRED, reason));
                Err(ModelFailure::new(StatusCode::PAYMENT_REQUIRED, UNPAID))
            }
        }
    }

    pub fn failure(&self) -> Option<ModelFailure> {
        lock(&self.failure).clone()
    }
}

/// A call in flight. It is charged however it ends, even if it is cancelled.
pub struct Call {
    meter: Arc<Meter>,
    settle: Option<Settle>,
    tally: Tally,
}

impl Call {
    /// Takes note of a reply, or of one event of a streamed one.
    pub fn observe(&mut self, reply: &Value) {
        self.tally.observe(reply);
        *lock(&self.meter.failure) = None;
    }

    pub fn end(mut self, failure: Option<&ModelFailure>) {
        // A model that ran out of time was at work all along.
        if failure.is_some_and(|failure| failure.status != StatusCode::GATEWAY_TIMEOUT) {
            self.tally.note_failure();
        }
        *lock(&self.meter.failure) = failure.cloned();
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if let Some(settle) = self.settle.take() {
            settle(self.tally.usage());
        }
    }
}
