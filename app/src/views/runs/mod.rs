//! Every run, newest first, under the switches for all work.

mod filters;
mod holds;
mod list;

use forq_shared::RunChangesQuery;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use self::holds::Holds;
use super::activity::{AbortSwitch, BatchStrips, LiveActivity, Switch, SwitchError};
use super::loaded;
use crate::api::{self, ApproveRow, Command, FormAction, RunsPage};
use crate::ui::{Badge, ConnectionState, FormError, Meter, PageTitle, Tone, TopBar};
use crate::{format, live, paths, run_list};

#[component]
pub fn RunsView() -> impl IntoView {
    let params = use_query_map();
    let query = Memo::new(move |_| paths::parse_runs_query(&params.read()));
    let page = api::resource(move || query.get(), api::get_runs_page);
    loaded::page(page, |page| content(page).into_any())
}

fn content(RunsPage { query, activity, repos, read_only, runs }: RunsPage) -> impl IntoView {
    let changes = RunChangesQuery {
        repo_id: query.repo_id.clone(),
        batch_id: query.batch_id.clone(),
        after: Some(activity.work.last_change),
    };
    let batches = activity.batches.clone();
    let (activity, runs, filter) =
        (LiveActivity::new(activity), RwSignal::new(runs), query.clone());
    let connection = live::follow_changes(changes, move |changed| {
        activity.mark_stale();
        runs.update(|runs| changed.into_iter().for_each(|run| run_list::apply(runs, &filter, run)));
    });

    let holds = Holds::new(activity.work, batches, runs);
    let approve = FormAction::to::<ApproveRow>();
    let title = if run_list::is_inbox(&query) { "Needs you" } else { "Runs" };

    view! {
        <PageTitle text=title />
        <TopBar title><ConnectionState connection reload="Reload" /></TopBar>
        <div class="page-error stack">
            <SwitchError activity />
            <FormError title="The fix was not approved" result=approve.value() />
        </div>
        <AllWork activity />
        <BatchStrips activity />
        {filters::filters(&query, &repos)}
        {list::runs(runs, query, repos, read_only, holds, approve)}
    }
}

#[component]
fn AllWork(activity: LiveActivity) -> impl IntoView {
    let work = activity.work;
    let paused = Memo::new(move |_| work.read().paused);
    let is_busy = Memo::new(move |_| work.with(|work| work.queued + work.working > 0));
    let spent = move || work.with(|work| format::spend(work.today_cost_usd, work.today_usage));
    let share = Memo::new(move |_| {
        work.with(|work| work.today_cost_usd.unwrap_or(0.0) / work.day_budget_usd.max(f64::EPSILON))
    });
    let meter = move || {
        work.read().today_cost_usd.map(|_| view! { <Meter parts=vec![("implementing", share)] /> })
    };
    let hold = move || {
        let (command, label) = if paused.get() {
            (Command::Resume, "Resume all")
        } else {
            (Command::Pause, "Pause all")
        };
        view! { <Switch activity command label /> }
    };
    view! {
        <section class="all-work" aria-label="All work">
            <dl>
                <div><dt>"Working"</dt> <dd>{move || work.read().working}</dd></div>
                <div><dt>"Queued"</dt> <dd>{move || work.read().queued}</dd></div>
                <div>
                    <dt>"Spent today (UTC)"</dt>
                    <dd>
                        {spent}
                        <span class="weak">{move || work.with(|work| format::against_budget(work.today_cost_usd, work.day_budget_usd))}</span>
                        {meter}
                    </dd>
                </div>
            </dl>
            <div class="actions">
                {move || paused.get().then(|| view! { <Badge variant=Tone::Warning>"paused"</Badge> })}
                {hold}
                {move || is_busy.get().then(|| view! { <AbortSwitch activity /> })}
            </div>
        </section>
    }
}
