//! A repository's issues as they burn down, with a panel beside them to read or type one.

mod batch_bar;
mod changes;
mod empty;
mod filters;
mod issue;
mod list;
mod panel;
mod select;
mod state;
mod totals;

use forq_shared::{RepoId, RunChangesQuery};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use self::batch_bar::{BatchBar, Planner};
pub use self::changes::LastChanges;
use self::state::Queue;
use super::activity::{BatchStrips, LiveActivity, Switch, SwitchError};
use super::loaded;
use super::repo_header::RepoHeader;
use crate::api::{self, Activity, Command, QueuePage, QueueSummary};
use crate::live::{self, Connection};
use crate::paths::{self, RepoPage};
use crate::queue_query::{CHANGE, Panel};
use crate::ui::{
    ConnectionState, FormError, Glyph, Hidden, Icon, LinkButton, PostForm, Size, Tone, ticked,
    use_toast,
};

/// The form that every Fix button sends.
const FIX_FORM: &str = "fix";

#[component]
pub fn QueueView() -> impl IntoView {
    let (queue, params) = (Queue::new(), use_query_map());
    let change = move || paths::filled(&params.read_untracked(), CHANGE).map(Into::into);

    // Issues are read after the page, so the stream that starts there misses none of their changes.
    let page = api::resource(
        move || (queue.repo.get(), change()),
        |(repo, change)| api::get_queue_page(repo, change),
    );
    let rows = api::resource(
        move || (queue.repo.get(), queue.filter.get(), queue.query.read().cursor.clone()),
        move |(repo, filter, cursor)| async move {
            page.await?;
            api::list_queue(repo, filter, cursor).await
        },
    );
    let issue = api::resource(
        move || (queue.repo.get(), queue.panel.get()),
        move |(repo, panel)| async move {
            let Panel::Issue(number) = panel else { return Ok(None) };
            page.await?;
            api::get_issue(repo, number).await.map(Some)
        },
    );
    queue.on_revision(move || async move {
        let Ok(Some(shown)) = issue.await else { return };
        let item = &shown.issue.item;
        if api::get_issue(item.repo_id.clone(), item.number)
            .await
            .is_ok_and(|current| current != shown)
        {
            issue.refetch();
        }
    });
    let planner = Planner::new(queue);

    loaded::page(page, move |QueuePage { repo, activity, summary, done, has_agent, rights }| {
        let (activity, connection) = follow(queue, repo.id.clone(), activity, planner);
        let summary = kept_current(queue, summary);
        let labels = Memo::new(move |_| summary.read().labels.clone());
        let id = repo.id.clone();
        queue.on_github.set_value(repo.html_url.clone());
        queue.rights.set_value(rights);
        let new_issue = match &repo.html_url {
            Some(page) => view! { <LinkButton href=format!("{page}/issues") size=Size::Sm icon_left=Glyph::Issue attr:rel="external noreferrer">"On GitHub"</LinkButton> }.into_any(),
            None => view! { <LinkButton href=queue.path_with(Panel::NewIssue) size=Size::Sm icon_left=Glyph::Plus attr:data-key="n">"New issue"</LinkButton> }.into_any(),
        };
        let sync_problem = Memo::new(move |_| summary.read().sync_problem.clone());
        view! {
            <RepoHeader repo page=RepoPage::Queue>
                <ConnectionState connection reload="Reload" />
                {new_issue}
            </RepoHeader>
            <div class="page-error stack">
                <FormError title="The run did not start" result=queue.fix.value() />
                <FormError title="It did not start" result=queue.aside.value() />
                <FormError title="The fix was not approved" result=queue.approve.value() />
                <changes::ChangeError queue />
                <SwitchError activity />
            </div>
            <div class="queue" class:with-panel=move || queue.panel.get() != Panel::Closed>
                <div class="queue-list">
                    <totals::Totals queue summary />
                    {(!has_agent).then(no_agent)}
                    {move || sync_problem.read().as_deref().map(out_of_date)}
                    <PausedNotice activity />
                    <BatchStrips activity />
                    <filters::Filters queue summary labels />
                    {loaded::part(rows, move |page| list::list(queue, page))}
                    <BatchBar planner labels />
                </div>
                <panel::SidePanel queue issue labels />
            </div>
            <changes::LastChange queue done />
            <PostForm action=queue.fix attr:id=FIX_FORM><Hidden name="repo" value=id /></PostForm>
        }
        .into_any()
    })
}

/// One stream serves the rows, the panel, the batches and the plan.
fn follow(
    queue: Queue,
    repo: RepoId,
    activity: Activity,
    planner: Planner,
) -> (LiveActivity, Signal<Connection>) {
    let after = Some(activity.work.last_change);
    let (activity, toasts) = (LiveActivity::new(activity), use_toast());
    let live_runs = Memo::new(move |_| activity.work.with(|work| work.queued + work.working));
    Effect::watch(move || live_runs.track(), move |_, _, _| planner.plan_again(), false);

    let changes = RunChangesQuery { repo_id: Some(repo), batch_id: None, after };
    let connection = live::follow_changes(changes, move |runs| {
        activity.watch_batches_of(&runs);
        activity.mark_stale();
        runs.iter().filter_map(list::farewell).for_each(|toast| toasts.toast(toast));
        queue.take(runs);
    });
    (activity, connection)
}

fn kept_current(queue: Queue, first: QueueSummary) -> RwSignal<QueueSummary> {
    let summary = RwSignal::new(first);
    queue.on_revision(move || async move {
        if let Ok(current) = api::get_queue_summary(queue.repo.get_untracked()).await {
            live::set_if_changed(summary, current);
        }
    });
    summary
}

fn out_of_date(why: &str) -> AnyView {
    let why = ticked(why);
    view! {
        <div class="paused-notice" role="status" data-tone=Tone::Warning.name()>
            <Icon glyph=Glyph::Alert />
            <p>"This queue may be out of date. " {why}</p>
        </div>
    }
    .into_any()
}

fn no_agent() -> impl IntoView {
    view! {
        <div class="paused-notice" data-tone=Tone::Warning.name()>
            <Icon glyph=Glyph::Key />
            <p>"Nothing can be fixed until forq has a model key."</p>
            <LinkButton href=paths::SETTINGS size=Size::Sm>"Add a key"</LinkButton>
        </div>
    }
}

#[component]
fn PausedNotice(activity: LiveActivity) -> impl IntoView {
    let paused = Memo::new(move |_| activity.work.read().paused);
    move || {
        paused.get().then(|| {
            view! {
                <div class="paused-notice" role="status" data-tone=Tone::Warning.name()>
                    <Icon glyph=Glyph::Pause />
                    <p>"All work is paused. No queued run starts until it is resumed."</p>
                    <Switch activity command=Command::Resume label="Resume all" />
                </div>
            }
        })
    }
}
