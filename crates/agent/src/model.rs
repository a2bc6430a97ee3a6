//! One question to the model, with its retries.

use std::time::Duration;

use forq_gateway::{ModelClient, ModelFailure};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::conversation::Conversation;
use crate::error::AgentError;
use crate::progress::Progress;
use crate::reply::Reply;
use crate::tools::Toolbox;

/// The waits before each retry, where the provider names none.
const BACKOFF_MILLIS: [u64; 3] = [250, 1_000, 2_000];
const MAX_INVITED_RETRIES: usize = 5;
const MAX_INVITED_WAIT: Duration = Duration::from_secs(120);

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    messages: &'a [Value],
    tools: &'a [&'a RawValue],
}

pub async fn ask(
    client: &ModelClient,
    conversation: &mut Conversation,
    toolbox: &Toolbox,
    progress: Progress<'_>,
) -> Result<Reply, AgentError> {
    conversation.fit();
    let mut retries = 0;
    loop {
        let request = encode(&client.provider().model, conversation.messages(), toolbox)
            .map_err(|error| AgentError::io("write the request")(error.into()))?;
        let failure = match client.complete(forq_shared::ModelApi::Chat, request).await {
            Ok(completion) => return Ok(Reply::read(&completion, conversation.messages().len())),
            Err(failure) => failure,
        };
        if failure.is_context_overflow() && conversation.shrink() {
            progress.remark("The conversation is too long for the model. Dropping old output.");
            continue;
        }
        let Some(wait) = wait_before_retry(&failure, retries) else { return Err(failure.into()) };
        progress.remark(&format!("Retrying in {wait:.1?}: {failure}"));
        tokio::time::sleep(wait).await;
        retries += 1;
    }
}

fn encode(model: &str, messages: &[Value], toolbox: &Toolbox) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Request { model, messages, tools: &toolbox.definitions()? })
}

fn wait_before_retry(failure: &ModelFailure, retries: usize) -> Option<Duration> {
    match failure.retry_after() {
        _ if !failure.is_transient() => None,
        Some(wait) => (retries < MAX_INVITED_RETRIES && wait <= MAX_INVITED_WAIT).then_some(wait),
        None => BACKOFF_MILLIS.get(retries).copied().map(Duration::from_millis),
    }
}
