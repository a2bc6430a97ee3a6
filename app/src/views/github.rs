//! The connection to GitHub.

#[cfg(feature = "ssr")]
pub mod sheet;

use leptos::prelude::*;

use super::loaded;
use crate::api::{self, DisconnectGithub, FormAction, SyncGithub};
use crate::ui::{Drawn, FormError};

/// Its forms are plain ones, which come back to the page with any error.
#[component]
pub fn GitHubSettings(sheet: api::Resource<Option<Drawn>>) -> impl IntoView {
    let (sync, disconnect) = (FormAction::to::<SyncGithub>(), FormAction::to::<DisconnectGithub>());
    view! {
        {loaded::part(sheet, |sheet: Option<Drawn>| sheet.map(Drawn::show).into_any())}
        <FormError title="GitHub was not polled" result=sync.value() />
        <FormError title="GitHub was not disconnected" result=disconnect.value() />
    }
}
