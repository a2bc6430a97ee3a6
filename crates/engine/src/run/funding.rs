//! Whether what was true at a run's request still holds when its turn comes.

use forq_shared::Repo;

use super::{Job, RunContext};
use crate::plan::Plan;
use crate::{Error, Result};

impl RunContext {
    /// A run is paid for as it was asked for, or not at all.
    pub(super) async fn check_funding(&self, repo: &Repo, job: &Job, plan: &Plan) -> Result<()> {
        let Self { engine, run, .. } = self;
        if !job.needs_agent() {
            return Ok(());
        }
        // The plan of a run that resumes is from before its wait.
        let current = if job.keeps_plan { None } else { engine.funding_mode(repo).await };
        let mode = current.unwrap_or(plan.funding.mode);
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
