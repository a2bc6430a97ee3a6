//! A batch's progress, its cost and its switches.

use forq_shared::{ActionKind, Batch, BatchId, BatchStatus, ListRunsQuery, RunCounts, RunStatus};
use leptos::prelude::*;

use super::{AbortSwitch, LiveActivity, Switch};
use crate::api::Command;
use crate::text::visible;
use crate::ui::{Badge, DollarInput, Meter, Tone};
use crate::{format, paths};

struct Part {
    /// The status whose colour it has.
    status: RunStatus,
    name: &'static str,
    count: fn(RunCounts) -> u64,
}

/// In the order of the bar. A batch's runs never publish a draft: a reply's run is outside it.
const PARTS: &[Part] = &[
    Part { status: RunStatus::PrOpened, name: "verified", count: |counts| counts.pr_opened },
    Part { status: RunStatus::Completed, name: "completed", count: |counts| counts.completed },
    Part { status: RunStatus::NeedsHuman, name: "for you", count: |counts| counts.needs_human },
    Part { status: RunStatus::Failed, name: "failed", count: |counts| counts.failed },
    Part { status: RunStatus::Aborted, name: "aborted", count: |counts| counts.aborted },
    Part { status: RunStatus::Implementing, name: "working", count: |counts| counts.working },
    Part { status: RunStatus::Queued, name: "queued", count: |counts| counts.queued },
];

#[component]
pub fn BatchStrips(activity: LiveActivity) -> impl IntoView {
    let strip = move |first: Batch| {
        let latest = Memo::new(move |_| {
            let batches = activity.batches.read();
            batches.iter().find(|batch| batch.id == first.id).unwrap_or(&first).clone()
        });
        strip(activity, latest)
    };
    view! { <For each=move || activity.batches.get() key=|batch| batch.id.clone() children=strip /> }
}

fn strip(activity: LiveActivity, batch: Memo<Batch>) -> impl IntoView {
    let status = Memo::new(move |_| batch.read().status);
    let counts = Memo::new(move |_| batch.read().counts);
    let id = batch.read_untracked().id.clone();
    let is_triage = batch.read_untracked().action == ActionKind::Triage;
    let its_runs = ListRunsQuery { batch_id: Some(id.clone()), ..ListRunsQuery::default() };

    let share = |part: &'static Part| {
        let share = move || (part.count)(counts.get()) as f64 / counts.get().total().max(1) as f64;
        (part.status.as_str(), Memo::new(move |_| share()))
    };
    let tally = |part: &'static Part| {
        // "Working" is several statuses.
        let status = Some(part.status).filter(|status| *status != RunStatus::Implementing);
        let count = move || (part.count)(counts.get());
        view! {
            <a
                class="status-pill"
                data-status=part.status.as_str()
                href=paths::runs(&ListRunsQuery { status, ..its_runs.clone() })
                hidden=move || count() == 0
            >
                {move || format!("{} {}", count(), if is_triage && part.status == RunStatus::Completed { "triaged" } else { part.name })}
            </a>
        }
    };
    let done = move || {
        let counts = counts.get();
        let name = if is_triage { "Triage" } else { "Batch" };
        format!("{name}: {} of {} done", counts.total() - counts.live(), counts.total())
    };
    let cost = move || {
        let batch = batch.read();
        let spent = format::spend(batch.cost_usd, batch.usage);
        match batch.budget_usd {
            Some(budget) => format!("{spent} {}", format::against_budget(batch.cost_usd, budget)),
            None => format!("{spent} spent"),
        }
    };
    let note = move || {
        let note = batch.read().note.as_deref().map(visible)?;
        Some(view! { <p class="note" role="status">{note}</p> })
    };
    let (all, parts) = (paths::runs(&its_runs), PARTS.iter().map(share).collect());
    let tallies = PARTS.iter().map(tally).collect_view();
    view! {
        <section class="batch-strip" aria-label="Batch">
            <header>
                <a class="done" href=all>{done}</a>
                {move || badge(status.get())}
                {switches(activity, id, status)}
            </header>
            <Meter parts />
            <footer>{tallies} <span class="cost">{cost}</span></footer>
            {note}
        </section>
    }
}

fn badge(status: BatchStatus) -> impl IntoView {
    let variant = match status {
        BatchStatus::Running => Tone::Accent,
        BatchStatus::Paused | BatchStatus::Waiting => Tone::Warning,
        BatchStatus::Completed => Tone::Success,
        BatchStatus::Aborted => Tone::Neutral,
    };
    view! { <Badge variant>{status.as_str()}</Badge> }
}

/// Each is redrawn apart, so that a change of status does not close the question before an abort.
fn switches(activity: LiveActivity, id: BatchId, status: Memo<BatchStatus>) -> impl IntoView {
    let is_paused = Memo::new(move |_| status.get() == BatchStatus::Paused);
    let is_over =
        Memo::new(move |_| matches!(status.get(), BatchStatus::Completed | BatchStatus::Aborted));
    let batch = Some(id.clone());
    let hold = move || {
        let batch = batch.clone();
        match (is_over.get(), is_paused.get()) {
            (true, _) => ().into_any(),
            (_, false) => {
                view! { <Switch activity command=Command::Pause batch label="Pause" /> }.into_any()
            }
            (_, true) => view! {
                <Switch activity command=Command::Resume batch label="Resume">
                    <DollarInput label="New budget" name="budget" placeholder="as is" />
                </Switch>
            }
            .into_any(),
        }
    };
    let abort =
        move || (!is_over.get()).then(|| view! { <AbortSwitch activity batch=id.clone() /> });
    view! { <div class="actions">{hold} {abort}</div> }
}
