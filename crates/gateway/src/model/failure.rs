//! Why a call to the model failed, in words that are safe to show to a fork or a person.

use std::error::Error;
use std::time::{Duration, SystemTime};

use forq_shared::ModelApi;
use http::{HeaderMap, StatusCode};
use serde_json::Value;

use super::api;
use super::provider::{ModelProvider, Setting};
use super::quote::{MAX_QUOTE_BYTES, one_line, quote};

/// Marks an error body whose message already gives the cause and the remedy.
pub(crate) const GATEWAY_ERROR: &str = "forq_gateway";
pub(crate) const RETRY_AFTER_MS: &str = "retry-after-ms";
/// The providers' own SDKs obey it, ahead of the status.
pub(crate) const SHOULD_RETRY: &str = "x-should-retry";

/// Displays as the cause and the remedy. It never holds the key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ModelFailure {
    message: String,
    pub(crate) status: StatusCode,
    /// The provider's error code, which agents match on.
    pub(crate) code: Option<String>,
    retry_after: Option<Duration>,
    /// No retry can help, whatever the status suggests.
    is_final: bool,
}

impl ModelFailure {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        let busy = self.status.is_server_error() || matches!(self.status.as_u16(), 408 | 429);
        busy && !self.is_final
    }

    pub fn is_rate_limit(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS
    }

    /// Whether the request itself is at fault, so that a plainer one may succeed.
    pub fn is_rejection(&self) -> bool {
        matches!(self.status.as_u16(), 400 | 422)
    }

    /// Whether a shorter conversation may succeed. Providers agree on no code for this.
    pub fn is_context_overflow(&self) -> bool {
        const SIGNS: [&str; 6] = [
            "context length",
            "context limit",
            "context window",
            "context size",
            "too long",
            "too many tokens",
        ];
        let message = self.message.to_lowercase();
        self.status == StatusCode::PAYLOAD_TOO_LARGE
            || self.code.as_deref() == Some("context_length_exceeded")
            || (self.status == StatusCode::BAD_REQUEST && SIGNS.iter().any(|s| message.contains(s)))
    }

    /// The wait that the provider asked for.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    pub(crate) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { message: message.into(), status, code: None, retry_after: None, is_final: false }
    }

    pub(crate) fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub(crate) fn advised_by(self, headers: &HeaderMap) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let millis = header(RETRY_AFTER_MS).and_then(|value| value.parse::<f64>().ok());
        let retry_after = millis
            .and_then(|millis| Duration::try_from_secs_f64(millis / 1e3).ok())
            .or_else(|| parse_retry_after(header("retry-after")?));
        Self { retry_after, is_final: header(SHOULD_RETRY) == Some("false"), ..self }
    }

    /// The error that a reply or a streamed event holds, although its status was 200.
    pub(crate) fn reported_in(
        provider: &ModelProvider,
        api: ModelApi,
        reply: &Value,
    ) -> Option<Self> {
        let error = api::error_in(reply)?;
        let body = serde_json::json!({ "error": error }).to_string();
        Some(Self::from_status(provider, api, api::status_of(error), &body))
    }

    pub(crate) fn from_status(
        provider: &ModelProvider,
        api: ModelApi,
        status: StatusCode,
        body: &str,
    ) -> Self {
        let json = serde_json::from_str::<Value>(body).unwrap_or_default();
        let field = |pointer| json.pointer(pointer).and_then(Value::as_str);
        let said = quote(provider, body);
        let (key, url) = (provider.setting(Setting::Key), provider.setting(Setting::BaseUrl));
        let (model, model_id) = (&provider.model, provider.setting(Setting::Model));
        let number = status.as_u16();
        // Anthropic says this with a 400, and OpenAI with a 429, which agents would retry.
        let wants_payment = number == 402
            || said.contains("credit balance is too low")
            || field("/error/code") == Some("insufficient_quota");
        let message = match number {
            _ if field("/error/source") == Some(GATEWAY_ERROR) => {
                one_line(provider, field("/error/message").unwrap_or(body), 4 * MAX_QUOTE_BYTES)
            }
            // Not quoted: these answers show parts of the key, which no redaction would find.
            401 | 403 => format!(
                "the model provider refused the key (HTTP {number}). Check that {key} is valid \
                 and may use {model}"
            ),
            _ if wants_payment => format!(
                "the model provider wants payment (HTTP {number}{said}). Add credit to the \
                 account behind {key}"
            ),
            404 | 405 => format!(
                "the model provider does not know {model}, or does not serve {} (HTTP \
                 {number}{said}). Set {model_id} to a model that it serves, and check {url}, \
                 which usually ends in /v1",
                api::name(api),
            ),
            529 => format!("the model provider is overloaded (HTTP 529{said}). Try again later"),
            429 => format!(
                "the model provider is limiting requests (HTTP 429{said}). Try again later, or \
                 raise the quota of the account behind {key}"
            ),
            300..400 => format!(
                "the model provider answered with a redirect (HTTP {number}), which forq does \
                 not follow. Set {url} to the final address"
            ),
            400..500 => format!(
                "the model provider rejected the request (HTTP {number}{said}). Check that \
                 {model_id} ({model}) names a chat model that can call tools"
            ),
            _ => format!(
                "the model provider failed (HTTP {number}{said}). Try again later, or check the \
                 server behind {url}"
            ),
        };
        let status = match number {
            _ if wants_payment => StatusCode::PAYMENT_REQUIRED,
            300..400 => StatusCode::MISDIRECTED_REQUEST,
            _ => status,
        };
        Self {
            message,
            status,
            code: field("/error/code").map(|code| one_line(provider, code, 64)),
            retry_after: None,
            is_final: false,
        }
    }

    pub(crate) fn from_transport(provider: &ModelProvider, error: reqwest::Error) -> Self {
        if error.is_timeout() && !error.is_connect() {
            return Self::too_slow(provider);
        }
        let url = provider.setting(Setting::BaseUrl);
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        let cause = causes.last().map(ToString::to_string).unwrap_or_default();
        Self::new(
            StatusCode::BAD_GATEWAY,
            format!(
                "the model provider could not be reached ({cause}). Check {url} and the network"
            ),
        )
    }

    pub(crate) fn too_slow(provider: &ModelProvider) -> Self {
        let message = format!(
            "the model did not answer in time. Check the server behind {}, or set {} to a faster \
             model",
            provider.setting(Setting::BaseUrl),
            provider.setting(Setting::Model),
        );
        Self::new(StatusCode::GATEWAY_TIMEOUT, message)
    }

    pub(crate) fn not_a_reply(provider: &ModelProvider, api: ModelApi, body: &str) -> Self {
        let message = format!(
            "the model provider's reply is not {}{}. Check that {} is the root of {}, which \
             usually ends in /v1",
            api::reply_name(api),
            quote(provider, body),
            provider.setting(Setting::BaseUrl),
            api::name(api),
        );
        Self::new(StatusCode::BAD_GATEWAY, message)
    }

    pub(crate) fn cut_short(provider: &ModelProvider) -> Self {
        let message = format!(
            "the model provider's reply broke off before its end. Try again later, or check the \
             server behind {}",
            provider.setting(Setting::BaseUrl),
        );
        Self::new(StatusCode::BAD_GATEWAY, message)
    }
}

fn parse_retry_after(value: &str) -> Option<Duration> {
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => {
            let date = httpdate::parse_http_date(value).ok()?;
            Some(date.duration_since(SystemTime::now()).unwrap_or_default())
        }
    }
}
