//! The proposals, and what can be done with many at once.

use forq_shared::ProposalDecision::{Approve, Dismiss, Restore};
use forq_shared::{
    ApiError, BatchPlan, IssueDetail, IssueSort, Proposal, ProposalKind, ProposalState, RepoId,
};
use leptos::prelude::*;

use super::order::{InboxQuery, Order};
use super::{proposal, start};
use crate::queue_query::{QueueFilter, Show};
use crate::ui::{EmptyState, Glyph, LinkButton, Pager, Size, Tab, Table, Tabs, Variant};

const COLUMNS: &[(&str, &str)] = &[("pick", "Selected"), ("main", "Proposal")];

const TABS: [(&str, ProposalState, Option<ProposalKind>); 8] = [
    ("Waiting", ProposalState::Pending, None),
    ("Duplicates", ProposalState::Pending, Some(ProposalKind::Duplicate)),
    ("Closes", ProposalState::Pending, Some(ProposalKind::Close)),
    ("Comments", ProposalState::Pending, Some(ProposalKind::Comment)),
    ("Labels", ProposalState::Pending, Some(ProposalKind::Labels)),
    ("Applied", ProposalState::Applied, None),
    ("Dismissed", ProposalState::Dismissed, None),
    ("Stale", ProposalState::Stale, None),
];

pub struct Inbox {
    pub repo: RepoId,
    pub query: InboxQuery,
    pub entries: Vec<Entry>,
    pub next: Option<String>,
    pub pending: u64,
    /// For the issues, and then the pull requests, that have no verdict.
    pub plans: Vec<(bool, Result<BatchPlan, ApiError>)>,
    pub may_decide: bool,
}

pub struct Entry {
    pub proposal: Proposal,
    pub issue: IssueDetail,
    pub twin: Option<IssueDetail>,
}

impl Inbox {
    pub fn draw(self) -> AnyView {
        let (tabs, bulk) = (self.tabs(), self.may_decide.then(|| self.bulk()));
        let Self { repo, query, entries, next, plans, may_decide, .. } = self;
        let ranking = QueueFilter { sort: IssueSort::Worth, ..QueueFilter::default() }.path(&repo);
        let to_judge = QueueFilter { show: Show::ToJudge, ..QueueFilter::default() }.path(&repo);
        let at = |cursor| InboxQuery { cursor, ..query.clone() }.path(&repo);
        let (first, next) = (query.cursor.is_some().then(|| at(None)), next.map(Some).map(at));
        let list = if entries.is_empty() {
            view! {
                <EmptyState icon=Glyph::Tag title="No proposals here">
                    <p>"Triage ranks the queue, and proposes which issues to close as duplicates, to ask about and to label."</p>
                </EmptyState>
            }
            .into_any()
        } else {
            let rows =
                entries.into_iter().map(|entry| proposal::row(entry, may_decide)).collect_view();
            view! { {bulk} <Table class="issues proposals" columns=COLUMNS>{rows}</Table> }
                .into_any()
        };
        view! {
            // Enter on a checkbox presses a form's first button, which must do nothing.
            <button disabled hidden></button>
            {plans.into_iter().map(start::offer).collect_view()}
            <div class="filter-bar">
                <Tabs label="Proposals" tabs />
                <div class="onward">
                    <LinkButton href=to_judge size=Size::Sm icon_left=Glyph::Question>"Yours to judge"</LinkButton>
                    <LinkButton href=ranking size=Size::Sm icon_left=Glyph::Issue>"Most worth fixing"</LinkButton>
                </div>
            </div>
            {list}
            <Pager first next />
        }
        .into_any()
    }

    fn tabs(&self) -> Vec<Tab> {
        let tab = |(label, state, kind)| Tab {
            label,
            href: InboxQuery { state, kind, cursor: None }.path(&self.repo),
            count: ((state, kind) == (ProposalState::Pending, None)).then_some(self.pending),
            selected: (state, kind) == (self.query.state, self.query.kind),
        };
        TABS.map(tab).into()
    }

    fn bulk(&self) -> AnyView {
        let ids = Vec::from_iter(self.entries.iter().map(|entry| entry.proposal.id.clone()));
        let button =
            |order: Order, name: &str, key| order.button(Variant::Secondary, name.to_owned(), key);
        let (picked, whole) = match self.query.state {
            ProposalState::Pending => (
                vec![
                    button(Order::DecidePicked(Approve), "Approve selected", Some("A")),
                    button(Order::DecidePicked(Dismiss), "Dismiss selected", Some("D")),
                ],
                Some(match self.query.kind {
                    Some(ProposalKind::Labels) if self.next.is_some() => {
                        button(Order::ApproveAllLabels, "Approve the labels on all pages", None)
                    }
                    _ => button(
                        Order::Decide(Approve, ids),
                        &format!("Approve these {}", self.entries.len()),
                        None,
                    ),
                }),
            ),
            ProposalState::Dismissed => {
                (vec![button(Order::DecidePicked(Restore), "Restore selected", None)], None)
            }
            ProposalState::Applied | ProposalState::Stale => return ().into_any(),
        };
        view! { <div class="bulk"><span class="picked">{picked}</span> {whole}</div> }.into_any()
    }
}
