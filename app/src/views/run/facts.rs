//! What the run was made with, its timeline, and the conversation that the run is part of.

use forq_shared::{ListRunsQuery, Run, RunPhase, Timestamp, TokenUsage, counted, short_sha};
use leptos::prelude::*;

use crate::api::{Chain, RunReport};
use crate::text::visible;
use crate::ui::{Section, StatusPill, status_label, status_tone};
use crate::{format, paths};

/// A long search goes back and forth between writing and testing.
const STEPS_AT_EACH_END: usize = 6;

#[component]
pub fn Facts(
    report: RwSignal<RunReport>,
    chain: Chain,
    now: ReadSignal<Timestamp>,
) -> impl IntoView {
    let conversation = (!chain.earlier.is_empty() || !chain.later.is_empty()).then(|| {
        view! { <Section title="Conversation">{move || conversation(&chain, &report.read().run)}</Section> }
    });
    view! {
        {conversation}
        <Section title="Run">{move || figures(&report.read())}</Section>
        <Section title="Timeline">{move || timeline(&report.read().run, now)}</Section>
    }
}

/// The time from `start` to `end`. Without an end, it ticks.
pub fn span(start: Timestamp, end: Option<Timestamp>, now: ReadSignal<Timestamp>) -> AnyView {
    match end {
        Some(end) => {
            format::duration((end - start).num_milliseconds().try_into().unwrap_or(0)).into_any()
        }
        None => (move || format::stopwatch(now.get() - start)).into_any(),
    }
}

fn figures(report: &RunReport) -> impl IntoView + use<> {
    let run = &report.run;
    let result = run.result.as_ref();
    let TokenUsage { requests, input_tokens, output_tokens, .. } = run.usage;
    let tokens = (requests > 0).then(|| {
        format!("{} in, {} out", format::quantity(input_tokens), format::quantity(output_tokens))
    });
    let commit = result.and_then(|result| result.commit.as_deref());
    let texts = [
        ("Tokens", tokens),
        ("Asked by", run.asker.as_ref().map(|asker| asker.login.clone())),
        ("Paid with", run.paid_with()),
        ("Agent", run.agent.as_ref().map(|agents| agents.as_str().replace(',', ", "))),
        (
            "Written by",
            result
                .and_then(|it| it.agent.as_ref())
                .filter(|it| Some(*it) != run.agent.as_ref())
                .map(ToString::to_string),
        ),
        ("Strategy", run.strategy.map(|strategy| strategy.to_string())),
        ("Model", Some(run.models.join(", ")).filter(|models| !models.is_empty())),
        ("Base", report.receipt_base.as_deref().map(|sha| short_sha(sha).to_owned())),
        ("Commit", commit.map(|sha| short_sha(sha).to_owned())),
    ];
    let figure = |(name, text): (&'static str, Option<String>)| {
        Some(view! { <dt>{name}</dt> <dd>{visible(&text?)}</dd> })
    };
    let batch = run.batch_id.is_some().then(|| {
        paths::runs(&ListRunsQuery { batch_id: run.batch_id.clone(), ..ListRunsQuery::default() })
    });
    view! {
        <dl class="figures">
            {texts.into_iter().filter_map(figure).collect_view()}
            {batch.map(|href| view! { <dt>"Part of"</dt> <dd><a href=href>"a batch"</a></dd> })}
        </dl>
    }
}

fn conversation(chain: &Chain, this: &Run) -> impl IntoView + use<> {
    let turn = |run: &Run| {
        let (is_this, cost) = (run.id == this.id, format::cost(run.cost_usd, run.usage));
        let (status, outcome, is_continued) =
            (run.status, run.outcome(), run.continued_by.is_some());
        view! {
            <li>
                <a href=paths::run(&run.id) aria-current=is_this.then_some("page")>
                    <StatusPill status outcome is_continued />
                    <span class="weak">{cost}</span>
                </a>
            </li>
        }
    };
    let turns = chain.earlier.iter().chain([this]).chain(&chain.later).map(turn).collect_view();
    view! { <ol class="chain">{turns}</ol> }
}

fn timeline(run: &Run, now: ReadSignal<Timestamp>) -> impl IntoView + use<> {
    let ends = run.timeline.iter().skip(1).map(|next| Some(next.at)).chain([None]);
    let step = |(phase, end): (&RunPhase, Option<Timestamp>)| {
        let working = !phase.status.is_terminal();
        let note = phase.note.as_deref().filter(|_| working).map(visible);
        view! {
            <li data-status=status_tone(phase.status, run.outcome()) class:live=working && end.is_none()>
                <span class="name">{status_label(phase.status, run.outcome())}</span>
                <span class="weak">{working.then(|| span(phase.at, end, now))}</span>
                {note.map(|note| view! { <span class="note">{note}</span> })}
            </li>
        }
    };
    let mut phases = run.timeline.iter().zip(ends);
    let first = phases.by_ref().take(STEPS_AT_EACH_END).map(step).collect_view();
    let left_out = match run.timeline.len().saturating_sub(2 * STEPS_AT_EACH_END) {
        ..=1 => 0,
        steps => steps,
    };
    let gap =
        (left_out > 0).then(|| view! { <li class="weak">{counted(left_out, "more step")}</li> });
    let last = phases.skip(left_out).map(step).collect_view();
    view! { <ol class="timeline">{first} {gap} {last}</ol> }
}
