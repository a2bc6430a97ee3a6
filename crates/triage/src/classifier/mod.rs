//! Has a model judge one issue or pull request.

mod answer;
mod question;
mod request;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use forq_gateway::{ModelFailure, ModelSession};
use forq_shared::TriageVerdict;
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

pub use self::question::Question;
pub use self::request::MOST_TOKENS;
use self::request::{FORMS, request};

/// For a provider that fails. One that only limits requests is waited for.
const MAX_TRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_mins(1);
/// After this, the provider is asked again, whatever it has said.
const LONGEST_HOLD: Duration = Duration::from_mins(10);

#[derive(Debug, thiserror::Error)]
pub enum ClassifierError {
    #[error(transparent)]
    Model(#[from] ModelFailure),
    #[error(
        "the triage model gave no verdict within {0:?}. Check its server and its rate limit, or raise FORQ_TRIAGE_TIME"
    )]
    TimedOut(Duration),
    #[error("the triage model refused to judge this: {0}")]
    Refused(String),
    #[error(
        "the triage model's answer is not a verdict: {0}. Try again, or name a model with structured output in FORQ_TRIAGE_MODEL"
    )]
    Nonsense(String),
}

/// What all calls to one model learn from each other.
#[derive(Default)]
pub struct Classifier {
    /// The first of [`FORMS`] that is worth sending.
    form: AtomicUsize,
    /// When the provider's rate limit lets calls through again.
    held_until: Mutex<Option<Instant>>,
}

impl Classifier {
    pub async fn classify(
        &self,
        session: &ModelSession,
        question: &Question<'_>,
        time: Duration,
    ) -> Result<TriageVerdict, ClassifierError> {
        let reply = tokio::time::timeout(time, self.ask(session, &question.prompt())).await;
        question.verdict(session.model(), &reply.map_err(|_| ClassifierError::TimedOut(time))??)
    }

    async fn ask(&self, session: &ModelSession, prompt: &str) -> Result<Value, ModelFailure> {
        let (mut form, mut tries, mut wait) = (self.form.load(Ordering::Relaxed), 0, FIRST_WAIT);
        loop {
            self.wait_for_limit().await;
            let failure = match session.complete(&request(form, session.model(), prompt)).await {
                Ok(reply) => {
                    self.form.store(form, Ordering::Relaxed);
                    return Ok(reply);
                }
                Err(failure) => failure,
            };
            if failure.is_rejection() && form + 1 < FORMS.len() {
                form += 1;
                continue;
            }
            tries += u32::from(!failure.is_rate_limit());
            if !failure.is_transient() || tries == MAX_TRIES {
                return Err(failure);
            }
            let asked = failure.retry_after().map(|asked| asked.clamp(FIRST_WAIT, LONGEST_HOLD));
            let until = Instant::now() + asked.unwrap_or(wait);
            wait = (wait * 2).min(LONGEST_WAIT);
            if failure.is_rate_limit() {
                let mut held = self.held_until.lock().await;
                *held = (*held).max(Some(until));
            } else {
                sleep_until(until).await;
            }
        }
    }

    async fn wait_for_limit(&self) {
        loop {
            let held = *self.held_until.lock().await;
            let Some(until) = held.filter(|until| *until > Instant::now()) else { return };
            sleep_until(until).await;
        }
    }
}
