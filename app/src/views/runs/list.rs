use forq_shared::{ListRunsQuery, Paginated, Repo, Run};
use leptos::prelude::*;

use super::holds::Holds;
use crate::api::FormAction;
use crate::text::visible;
use crate::ui::{Age, EmptyState, Glyph, Pager, Row, StatusPill, Table, Variant, status_tone};
use crate::views::approve::approve_button;
use crate::{format, paths, run_list};

const COLUMNS: &[(&str, &str)] = &[
    ("status", "Status"),
    ("main", "Issue"),
    ("repo", "Repository"),
    ("cost", "Cost"),
    ("time", "Took"),
    ("age", "Age"),
];

pub fn runs(
    page: RwSignal<Paginated<Run>>,
    query: ListRunsQuery,
    repos: Vec<Repo>,
    read_only: Vec<forq_shared::RepoId>,
    holds: Holds,
    approve: FormAction,
) -> impl IntoView {
    let is_empty = Memo::new(move |_| page.read().items.is_empty());
    let next = Memo::new(move |_| page.read().next_cursor.clone());
    let row = move |first: Run| {
        let repo =
            repos.iter().find(|repo| repo.id == first.repo_id).map(|repo| visible(&repo.name));
        let approve = (!read_only.contains(&first.repo_id)).then_some(approve);
        let latest = Memo::new(move |_| {
            page.read().items.iter().find(|run| run.id == first.id).unwrap_or(&first).clone()
        });
        row(latest, repo, holds, approve)
    };
    let filter = query.clone();
    let pager = move || {
        let at = |cursor| paths::runs(&ListRunsQuery { cursor, ..query.clone() });
        let first = query.cursor.is_some().then(|| at(None));
        view! { <Pager first next=next.get().map(|cursor| at(Some(cursor))) /> }
    };
    view! {
        <div hidden=is_empty>
            <Table class="runs" columns=COLUMNS>
                <For each=move || page.read().items.clone() key=|run| run.id.clone() children=row />
            </Table>
        </div>
        {move || (is_empty.get() && next.read().is_none()).then(|| empty(&filter))}
        {pager}
    }
}

fn row(
    run: Memo<Run>,
    repo: Option<String>,
    holds: Holds,
    approve: Option<FormAction>,
) -> impl IntoView {
    let Run { id, target, title, created_at, .. } = run.get_untracked();
    let state = Memo::new(move |_| run.with(|run| (run.status, run.outcome())));
    let status = Memo::new(move |_| Some(status_tone(state.get().0, state.get().1)));
    let hold = Memo::new(move |_| holds.reason(&run.read()));
    let waits = Memo::new(move |_| run.with(|run| run.is_held() && run.continued_by.is_none()));
    let (held, number) = (id.clone(), target.number);
    let approval = move || {
        approve
            .filter(|_| waits.get())
            .map(|approve| approve_button(approve, held.clone(), number, Variant::Secondary))
    };
    let took = move || {
        let run = run.read();
        let elapsed = run.finished_at? - run.started_at?;
        Some(format::duration(elapsed.num_milliseconds().try_into().ok()?))
    };
    view! {
        <Row status>
            <td class="status">{move || view! { <StatusPill status=state.get().0 outcome=state.get().1 is_held=hold.read().is_some() is_continued=!waits.get() /> }}</td>
            <td class="main">
                <div>
                    <span class="number">{(number > 0).then(|| format!("#{number}"))}</span>
                    <a class="row-link truncate" href=paths::run(&id)>{visible(title.as_deref().unwrap_or("Run"))}</a>
                    <span class="aside truncate">{move || aside(&run.read(), hold.read().as_deref())}</span>
                    {approval}
                </div>
            </td>
            <td class="repo"><span class="truncate">{repo}</span></td>
            <td class="cost">{move || run.with(|run| format::cost(run.cost_usd, run.usage))}</td>
            <td class="time">{took}</td>
            <td class="age"><Age since=created_at /></td>
        </Row>
    }
}

/// What a run is doing, or what it waits for.
fn aside(run: &Run, hold: Option<&str>) -> String {
    let text = match &run.result {
        _ if hold.is_some() => hold,
        _ if run.continued_by.is_some() => Some("Continued in a newer run"),
        _ if !run.status.is_terminal() => {
            run.timeline.last().and_then(|phase| phase.note.as_deref())
        }
        Some(result) => result.question.as_deref().or(result.reason.as_deref()),
        None => None,
    };
    visible(forq_shared::head(text.or(run.error.as_deref()).unwrap_or_default(), 200))
}

fn empty(query: &ListRunsQuery) -> AnyView {
    let (icon, title, text) = if run_list::is_inbox(query) {
        (
            Glyph::Check,
            "Nothing needs you",
            "Questions, and runs that ended without a proof, wait here for your reply.",
        )
    } else if *query == ListRunsQuery::default() {
        (
            Glyph::Pulse,
            "No runs yet",
            "Fix an issue from a repository's queue, or select many and burn them down.",
        )
    } else {
        (Glyph::Pulse, "No runs match", "They appear here as soon as any do.")
    };
    view! { <EmptyState icon title><p>{text}</p></EmptyState> }.into_any()
}
