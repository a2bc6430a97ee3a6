//! A run: the verdict and a person's reply first, then its evidence and changes, its search and log.
//! A live run has no evidence yet, so it leads with the last two.

#[cfg(feature = "ssr")]
mod changes;
#[cfg(feature = "ssr")]
mod evidence;
mod facts;
#[cfg(feature = "ssr")]
pub mod findings;
mod key_figures;
mod reply;
mod search;
mod test_edits;
mod verdict;

use std::time::Duration;

use forq_shared::{ActionKind, RunId, TreeNode, head};
use leptos::prelude::*;

use self::search::{Search, Selected};
use super::loaded;
use crate::api::{
    self, AbortRun, AnswerRun, ApproveRun, DraftRun, FormAction, RetryRun, RunPage, RunReport,
};
use crate::live::{self, RunFeed};
use crate::paths::{self, RepoPage};
use crate::text::visible;
use crate::ui::{
    ConnectionState, Drawn, FormError, LogStream, PageTitle, Section, StatusPill, TopBar,
};

/// No event tells of spending.
const READ_COST_EVERY: Duration = Duration::from_secs(2);

/// What a person can do with a run.
#[derive(Clone, Copy)]
struct Actions {
    abort: FormAction,
    answer: FormAction,
    approve: FormAction,
    draft: FormAction,
    retry: FormAction,
}

#[component]
pub fn RunDetailView() -> impl IntoView {
    let id = paths::use_id::<RunId>();
    let page = api::resource(move || id.get(), api::get_run_page);
    let selected = Selected::from_url(id);
    loaded::page(page, move |page| content(page, selected).into_any())
}

fn content(page: RunPage, selected: Selected) -> impl IntoView {
    let RunPage { repo, report, log, nodes, chain, agents } = page;
    let actions = Actions {
        abort: FormAction::to::<AbortRun>(),
        answer: FormAction::to::<AnswerRun>(),
        approve: FormAction::to::<ApproveRun>(),
        draft: FormAction::to::<DraftRun>(),
        retry: FormAction::to::<RetryRun>(),
    };
    let (id, number, started) =
        (report.run.id.clone(), report.run.target.number, report.run.created_at);
    let title = visible(report.run.title.as_deref().unwrap_or("Run"));
    let subject = report.run.subject();
    let mut trail = vec![(visible(repo.title()), paths::repo(&repo.id, RepoPage::Overview))];
    match number {
        0 => {
            let is_of_golden = matches!(
                report.run.action,
                ActionKind::Sync | ActionKind::Setup | ActionKind::Preview
            );
            let page = if is_of_golden { RepoPage::Golden } else { RepoPage::Backlog };
            trail.push((page.name().to_owned(), paths::repo(&repo.id, page)));
        }
        _ => trail.extend([
            ("Queue".to_owned(), paths::queue(&repo.id)),
            (subject.clone(), paths::issue(&repo.id, number)),
        ]),
    }

    let (report, feed, now) =
        (RwSignal::new(report), RunFeed::new(id, &log, nodes), live::use_now());
    let (status_changed, log_feed) = (feed.status_changed, feed.clone());
    let outcome = Memo::new(move |_| report.read().run.outcome());
    let connection = live::follow(feed.clone());
    keep_current(report, feed.nodes, status_changed);
    // An abort should show at once, also while the stream reconnects.
    Effect::watch(
        move || actions.abort.version().get(),
        move |_, _, _| status_changed.notify(),
        false,
    );

    // Someone who watches the search sees it end where it is.
    let search = Some(view! { <Search feed selected started /> });
    let (above, below) = if report.read_untracked().run.status.is_terminal() {
        (None, search)
    } else {
        (search, None)
    };

    view! {
        <PageTitle text=format!("{subject} {}", head(&title, 200)) />
        <TopBar trail title>{move || view! { <StatusPill status=report.read().run.status outcome=report.read().run.outcome() is_continued=report.read().run.continued_by.is_some() /> }}</TopBar>
        <div class="run">
            <div class="run-verdict stack">
                {move || verdict::verdict(&report.read(), &repo, actions, now)}
                <FormError title="The run was not aborted" result=actions.abort.value() />
                {move || reply::reply(&report.read(), &agents, actions)}
            </div>
            <aside class="run-facts" aria-label="About this run">
                <facts::Facts report chain now />
            </aside>
            <div class="run-detail">
                {above}
                {move || test_edits::test_edits(&report.read(), actions.approve)}
                {move || report.read().findings.sections.clone().map(Drawn::show)}
                {below}
                <Section title="Log" aside=move || view! { <ConnectionState connection reload="Reload for new lines" /> }>
                    <LogStream feed=log_feed tail=log started outcome />
                </Section>
            </div>
        </div>
    }
}

/// Reads the run again after each change of status, and now and then while it is live. A newer
/// change cancels an older read.
fn keep_current(
    report: RwSignal<RunReport>,
    nodes: RwSignal<Vec<TreeNode>>,
    status_changed: Trigger,
) {
    let refresh = move |mut is_stale: bool| async move {
        let id = report.read_untracked().run.id.clone();
        while is_stale || !report.read_untracked().run.status.is_terminal() {
            if !is_stale {
                live::sleep(READ_COST_EVERY).await;
            }
            match api::get_run_report(id.clone()).await {
                Ok((current, metered)) => {
                    is_stale = false;
                    live::set_if_changed(report, current);
                    nodes.update(|nodes| take_costs(nodes, metered));
                }
                Err(_) => live::sleep(live::RETRY_AFTER).await,
            }
        }
    };
    Effect::new(move |mounted: Option<()>| {
        status_changed.track();
        live::spawn(refresh(mounted.is_some()));
    });
}

/// All else about a node comes from the stream, which may be ahead of this reading.
fn take_costs(nodes: &mut [TreeNode], metered: Vec<TreeNode>) {
    for read in metered {
        let is_behind =
            |node: &&mut TreeNode| node.id == read.id && node.usage.requests <= read.usage.requests;
        if let Some(node) = nodes.iter_mut().find(is_behind) {
            (node.cost_usd, node.usage) = (read.cost_usd, read.usage);
        }
    }
}
