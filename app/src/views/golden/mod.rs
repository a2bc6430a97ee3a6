//! A repository's golden: the installed, built copy that its runs are forked from.

#[cfg(feature = "ssr")]
mod contents;
#[cfg(feature = "ssr")]
pub mod controls;
#[cfg(feature = "ssr")]
pub mod sheet;

use forq_shared::GoldenStatus;
use leptos::prelude::*;

use crate::ui::{Badge, Tone};

const fn tone(status: GoldenStatus) -> Tone {
    match status {
        GoldenStatus::NotConfigured => Tone::Neutral,
        GoldenStatus::Provisioning | GoldenStatus::Syncing => Tone::Warning,
        GoldenStatus::Ready => Tone::Success,
        GoldenStatus::Error => Tone::Error,
    }
}

#[component]
pub fn GoldenBadge(status: GoldenStatus) -> impl IntoView {
    view! { <Badge variant=tone(status)>{status.label()}</Badge> }
}
