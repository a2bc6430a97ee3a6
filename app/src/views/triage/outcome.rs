//! What a decision came to, and the offer to undo it.

use forq_shared::{DecideProposalsRequest, DecidedProposals, IssueChange, ProposalDecision};
use leptos::prelude::*;

use super::order::Order;
use crate::text::visible;
use crate::ui::Variant;

pub fn decided(request: DecideProposalsRequest, decided: &DecidedProposals) -> AnyView {
    let DecideProposalsRequest { decision, mut ids } = request;
    ids.retain(|id| decided.passed_over.iter().all(|passed| passed.id != *id));
    let undo = match decision {
        ProposalDecision::Approve => decided.change.as_ref().map(|it| Order::Undo(it.id.clone())),
        ProposalDecision::Dismiss if !ids.is_empty() => {
            Some(Order::Decide(ProposalDecision::Restore, ids))
        }
        ProposalDecision::Dismiss | ProposalDecision::Restore => None,
    };
    toast(&decided.summary(decision), undo)
}

pub fn undone(change: &IssueChange) -> AnyView {
    toast(&change.undo_summary(), None)
}

fn toast(summary: &str, undo: Option<Order>) -> AnyView {
    let undo = undo.map(|order| order.button(Variant::Secondary, "Undo".to_owned(), Some("u")));
    view! { <div class="toast"><span>{visible(summary)}</span> {undo}</div> }.into_any()
}
