//! A repository's golden: the installed, built copy that its runs are forked from.

#[cfg(feature = "ssr")]
mod contents;
#[cfg(feature = "ssr")]
pub mod controls;
#[cfg(feature = "ssr")]
pub mod sheet;

use forq_shared::{GoldenStatus, RepoId};
use leptos::prelude::*;

use super::loaded;
use super::overview::refreshed::refreshed;
use super::repo_header::RepoHeader;
use crate::api::{self, FormAction, Snapshot, UseGolden};
use crate::paths::{self, RepoPage};
use crate::ui::{Badge, ConnectionState, Drawn, FormError, Hidden, PostForm, Tone};

#[component]
pub fn GoldenView() -> impl IntoView {
    let id = paths::use_id::<RepoId>();
    loaded::page(api::resource(move || id.get(), api::get_golden), content)
}

fn content(first: Snapshot<Drawn>) -> AnyView {
    let (repo, action) = (first.repo.clone(), FormAction::to::<UseGolden>());
    let (id, shown_id) = (repo.id.clone(), repo.id.clone());
    let (sheet, connection) = refreshed(first, api::get_golden);
    let read_again = move |_: &_, _: Option<&_>, _| {
        let id = shown_id.clone();
        leptos::task::spawn_local(async move {
            if let Ok(latest) = api::get_golden(id).await {
                sheet.try_set(latest.shown);
            }
        });
    };
    Effect::watch(move || action.version().get(), read_again, false);
    view! {
        <RepoHeader repo page=RepoPage::Golden><ConnectionState connection reload="Reload" /></RepoHeader>
        <div class="page-error"><FormError title="Nothing was changed" result=action.value() /></div>
        <PostForm action><Hidden name="repo" value=id /> {move || sheet.get().show()}</PostForm>
    }
    .into_any()
}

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
