//! The error envelope, on every reply that is not 2xx.

use axum::Json;
use axum::extract::Request;
use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use forq_shared::{API_BASE_PATH, ApiError, ApiErrorCode, ErrorEnvelope, head};

const MAX_REJECTION_BYTES: usize = 1_000;

pub struct Refusal(ApiError);

/// Marks a reply that has the envelope.
#[derive(Clone)]
struct Enveloped;

impl Refusal {
    pub fn new(code: ApiErrorCode, message: impl Into<String>) -> Self {
        Self(ApiError::new(code, message))
    }

    fn internal(cause: &str) -> Self {
        tracing::error!("A request failed: {cause}");
        Self::new(
            ApiErrorCode::Internal,
            "forq failed unexpectedly. The server's log has the cause.",
        )
    }
}

impl From<forq_engine::Error> for Refusal {
    fn from(error: forq_engine::Error) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.0.code.http_status())
            .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, Json(ErrorEnvelope { error: self.0 })).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.extensions_mut().insert(Enveloped);
        response
    }
}

pub async fn unknown_route(method: Method, uri: Uri) -> Refusal {
    let path = uri.path();
    let message = format!("There is no `{method} {path}`. Endpoints are under {API_BASE_PATH}.");
    Refusal::new(ApiErrorCode::NotFound, message)
}

/// Wraps axum's own plain-text refusals: wrong methods, and paths, queries and bodies that do not parse.
pub async fn envelop(request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let response = next.run(request).await;
    let status = response.status();
    if status.is_success()
        || status.is_redirection()
        || response.extensions().get::<Enveloped>().is_some()
    {
        return response;
    }
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let body = String::from_utf8_lossy(&body);
    let cause = head(&body, MAX_REJECTION_BYTES);
    let refusal = match status {
        StatusCode::METHOD_NOT_ALLOWED => Refusal::new(
            ApiErrorCode::MethodNotAllowed,
            format!("This endpoint does not take {method}. The Allow header lists what it takes."),
        ),
        StatusCode::PAYLOAD_TOO_LARGE => Refusal::new(
            ApiErrorCode::PayloadTooLarge,
            "The request's body is over this endpoint's limit. Send less at a time.",
        ),
        _ if status.is_client_error() => Refusal::new(ApiErrorCode::BadRequest, cause),
        _ => Refusal::internal(cause),
    };
    refusal.into_response()
}
