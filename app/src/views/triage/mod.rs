//! A repository's triage: starting it, and the inbox of what it proposes. The server draws the
//! inbox inside one form, so the bundle has only what keeps it current.

#[cfg(feature = "ssr")]
pub mod inbox;
#[cfg(feature = "ssr")]
pub mod order;
#[cfg(feature = "ssr")]
pub mod outcome;
#[cfg(feature = "ssr")]
mod proposal;
#[cfg(feature = "ssr")]
mod start;
#[cfg(feature = "ssr")]
pub mod verdict;

use forq_shared::{RepoId, RunChangesQuery};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::activity::{BatchStrips, LiveActivity, SwitchError};
use super::loaded;
use super::repo_header::RepoHeader;
use crate::api::{self, FormAction, TriagePage, UseInbox};
use crate::keyboard::visible;
use crate::live::{self, Pacer};
use crate::paths::{self, RepoPage};
use crate::ui::{ConnectionState, Drawn, FormError, Hidden, PostForm};

#[component]
pub fn TriageView() -> impl IntoView {
    let (id, search) = (paths::use_id::<RepoId>(), use_location().search);
    let page = api::resource(
        move || (id.get(), search.get()),
        |(id, search)| api::get_triage_page(id, search),
    );
    loaded::page(page, move |page| content(page, search.get_untracked()))
}

fn content(TriagePage { repo, activity, inbox }: TriagePage, search: String) -> AnyView {
    let (id, action) = (repo.id.clone(), FormAction::to::<UseInbox>());
    let after = Some(activity.work.last_change);
    let changes = RunChangesQuery { repo_id: Some(id.clone()), batch_id: None, after };
    let (activity, inbox, pacer) =
        (LiveActivity::new(activity), RwSignal::new(inbox), Pacer::default());
    let connection = live::follow_changes(changes, move |runs| {
        activity.watch_batches_of(&runs);
        activity.mark_stale();
        pacer.mark_stale();
    });
    let (place, tick) = (StoredValue::new((id.clone(), search)), Trigger::new());
    pacer.drive(move || async move { tick.notify() });
    // Until a decision shows, its button is still there, and a second press would cost the undo.
    let is_deciding = StoredValue::new(false);
    let hold_back = move |event: SubmitEvent| {
        if is_deciding.try_update_value(|it| std::mem::replace(it, true)) == Some(true) {
            event.prevent_default();
            event.stop_immediate_propagation();
        }
    };
    // A decision is read at once, which cancels a read from before it.
    Effect::new(move |mounted: Option<()>| {
        tick.track();
        action.version().track();
        let (id, search) = place.get_value();
        let read = async move {
            if let Ok(latest) = api::get_triage_page(id, search).await {
                redraw(inbox, latest.inbox);
            }
            is_deciding.set_value(action.pending().get_untracked());
        };
        if mounted.is_some() {
            live::spawn(read);
        }
    });
    let failure = Signal::derive(move || action.value().get().map(|reply| reply.map(drop)));
    view! {
        <RepoHeader repo page=RepoPage::Triage><ConnectionState connection reload="Reload" /></RepoHeader>
        <div class="page-error stack">
            <SwitchError activity />
        </div>
        <BatchStrips activity />
        <PostForm action on:submit:capture=hold_back attr:class="inbox" attr:aria-busy=move || action.pending().get().to_string()>
            <Hidden name="repo" value=id />
            {move || inbox.get().show()}
            <div class="last-change" aria-live="polite">
                <FormError title="Nothing was changed" result=failure />
                {move || action.value().get().and_then(Result::ok).map(Drawn::show)}
            </div>
        </PostForm>
    }
    .into_any()
}

/// The ticks stay, and so does the focus. If its row has gone, it is on the one that came next.
fn redraw(inbox: RwSignal<Drawn>, latest: Drawn) {
    if *inbox.read_untracked() == latest {
        return;
    }
    let ids = |selector| Vec::from_iter(visible(selector).iter().map(|element| element.id()));
    let ticked = ids(".inbox input:checked");
    let onward = ids(".inbox tr:focus-within .row-link, .inbox tr:focus-within ~ tr .row-link");
    inbox.set(latest);
    request_animation_frame(move || {
        for checkbox in visible(".inbox input").iter().filter(|it| ticked.contains(&it.id())) {
            checkbox.set_attribute("checked", "").unwrap_or_default();
        }
        let links = visible(".inbox .row-link");
        let next = links.iter().find(|link| onward.contains(&link.id()));
        if let Some(link) = next.or(links.last().filter(|_| !onward.is_empty())) {
            link.focus().unwrap_or_default();
        }
    });
}
