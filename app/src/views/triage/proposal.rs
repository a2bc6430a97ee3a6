//! One proposal, with its issue and that one's twin side by side.

use forq_shared::ProposalDecision::{Approve, Dismiss, Restore};
use forq_shared::{IssueDetail, IssueState, Proposal, ProposalKind, ProposalState, counted};
use leptos::prelude::*;

use super::inbox::Entry;
use super::order::Order;
use super::verdict::{comment, judged_by};
use crate::paths;
use crate::text::{clipped, visible};
use crate::ui::{Age, Badge, Prose, Tone, Variant, ticked};

const EXCERPT_BYTES: usize = 700;

pub fn row(Entry { proposal, issue, twin }: Entry, may_decide: bool) -> AnyView {
    let (summary, buttons) = (proposal.summary(), may_decide.then(|| buttons(&proposal)));
    let Proposal { id, number, kind, state, note, verdict, .. } = proposal;
    let is_pickable =
        may_decide && matches!(state, ProposalState::Pending | ProposalState::Dismissed);
    let checkbox = is_pickable.then(|| {
        view! {
            <label class="pick-box">
                <input type="checkbox" id=format!("pick-{id}") name=format!("picks[issue{number}]") value=id.to_string() aria-label=format!("Select #{number}") />
            </label>
        }
    });
    let tone = match kind {
        ProposalKind::Duplicate | ProposalKind::Close => Tone::Warning,
        ProposalKind::Comment => Tone::Info,
        ProposalKind::Labels => Tone::Neutral,
    };
    let (href, judge) = (paths::issue(&issue.item.repo_id, number), judged_by(&verdict));
    let title = (kind == ProposalKind::Labels).then(|| ticked(&issue.item.title));
    let texts = (kind != ProposalKind::Labels).then(|| {
        view! { <div class="twins">{excerpt(issue)} {twin.map(excerpt)}</div> }
    });
    view! {
        <tr>
            <td class="pick">{checkbox}</td>
            <td class="main">
                <header>
                    <a class="row-link" id=format!("proposal-{id}") href=href>{format!("#{number} ")} {title}</a>
                    <span class="status-pill" data-tone=tone.name()>{visible(&summary)}</span>
                    <span class="actions">{buttons}</span>
                </header>
                <p class="why">{ticked(&verdict.reason)} " " <a class="weak" href=paths::run(&id)>{judge}</a></p>
                {note.map(|note| view! { <p class="skipped">{format!("Not applied: {}.", visible(&note))}</p> })}
                {texts}
                {verdict.comment.map(comment)}
            </td>
        </tr>
    }
    .into_any()
}

fn buttons(Proposal { id, state, change_id, .. }: &Proposal) -> Vec<AnyView> {
    let decide = |decision, name: &str, key| {
        Order::Decide(decision, vec![id.clone()]).button(
            Variant::Secondary,
            name.to_owned(),
            Some(key),
        )
    };
    match (state, change_id) {
        (ProposalState::Pending, _) => {
            vec![decide(Approve, "Approve", "a"), decide(Dismiss, "Dismiss", "d")]
        }
        (ProposalState::Dismissed, _) => vec![decide(Restore, "Restore", "r")],
        (_, Some(change)) => {
            let name = "Undo that approval".to_owned();
            vec![Order::Undo(change.clone()).button(Variant::Secondary, name, None)]
        }
        (_, None) => Vec::new(),
    }
}

fn excerpt(IssueDetail { item, body, .. }: IssueDetail) -> AnyView {
    let href = paths::issue(&item.repo_id, item.number);
    let comments =
        (item.comment_count > 0).then(|| counted(item.comment_count as usize, "comment"));
    let text = if body.trim().is_empty() {
        "No description.".to_owned()
    } else {
        clipped(body.trim(), EXCERPT_BYTES).to_string()
    };
    view! {
        <article class="card">
            <a href=href>{format!("#{} ", item.number)} {ticked(&item.title)}</a>
            <div class="meta">
                {(item.state == IssueState::Closed).then(|| view! { <Badge>"closed"</Badge> })}
                {item.author.map(|author| view! { <span>{visible(&author.login)}</span> })}
                <Age since=item.created_at />
                <span>{comments.map(|count| format!("· {count}"))}</span>
            </div>
            <Prose text />
        </article>
    }
    .into_any()
}
