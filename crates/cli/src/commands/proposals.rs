//! Reading what triage proposes, and deciding on it.

use std::collections::BTreeSet;

use clap::{Args, Subcommand};
use forq_client::Client;
use forq_shared::limits::MAX_BATCH_ISSUES;
use forq_shared::{
    ApiErrorCode, DecideProposalsRequest, ListProposalsQuery, Paginated, Proposal,
    ProposalDecision, ProposalKind, ProposalState, RepoId, counted,
};

use super::paging::{Amount, show_list};
use super::selection::Selection;
use super::{one_of, repo_name, resend};
use crate::render::terminal::{self, line};
use crate::render::triage;
use crate::{Exit, Failure, input};

pub const EXAMPLES: &str = "Examples:
  forq proposals list shop --kind duplicate
  forq proposals approve shop 14 17
  forq proposals approve --all --kind labels
  forq proposals dismiss shop 9";

#[derive(Debug, Subcommand)]
pub enum Action {
    /// List the proposals that wait (the default)
    List(List),
    /// Apply proposals that still hold, as one change that `forq issues undo` takes back
    Approve(Decide),
    /// Put proposals aside
    Dismiss(Decide),
    /// Bring dismissed proposals back
    Restore(Decide),
}

#[derive(Debug, Default, Args)]
pub struct List {
    /// An id, a name or a path [default: the only repository, or the current folder's]
    repo: Option<String>,
    /// [default: pending]
    #[arg(long, ignore_case = true, value_parser = one_of(ProposalState::ALL, ProposalState::as_str))]
    state: Option<ProposalState>,
    /// Only those of this kind
    #[arg(long, ignore_case = true, value_parser = one_of(ProposalKind::ALL, ProposalKind::as_str))]
    kind: Option<ProposalKind>,
    #[command(flatten)]
    amount: Amount,
}

#[derive(Debug, Args)]
pub struct Decide {
    /// A repository's id, name or path [default: the current folder's], then issues: 12, '#12' or 3-9
    #[arg(value_name = "REPO|NUMBER")]
    words: Vec<String>,
    /// Take every proposal
    #[arg(long)]
    all: bool,
    /// Only those of this kind
    #[arg(long, ignore_case = true, value_parser = one_of(ProposalKind::ALL, ProposalKind::as_str))]
    kind: Option<ProposalKind>,
    /// Do not ask before approving
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(client: &Client, action: Option<Action>, json: bool) -> Result<Exit, Failure> {
    match action.unwrap_or_else(|| Action::List(List::default())) {
        Action::Approve(which) => which.decide(client, ProposalDecision::Approve, json).await,
        Action::Dismiss(which) => which.decide(client, ProposalDecision::Dismiss, json).await,
        Action::Restore(which) => which.decide(client, ProposalDecision::Restore, json).await,
        Action::List(List { repo, state, kind, amount }) => {
            let repo = repo_name::find_or_current(client, repo.as_deref()).await?;
            let found = fetch(client, &repo.id, (state.unwrap_or_default(), kind), &amount).await?;
            let nothing = format!("No proposals to show in {}.", line(&repo.name));
            show_list(json, &found, &nothing, triage::proposals).map(|()| Exit::Success)
        }
    }
}

async fn fetch(
    client: &Client,
    repo: &RepoId,
    (state, kind): (ProposalState, Option<ProposalKind>),
    amount: &Amount,
) -> Result<Paginated<Proposal>, Failure> {
    let page = async |cursor, limit| {
        let query = ListProposalsQuery { state: Some(state), kind, cursor, limit: Some(limit) };
        client.list_proposals(repo, &query).await
    };
    Ok(amount.fetch(page).await?)
}

impl Decide {
    async fn decide(
        self,
        client: &Client,
        decision: ProposalDecision,
        json: bool,
    ) -> Result<Exit, Failure> {
        let selection = Selection::parse(self.words)?;
        if selection.names_issues() == self.all {
            return Err(Failure::Usage(
                "Name the issues, as in 12 or 3-9, or give --all.".to_owned(),
            ));
        }
        let repo = repo_name::find_or_current(client, selection.repo.as_deref()).await?.id;
        let state = match decision {
            ProposalDecision::Restore => ProposalState::Dismissed,
            ProposalDecision::Approve | ProposalDecision::Dismiss => ProposalState::Pending,
        };
        let mut proposals = fetch(client, &repo, (state, self.kind), &Amount::ALL).await?.items;
        proposals.retain(|proposal| self.all || selection.contains(proposal.number));
        let found = BTreeSet::from_iter(proposals.iter().map(|proposal| proposal.number));
        let missing = selection.named().find(|number| !found.contains(number));
        if missing.is_some() || proposals.is_empty() {
            let which = missing.map(|number| format!(" for #{number}")).unwrap_or_default();
            let message = format!("There is no {state} proposal{which}, so nothing was changed.");
            return Err(Failure::new(ApiErrorCode::NotFound, message));
        }
        if proposals.len() > MAX_BATCH_ISSUES {
            terminal::warn(&format!(
                "This takes the first {MAX_BATCH_ISSUES}. Run it again for the rest."
            ));
            proposals.truncate(MAX_BATCH_ISSUES);
        }
        if decision == ProposalDecision::Approve && !self.yes {
            terminal::note(&triage::proposals(&proposals));
            if !input::agrees(&format!("Apply {}?", counted(proposals.len(), "proposal"))) {
                return Err(Failure::new(ApiErrorCode::Conflict, "Nothing was changed."));
            }
        }

        let ids = proposals.into_iter().map(|proposal| proposal.id).collect();
        let request = DecideProposalsRequest { decision, ids };
        let decide = async |client: &Client| client.decide_proposals(&repo, &request).await;
        let decided = resend::once(client, decide).await?;
        terminal::show(json, &decided, |decided| triage::decided(decided, decision))?;
        Ok(Exit::success_if(decided.passed_over.is_empty()))
    }
}
