//! A verdict and its similar issues, for an issue's panel and a run's page.

use forq_shared::{IssueState, QueueItem, RepoId, TriageVerdict};
use leptos::prelude::*;

use crate::paths::{self, RepoPage};
use crate::text::visible;
use crate::ui::{Badge, Prose, Section, ticked};

pub fn section(repo: &RepoId, verdict: TriageVerdict, similar: Vec<QueueItem>) -> AnyView {
    let (advice, judge) = (verdict.advice(), judged_by(&verdict));
    let inbox = verdict.proposal().map(|_| paths::repo(repo, RepoPage::Triage));
    let TriageVerdict { reason, worth, labels, comment: text, .. } = verdict;
    let row = |item: QueueItem| {
        view! {
            <li>
                <a href=paths::issue(&item.repo_id, item.number)>
                    <span>{format!("#{}", item.number)}</span>
                    <span class="truncate">{ticked(&item.title)}</span>
                    {(item.state == IssueState::Closed).then(|| view! { <Badge>"closed"</Badge> })}
                </a>
            </li>
        }
    };
    view! {
        <Section title="Triage">
            <div class="stack triage-verdict">
                <p class="meta">
                    <strong>{advice}</strong>
                    {(worth > 0).then(|| view! { <span>{format!("worth {worth} of 100")}</span> })}
                    <span>{judge}</span>
                </p>
                <Prose text=reason />
                {(!labels.is_empty()).then(|| view! { <p>{format!("Proposed labels: {}", visible(&labels.join(", ")))}</p> })}
                {text.map(comment)}
                {inbox.map(|href| view! { <p><a href=href>"Go to the proposals"</a></p> })}
                {(!similar.is_empty()).then(|| view! {
                    <h3>"Similar earlier issues"</h3>
                    <ol class="card issue-runs" aria-label="Similar issues">{similar.into_iter().map(row).collect_view()}</ol>
                })}
            </div>
        </Section>
    }
    .into_any()
}

/// Empty if no model judged it.
pub(super) fn judged_by(verdict: &TriageVerdict) -> String {
    let judge = verdict.model.as_deref().zip(verdict.confidence);
    judge
        .map(|(model, sure)| format!("{}, confidence {sure:.2}", visible(model)))
        .unwrap_or_default()
}

pub(super) fn comment(text: String) -> AnyView {
    view! { <blockquote class="proposed-comment"><span class="weak">"Proposed comment"</span> <Prose text /></blockquote> }.into_any()
}
