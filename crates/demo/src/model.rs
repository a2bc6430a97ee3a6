//! A chat-completions server that plays the scripts. It keeps no state: the conversation so far
//! says which step is next.

use std::net::SocketAddr;
use std::time::Duration;

use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::DemoError;
use crate::scripts::{Script, Task};
use crate::verdicts::verdict;

/// The model's name, as receipts and the dashboard show it.
pub const MODEL: &str = "scripted-demo";

/// Stops when dropped.
pub struct ScriptedModel {
    address: SocketAddr,
    _stop: oneshot::Sender<()>,
}

impl ScriptedModel {
    /// Each reply is held back by `pace`, so that a run can be watched.
    pub async fn start(pace: Duration) -> Result<Self, DemoError> {
        let listener = TcpListener::bind("127.0.0.1:0").await.map_err(DemoError::Listen)?;
        let address = listener.local_addr().map_err(DemoError::Listen)?;
        let answer = move |Json(request): Json<Value>| async move {
            tokio::time::sleep(pace).await;
            Json(complete(&request))
        };
        let app = Router::new().route("/v1/chat/completions", post(answer));
        let (stop, stopped) = oneshot::channel();
        let server = axum::serve(listener, app).with_graceful_shutdown(async {
            let _ = stopped.await;
        });
        tokio::spawn(server.into_future());
        Ok(Self { address, _stop: stop })
    }

    /// Ends in `/v1`.
    pub fn base_url(&self) -> String {
        format!("http://{}/v1", self.address)
    }
}

fn complete(request: &Value) -> Value {
    let messages = request.get("messages").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let is_from = |message: &Value, role: &str| message.get("role").is_some_and(|it| it == role);
    let from_user = messages.iter().filter(|message| is_from(message, "user"));
    let prompts: Vec<&str> = from_user.filter_map(|it| it.get("content")?.as_str()).collect();
    let since_prompt = messages.iter().rev().take_while(|message| !is_from(message, "user"));
    let turn = since_prompt.filter(|message| is_from(message, "tool")).count();

    let script = Script::for_task(&Task::read(&prompts));
    let (message, finish_reason) = match script.steps.get(turn) {
        _ if request.get("response_format").is_some() => {
            let verdict = verdict(prompts.first().unwrap_or(&"")).to_string();
            (json!({ "role": "assistant", "content": verdict }), "stop")
        }
        Some(step) => {
            let call = json!({
                "id": format!("call_{}", messages.len()),
                "type": "function",
                "function": { "name": step.tool, "arguments": step.arguments.to_string() },
            });
            (
                json!({ "role": "assistant", "content": step.remark, "tool_calls": [call] }),
                "tool_calls",
            )
        }
        None => (json!({ "role": "assistant", "content": script.answer }), "stop"),
    };
    json!({
        "object": "chat.completion",
        "model": MODEL,
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_reason }],
    })
}
