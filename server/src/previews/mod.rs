//! The origins of previews. A request for one never reaches the dashboard or the API.

mod proxy;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{
    ACCEPT, CONTENT_SECURITY_POLICY, COOKIE, HOST, ORIGIN, REFERRER_POLICY, SET_COOKIE,
    X_FRAME_OPTIONS,
};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use forq_engine::{Engine, Pass};
use forq_shared::{API_BASE_PATH, PreviewId};
use url::form_urlencoded::{Serializer, parse};

const ENTRANCE: &str = "/.forq/enter";
const PASS: &str = "forq_preview";

pub struct Previews {
    pub engine: Engine,
    /// The dashboard's origin.
    pub dashboard: String,
}

/// Where a ticket is exchanged for the preview's cookie.
pub fn entrance(origin: &str, ticket: &str, path: &str) -> String {
    format!("{origin}{ENTRANCE}?{}", query([("ticket", ticket), ("path", path)]))
}

fn query<const N: usize>(pairs: [(&str, &str); N]) -> String {
    Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn header(request: &Request, name: HeaderName) -> &str {
    request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn is_framed(request: &Request) -> bool {
    header(request, HeaderName::from_static("sec-fetch-dest")) == "iframe"
}

/// Another origin may only link to a preview.
fn is_foreign(request: &Request, origin: &str) -> bool {
    let fetch = |name| header(request, HeaderName::from_static(name));
    let is_own = ["", "none", "same-origin"].contains(&fetch("sec-fetch-site"));
    !["", origin].contains(&header(request, ORIGIN))
        || !(is_own || fetch("sec-fetch-mode") == "navigate")
}

pub async fn divert(
    State(previews): State<Arc<Previews>>,
    request: Request,
    next: Next,
) -> Response {
    match previews.engine.preview_at(header(&request, HOST)) {
        Some((id, origin)) if request.uri().path() == ENTRANCE => {
            previews.enter(&id, &origin, &request)
        }
        Some((id, origin)) => previews.serve(&id, &origin, request).await,
        None => next.run(request).await,
    }
}

impl Previews {
    fn enter(&self, id: &PreviewId, origin: &str, request: &Request) -> Response {
        let field = |wanted: &str| {
            let mut fields = parse(request.uri().query().unwrap_or_default().as_bytes());
            fields.find(|(name, _)| name == wanted).unwrap_or_default().1.into_owned()
        };
        let Some(pass) = self.engine.redeem_ticket(id, &field("ticket")) else {
            return (StatusCode::FORBIDDEN, "This link has expired. Open the preview from forq.")
                .into_response();
        };
        // In a frame of the dashboard, which is another site, only a partitioned cookie is kept.
        let scope = match (is_framed(request), origin.starts_with("https:")) {
            (true, _) => "None; Secure; Partitioned",
            (false, true) => "Lax; Secure",
            (false, false) => "Lax",
        };
        let life = Pass::Cookie.life().as_secs();
        let cookie = format!("{PASS}={pass}; Path=/; HttpOnly; Max-Age={life}; SameSite={scope}");
        let path = Some(field("path"))
            .filter(|it| it.starts_with('/') && it.bytes().all(|byte| byte.is_ascii_graphic()));
        let onward = Redirect::to(&format!("{origin}{}", path.as_deref().unwrap_or("/")));
        ([(SET_COOKIE, cookie), (REFERRER_POLICY, "no-referrer".to_owned())], onward)
            .into_response()
    }

    async fn serve(&self, id: &PreviewId, origin: &str, mut request: Request) -> Response {
        let cookies =
            request.headers().get_all(COOKIE).iter().filter_map(|value| value.to_str().ok());
        let (own, its): (Vec<_>, Vec<_>) = cookies
            .flat_map(|line| line.split(';'))
            .map(str::trim)
            .partition(|it| it.starts_with("forq_"));
        let mut passes =
            own.iter().filter_map(|cookie| cookie.strip_prefix(PASS)?.strip_prefix('='));
        let has_pass = passes.any(|pass| self.engine.admits(Pass::Cookie, id, pass));
        let kept = its.join("; ");
        if !has_pass && !self.engine.is_public_preview(id).await {
            return self.turn_away(id, &request);
        }
        // Another preview, under the same domain, could otherwise use this one's cookie.
        if is_foreign(&request, origin) {
            return (StatusCode::FORBIDDEN, "A preview takes no request from another origin.")
                .into_response();
        }
        match HeaderValue::try_from(kept).ok().filter(|value| !value.is_empty()) {
            Some(value) => request.headers_mut().insert(COOKIE, value),
            None => request.headers_mut().remove(COOKIE),
        };
        match self.engine.visit_preview(id).await {
            Ok(visit) => {
                let mut response = proxy::forward(request, visit, origin).await;
                // Only the dashboard may frame it, whatever the application says.
                if let Ok(policy) = format!("frame-ancestors 'self' {}", self.dashboard).try_into()
                {
                    response.headers_mut().remove(X_FRAME_OPTIONS);
                    response.headers_mut().append(CONTENT_SECURITY_POLICY, policy);
                }
                response
            }
            Err(error) => {
                let error = forq_shared::ApiError::from(error);
                let status = if error.code.http_status() == 404 {
                    StatusCode::NOT_FOUND
                } else {
                    StatusCode::BAD_GATEWAY
                };
                (status, format!("forq: {}", error.message)).into_response()
            }
        }
    }

    fn turn_away(&self, id: &PreviewId, request: &Request) -> Response {
        if request.method() != Method::GET || !header(request, ACCEPT).contains("text/html") {
            return (StatusCode::UNAUTHORIZED, "This preview is private. Open it from forq.")
                .into_response();
        }
        let path = request.uri().path_and_query().map_or("/", |it| it.as_str());
        let open = format!(
            "{}{API_BASE_PATH}/previews/{id}/open?{}",
            self.dashboard,
            query([("path", path)])
        );
        Redirect::to(&open).into_response()
    }
}
