//! What a run, a batch and a day may spend. Every call to the stand-in costs ten cents.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use forq_shared::{BatchActionRequest, BatchStatus, Outcome, ResumeBatchRequest};
use forq_testkit::Install;
use forq_testkit::model::{Reply, Request, StandInModel};

use crate::desk::*;
use crate::scenario::*;

pub fn paying(model: &StandInModel) -> Install {
    forq().model(model, "key").env("FORQ_MODEL", "m").env("FORQ_PRICES", "m=0/5000")
}

/// Four calls to a proof.
pub fn honest(request: &Request) -> Reply {
    match (request.turn(), request.prompt().starts_with("Stage: reproduce")) {
        (0, true) => Reply::shell(REPRODUCE),
        (0, false) => Reply::shell(FIX),
        _ => Reply::text("Done."),
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn four_attempts_and_a_restart_share_one_cap() {
    let (waiting, gate) =
        (Arc::new(AtomicUsize::new(0)), Arc::new((Mutex::new(false), Condvar::new())));
    let (counted, opened) = (waiting.clone(), gate.clone());
    let model = StandInModel::start(move |request| match request.prompt().lines().nth(1) {
        Some("") => honest(request).with_output_tokens(1000),
        Some("Attempt: 1") => Reply::text("I give up.").with_output_tokens(1000),
        // The others never finish by themselves.
        _ => {
            counted.fetch_add(1, Ordering::SeqCst);
            drop(opened.1.wait_while(opened.0.lock().unwrap(), |is_open| !*is_open));
            Reply::shell("true").with_output_tokens(1000)
        }
    });
    let project = calculator_with("actions: {width: 4}\nfunding: {run_usd: 1}");
    let desk = Desk::open(paying(&model).env("FORQ_PRICES", "m=0/100"), &project, 1).await;
    let id = desk.implement(1).await;
    eventually("four calls are in flight", || waiting.load(Ordering::SeqCst) == 4);
    let desk = desk.restart("KILL");
    *gate.0.lock().unwrap() = true;
    gate.1.notify_all();

    let run = desk.ended(&id).await;
    assert_eq!(run.outcome(), Some(Outcome::OverBudget));
    assert!(run.result.unwrap().reason.unwrap().contains("budget of $1.00"));
    // The calls that the crash cut off count too, and no call starts once the cap is reached.
    assert_eq!((model.requests().len(), run.cost_usd), (10, Some(1.0)));
    let nodes = desk.client.get_tree(&id).await.unwrap().nodes;
    assert!((nodes.iter().map(|node| node.cost_usd.unwrap()).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[tokio::test]
async fn estimates_that_are_far_too_high_slow_a_search_down_but_do_not_end_it() {
    let model = StandInModel::start(|request| match request.prompt().lines().nth(1) {
        Some("" | "Attempt: 4") => honest(request),
        _ => Reply::text("I give up."),
    });
    let project = calculator_with("actions: {max_attempts: 4}\nfunding: {run_usd: 1}");
    let desk = Desk::open(paying(&model), &project, 1).await;
    assert_eq!(desk.ended(&desk.implement(1).await).await.outcome(), Some(Outcome::Proven));
}

#[tokio::test]
async fn a_batch_that_has_spent_its_budget_waits_for_a_larger_one() {
    let (model, project) = (StandInModel::start(honest), calculator_with("actions: {}"));
    let desk = Desk::open(paying(&model), &project, 4).await;
    let id =
        desk.start_batch(&BatchActionRequest { budget_usd: Some(1.0), ..desk.whole_queue() }).await;
    let batch = desk.until_batch(&id, |batch| batch.is_at_rest()).await;
    assert_eq!(
        (batch.status, batch.cost_usd, batch.counts.pr_opened, batch.counts.queued),
        (BatchStatus::Paused, Some(1.0), 2, 2)
    );
    assert!(batch.note.unwrap().contains("budget of $1.00"));

    // The third run stopped after its reproduction, and goes on from there.
    let refused = desk.client.resume_batch(&id, &ResumeBatchRequest::default()).await.unwrap_err();
    assert!(refused.to_string().contains("a larger one"));
    desk.client.resume_batch(&id, &ResumeBatchRequest { budget_usd: Some(20.0) }).await.unwrap();
    let batch = desk.until_batch(&id, |batch| batch.status == BatchStatus::Completed).await;
    assert_eq!(
        (batch.counts.pr_opened, batch.cost_usd, model.requests().len()),
        (4, Some(1.6), 16)
    );
}

#[tokio::test]
async fn a_spent_day_holds_a_batch_and_ends_a_single_request() {
    for (config, operators_cap, remedy) in
        [("funding: {day_usd: 0.4}", "250", "funding.day_usd"), ("", "0.4", "midnight")]
    {
        let (model, project) =
            (StandInModel::start(honest), calculator_with(&format!("actions: {{}}\n{config}")));
        let desk =
            Desk::open(paying(&model).env("FORQ_MAX_DAY_USD", operators_cap), &project, 2).await;
        let batch = desk
            .until_batch(&desk.start_batch(&desk.whole_queue()).await, |batch| batch.is_at_rest())
            .await;
        assert_eq!(
            (batch.status, batch.counts.pr_opened, batch.counts.queued),
            (BatchStatus::Waiting, 1, 1)
        );

        let result = desk.ended(&desk.implement(2).await).await.result.unwrap();
        assert_eq!((result.outcome, model.requests().len()), (Some(Outcome::OverBudget), 4));
        assert!(result.reason.unwrap().contains(remedy));
        assert_eq!(desk.client.work_status().await.unwrap().today_cost_usd, Some(0.4));
    }
}

#[tokio::test]
async fn a_model_with_no_price_is_capped_by_tokens_and_never_shown_as_free() {
    let model = StandInModel::start(|_| Reply::shell("true"));
    let project = calculator_with("actions: {}\nfunding: {run_usd: 100}");
    let install =
        forq().model(&model, "key").env("FORQ_MODEL", "unknown").env("FORQ_MAX_RUN_USD", "0.0012");
    let desk = Desk::open(install, &project, 1).await;
    let plan = desk
        .client
        .start_batch(&BatchActionRequest { dry_run: true, ..desk.whole_queue() })
        .await
        .unwrap()
        .plan;
    assert_eq!((plan.max_cost_usd, plan.max_tokens), (None, Some(600)));

    let run = desk.ended(&desk.implement(1).await).await;
    assert_eq!(
        (run.outcome(), run.cost_usd, run.usage.input_tokens + run.usage.output_tokens),
        (Some(Outcome::OverBudget), None, 600)
    );
    assert_eq!(desk.client.get_tree(&run.id).await.unwrap().nodes[0].cost_usd, None);
}

#[tokio::test]
async fn an_aborted_run_shows_what_it_cost() {
    let model = StandInModel::start(|_| Reply::shell("stall agent"));
    let project = calculator_with("actions: {}");
    let desk = Desk::open(paying(&model), &project, 1).await;
    desk.stall_at("agent");
    let id = desk.implement(1).await;
    eventually("the agent stalls", || desk.stalled_processes() > 0);
    desk.client.abort_run(&id).await.unwrap();
    assert_eq!(desk.ended(&id).await.cost_usd, Some(0.1));
}

#[tokio::test]
async fn resuming_takes_up_a_larger_daily_budget_also_for_a_run_that_has_started() {
    let (model, project) =
        (StandInModel::start(honest), calculator_with("actions: {}\nfunding: {day_usd: 0.2}"));
    let desk = Desk::open(paying(&model), &project, 1).await;
    let id = desk.start_batch(&desk.whole_queue()).await;
    assert_eq!(
        desk.until_batch(&id, |batch| batch.is_at_rest()).await.status,
        BatchStatus::Waiting
    );
    project
        .commit(&[("forq.yml", "test: {command: python3 -m unittest}\nfunding: {day_usd: 10}\n")]);
    desk.client.resume_batch(&id, &ResumeBatchRequest::default()).await.unwrap();
    assert_eq!(
        desk.until_batch(&id, |batch| batch.status == BatchStatus::Completed)
            .await
            .counts
            .pr_opened,
        1
    );
}

#[tokio::test]
async fn a_single_request_takes_its_issue_out_of_a_batch_that_has_no_money_left() {
    let (model, project) = (StandInModel::start(honest), calculator_with("actions: {}"));
    let desk = Desk::open(paying(&model), &project, 2).await;
    let id =
        desk.start_batch(&BatchActionRequest { budget_usd: Some(0.4), ..desk.whole_queue() }).await;
    desk.until_batch(&id, |batch| batch.is_at_rest()).await;
    assert_eq!(desk.ended(&desk.implement(2).await).await.outcome(), Some(Outcome::Proven));
    assert_eq!(desk.client.get_batch(&id).await.unwrap().cost_usd, Some(0.4));
}
