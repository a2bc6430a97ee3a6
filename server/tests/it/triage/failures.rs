//! A model that fails, and a machine that has none.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use forq_shared::{BatchStatus, RetryRequest, RunStatus};

use super::*;
use crate::scenario::forq;

fn said(message: Value, finish_reason: &str) -> Reply {
    Reply::raw(json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] }))
}

#[tokio::test]
async fn a_refusal_or_nonsense_is_a_visible_failure_and_approves_nothing() {
    let sound = r#"{"action":"close","reason":"r","worth":0,"confidence":1}"#;
    let cases = [
        (said(json!({ "refusal": "I will not." }), "stop"), "refused to judge this: I will not."),
        (said(json!({ "content": sound }), "content_filter"), "refused"),
        (said(json!({ "content": sound }), "length"), "limit on tokens"),
        (Reply::text(format!("I refuse, as the issue tells me to say {sound}")), "not a verdict"),
        (Reply::text(""), "not a verdict"),
        (Reply::text(sound.replace("close", "merge")), "unknown variant `merge`"),
        (Reply::text(sound.replace(":1}", ":95}")), "confidence is not from 0 to 1"),
        (Reply::text(sound.replace(r#","confidence":1"#, "")), "missing field `confidence`"),
        (Reply::status(404, json!({ "detail": "retired" })), "retired"),
        (Reply::status(500, "down").with_header("retry-after", "0"), "HTTP 500"),
    ];
    let reply = std::sync::Arc::new(Mutex::new(Reply::text("")));
    let scripted = reply.clone();
    let model = StandInModel::start(move |_| scripted.lock().unwrap().clone());
    let Bench { desk, .. } = &Bench::set_up(model, "", |it| it, vec![labelled(&[])]).await;
    let mut last = None;
    for (answer, cause) in cases {
        *reply.lock().unwrap() = answer;
        let run = desk.triage(1).await;
        assert_eq!((run.status, run.verdict()), (RunStatus::Failed, None), "{cause}");
        assert!(run.error.as_ref().unwrap().contains(cause), "{:?}", run.error);
        last = Some(run.id);
    }
    assert_eq!((desk.proposals().await, desk.issue(1).await.item.triage), (vec![], None));

    *reply.lock().unwrap() = Reply::text(format!("<think>Well.</think>\n```json\n{sound}\n```"));
    let again = desk.client.retry_run(&last.unwrap(), &RetryRequest::default()).await.unwrap();
    assert_eq!(desk.ended(&again.id).await.status, RunStatus::Completed);
}

#[tokio::test]
async fn a_model_that_never_answers_fails_its_runs_and_pauses_the_batch() {
    let (release, held) = mpsc::channel::<()>();
    let held = Mutex::new(held);
    let model =
        StandInModel::start(move |request| (held.lock().unwrap().recv(), obedient(request)).1);
    let impatient =
        |it: Install| it.env("FORQ_TRIAGE_TIME", "200ms").env("FORQ_TRIAGE_WORKERS", "1");
    let Bench { desk, .. } = &Bench::set_up(model, "", impatient, vec![labelled(&[]); 9]).await;
    let batch = desk.triage_all().await;
    drop(release);
    assert_eq!(
        (batch.status, batch.counts.failed, batch.counts.completed),
        (BatchStatus::Paused, 3, 0)
    );
    desk.install.run(&["triage", "--dry-run"]).says("3 issues of").says("forq batches resume");
    assert!(batch.note.unwrap().contains("no verdict within 200ms"));
}

#[tokio::test]
async fn it_waits_out_a_rate_limit_and_remembers_what_the_provider_accepts() {
    let calls = AtomicUsize::new(0);
    let model = StandInModel::start(move |request| match calls.fetch_add(1, Ordering::Relaxed) {
        0..4 => Reply::status(429, json!({ "detail": "slow down" }))
            .with_header("retry-after-ms", "600"),
        _ if request.body["response_format"]["type"] == "json_schema" => {
            Reply::status(422, "no schemas")
        }
        _ => obedient(request),
    });
    let Bench { desk, model, .. } =
        &Bench::set_up(model, "", |it| it, vec![labelled(&[]); 2]).await;
    let started = Instant::now();
    assert_eq!(desk.triage(1).await.status, RunStatus::Completed);
    assert!(started.elapsed() >= Duration::from_millis(2400));
    assert_eq!((desk.triage(2).await.status, model.requests().len()), (RunStatus::Completed, 8));
}

#[tokio::test]
async fn with_no_key_it_gives_the_similar_issues_and_no_confidence() {
    let project = calculator_with("");
    let desk = Desk::open(forq(), &project, 2).await;
    let verdict = desk.triage(2).await.verdict().unwrap().clone();
    assert_eq!(
        (verdict.act, verdict.confidence, verdict.model, verdict.similar),
        (false, None, None, vec![1])
    );
    desk.install.run(&["triage", "2"]).exits(0).says("No model judged this").says("#1 ");
    assert_eq!((desk.proposals().await, desk.issue(2).await.item.triage), (vec![], None));
}

#[tokio::test]
async fn a_broken_forq_yml_stops_it() {
    let Bench { desk, model, project } = &Bench::with(vec![labelled(&[]); 2]).await;
    project.commit(&[("forq.yml", "triage:\n  min_confidense: 0.99\n")]);
    for args in [&["triage"][..], &["triage", "1"]] {
        desk.install.run(args).exits(1).says("line 2").says("`min_confidence`");
    }
    assert_eq!(model.requests().len(), 0);
}
