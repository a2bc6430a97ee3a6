//! What a person can say to a run that has ended. Each reply goes on to the run that it starts.

use forq_shared::{AgentId, FixStrategy, RunId};
use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    super::request::{as_caller, typed_text},
    crate::paths,
    forq_shared::{AnswerRequest, RetryRequest, Run},
    leptos_axum::redirect,
};

use super::Failure;

#[cfg(feature = "ssr")]
pub(super) fn go_to(run: Run) {
    redirect(&paths::run(&run.id));
}

#[server(prefix = "/_fn", endpoint = "answer_run")]
pub async fn answer_run(id: RunId, text: String) -> Result<(), Failure> {
    let request = AnswerRequest { text: typed_text(&text) };
    as_caller(async |caller| caller.answer_run(&id, request).await).await.map(go_to)
}

#[server(prefix = "/_fn", endpoint = "retry_run")]
pub async fn retry_run(
    id: RunId,
    guidance: Option<String>,
    agent: Option<AgentId>,
    strategy: Option<FixStrategy>,
    #[server(default)] new_reproduction: bool,
) -> Result<(), Failure> {
    let guidance = guidance.as_deref().map(typed_text);
    let request = RetryRequest { guidance, agent, strategy, new_reproduction };
    as_caller(async |caller| caller.retry_run(&id, request).await).await.map(go_to)
}

#[server(prefix = "/_fn", endpoint = "draft_run")]
pub async fn draft_run(id: RunId) -> Result<(), Failure> {
    as_caller(async |caller| caller.draft_run(&id).await).await.map(go_to)
}

#[server(prefix = "/_fn", endpoint = "approve_run")]
pub async fn approve_run(id: RunId) -> Result<(), Failure> {
    as_caller(async |caller| caller.approve_run(&id).await).await.map(go_to)
}
