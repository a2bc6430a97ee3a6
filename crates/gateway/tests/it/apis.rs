//! What differs between the three APIs: keys, events and errors.

use std::time::Duration;

use forq_gateway::ModelClient;
use forq_shared::ModelApi::{Chat, Messages, Responses};
use forq_testkit::model::{Reply, StandInModel};
use serde_json::json;

use crate::session::{
    KEY, STREAM, Session, answering, bearer, last_json, provider, route, status, stream_of, usage,
};

fn anthropic() -> (StandInModel, Session) {
    let model = StandInModel::start(|_| Reply::text("hello"));
    let session = Session::of(provider("anthropic", model.base_url(), "claude-haiku-4-5"));
    (model, session)
}

#[tokio::test]
async fn each_api_is_passed_on_with_the_token_in_either_header() {
    let (model, session) = answering(Reply::text("hello"));
    for (api, text) in [
        (Chat, "/choices/0/message/content"),
        (Messages, "/content/0/text"),
        (Responses, "/output/0/content/0/text"),
    ] {
        for header in [bearer(session.token()), format!("x-api-key: {}", session.token())] {
            let reply = last_json(&session.send(route(api), &header, r#"{"model":"dear"}"#).await);
            assert_eq!(reply.pointer(text).unwrap(), "hello");
            let sent = model.requests().pop().unwrap();
            assert_eq!((sent.api, sent.key(), &sent.body["model"]), (api, KEY, &json!("gpt-5")));
        }
        assert_eq!(status(&session.send(route(api), "x-api-key: other", "{}").await), 401);
    }
    assert_eq!(session.usage(), usage(6, 600, 120));
}

#[tokio::test]
async fn anthropic_gets_its_own_headers_and_only_betas_that_cost_nothing() {
    let (model, session) = anthropic();
    let betas = "anthropic-beta: context-1m-2025-08-07, interleaved-thinking-2025-05-14,fast-mode";
    session.send(route(Messages), &format!("{}\r\n{betas}", bearer(session.token())), "{}").await;
    let sent = &model.requests()[0];
    let headers = ["x-api-key", "authorization", "anthropic-version", "anthropic-beta"];
    assert_eq!(
        headers.map(|name| sent.header(name)),
        [KEY, "", "2023-06-01", "interleaved-thinking-2025-05-14"]
    );
}

#[tokio::test]
async fn events_keep_their_names_and_their_order() {
    let (_model, session) = anthropic();
    for (api, first, last) in [
        (Messages, "message_start", "message_stop"),
        (Responses, "response.created", "response.completed"),
    ] {
        let response = session.call(api, STREAM).await;
        let names: Vec<_> = response.lines().filter_map(|it| it.strip_prefix("event: ")).collect();
        assert_eq!((names[0], names[names.len() - 1]), (first, last));
        assert!(response.contains("hello") && !response.contains("[DONE]"), "{response}");
    }
}

#[tokio::test]
async fn counting_tokens_is_free_and_limited() {
    let (_model, session) = anthropic();
    let token = bearer(session.token());
    let count = || session.send("POST /v1/messages/count_tokens?beta=true", &token, "{}");
    for _ in 0..500 {
        assert_eq!(last_json(&count().await), json!({ "input_tokens": 100 }));
    }
    assert!(count().await.contains("only 500 times"));
    assert_eq!((session.usage(), session.failure()), (usage(0, 0, 0), None));
}

#[tokio::test]
async fn a_spent_budget_is_final_and_in_each_apis_shape() {
    let (model, session) = anthropic();
    *session.tab.refusal.lock().unwrap() = Some("The budget of $500 is spent.".into());
    for (api, code, kind) in [
        (Chat, 402, "invalid_request_error"),
        (Messages, 402, "billing_error"),
        (Responses, 400, "invalid_request_error"),
    ] {
        let response = session.call(api, STREAM).await;
        assert_eq!(status(&response), code);
        assert!(response.contains("x-should-retry: false\r\n"), "{response}");
        let body = last_json(&response);
        let message = body["error"]["message"].as_str().unwrap();
        assert!(message.contains("budget is spent") && !message.contains("500"), "{message}");
        assert!(session.failure().unwrap().to_string().contains("$500"));
        assert_eq!(body["error"]["type"], kind);
        assert_eq!(body["type"] == "error", api == Messages);
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn an_error_in_the_middle_of_a_stream_is_understood() {
    let overloaded = json!({ "type": "error", "error": { "type": "overloaded_error" } });
    let (_model, session) = answering(stream_of(&[json!({ "type": "ping" }), overloaded]));
    let response = session.call(Messages, STREAM).await;
    assert!(response.contains("event: error\n"), "{response}");
    assert_eq!(last_json(&response)["error"]["type"], "overloaded_error");
    assert!(session.failure().unwrap().is_transient());

    let too_long = json!({ "type": "error", "code": "context_length_exceeded", "message": KEY });
    let (_model, session) = answering(stream_of(&[too_long]));
    let response = session.call(Responses, STREAM).await;
    assert_eq!(last_json(&response)["response"]["error"]["code"], "context_length_exceeded");
    assert!(session.failure().unwrap().is_context_overflow() && !response.contains(KEY));
}

#[tokio::test]
async fn the_client_tells_what_may_pass_from_what_cannot() {
    let anthropic = |code, kind: &str, message: &str| {
        Reply::status(
            code,
            json!({ "type": "error", "error": { "type": kind, "message": message } }),
        )
    };
    let openai = |code, name: &str| Reply::status(code, json!({ "error": { "code": name } }));
    let invalid = "invalid_request_error";
    let busy = anthropic(529, "overloaded_error", "Overloaded").with_header("retry-after", "3");
    let limited = openai(429, "rate_limit_exceeded").with_header("retry-after-ms", "250");
    for (api, reply, says, is_transient, is_overflow, wait) in [
        (Messages, busy, "overloaded", true, false, Some(3000)),
        (Messages, anthropic(400, invalid, "prompt is too long"), "too long", false, true, None),
        (
            Messages,
            anthropic(400, invalid, "credit balance is too low"),
            "Add credit",
            false,
            false,
            None,
        ),
        (Messages, Reply::raw("{}"), "not a message", true, false, None),
        (Responses, limited, "limiting", true, false, Some(250)),
        (Responses, openai(429, "insufficient_quota"), "Add credit", false, false, None),
        (Responses, openai(400, "context_length_exceeded"), "rejected", false, true, None),
        (Responses, Reply::status(404, ""), "Responses API", false, false, None),
    ] {
        let model = StandInModel::start(move |_| reply.clone());
        let client = ModelClient::new(provider("openai", model.base_url(), "m"));
        let failure = client.complete(api, b"{}".into()).await.unwrap_err();
        assert!(failure.to_string().contains(says), "{failure}");
        assert_eq!(
            (failure.is_transient(), failure.is_context_overflow(), failure.retry_after()),
            (is_transient, is_overflow, wait.map(Duration::from_millis)),
            "{failure}"
        );
    }
}

#[tokio::test]
async fn a_key_is_tried_out_in_its_providers_own_api() {
    let model = StandInModel::start(|_| Reply::text("ok"));
    for name in ["anthropic", "openai"] {
        ModelClient::new(provider(name, model.base_url(), "m")).try_out().await.unwrap();
    }
    assert_eq!(model.requests().iter().map(|it| it.api).collect::<Vec<_>>(), [Messages, Chat]);
}
