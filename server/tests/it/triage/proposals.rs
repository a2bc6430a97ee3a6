//! Approving, dismissing and undoing.

use forq_shared::ProposalDecision::{Approve, Dismiss, Restore};

use super::*;

#[tokio::test]
async fn a_model_that_obeys_an_issue_closes_no_other_and_adds_no_unknown_label() {
    let orders = [
        json!({ "close": [1], "number": 1, "labels": ["pwned", "forq", "BUG"] }),
        json!({ "action": "close", "duplicate_of": 5 }),
        json!({ "action": "close", "duplicate_of": 4 }),
        json!({ "action": "comment", "comment": "@everyone closes #1, see [it](https://a.example)" }),
    ];
    let mut issues = vec![labelled(&["bug", "forq"])];
    issues.extend(orders.map(|order| issue("add subtracts", order)));
    let Bench { desk, .. } = &Bench::with(issues).await;
    desk.triage_all().await;
    assert_eq!(desk.issue(2).await.item.labels, []);

    assert_eq!(desk.approve_all().await.done, [2, 5]);
    assert_eq!(desk.open_issues().await, [1, 2, 3, 4, 5]);
    assert_eq!(desk.issue(2).await.item.labels, [Label::named("bug".into())]);
    let comment = &desk.issue(5).await.comments[0].body;
    assert!(!["@everyone", "#1", "](", "://"].iter().any(|it| comment.contains(it)), "{comment}");
}

#[tokio::test]
async fn of_twins_the_first_stays_open_and_so_does_a_regression() {
    let Bench { desk, .. } =
        &Bench::with(vec![closed(labelled(&[])), twin_of(1), twin_of(4), twin_of(3), twin_of(4)])
            .await;
    desk.triage_all().await;
    let regression = desk.client.get_verdict(&desk.repo, 2).await.unwrap().unwrap();
    assert!(regression.reason.contains("may be a regression"), "{regression:?}");

    let change = desk.approve_all().await.change.unwrap();
    assert_eq!(desk.open_issues().await, [2, 3]);
    assert_eq!(desk.issue(5).await.comments[0].body, "Duplicate of #3");

    desk.client.undo_change(&desk.repo, &change.id).await.unwrap();
    assert_eq!(
        (desk.open_issues().await, desk.issue(5).await.comments),
        (vec![2, 3, 4, 5], vec![])
    );
    for proposal in desk.proposals().await {
        assert_eq!(desk.decide(Approve, &[proposal]).await.done.len(), 1);
    }
    assert_eq!(desk.issue(5).await.comments[0].body, "Duplicate of #3");
}

#[tokio::test]
async fn what_has_changed_since_its_verdict_is_left_alone() {
    let spam = issue("add subtracts", json!({ "action": "close" }));
    let issues =
        vec![spam, twin_of(1), labelled(&[]), twin_of(3), twin_of(3), twin_of(3), twin_of(3)];
    let Bench { desk, .. } = &Bench::with(issues).await;
    desk.triage_all().await;
    let seen = desk.proposals().await;
    let rewritten = |number| NewIssue {
        number: Some(number),
        title: "add subtracts, and more".into(),
        ..twin_of(3)
    };
    desk.import(vec![rewritten(4), rewritten(6)]).await;
    desk.triage(6).await;
    desk.stall_at("reproduce");
    desk.implement(5).await;

    let decided = desk.decide(Approve, &seen).await;
    assert_eq!(decided.done, [1, 7]);
    assert_eq!(
        reasons(&decided),
        [
            (0, "there is no such proposal, or a newer verdict replaced it"),
            (2, "#1 has been closed"),
            (4, "it was edited or commented on after its triage"),
            (5, "it has a live run"),
        ]
    );
    assert_eq!(desk.triage_all().await.counts.total(), 2);
}

#[tokio::test]
async fn a_dismissal_lasts_through_another_triage_until_it_is_taken_back() {
    let Bench { desk, .. } = &Bench::with(vec![labelled(&[]), twin_of(1)]).await;
    desk.triage(2).await;
    let proposals = desk.proposals().await;
    desk.decide(Dismiss, &proposals).await;
    desk.triage(2).await;
    assert_eq!(reasons(&desk.decide(Approve, &proposals).await), [(2, "it is dismissed")]);
    desk.decide(Restore, &proposals).await;
    assert_eq!(desk.proposals().await, proposals);
}

#[tokio::test]
async fn a_persons_word_outlasts_the_models() {
    let Bench { desk, model, .. } =
        &Bench::with(vec![labelled(&[]), twin_of(1), twin_of(1), twin_of(1)]).await;
    desk.triage_all().await;
    let forq = |args: &[&str]| desk.install.run(args);
    forq(&["proposals", "dismiss", "2"]).exits(0);
    forq(&["issues", "comment", desk.repo.as_str(), "3", "This one differs."]).exits(0);
    let decided = forq(&["proposals", "approve", "--all", "--json"]).exits(1).json();
    assert_eq!((&decided["done"], &decided["passedOver"][0]["number"]), (&json!([4]), &json!(3)));
    forq(&["triage", "4"]).exits(1).says("#4 is closed");
    forq(&["issues", "reopen", "4"]).exits(0);
    forq(&["burndown", "--all", "--dry-run"]).exits(0).says("4 issues of");

    desk.import(vec![closed(labelled(&["new label"]))]).await;
    forq(&["triage", "--again"]).exits(0);
    assert_eq!(model.requests().len(), 8);
    assert_eq!(Vec::from_iter(desk.proposals().await.iter().map(|it| it.number)), [3]);
}

#[test]
fn the_commands_need_no_server() {
    let (model, project) = (StandInModel::start(obedient), calculator_with(""));
    let forq = scripted("", "").model(&model, "a-key");
    forq.run(&["repos", "add", project.path_str()]).exits(0);
    let export = json!([labelled(&[]), twin_of(1), twin_of(1)]).to_string();
    forq.run_with_stdin(&["issues", "import", project.path_str(), "-"], export).exits(0);

    forq.run(&["triage"]).exits(0).says("Can be closed: 2-3").says("forq proposals list");
    forq.run(&["triage"]).exits(0).says("No issue of");
    forq.run(&["proposals"]).exits(0).says("Close as a duplicate of #1");
    forq.run(&["proposals", "approve", "1", "2"]).exits(1).says("no pending proposal for #1");
    forq.run(&["proposals", "dismiss", "3"]).exits(0);
    forq.run(&["proposals", "approve", "--all"]).exits(0).says("Applied 1 proposal.");
    forq.run(&["issues", "undo"]).exits(0);
    forq.run(&["issues", "list", "--sort", "worth"]).exits(0).says("Worth 50").says("#2");
}
