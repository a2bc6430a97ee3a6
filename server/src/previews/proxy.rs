//! Passes one request on to a preview's application, and a WebSocket too.

use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{CONNECTION, UPGRADE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use forq_engine::Visit;
use hyper::client::conn::http1;
use hyper::upgrade;
use hyper_util::rt::TokioIo;

pub async fn forward(request: Request, visit: Visit, origin: &str) -> Response {
    let failed = |error| {
        (StatusCode::BAD_GATEWAY, format!("forq: the application did not answer: {error}. If it has crashed, forq's list of previews says why."))
            .into_response()
    };
    exchange(request, visit, origin).await.unwrap_or_else(failed)
}

async fn exchange(mut request: Request, visit: Visit, origin: &str) -> hyper::Result<Response> {
    let Visit { connection, presence } = visit;
    let (mut sender, driver) = http1::handshake(TokioIo::new(connection)).await?;
    let present = presence.clone();
    tokio::spawn(async move { (driver.with_upgrades().await, present) });

    let scheme = if origin.starts_with("https:") { "https" } else { "http" };
    request.headers_mut().insert("x-forwarded-proto", HeaderValue::from_static(scheme));
    let visitor = request.headers().contains_key(UPGRADE).then(|| upgrade::on(&mut request));
    let mut response = sender.send_request(request).await?;
    match visitor.filter(|_| response.status() == StatusCode::SWITCHING_PROTOCOLS) {
        Some(visitor) => {
            let application = upgrade::on(&mut response);
            tokio::spawn(async move {
                let (_presence, (one, other)) =
                    (presence, tokio::try_join!(visitor, application).ok()?);
                tokio::io::copy_bidirectional(&mut TokioIo::new(one), &mut TokioIo::new(other))
                    .await
                    .ok()
            });
        }
        // These are about the application's connection, and not the visitor's.
        None => {
            response.headers_mut().remove(CONNECTION);
            *response.version_mut() = axum::http::Version::HTTP_11;
        }
    }
    Ok(response.map(Body::new))
}
