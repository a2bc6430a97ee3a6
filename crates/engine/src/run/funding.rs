//! Whether what was true at a run's request still holds when its turn comes.

use forq_shared::{FundingConfig, FundingMode, Repo};
use forq_store::Budgets;

use super::{Job, RunContext};
use crate::plan::Plan;
use crate::{Error, Result};

impl RunContext {
    /// A run is paid for as it was asked for, or not at all.
    pub(super) async fn check_funding(&self, repo: &Repo, job: &Job, plan: &Plan) -> Result<()> {
        if !job.needs_agent() {
            return Ok(());
        }
        // The plan of a run that resumes is from before its wait.
        let current = if job.keeps_plan { None } else { self.engine.funding_mode(repo).await };
        self.check_payer(repo, current.unwrap_or(plan.funding.mode)).await
    }

    pub(crate) async fn budgets(&self, funding: &FundingConfig) -> Result<Budgets> {
        let budgets = self.engine.budgets(funding);
        let Some(batch) = self.purse.batch() else { return Ok(budgets) };
        // The batch's own figures: they are what it was said to cost, and what the scheduler goes by.
        let batch = self.engine.store.batch(batch).await?;
        Ok(Budgets { run: batch.run_budget, day: batch.day_budget, ..budgets })
    }

    pub(crate) async fn check_payer(&self, repo: &Repo, mode: FundingMode) -> Result<()> {
        let Self { engine, run, .. } = self;
        if run.funding != Some(mode) {
            return Err(Error::FundingChanged(mode));
        }
        match run.payer() {
            Some(payer) if !engine.still_has_access(payer, repo).await? => {
                Err(Error::AskerLostAccess(payer.login.clone()))
            }
            _ => Ok(()),
        }
    }
}
