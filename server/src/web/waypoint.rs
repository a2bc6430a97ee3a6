//! A small page outside the dashboard, on the way to or from another site, or around it.

use axum::http::header::CONTENT_SECURITY_POLICY;
use axum::response::{Html, IntoResponse, Response};
use leptos::nonce::Nonce;
use leptos::prelude::*;

use super::{assets, security};

pub struct Waypoint {
    pub title: &'static str,
    /// Where the page's one form goes. With JavaScript, it goes by itself.
    pub posts_to: Option<String>,
}

impl Waypoint {
    pub fn around(self, content: impl IntoView) -> Response {
        self.framing(None, content)
    }

    /// Its frames may show forq and these `origins`.
    pub fn framing(self, origins: Option<&str>, content: impl IntoView) -> Response {
        let (Self { title, posts_to }, nonce) = (self, Nonce::new().to_string());
        let mut policy = security::waypoint_policy(&nonce, posts_to.as_deref());
        policy.extend(origins.map(|origins| format!("; frame-src 'self' {origins}")));
        let theme_nonce = nonce.clone();
        let send =
            posts_to.map(|_| view! { <script nonce=nonce>"document.forms[0].submit()"</script> });
        let page = view! {
            <!DOCTYPE html>
            <html lang="en" class="dark">
                <head>
                    <meta charset="utf-8" />
                    <meta name="viewport" content="width=device-width, initial-scale=1" />
                    <title>{title}</title>
                    <script nonce=theme_nonce src=assets::url("/theme.js")></script>
                    <link rel="stylesheet" href=assets::url("/pkg/forq.css") />
                    <link rel="icon" type="image/svg+xml" href=assets::url("/favicon.svg") />
                </head>
                <body>
                    <main class="empty-state waypoint"><h1>{title}</h1> {content}</main>
                    {send}
                </body>
            </html>
        };
        ([(CONTENT_SECURITY_POLICY, policy)], Html(page.to_html())).into_response()
    }
}
