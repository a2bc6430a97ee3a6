use forq_gateway::Prices;
use forq_shared::ModelApi::{self, Chat, Messages, Responses};
use forq_shared::TokenUsage;
use forq_testkit::model::{Reply, StandInModel};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::session::{
    STREAM, answering, bearer, events, last_json, request, route, session_for, stream_of, usage,
};

#[tokio::test]
async fn every_api_counts_the_same_tokens_streamed_or_not() {
    let expected =
        TokenUsage { cached_input_tokens: 60, cache_write_tokens: 30, ..usage(1, 100, 20) };
    for &api in ModelApi::ALL {
        for body in ["{}", STREAM] {
            let (_model, session) = answering(Reply::shell("ls").with_cached_tokens(60, 30));
            session.call(api, body).await;
            assert_eq!((session.usage(), session.failure()), (expected, None), "{api:?} {body}");
        }
    }
}

#[tokio::test]
async fn a_cache_write_costs_a_quarter_more_or_double_for_an_hour() {
    let usage = json!({
        "input_tokens": 1_000_000,
        "cache_read_input_tokens": 10_000_000,
        "cache_creation_input_tokens": 6_000_000,
        "cache_creation": {
            "ephemeral_5m_input_tokens": 4_000_000,
            "ephemeral_1h_input_tokens": 2_000_000,
        },
        "output_tokens": 1,
    });
    let (_model, session) = answering(stream_of(&[
        json!({ "type": "message_start", "message": { "usage": usage } }),
        json!({ "type": "message_delta", "usage": { "input_tokens": null, "output_tokens": 1_000_000 } }),
        json!({ "type": "message_stop" }),
    ]));
    session.call(Messages, STREAM).await;
    let cost = Prices::default().of("claude-sonnet-4-5").unwrap().cost_usd(session.usage());
    assert_eq!(cost, 3.0 + 10.0 * 0.3 + 4.0 * 3.75 + 2.0 * 6.0 + 15.0);
}

#[tokio::test]
async fn reasoning_that_only_the_total_shows_is_counted() {
    let counts = json!({ "prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 915 });
    let (_model, session) =
        answering(Reply::raw(json!({ "choices": [{ "message": {} }], "usage": counts })));
    session.call(Chat, "{}").await;
    assert_eq!(session.usage(), usage(1, 10, 905));
}

#[tokio::test]
async fn cached_tokens_cost_less_and_an_unknown_price_is_not_free() {
    let usage = json!({
        "prompt_tokens": 3_000_000,
        "prompt_tokens_details": { "cached_tokens": 2_000_000 },
        "completion_tokens": 100_000,
    });
    let (model, _) =
        answering(Reply::raw(json!({ "choices": [{ "message": {} }], "usage": usage })));
    for (name, cost) in [("gpt-5-2025-08-07", Some(2.5)), ("gpt-5-pro", None), ("ours", None)] {
        let session = session_for(model.base_url(), name);
        session.call(Chat, "{}").await;
        assert_eq!(
            Prices::default().of(name).map(|price| price.cost_usd(session.usage())),
            cost,
            "{name}"
        );
    }
}

#[tokio::test]
async fn a_stream_is_metered_whether_or_not_the_agent_asks_for_usage() {
    let (_model, session) = answering(Reply::text("hello"));
    let unasked = session.call(Chat, STREAM).await;
    assert!(unasked.contains("hello") && unasked.contains("data: [DONE]"), "{unasked}");
    assert!(!unasked.contains("prompt_tokens"));
    let asked =
        session.call(Chat, r#"{"stream":true,"stream_options":{"include_usage":true}}"#).await;
    assert!(asked.contains("prompt_tokens"));
    assert_eq!(session.usage(), usage(2, 200, 40));
}

#[tokio::test]
async fn a_long_stream_with_crlf_and_no_usage_is_relayed_and_estimated() {
    let chunk = json!({ "choices": [{ "delta": { "content": "éé".repeat(50) } }] });
    let body = format!(": ping\r\n\r\ndata:{chunk}\r\n\r\n").repeat(3000);
    let (_model, session) = answering(events(&(body + "data: [DONE]")));
    assert_eq!(
        session.call(Chat, STREAM).await.matches(&format!("data: {chunk}\n\n")).count(),
        3000
    );
    assert_eq!(session.usage().output_tokens, 150_000);
}

#[tokio::test]
async fn a_stream_that_breaks_off_is_estimated_and_ends_in_its_apis_error() {
    let text = "word".repeat(50);
    let start = json!({ "type": "message_start", "message": { "usage": { "input_tokens": 70 } } });
    for (api, stream, message) in [
        (Chat, vec![json!({ "choices": [{ "delta": { "content": text } }] })], "/error/message"),
        (
            Messages,
            vec![start, json!({ "type": "content_block_delta", "delta": { "text": text } })],
            "/error/message",
        ),
        (
            Responses,
            vec![json!({ "type": "response.output_text.delta", "delta": text })],
            "/response/error/message",
        ),
    ] {
        let (model, session) = answering(stream_of(&stream));
        let last = last_json(&session.call(api, STREAM).await);
        assert!(last.pointer(message).unwrap().to_string().contains("broke off"), "{last}");
        assert!(session.failure().unwrap().is_transient());
        let request_bytes = model.requests()[0].body.to_string().len() as u64;
        let input = if api == Messages { 70 } else { request_bytes.div_ceil(4) };
        assert_eq!(session.usage(), usage(1, input, 50), "{api:?}");
    }
}

#[tokio::test]
async fn a_response_that_fails_or_stops_early_is_charged_as_counted() {
    let counts = json!({ "input_tokens": 9, "output_tokens": 800 });
    for (kind, error) in
        [("response.incomplete", json!(null)), ("response.failed", json!({ "message": "no" }))]
    {
        let event = json!({ "type": kind, "response": { "usage": counts, "error": error } });
        let (_model, session) = answering(stream_of(&[event]));
        assert_eq!(last_json(&session.call(Responses, STREAM).await)["type"], kind);
        assert_eq!(session.usage(), usage(1, 9, 800));
    }
}

#[tokio::test]
async fn an_agent_that_hangs_up_pays_for_the_whole_reply() {
    for &api in ModelApi::ALL {
        for body in ["{}", STREAM] {
            let (asked, mut is_asked) = tokio::sync::mpsc::unbounded_channel();
            let hung_up = std::sync::Arc::new(std::sync::Barrier::new(2));
            let held = hung_up.clone();
            let model = StandInModel::start(move |_| {
                asked.send(()).unwrap();
                held.wait();
                Reply::text("brief").with_output_tokens(50_000)
            });
            let session = session_for(model.base_url(), "gpt-5");
            let (mut fork, connection) = tokio::io::duplex(4096);
            let serving = tokio::spawn(session.clone().serve(connection));
            let request = request(route(api), &bearer(session.token()), body);
            fork.write_all(request.as_bytes()).await.unwrap();
            is_asked.recv().await;
            fork.shutdown().await.unwrap();
            assert_eq!(fork.read(&mut [0]).await.unwrap(), 0);
            hung_up.wait();
            serving.await.unwrap();
            assert_eq!(session.usage(), usage(1, 100, 50_000), "{api:?} {body}");
        }
    }
}

#[tokio::test]
async fn a_cancelled_call_is_not_free() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let session = session_for(format!("http://{}/v1", silent.local_addr().unwrap()), "gpt-5");
    let (mut fork, connection) = tokio::io::duplex(4096);
    let serving = tokio::spawn(session.clone().serve(connection));
    fork.write_all(request(route(Chat), &bearer(session.token()), "{}").as_bytes()).await.unwrap();
    let _in_flight = silent.accept().await.unwrap();
    serving.abort();
    serving.await.unwrap_err();
    assert!(session.usage().input_tokens > 0);
}

#[test]
fn the_operators_prices_come_first() {
    let prices = Prices::parse("gpt-5=2/4, org/open-model = $1 / $3 / 0.5,").unwrap();
    let used = TokenUsage { cached_input_tokens: 1_000_000, ..usage(1, 2_000_000, 1_000_000) };
    let costs = ["gpt-5", "org/open-model", "other"]
        .map(|model| prices.of(model).map(|price| price.cost_usd(used)));
    assert_eq!(costs, [Some(8.0), Some(4.5), None]);
    assert_eq!(Prices::parse("m=1/2/3/4").unwrap().of("m").unwrap().cache_write, 4.0);
    assert!(
        ["m", "m=1", "m=1/x", "m=-1/1", "m=nan/1", "m=1/2/3/4/5"]
            .iter()
            .all(|text| Prices::parse(text).is_none())
    );
}
