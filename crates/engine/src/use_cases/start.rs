//! Starting a run on one issue.

use forq_shared::{
    ActionKind, AgentId, Asker, FixStrategy, ForgeKind, FundingMode, ImplementActionRequest,
    IssueNumber, PlannedIssue, QueueItem, RepoId, Run, RunId, TargetType,
};
use forq_store::{Created, Line, NewRun, RequestKey, RunOrder};

use crate::plan::Plan;
use crate::run::Job;
use crate::{Caller, Engine, Error, Result};

/// Who works on a run, how, and who pays.
#[derive(Clone)]
pub struct Approach {
    pub agent: AgentId,
    pub strategy: FixStrategy,
    pub funding: FundingMode,
    pub asker: Asker,
}

impl Approach {
    pub fn order(self, repo: &RepoId, job: &Job, key: Option<RequestKey>) -> Result<RunOrder> {
        let Self { agent, strategy, funding, asker } = self;
        let reader = (!asker.is_writer).then(|| asker.login.clone()).or(job.reader.clone());
        Ok(RunOrder {
            repo_id: repo.clone(),
            action: ActionKind::Implement,
            git_ref: None,
            strategy: Some(strategy),
            agent: Some(agent),
            funding,
            asker,
            checkpoint: serde_json::to_value(Job { reader, ..job.clone() })?,
            key,
        })
    }
}

impl Caller {
    /// Those that are installed, and have a model if they need one: the operator's, or the caller's own.
    pub async fn list_agents(&self) -> Result<Vec<AgentId>> {
        let (engine, own) = (&self.engine, self.personal_model().await?);
        let (registry, shared) = (engine.runtimes(), engine.model());
        let ready = registry.all().filter(|agent| {
            [&*shared, &own].iter().any(|model| engine.make_ready((*agent).clone(), model).is_ok())
        });
        Ok(ready.map(|agent| agent.id().clone()).collect())
    }

    /// If the issue has a live run already, that one is the answer.
    pub async fn implement(&self, request: ImplementActionRequest) -> Result<Run> {
        self.implement_from(request, Job::default()).await
    }

    pub(crate) async fn implement_from(
        &self,
        request: ImplementActionRequest,
        mut job: Job,
    ) -> Result<Run> {
        let ImplementActionRequest { repo_id, target, strategy, agent, reproduce_only } =
            request.clone();
        job.reproduces_only = reproduce_only;
        self.may_ask(&repo_id, &format!("started a fix for #{}", target.number)).await?;
        let start = |key| async move {
            let issue = self.get_issue(&repo_id, issue_number(&target)?).await?;
            if issue.item.kind == TargetType::Pr {
                return Err(Error::NotAnIssue(issue.item.number));
            }
            let repo = self.engine.repo(&repo_id).await?;
            if repo.forge == ForgeKind::GitHub {
                job.issue.get_or_insert_with(|| issue.clone());
            }
            // Only to refuse at once what cannot work: the run plans anew when its turn comes.
            let plan = self.engine.current_plan(&repo).await?;
            let order = self
                .approach(&repo_id, agent, strategy, &plan)
                .await?
                .order(&repo_id, &job, key)?;
            self.engine.start(order, &issue.item, None).await
        };
        self.get_run(&self.once(("implement", request), start).await?).await
    }
}

pub fn issue_number(target: &forq_shared::ActionTarget) -> Result<IssueNumber> {
    if target.kind == TargetType::Issue && target.git_ref.is_none() {
        Ok(target.number)
    } else {
        Err(Error::BadRequest("a target must be an issue, with no `ref`".to_owned()))
    }
}

impl Caller {
    /// For a run that is no fix.
    pub(super) fn plain_order(
        &self,
        repo: &RepoId,
        action: ActionKind,
        funding: FundingMode,
        key: Option<RequestKey>,
    ) -> Result<RunOrder> {
        Ok(RunOrder {
            repo_id: repo.clone(),
            action,
            git_ref: None,
            strategy: None,
            agent: None,
            funding,
            asker: self.asker(repo),
            checkpoint: serde_json::to_value(Job::default())?,
            key,
        })
    }

    /// Fails unless the agent can run, on the key that would pay.
    pub(crate) async fn approach(
        &self,
        repo: &RepoId,
        agent: Option<AgentId>,
        strategy: Option<FixStrategy>,
        plan: &Plan,
    ) -> Result<Approach> {
        let (engine, funding, asker) = (&self.engine, plan.funding.mode, self.asker(repo));
        if funding == FundingMode::OwnerFunded && !asker.is_writer {
            self.must_be_writer(repo).await?;
        }
        let model = engine.model_for(funding, &asker).await?;
        let agent = agent.as_ref().unwrap_or(&plan.actions.agent);
        let agent =
            AgentId::race(engine.ready_racers(agent, &model)?.iter().map(|it| it.runtime.name()));
        engine.sandbox()?;
        Ok(Approach { agent, strategy: strategy.unwrap_or(plan.actions.strategy), funding, asker })
    }
}

impl Engine {
    pub(super) fn planned(&self, issue: &QueueItem) -> PlannedIssue {
        PlannedIssue {
            kind: issue.kind,
            number: issue.number,
            title: self.secrets().redact(&issue.title),
        }
    }

    /// A run that continues another is refused if the issue has a live one.
    pub(super) async fn start(
        &self,
        order: RunOrder,
        issue: &QueueItem,
        parent_run_id: Option<RunId>,
    ) -> Result<RunId> {
        self.admit(&order.asker, issue).await?;
        self.start_on(order, self.planned(issue), parent_run_id).await
    }

    pub(super) async fn start_on(
        &self,
        order: RunOrder,
        issue: PlannedIssue,
        parent_run_id: Option<RunId>,
    ) -> Result<RunId> {
        let (continues, attended_for) = (
            parent_run_id.is_some(),
            (!self.workers.is_serving()).then_some(self.settings.lease_time),
        );
        let created = self
            .store
            .create_run(NewRun {
                order,
                issue,
                parent_run_id,
                attended_for,
                most_of_a_reader: self.settings.max_reader_runs,
            })
            .await?;
        self.feeds.wake_changes();
        self.workers.wake();
        match created {
            Created::AlreadyLive(live) if continues => Err(Error::IssueIsBusy(live.id)),
            Created::Leased(claim) => {
                let (id, singles) =
                    (claim.run.id.clone(), Line::of_writers(claim.run.repo_id.clone()));
                let line = Line { is_triage: claim.run.is_triage(), ..singles };
                self.spawn_worker(claim, line);
                Ok(id)
            }
            Created::Queued(run) | Created::AlreadyLive(run) => Ok(run.id),
        }
    }
}
