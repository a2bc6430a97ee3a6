//! The rows, which move through their statuses and leave when they are done.

use std::time::Duration;

use forq_shared::{
    IssueNumber, IssueState, LatestRun, QueueItem, Run, RunId, RunStatus, TargetType, counted,
};
use leptos::prelude::*;

use super::empty::empty;
use super::select::Picker;
use super::{FIX_FORM, Queue};
use crate::api::{self, Listing};
use crate::queue_query::{Panel, QueueQuery};
use crate::queue_rows::{Motion, QueueRow, merge};
use crate::text::visible;
use crate::ui::{
    Age, Badge, Button, Glyph, Icon, Labels, LinkButton, Pager, Row, Size, StatusPill, Table,
    Toast, Tone, Variant, status_label, status_tone, ticked,
};
use crate::views::approve::approve_button;
use crate::{live, paths};

const COLUMNS: &[(&str, &str)] = &[
    ("pick", "Selected"),
    ("number", "Number"),
    ("main", "Title"),
    ("status", "Latest run"),
    ("age", "Age"),
    ("action", "Action"),
];

/// As long as the style sheet takes to fade a row out.
const LEAVING_TAKES: Duration = Duration::from_millis(1100);

pub fn list(queue: Queue, Listing { page: first, matching }: Listing) -> AnyView {
    let query = StoredValue::new(queue.query.get_untracked().with_panel(Panel::Closed));
    let rows = RwSignal::new(
        first.items.into_iter().map(|item| QueueRow { item, motion: Motion::Still }).collect(),
    );
    let (next, matching) = (RwSignal::new(first.next_cursor), RwSignal::new(matching));
    queue.on_revision(move || refresh(queue, query.get_value(), rows, next, matching));

    let picker = Picker::new(queue, rows);
    let is_empty = Memo::new(move |_| rows.read().is_empty());
    let pager = move || {
        let at =
            |cursor| QueueQuery { cursor, ..query.get_value() }.path(&queue.repo.read_untracked());
        view! { <Pager first=query.read_value().cursor.is_some().then(|| at(None)) next=next.get().map(|cursor| at(Some(cursor))) /> }
    };
    let row = move |first: QueueRow| {
        let latest = move |_: Option<&QueueRow>| {
            rows.read()
                .iter()
                .find(|row| row.item.number == first.item.number)
                .unwrap_or(&first)
                .clone()
        };
        row(queue, picker, Memo::new(latest))
    };
    view! {
        <div hidden=is_empty>
            {picker.toolbar(matching)}
            <Table class="issues" columns=COLUMNS>
                <For each=move || rows.get() key=|row| row.item.number children=row />
            </Table>
        </div>
        {move || is_empty.get().then(|| empty(queue, &query.read_value()))}
        {pager}
    }
    .into_any()
}

async fn refresh(
    queue: Queue,
    query: QueueQuery,
    rows: RwSignal<Vec<QueueRow>>,
    next: RwSignal<Option<String>>,
    matching: RwSignal<Option<usize>>,
) {
    let Ok(Listing { page: fresh, matching: count }) =
        api::list_queue(queue.repo.get_untracked(), query.filter, query.cursor).await
    else {
        return;
    };
    let merged = merge(&rows.read_untracked(), fresh.items);
    let leaving: Vec<_> = merged
        .iter()
        .filter(|row| row.motion == Motion::Leaving)
        .map(|row| row.item.number)
        .collect();
    live::set_if_changed(matching, count);
    live::set_if_changed(next, fresh.next_cursor);
    live::set_if_changed(rows, merged);
    if !leaving.is_empty() {
        let has_left = move |row: &QueueRow| {
            row.motion == Motion::Leaving && leaving.contains(&row.item.number)
        };
        set_timeout(
            move || rows.try_update(|rows| rows.retain(|row| !has_left(row))).unwrap_or_default(),
            LEAVING_TAKES,
        );
    }
}

/// Says where a row went, unless a batch keeps the count.
pub fn farewell(run: &Run) -> Option<Toast> {
    (run.status == RunStatus::PrOpened && run.batch_id.is_none() && run.continued_by.is_none())
        .then(|| Toast {
            title: format!("#{} {}", run.target.number, status_label(run.status, run.outcome())),
            description: run.title.as_deref().map(visible),
            variant: Tone::Success,
            href: Some(paths::run(&run.id)),
        })
}

/// Whether a Fix button makes sense.
pub fn is_fixable(queue: Queue, item: &QueueItem, run: Option<&LatestRun>) -> bool {
    queue.rights.get_value().steer
        && (item.kind, item.state) == (TargetType::Issue, IssueState::Open)
        && run.is_none_or(|run| run.status.is_terminal() && !run.is_held())
}

/// The run whose fix an Approve button would let through.
pub fn held_run(queue: Queue, item: &QueueItem, run: Option<&LatestRun>) -> Option<RunId> {
    run.filter(|run| {
        run.is_held() && item.state == IssueState::Open && queue.rights.get_value().write
    })
    .map(|run| run.id.clone())
}

/// `merged` or `draft`, for a pull request on GitHub.
pub fn stage_badge(item: &QueueItem) -> Option<AnyView> {
    let (pull, stage) = item.pull.as_ref().and_then(|pull| Some((pull, pull.stage()?)))?;
    let variant = if pull.merged { Tone::Success } else { Tone::Neutral };
    Some(view! { <Badge variant>{stage}</Badge> }.into_any())
}

/// What a person does next with a run, and where.
pub fn next_step(run: &LatestRun) -> Option<(&'static str, String)> {
    let name = match run.status {
        _ if run.is_held() => "Review",
        RunStatus::NeedsHuman => "Reply",
        RunStatus::PrOpened => "Review",
        _ => return None,
    };
    Some((name, paths::run(&run.id)))
}

fn row(queue: Queue, picker: Picker, row: Memo<QueueRow>) -> impl IntoView {
    let (number, created_at) = row.with_untracked(|row| (row.item.number, row.item.created_at));
    let run = Memo::new(move |_| queue.latest_run(&row.read().item));
    let selected = Signal::derive(move || queue.panel.get() == Panel::Issue(number));
    let status =
        Signal::derive(move || run.read().as_ref().map(|run| status_tone(run.status, run.outcome)));
    let motion = move || match row.read().motion {
        Motion::Still => None,
        Motion::Arriving => Some("arriving"),
        Motion::Leaving => Some("leaving"),
    };
    // An issue that has a branch or a question can be run again, but only from its panel.
    let step = Memo::new(move |_| {
        let (run, row) = (run.read(), row.read());
        let (run, item) = (run.as_ref(), &row.item);
        (held_run(queue, item, run), run.and_then(next_step), is_fixable(queue, item, run))
    });
    let action = move || match step.get() {
        (Some(held), ..) => approve_button(queue.approve, held, number, Variant::Secondary),
        (_, Some((name, href)), _) => {
            view! { <LinkButton href size=Size::Sm>{name}</LinkButton> }.into_any()
        }
        (_, None, true) => view! { <FixButton queue number /> }.into_any(),
        (_, None, false) => ().into_any(),
    };
    let run_link = |LatestRun { id, status, outcome, .. }: LatestRun| {
        view! { <a class="run-link" href=paths::run(&id)><StatusPill status outcome /></a> }
    };
    view! {
        <Row selected status attr:data-motion=motion>
            <td class="pick">{picker.checkbox(number)}</td>
            <td class="number">{format!("#{number}")}</td>
            <td class="main">{move || title(queue, &row.read().item)}</td>
            <td class="status">{move || run.get().map(run_link)}</td>
            <td class="age"><Age since=created_at /></td>
            <td class="action">{action}</td>
        </Row>
    }
}

fn title(queue: Queue, item: &QueueItem) -> impl IntoView + use<> {
    let comments = (item.comment_count > 0).then(|| {
        view! {
            <span class="comments" title=counted(item.comment_count as usize, "comment")>
                <Icon glyph=Glyph::Comment />
                {item.comment_count}
            </span>
        }
    });
    let advice = item.triage.filter(|_| item.state == IssueState::Open).map(|mark| {
        view! { <span class="advice" title="By triage">{mark.to_string()}</span> }
    });
    let reproduction = item.reproduction.map(|state| {
        view! { <span class="advice" title="Its saved reproduction">{state.as_str()}</span> }
    });
    let branch = item.pull.as_ref().map(|pull| {
        view! { <span class="branch"><Icon glyph=Glyph::Branch /> <span class="truncate">{visible(&pull.head_ref)}</span></span> }
    });
    let stage = stage_badge(item);
    let labels = if branch.is_some() { Vec::new() } else { item.labels.clone() };
    view! {
        <div>
            <a class="row-link truncate" href=queue.path_with(Panel::Issue(item.number)) data-noscroll="">{ticked(&item.title)}</a>
            <span class="labels"><Labels labels href=move |label| queue.path_labelled(label) /></span>
            {stage}
            {advice}
            {reproduction}
            {branch}
            {comments}
        </div>
    }
}

/// One click starts a run and goes to it.
#[component]
pub fn FixButton(
    queue: Queue,
    number: IssueNumber,
    #[prop(optional)] variant: Variant,
    #[prop(default = "Fix")] name: &'static str,
) -> impl IntoView {
    let loading = Signal::derive(move || queue.fix.sending("issue") == Some(number.to_string()));
    view! {
        <Button variant size=Size::Sm icon_left=Glyph::Play loading attr:form=FIX_FORM attr:name="issue" attr:value=number attr:data-key="f" attr:aria-label=format!("{name} #{number}")>
            {name}
        </Button>
    }
}
