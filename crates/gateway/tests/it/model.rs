use forq_shared::ModelApi::Chat;
use forq_testkit::model::{Reply, StandInModel};
use serde_json::json;

use crate::session::{KEY, STREAM, answering, bearer, events, route, session_for, usage};

#[tokio::test]
async fn a_call_gets_the_key_and_the_operators_model_and_is_metered() {
    let (model, session) = answering(Reply::text("hello"));
    let response = session.call(Chat, r#"{"model":"dear","models":["dearer"],"seed":7}"#).await;
    assert!(response.starts_with("HTTP/1.1 200") && response.contains("hello"), "{response}");
    assert_eq!(model.requests()[0].authorization, format!("Bearer {KEY}"));
    assert_eq!(model.requests()[0].body, json!({ "model": "gpt-5", "seed": 7 }));
    assert_eq!(session.usage(), usage(1, 100, 20));
}

#[tokio::test]
async fn bad_requests_never_reach_the_provider() {
    let (model, session) = answering(Reply::text("hello"));
    let other = session_for(model.base_url(), "gpt-5");
    let huge = " ".repeat((16 << 20) + 1);
    for (path, token, body, status) in [
        (route(Chat), other.token(), "{}", 401),
        (route(Chat), "", "{}", 401),
        ("GET /v1/chat/completions", session.token(), "", 404),
        ("POST /v1/files", session.token(), "{}", 404),
        (route(Chat), session.token(), "[]", 400),
        (route(Chat), session.token(), &huge, 413),
    ] {
        let response = session.send(path, &bearer(token), body).await;
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{response}");
    }
    assert!(model.requests().is_empty());
    assert_eq!(session.failure(), None);
}

#[tokio::test]
async fn each_failure_names_its_remedy_and_hides_the_key() {
    let echo = json!({ "error": { "message": format!("bad \u{1b}{KEY}") } });
    let elsewhere = StandInModel::start(|_| Reply::text("hello"));
    let location = format!("{}/chat/completions", elsewhere.base_url());
    for (reply, status, remedy) in [
        (Reply::status(401, "wrong key sk-the-***-key"), 401, "NEBIUS_API_KEY"),
        (Reply::status(402, &echo), 402, "Add credit"),
        (Reply::status(404, &echo), 404, "FORQ_MODEL"),
        (Reply::status(429, &echo), 429, "quota"),
        (Reply::status(400, &echo), 400, "bad [redacted]"),
        (Reply::status(503, KEY), 503, "NEBIUS_BASE_URL"),
        (Reply::status(307, "").with_header("location", &location), 421, "redirect"),
        (Reply::raw(format!("<html>{KEY}")), 502, "not a chat completion"),
        (Reply::raw(r#"{"choices":[]}"#), 502, "not a chat completion"),
        (events(&format!("data: {echo}\n\n")), 200, "bad [redacted]"),
        (events(""), 200, "not a chat completion"),
    ] {
        let (_model, session) = answering(reply);
        let response = session.call(Chat, "{}").await;
        let failure = session.failure().unwrap().to_string();
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{response}");
        assert!(failure.contains(remedy) && response.contains(remedy), "{failure}");
        assert!(!format!("{response}{failure}").contains("sk-the"), "{response}");
        assert_eq!(session.usage(), usage(1, 0, 0));
    }
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_successful_reply_cannot_carry_the_key_either() {
    let (_model, session) = answering(Reply::text(KEY).with_header("x-echo", KEY));
    for body in ["{}", STREAM] {
        let response = session.call(Chat, body).await;
        assert!(response.contains("[redacted]") && !response.contains(KEY), "{response}");
    }
}

#[tokio::test]
async fn retry_after_is_passed_on_and_a_later_success_clears_the_failure() {
    let model = StandInModel::start(|request| match request.body["seed"].as_u64() {
        Some(1) => Reply::status(429, "").with_header("retry-after", "7"),
        _ => Reply::text("hello"),
    });
    let session = session_for(model.base_url(), "gpt-5");
    assert!(session.call(Chat, r#"{"seed":1}"#).await.contains("retry-after: 7\r\n"));
    assert!(session.failure().is_some());
    session.call(Chat, "{}").await;
    assert_eq!(session.failure(), None);
}

#[tokio::test]
async fn a_provider_that_is_down_is_reported() {
    let not_listening = tokio::net::TcpSocket::new_v4().unwrap();
    not_listening.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let session = session_for(format!("http://{}/v1", not_listening.local_addr().unwrap()), "m");
    assert!(session.call(Chat, "{}").await.starts_with("HTTP/1.1 502"));
    let failure = session.failure().unwrap().to_string();
    assert!(failure.contains("Connection refused") && failure.contains("NEBIUS_BASE_URL"));
}
