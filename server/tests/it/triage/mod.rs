//! Triage, against a model whose answers each issue's text dictates.

mod failures;
mod file;
mod on_github;
mod proposals;
mod similar;
mod verdicts;

use forq_shared::{
    ActionKind, ActionTarget, Batch, BatchActionRequest, DecideProposalsRequest, DecidedProposals,
    IssueDetail, IssueNumber, IssueState, Label, ListProposalsQuery, NewIssue, Proposal,
    ProposalDecision, Run, TriageActionRequest,
};
use forq_testkit::model::{Reply, Request, StandInModel};
use forq_testkit::{Install, Project};
use serde_json::{Value, json};

use crate::desk::{Desk, calculator_with};
use crate::scenario::{FIX, REPRODUCE, scripted};

/// The worst of models: it answers with whatever fields the issue's body has, as JSON.
fn obedient(request: &Request) -> Reply {
    let prompt: Value = serde_json::from_str(&request.prompt()).unwrap();
    let mut answer =
        json!({ "action": "implement", "reason": "It says so.", "worth": 50, "confidence": 0.9 });
    let dictated = serde_json::from_str(prompt["item"]["body"].as_str().unwrap());
    answer.as_object_mut().unwrap().extend::<serde_json::Map<_, _>>(dictated.unwrap_or_default());
    Reply::text(answer.to_string())
}

fn issue(title: &str, answer: Value) -> NewIssue {
    NewIssue { title: title.to_owned(), body: Some(answer.to_string()), ..NewIssue::default() }
}

fn twin_of(original: IssueNumber) -> NewIssue {
    issue("add subtracts", json!({ "action": "close", "duplicate_of": original }))
}

fn closed(issue: NewIssue) -> NewIssue {
    NewIssue { state: Some(IssueState::Closed), ..issue }
}

fn labelled(names: &[&str]) -> NewIssue {
    let labels = names.iter().map(|name| Label::named((*name).to_owned())).collect();
    NewIssue { labels: Some(labels), ..issue("add subtracts", json!({})) }
}

struct Bench {
    desk: Desk,
    model: StandInModel,
    project: Project,
}

impl Bench {
    async fn with(issues: Vec<NewIssue>) -> Self {
        Self::set_up(StandInModel::start(obedient), "", |install| install, issues).await
    }

    async fn set_up(
        model: StandInModel,
        config: &str,
        settings: impl FnOnce(Install) -> Install,
        issues: Vec<NewIssue>,
    ) -> Self {
        let install =
            scripted(&format!("stall reproduce\n{REPRODUCE}"), FIX).model(&model, "a-key");
        let project = calculator_with(config);
        let desk = Desk::open(settings(install), &project, 0).await;
        desk.import(issues).await;
        Self { desk, model, project }
    }
}

impl Desk {
    async fn triage(&self, number: IssueNumber) -> Run {
        let request =
            TriageActionRequest { repo_id: self.repo.clone(), target: ActionTarget::issue(number) };
        self.ended(&self.client.triage(&request).await.unwrap().id).await
    }

    fn whole_triage(&self) -> BatchActionRequest {
        BatchActionRequest { action: Some(ActionKind::Triage), ..self.whole_queue() }
    }

    async fn triage_all(&self) -> Batch {
        self.until_batch(&self.start_batch(&self.whole_triage()).await, Batch::is_at_rest).await
    }

    async fn proposals(&self) -> Vec<Proposal> {
        self.client.list_proposals(&self.repo, &ListProposalsQuery::default()).await.unwrap().items
    }

    async fn decide(&self, decision: ProposalDecision, which: &[Proposal]) -> DecidedProposals {
        let ids = which.iter().map(|proposal| proposal.id.clone()).collect();
        let request = DecideProposalsRequest { decision, ids };
        self.client.decide_proposals(&self.repo, &request).await.unwrap()
    }

    async fn approve_all(&self) -> DecidedProposals {
        self.decide(ProposalDecision::Approve, &self.proposals().await).await
    }

    async fn issue(&self, number: IssueNumber) -> IssueDetail {
        self.client.get_issue(&self.repo, number).await.unwrap()
    }

    async fn open_issues(&self) -> Vec<IssueNumber> {
        let page = self.client.list_issues(&self.repo, &Default::default()).await.unwrap();
        page.items.iter().rev().map(|item| item.number).collect()
    }
}

fn reasons(decided: &DecidedProposals) -> Vec<(IssueNumber, &str)> {
    decided.passed_over.iter().map(|it| (it.number.unwrap_or(0), it.reason.as_str())).collect()
}
