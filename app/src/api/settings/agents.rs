//! The coding agents: their list, their checks, and one prompt to one of them.

use forq_shared::{AgentId, RepoId};
use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    crate::api::request::{as_caller, show_reply, typed_text},
    crate::views::settings::agent_list,
    forq_shared::TrialRequest,
};

use crate::api::Failure;
use crate::ui::Drawn;

/// The list, and for the operator the fields of the form that tries one.
#[server(prefix = "/_fn", endpoint = "list_runtimes", protocol = crate::api::Wire)]
pub async fn list_runtimes() -> Result<Vec<Drawn>, Failure> {
    as_caller(async |caller| {
        let runtimes = caller.list_runtimes();
        let mut parts = vec![Drawn::of(agent_list::draw(&runtimes))];
        if caller.is_operator() {
            parts.push(Drawn::of(agent_list::trial_fields(&runtimes, caller.list_repos().await?)));
        }
        Ok(parts)
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "check_runtimes")]
pub async fn check_runtimes() -> Result<String, Failure> {
    let checks = as_caller(async |caller| caller.check_runtimes(None).await).await?;
    show_reply();
    Ok(agent_list::checks(&checks))
}

#[server(prefix = "/_fn", endpoint = "try_runtime")]
pub async fn try_runtime(
    agent: AgentId,
    prompt: String,
    repo: Option<RepoId>,
) -> Result<String, Failure> {
    let repo_id = repo.filter(|id| !id.as_str().is_empty());
    let request = TrialRequest { prompt: typed_text(&prompt), repo_id };
    let trial = as_caller(async |caller| caller.try_runtime(&agent, request).await).await?;
    show_reply();
    Ok(agent_list::trial(trial))
}
