//! Who may visit a preview. Its origin has no session, so the dashboard hands a reader a ticket,
//! which that origin exchanges for a cookie of its own.

use std::time::Duration;

use chrono::Utc;
use forq_shared::PreviewId;

use crate::Engine;

#[derive(Debug, Clone, Copy)]
pub enum Pass {
    Ticket,
    Cookie,
}

impl Pass {
    pub const fn life(self) -> Duration {
        match self {
            Self::Ticket => Duration::from_mins(1),
            Self::Cookie => Duration::from_hours(1),
        }
    }
}

impl Engine {
    /// The preview that a request's `Host` names, and its origin.
    pub fn preview_at(&self, host: &str) -> Option<(PreviewId, String)> {
        let id = self.settings.previews.id_in(host)?;
        Some((id.clone(), self.settings.previews.url(&id)))
    }

    /// Such as `https://*.example.net`.
    pub fn preview_origins(&self) -> Option<&str> {
        self.settings.previews.origins.as_deref()
    }

    pub(crate) fn issue_pass(&self, pass: Pass, id: &PreviewId) -> String {
        self.signed(pass, id, (Utc::now() + pass.life()).timestamp())
    }

    /// The cookie that a ticket is good for.
    pub fn redeem_ticket(&self, id: &PreviewId, ticket: &str) -> Option<String> {
        self.admits(Pass::Ticket, id, ticket).then(|| self.issue_pass(Pass::Cookie, id))
    }

    pub fn admits(&self, pass: Pass, id: &PreviewId, shown: &str) -> bool {
        let until = shown.split_once('.').and_then(|(until, _)| until.parse().ok());
        // Comparing their fingerprints tells a guesser nothing by the time that it takes.
        let is_ours = |until| {
            self.vault.fingerprint(shown) == self.vault.fingerprint(&self.signed(pass, id, until))
        };
        until.is_some_and(|until| until > Utc::now().timestamp() && is_ours(until))
    }

    fn signed(&self, pass: Pass, id: &PreviewId, until: i64) -> String {
        format!("{until}.{}", self.vault.fingerprint(&format!("preview\0{pass:?}\0{id}\0{until}")))
    }
}
