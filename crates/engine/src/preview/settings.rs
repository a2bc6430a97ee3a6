use std::time::Duration;

use forq_shared::PreviewId;

use crate::Result;
use crate::settings::Env;

#[derive(Clone)]
pub struct PreviewSettings {
    /// Such as `https://*.example.net`. A server fills it in if the operator has not.
    pub origins: Option<String>,
    pub(crate) most_running: usize,
    pub(crate) idle_time: Duration,
    /// From its last build.
    pub(crate) life: Duration,
    /// For the application to listen.
    pub(crate) start_time: Duration,
}

impl PreviewSettings {
    pub(crate) fn from_env(env: &Env) -> Result<Self> {
        let origins = |text: &str| {
            let text = text.trim_end_matches('/').to_lowercase();
            let host = text.strip_prefix("https://*.").or(text.strip_prefix("http://*."))?;
            let is_plain = host.chars().all(|c| c.is_ascii_alphanumeric() || "-.:".contains(c));
            (is_plain && !host.is_empty()).then_some(text.clone())
        };
        Ok(Self {
            origins: env.parsed(
                "FORQ_PREVIEW_URL",
                "an address such as `https://*.example.net`",
                origins,
            )?,
            most_running: env
                .count("FORQ_MAX_PREVIEWS")?
                .map_or(8, |count| count.min(1024) as usize),
            idle_time: env.duration("FORQ_PREVIEW_IDLE")?.unwrap_or(Duration::from_mins(15)),
            life: env.duration("FORQ_PREVIEW_LIFE")?.unwrap_or(Duration::from_hours(7 * 24)),
            start_time: env.duration("FORQ_PREVIEW_START_TIME")?.unwrap_or(Duration::from_mins(2)),
        })
    }

    pub(crate) fn url(&self, id: &PreviewId) -> String {
        self.origins.as_deref().unwrap_or_default().replacen('*', id.as_str(), 1)
    }

    pub(super) fn id_in(&self, host: &str) -> Option<PreviewId> {
        let (_, domain) = self.origins.as_ref()?.split_once('*')?;
        let label = host.to_lowercase().strip_suffix(domain)?.to_owned();
        // The dashboard may have a name under the same domain.
        let digits = label.strip_prefix(['p', 'q']).filter(|digits| digits.len() == 16)?;
        digits.chars().all(|c| c.is_ascii_hexdigit()).then(|| label.as_str().into())
    }
}
