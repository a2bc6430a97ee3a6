//! The triage page, and all that its one form can do.

use std::collections::BTreeMap;

use forq_shared::{IssueNumber, Repo, RepoId, RunId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::{replies::go_to, request::as_caller},
    crate::views::triage::{
        inbox::{Entry, Inbox},
        order::{InboxQuery, Order},
        outcome, verdict,
    },
    forq_engine::{Caller, Error},
    forq_shared::{
        ActionKind, ActionTarget, ApiError, BatchActionRequest, DecideProposalsRequest, ForgeKind,
        HistorySpan, ListProposalsQuery, ProposalDecision, ProposalKind, TriageActionRequest,
        TriageVerdict,
        limits::{MAX_BATCH_ISSUES, MAX_PAGE_SIZE},
    },
};

use super::{Activity, Failure};
use crate::ui::Drawn;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TriagePage {
    pub repo: Repo,
    pub activity: Activity,
    pub inbox: Drawn,
}

/// `search` is the part of the page's URL after its `?`.
#[server(prefix = "/_fn", endpoint = "get_triage_page", protocol = super::Wire)]
pub async fn get_triage_page(id: RepoId, search: String) -> Result<TriagePage, Failure> {
    as_caller(async |caller| {
        let activity = Activity::in_repo(&caller, &id).await?;
        let (repo, query) = (caller.find_repo(&id).await?, InboxQuery::parse(&search));
        let page = caller.list_proposals(&id, query.clone().into()).await?;
        let mut entries = Vec::new();
        for proposal in page.items {
            let twin = match proposal.verdict.duplicate_of {
                Some(number) => Some(caller.get_issue(&id, number).await?),
                None => None,
            };
            entries.push(Entry {
                issue: caller.get_issue(&id, proposal.number).await?,
                twin,
                proposal,
            });
        }

        let may_decide = caller.writes(&id);
        let is_triaging = activity.batches.iter().any(|batch| batch.action == ActionKind::Triage);
        let mut plans = Vec::new();
        for pulls in [false, true] {
            if may_decide && !is_triaging && (!pulls || repo.forge == ForgeKind::GitHub) {
                let plan = caller.start_batch(everything(&id, pulls)).await;
                plans.push((pulls, plan.map(|it| it.plan).map_err(ApiError::from)));
            }
        }
        let pending = caller.queue_history(&id, HistorySpan::Auto).await?.now.proposals;
        let inbox =
            Inbox { repo: id, query, entries, next: page.next_cursor, pending, plans, may_decide };
        Ok(TriagePage { repo, activity, inbox: Drawn::of(inbox.draw()) })
    })
    .await
}

#[cfg(feature = "ssr")]
fn everything(repo: &RepoId, pulls: bool) -> BatchActionRequest {
    BatchActionRequest {
        all: true,
        pulls,
        ..BatchActionRequest::new(repo.clone(), ActionKind::Triage)
    }
}

/// `order` is the value of the button that was pressed, and `picks` has the ticked proposals' ids
/// for values. It gives what there is to say of the outcome.
#[server(prefix = "/_fn", endpoint = "use_inbox")]
pub async fn use_inbox(
    repo: RepoId,
    #[server(default)] order: String,
    #[server(default)] picks: BTreeMap<String, RunId>,
) -> Result<Drawn, Failure> {
    as_caller(async |caller| {
        let (decision, ids) = match Order::parse(&order)? {
            Order::Start { pulls, budget_usd } => {
                let request =
                    BatchActionRequest { budget_usd, dry_run: false, ..everything(&repo, pulls) };
                return caller.start_batch(request).await.map(|_| Drawn::of(()));
            }
            Order::Undo(change) => {
                return Ok(Drawn::of(outcome::undone(&caller.undo_change(&repo, &change).await?)));
            }
            Order::Decide(decision, ids) => (decision, ids),
            Order::DecidePicked(decision) => (decision, picks.into_values().collect()),
            Order::ApproveAllLabels => {
                (ProposalDecision::Approve, all_labels(&caller, &repo).await?)
            }
        };
        if ids.is_empty() {
            return Err(Error::BadRequest("Select some proposals first.".to_owned()));
        }
        let request = DecideProposalsRequest { decision, ids };
        let decided = caller.decide_proposals(&repo, request.clone()).await?;
        Ok(Drawn::of(outcome::decided(request, &decided)))
    })
    .await
}

#[cfg(feature = "ssr")]
async fn all_labels(caller: &Caller, repo: &RepoId) -> Result<Vec<RunId>, Error> {
    let (mut ids, mut cursor) = (Vec::new(), None);
    loop {
        let (kind, limit) = (Some(ProposalKind::Labels), Some(MAX_PAGE_SIZE));
        let page = caller
            .list_proposals(repo, ListProposalsQuery { state: None, kind, cursor, limit })
            .await?;
        ids.extend(page.items.into_iter().map(|proposal| proposal.id));
        cursor = page.next_cursor;
        if cursor.is_none() || ids.len() >= MAX_BATCH_ISSUES {
            return Ok(ids);
        }
    }
}

/// A triage of one issue, or else its preview or its reproduction.
#[server(prefix = "/_fn", endpoint = "start_aside")]
pub async fn start_aside(
    repo: RepoId,
    issue: IssueNumber,
    #[server(default)] preview: bool,
    #[server(default)] reproduce: bool,
) -> Result<(), Failure> {
    let (repo_id, target) = (repo, ActionTarget::issue(issue));
    let start = async |caller: Caller| match preview {
        true => {
            caller
                .preview(forq_shared::PreviewActionRequest { repo_id, target, public: false })
                .await
        }
        false if reproduce => {
            caller
                .implement(forq_shared::ImplementActionRequest {
                    repo_id,
                    target,
                    strategy: None,
                    agent: None,
                    reproduce_only: true,
                })
                .await
        }
        false => caller.triage(TriageActionRequest { repo_id, target }).await,
    };
    as_caller(start).await.map(go_to)
}

#[cfg(feature = "ssr")]
pub(super) async fn draw_verdict(
    caller: &Caller,
    repo: &RepoId,
    verdict: TriageVerdict,
) -> Result<Drawn, Error> {
    let similar = caller.items(repo, &verdict.similar).await?;
    Ok(Drawn::of(verdict::section(repo, verdict, similar)))
}
