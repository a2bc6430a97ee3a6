//! The connection to GitHub, and the fixes that wait to be pushed there.

use forq_shared::{RepoId, RunId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    super::request::{as_caller, return_to_queue},
    crate::views::github::sheet,
    forq_shared::{ActionTarget, ApproveActionRequest},
};

use super::Failure;
use crate::selection::Numbers;
use crate::ui::Drawn;

#[server(prefix = "/_fn", endpoint = "get_github", protocol = super::Wire)]
pub async fn get_github() -> Result<Option<Drawn>, Failure> {
    as_caller(async |caller| {
        // Everyone's settings page asks, and a refusal would become that page's status.
        let status = if caller.is_operator() { Some(caller.get_github().await?) } else { None };
        Ok(status.map(sheet::settings).map(Drawn::of))
    })
    .await
}

/// What the list of repositories needs besides them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Readiness {
    pub has_agent: bool,
    /// The way to more repositories from GitHub, which only the operator has.
    pub github: Option<Drawn>,
    /// Repositories may then appear by themselves.
    pub has_app: bool,
}

#[server(prefix = "/_fn", endpoint = "get_readiness", protocol = super::Wire)]
pub async fn get_readiness() -> Result<Readiness, Failure> {
    let has_agent = super::has_ready_agent().await?;
    as_caller(async |caller| {
        let status = caller.get_github().await.ok();
        Ok(Readiness {
            has_agent,
            has_app: status.as_ref().is_none_or(|status| status.app.is_some()),
            github: status.and_then(sheet::offer).map(Drawn::of),
        })
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "sync_github")]
pub async fn sync_github() -> Result<(), Failure> {
    as_caller(async |caller| caller.sync_github().await.map(drop)).await
}

#[server(prefix = "/_fn", endpoint = "disconnect_github")]
pub async fn disconnect_github() -> Result<(), Failure> {
    as_caller(async |caller| caller.disconnect_github().await.map(drop)).await
}

/// From a list, which stays where it is.
#[server(prefix = "/_fn", endpoint = "approve_row")]
pub async fn approve_row(id: RunId) -> Result<(), Failure> {
    as_caller(async |caller| caller.approve_run(&id).await.map(drop)).await
}

#[server(prefix = "/_fn", endpoint = "approve_fixes")]
pub async fn approve_fixes(repo: RepoId, issues: Numbers, from: String) -> Result<(), Failure> {
    let targets = issues.0.into_iter().map(ActionTarget::issue).collect();
    let request = ApproveActionRequest { repo_id: repo.clone(), targets };
    as_caller(async |caller| caller.approve_fixes(request).await).await?;
    return_to_queue(&from, |page| page.path(&repo));
    Ok(())
}
