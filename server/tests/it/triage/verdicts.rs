//! What a verdict holds, what it costs, and what it sets going.

use forq_shared::{
    IssueSort, ListIssuesQuery, Outcome, RunStatus, SkipReason, TriageSuggestedAction,
};

use super::*;
use crate::github::until;

#[tokio::test]
async fn the_model_sees_the_labels_and_how_similar_issues_ended() {
    let issues = vec![
        closed(labelled(&["Bug", "forq"])),
        issue("add subtracts", json!({ "labels": ["bug"] })),
    ];
    let Bench { desk, model, .. } = &Bench::with(issues).await;
    let run = desk.triage(2).await;
    let verdict = run.verdict().unwrap();
    assert_eq!((run.status, run.usage.requests), (RunStatus::Completed, 1));
    assert_eq!(
        (verdict.act, verdict.confidence, &verdict.labels[..]),
        (true, Some(0.9), &["Bug".to_owned()][..])
    );

    let request = &model.requests()[0];
    let prompt: Value = serde_json::from_str(&request.prompt()).unwrap();
    assert_eq!(request.body["response_format"]["type"], "json_schema");
    assert_eq!(
        (&prompt["labels"], &prompt["earlier"][0]["outcome"]),
        (&json!(["Bug"]), &json!("closed"))
    );
    assert_eq!(desk.issue(2).await.item.latest_run, None);
}

#[tokio::test]
async fn a_verdict_is_paid_for_once_until_its_issue_changes() {
    let Bench { desk, model, .. } =
        &Bench::with(vec![issue("one", json!({})), issue("two", json!({}))]).await;
    assert_eq!(desk.triage_all().await.counts.completed, 2);
    assert_eq!(desk.triage(1).await.usage.requests, 0);

    let again = |number, title| NewIssue { number: Some(number), ..issue(title, json!({})) };
    desk.import(vec![again(1, "one"), again(2, "two, with more to it")]).await;
    let plan = desk.client.start_batch(&desk.whole_triage()).await.unwrap();
    assert_eq!(
        (plan.plan.skipped[0].number, plan.plan.skipped[0].reason),
        (1, SkipReason::Triaged)
    );
    desk.until_batch(&plan.batch.unwrap().id, Batch::is_at_rest).await;
    assert_eq!(model.requests().len(), 3);
}

#[tokio::test]
async fn the_queue_sorts_by_worth_and_a_burndown_leaves_what_triage_advised_against() {
    let worth = |worth: u8| issue("add subtracts", json!({ "worth": worth }));
    let issues = vec![
        worth(20),
        worth(90),
        issue("spam", json!({ "action": "close", "worth": 99 })),
        worth(40),
    ];
    let Bench { desk, .. } = &Bench::with(issues).await;
    desk.triage_all().await;
    let (mut order, mut cursor) = (Vec::new(), None);
    for _ in 0..4 {
        let query = ListIssuesQuery {
            sort: Some(IssueSort::Worth),
            limit: Some(1),
            cursor,
            ..Default::default()
        };
        let page = desk.client.list_issues(&desk.repo, &query).await.unwrap();
        order.push(page.items[0].number);
        cursor = page.next_cursor;
    }
    assert_eq!(order, [2, 4, 1, 3]);
    desk.install
        .run(&["burndown", "--all", "--dry-run"])
        .exits(0)
        .says("#3 was not found worth fixing");
}

#[tokio::test]
async fn as_a_first_step_it_lets_only_what_is_worth_fixing_through() {
    let issues = [
        json!({}),
        json!({ "action": "skip" }),
        json!({ "confidence": 0.5 }),
        json!({ "action": 7 }),
    ];
    let Bench { desk, .. } =
        &Bench::with(issues.map(|answer| issue("add subtracts", answer)).into()).await;
    desk.install
        .run(&["burndown", "--all", "--triage"])
        .exits(1)
        .says("1 proven, 2 completed, 1 failed");
    let runs = desk.runs().await;
    assert_eq!(runs[0].outcome(), Some(Outcome::Proven));
    assert_eq!(runs[2].verdict().unwrap().suggested_action, TriageSuggestedAction::NeedsHuman);
    assert!(
        runs[1..]
            .iter()
            .all(|run| run.timeline.iter().all(|it| it.status != RunStatus::Provisioning))
    );

    // A person's own request needs nobody's advice.
    assert_eq!(desk.ended(&desk.implement(2).await).await.outcome(), Some(Outcome::Proven));
}

#[tokio::test]
async fn with_auto_each_new_issue_is_judged_but_no_backlog() {
    let old =
        NewIssue { created_at: "2020-01-01T00:00:00Z".parse().ok(), ..issue("old", json!({})) };
    let model = StandInModel::start(obedient);
    let Bench { desk, model, .. } =
        &Bench::set_up(model, "triage: {auto: true}", |it| it, vec![old]).await;
    desk.client.create_issue(&desk.repo, &issue("new", json!({}))).await.unwrap();
    until("it is judged", async || desk.issue(2).await.item.triage).await;
    desk.import(vec![issue("newer", json!({})), issue("newest", json!({}))]).await;
    until("both are judged", async || {
        desk.issue(3).await.item.triage.and(desk.issue(4).await.item.triage)
    })
    .await;
    assert_eq!((desk.issue(1).await.item.triage, model.requests().len()), (None, 3));
}

#[tokio::test]
async fn nebius_judges_if_it_has_a_key_and_its_price_is_known() {
    let nebius = StandInModel::start(obedient);
    let with_key =
        |it: Install| it.env("NEBIUS_API_KEY", "n-key").env("NEBIUS_BASE_URL", nebius.base_url());
    let bench =
        Bench::set_up(StandInModel::start(obedient), "", with_key, vec![labelled(&[])]).await;
    let run = bench.desk.triage(1).await;
    assert_eq!(
        (run.models.join(","), run.cost_usd),
        ("Qwen/Qwen3-30B-A3B-Instruct-2507".into(), Some(0.000_016))
    );
    assert_eq!((nebius.requests()[0].key(), bench.model.requests().len()), ("n-key", 0));
}

#[tokio::test]
async fn a_batch_stops_at_its_budget_and_goes_on_with_a_larger_one() {
    let priced = |it: Install| it.env("FORQ_TRIAGE_MODEL", "m").env("FORQ_PRICES", "m=100/0");
    let Bench { desk, model, .. } =
        &Bench::set_up(StandInModel::start(obedient), "", priced, vec![labelled(&[]); 6]).await;
    let report = desk.install.run(&["triage", "--budget", "0.02", "--json"]).exits(1).json();
    assert_eq!((&report["batch"]["status"], model.requests().len()), (&json!("paused"), 2));
    let id = report["batch"]["id"].as_str().unwrap();
    desk.install.run(&["batches", "resume", id, "--budget", "1"]).exits(0).says("6 triaged");
}

#[tokio::test]
async fn what_is_doubtful_is_listed_for_a_person_and_ranks_nowhere() {
    let doubts = [
        json!({ "duplicate_of": 1 }),
        json!({ "action": "needs_human", "confidence": 0.1, "labels": ["bug"] }),
    ];
    let mut issues = vec![labelled(&["bug"])];
    issues.extend(doubts.map(|answer| issue("add subtracts", answer)));
    let Bench { desk, .. } = &Bench::with(issues).await;
    desk.triage_all().await;
    let query =
        ListIssuesQuery { verdict: Some(TriageSuggestedAction::NeedsHuman), ..Default::default() };
    let left = desk.client.list_issues(&desk.repo, &query).await.unwrap().items;
    assert_eq!(
        Vec::from_iter(left.iter().map(|it| (it.number, it.triage.unwrap().worth))),
        [(3, 0), (2, 0)]
    );
    assert_eq!(desk.proposals().await, []);
}
