//! Pages that the server draws whole. Each is one form, whose buttons say what to do.

use forq_shared::RepoId;
use leptos::prelude::*;

use super::loaded;
use super::overview::refreshed::refreshed;
use super::repo_header::RepoHeader;
use crate::api::{self, FormAction, Snapshot, UseSheet};
use crate::paths::{self, RepoPage};
use crate::ui::{ConnectionState, Drawn, FormError, Hidden, PostForm};

#[component]
pub fn GoldenView() -> impl IntoView {
    sheet_page(RepoPage::Golden)
}

#[component]
pub fn BacklogView() -> impl IntoView {
    sheet_page(RepoPage::Backlog)
}

fn sheet_page(page: RepoPage) -> AnyView {
    let (id, read) =
        (paths::use_id::<RepoId>(), move |id| api::get_sheet(id, page == RepoPage::Backlog));
    let content = move |first: Snapshot<Drawn>| {
        let (repo, action) = (first.repo.clone(), FormAction::to::<UseSheet>());
        let (id, shown_id) = (repo.id.clone(), repo.id.clone());
        let (sheet, connection) = refreshed(first, read);
        let read_again = move |_: &_, _: Option<&_>, _| {
            let id = shown_id.clone();
            leptos::task::spawn_local(async move {
                if let Ok(latest) = read(id).await {
                    sheet.try_set(latest.shown);
                }
            });
        };
        Effect::watch(move || action.version().get(), read_again, false);
        view! {
            <RepoHeader repo page><ConnectionState connection reload="Reload" /></RepoHeader>
            <div class="page-error"><FormError title="Nothing was changed" result=action.value() /></div>
            <PostForm action><Hidden name="repo" value=id /> {move || sheet.get().show()}</PostForm>
        }
        .into_any()
    };
    loaded::page(api::resource(move || id.get(), read), content).into_any()
}
