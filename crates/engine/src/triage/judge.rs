//! Getting a verdict, for a triage run or as the first step of a fix.

use forq_shared::{
    ForqConfig, IssueDetail, NodeId, ProposalState, RunResult, RunStatus, TriageVerdict,
};
use forq_store::{Budgets, Money, NewVerdict};
use forq_triage::classifier::{MOST_TOKENS, Question};

use crate::digest::digest;
use crate::github::inert::unlinked;
use crate::model::Judge;
use crate::run::{Ending, Job, RunContext, Tariff};
use crate::{Engine, Error, Result};

/// What a batch sets aside for each verdict. A free model's runs need a budget too.
pub fn run_budget(tariff: &Tariff, budgets: Budgets) -> Money {
    tariff.charge_for(MOST_TOKENS).max(Money::from_usd(1e-4)).min(budgets.run)
}

pub async fn triage(context: &RunContext, job: &Job) -> Result<Ending> {
    let RunContext { engine, run, .. } = context;
    context.advance(RunStatus::Triaging, "Reading it beside similar issues", job).await?;
    let repo = engine.repo(&run.repo_id).await?;
    let config = engine.current_config(&repo).await?;
    context.check_payer(&repo, config.funding.mode).await?;
    Ok(Ending::judged(context.judge(&config).await?))
}

impl Ending {
    pub fn judged(verdict: TriageVerdict) -> Self {
        let model = verdict.model.clone();
        Self::Completed(RunResult { model, triage: Some(verdict), ..RunResult::default() })
    }
}

impl RunContext {
    /// Without a key it has only the similar issues, and is not stored.
    pub(crate) async fn judge(&self, config: &ForqConfig) -> Result<TriageVerdict> {
        let Self { engine, run, log, .. } = self;
        let (store, repo, number) = (&engine.store, &run.repo_id, run.target.number);
        let revision = store.revision_of(repo, number).await?;
        let issue = store.issue(repo, number).await?;
        let issue = issue.ok_or(forq_store::Error::NoSuchIssue(number))?;
        let earlier = engine.earlier_than(&issue).await?;
        // That label starts a run.
        let trigger = config.actions.trigger_label.to_lowercase();
        let labels = store.labels(repo).await?.into_iter().map(|label| label.name);
        let labels = Vec::from_iter(labels.filter(|name| name.to_lowercase() != trigger));
        let min_confidence = config.triage.min_confidence;
        let question =
            Question { issue: &issue, labels: &labels, earlier: &earlier, min_confidence };
        let judge = match &self.model.judge {
            Err(why) if why.is_keyless() => return Ok(question.unjudged(&why.to_string())),
            judge => judge.as_ref().map_err(Clone::clone)?,
        };

        let key = cache_key(&question, &judge.offer.gateway.provider().model);
        let verdict = match store.verdict(repo, number).await?.filter(|it| it.question == key) {
            Some(stored) => {
                log.info("Nothing has changed since the last verdict, which stands.").await;
                if stored.revision == revision && stored.state != ProposalState::Stale {
                    return Ok(stored.verdict);
                }
                stored.verdict
            }
            None => self.ask(judge, &question, config).await?,
        };
        log.info(format!("{}. {}", verdict.advice(), verdict.reason)).await;
        let original = earlier.iter().find(|it| Some(it.item.number) == verdict.duplicate_of);
        let original_title = original.map(|it| it.item.title.clone());
        let new = NewVerdict { verdict: &verdict, question: key, revision, original_title };
        store.put_verdict(&self.lease, new).await?;
        Ok(verdict)
    }

    async fn ask(
        &self,
        Judge { offer, classifier }: &Judge,
        question: &Question<'_>,
        config: &ForqConfig,
    ) -> Result<TriageVerdict> {
        let Self { engine, purse, log, .. } = self;
        let budgets = self.budgets(&config.funding).await?;
        let account = purse.account(NodeId::of_attempt(0), offer.tariff.clone(), budgets);
        let session = offer.gateway.open_session(account);
        let answer = classifier.classify(&session, question, engine.settings.triage_time).await;
        let verdict = answer.map_err(|error| match purse.exhausted() {
            Some(_) if purse.must_wait() => Error::WaitsForBudget,
            Some(why) => Error::OverBudget(why),
            None => error.into(),
        })?;
        Ok(TriageVerdict {
            reason: log.secrets.redact(&verdict.reason),
            comment: verdict.comment.as_deref().map(|text| unlinked(&log.secrets.redact(text))),
            ..verdict
        })
    }
}

/// Labels count by their names alone: their order shifts with each one that is given out.
fn cache_key(question: &Question, model: &str) -> String {
    let mut labels = question.labels.to_vec();
    labels.sort();
    let prompt = Question { labels: &[], ..*question }.prompt();
    digest(&[model, &question.min_confidence.to_string(), &labels.join("\n"), &prompt], 64)
}

impl Engine {
    async fn earlier_than(&self, issue: &IssueDetail) -> Result<Vec<IssueDetail>> {
        let mut earlier = Vec::new();
        for found in self.similar_to(issue).await? {
            earlier.extend(self.store.issue(&issue.item.repo_id, found.number).await?);
        }
        Ok(earlier)
    }
}
