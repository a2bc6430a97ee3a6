//! Finding issues, changing them and undoing that, and the queue's history.

use forq_client::Error;
use forq_shared::{
    BatchActionRequest, GithubActionRequest, GithubOp, HistoryQuery, IssueChange, IssueNumber,
    IssueSort, ListIssuesQuery, QueueCounts, QueueHistory,
};
use serde_json::{Value, json};

use crate::desk::*;
use crate::scenario::*;

const NONE: [IssueNumber; 0] = [];

async fn tracker(issues: Value) -> (Desk, forq_testkit::Project) {
    let project = calculator_with("");
    let desk = Desk::open(scripted(&format!("stall agent\n{REPRODUCE}"), FIX), &project, 0).await;
    desk.import(issues).await;
    (desk, project)
}

impl Desk {
    /// Two at a time, so that each list also tries its cursor.
    async fn listed(&self, query: Value) -> Vec<IssueNumber> {
        let mut query =
            ListIssuesQuery { limit: Some(2), ..serde_json::from_value(query).unwrap() };
        let mut numbers = Vec::new();
        loop {
            let page = self.client.list_issues(&self.repo, &query).await.unwrap();
            numbers.extend(page.items.iter().map(|issue| issue.number));
            query.cursor = page.next_cursor;
            if query.cursor.is_none() {
                return numbers;
            }
        }
    }

    async fn change(
        &self,
        op: GithubOp,
        issues: &[IssueNumber],
        more: Value,
    ) -> Result<IssueChange, Error> {
        let mut request =
            json!(GithubActionRequest::new(self.repo.clone(), op, issues.iter().copied()));
        request.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.client.github_action(&serde_json::from_value(request).unwrap()).await
    }

    async fn undo(&self, change: &IssueChange) {
        self.client.undo_change(&self.repo, &change.id).await.unwrap();
    }

    async fn history(&self) -> QueueHistory {
        self.client.queue_history(&self.repo, &HistoryQuery::default()).await.unwrap()
    }
}

#[tokio::test]
async fn a_search_finds_every_word_in_any_letter_case() {
    let (desk, _project) = tracker(json!([
        {"title": "Überweisung fails", "body": "on a LEAP year"},
        {"title": "Leap seconds", "comments": [{"body": "100% of the time"}]},
        {"title": "snake_case keys", "body": "As in issue 2"},
        {"title": "snakescase, 100 times 转账失败"},
    ]))
    .await;
    for (search, found) in [
        ("leap", &[2, 1][..]),
        (" year  LEAP ", &[1]),
        ("üBERweis", &[1]),
        ("eap", &[]),
        ("case", &[3]),
        ("失败", &[4]),
        ("100%", &[2]),
        ("snake_", &[3]),
        ("2", &[3, 2]),
        ("#2", &[2]),
        ("' OR 1=1 --", &[]),
    ] {
        assert_eq!(desk.listed(json!({"search": search})).await, found, "{search}");
    }
}

#[tokio::test]
async fn each_order_pages_through_ties_and_a_batch_follows_it() {
    let issue = |comments: usize, day: u32| json!({"title": "x", "comments": vec![json!({"body": "+1"}); comments], "updatedAt": format!("2026-01-0{day}T00:00:00Z")});
    let (desk, _project) =
        tracker(json!([issue(1, 9), issue(1, 2), issue(5, 2), issue(1, 2), issue(0, 3)])).await;
    for (sort, order) in [
        (IssueSort::Newest, [5, 4, 3, 2, 1]),
        (IssueSort::Oldest, [1, 2, 3, 4, 5]),
        (IssueSort::Updated, [1, 5, 4, 3, 2]),
        (IssueSort::Comments, [3, 4, 2, 1, 5]),
    ] {
        assert_eq!(desk.listed(json!({"sort": sort})).await, order, "{sort}");
        let request = BatchActionRequest { sort: Some(sort), dry_run: true, ..desk.whole_queue() };
        let plan = desk.client.start_batch(&request).await.unwrap().plan;
        assert_eq!(Vec::from_iter(plan.issues.iter().map(|issue| issue.number)), order, "{sort}");
    }
}

#[tokio::test]
async fn an_undo_takes_back_only_what_its_change_did() {
    let (desk, _project) = tracker(json!([
        {"title": "a", "labels": [{"name": "Bug", "color": "d73a4a"}]},
        {"title": "b"},
        {"title": "c", "state": "closed"},
    ]))
    .await;
    let labelled =
        desk.change(GithubOp::Label, &[1, 2], json!({"labels": [" bug "]})).await.unwrap();
    let closed = desk.change(GithubOp::Close, &[2, 3], json!({})).await.unwrap();
    assert_eq!((&labelled.changed, &closed.changed), (&vec![2], &vec![2]));
    let labels =
        async |number| desk.client.get_issue(&desk.repo, number).await.unwrap().item.labels;
    assert_eq!(labels(2).await, labels(1).await);
    assert_eq!(desk.listed(json!({})).await, [1]);

    desk.undo(&labelled).await;
    assert_eq!(desk.listed(json!({"label": "bug", "state": "all"})).await, [1]);
    desk.undo(&closed).await;
    assert_eq!(desk.listed(json!({})).await, [2, 1]);
    desk.change(GithubOp::Close, &[2], json!({})).await.unwrap();
    desk.undo(&closed).await;
    assert_eq!(desk.listed(json!({})).await, [1]);
}

#[tokio::test]
async fn an_import_keeps_what_was_done_here_until_the_tracker_agrees() {
    let export = |state, labels: Value| json!([{"number": 1, "title": "a", "state": state, "labels": labels}]);
    let (desk, _project) = tracker(export("open", json!([{"name": "old"}]))).await;
    desk.change(GithubOp::Comment, &[1], json!({"body": "Only on Tuesdays"})).await.unwrap();
    desk.change(GithubOp::Label, &[1], json!({"labels": ["mine"], "removeLabels": ["OLD"]}))
        .await
        .unwrap();
    desk.change(GithubOp::Close, &[1], json!({})).await.unwrap();

    desk.import(export("open", json!([{"name": "old"}, {"name": "theirs"}]))).await;
    let issue = desk.client.get_issue(&desk.repo, 1).await.unwrap();
    assert_eq!(
        Vec::from_iter(issue.item.labels.iter().map(|label| &label.name)),
        ["theirs", "mine"]
    );
    assert_eq!(
        (issue.item.comment_count, issue.comments[0].body.as_str()),
        (1, "Only on Tuesdays")
    );
    assert_eq!(desk.listed(json!({})).await, NONE);

    desk.import(export("closed", json!([]))).await;
    desk.import(export("open", json!([]))).await;
    assert_eq!(desk.listed(json!({})).await, [1]);
}

#[tokio::test]
async fn an_import_keeps_what_it_does_not_mention() {
    let whole = json!({"number": 1, "title": "a", "body": "zebra", "state": "closed", "author": "x", "labels": [{"name": "bug"}], "comments": [{"body": "b"}]});
    let (desk, _project) = tracker(json!([whole])).await;
    desk.change(GithubOp::Comment, &[1], json!({"body": "okapi"})).await.unwrap();
    let before = desk.client.get_issue(&desk.repo, 1).await.unwrap();
    let import =
        |line: &str| desk.install.run_with_stdin(&["issues", "import", "calc", "-"], line).exits(0);

    import(r#"{"number": 1, "title": "a"}"#);
    assert_eq!(desk.client.get_issue(&desk.repo, 1).await.unwrap(), before);
    assert_eq!(desk.listed(json!({"search": "zebra okapi", "state": "all"})).await, [1]);
    import(r#"{"number": 1, "title": "a", "body": "", "labels": []}"#);
    let after = desk.client.get_issue(&desk.repo, 1).await.unwrap();
    assert_eq!((after.body.as_str(), after.item.labels.len(), after.comments.len()), ("", 0, 2));
}

#[tokio::test]
async fn an_undo_leaves_what_a_later_change_decided() {
    let (desk, _project) = tracker(json!([{"title": "a"}, {"title": "b"}])).await;
    let first = desk.change(GithubOp::Close, &[1, 2], json!({})).await.unwrap();
    desk.change(GithubOp::Reopen, &[2], json!({})).await.unwrap();
    desk.change(GithubOp::Close, &[2], json!({})).await.unwrap();
    assert_eq!(desk.client.undo_change(&desk.repo, &first.id).await.unwrap().superseded, [2]);
    assert_eq!(desk.listed(json!({})).await, [1]);
}

#[tokio::test]
async fn an_undo_follows_an_issue_to_its_new_number() {
    let (desk, _project) = tracker(json!([])).await;
    desk.install.run(&["issues", "new", "calc", "typed"]).exits(0);
    desk.install.run(&["issues", "close", "calc", "1"]).exits(0).says("Closed #1.");
    desk.import(json!([{"number": 1, "title": "imported", "state": "closed"}])).await;
    desk.install.run(&["issues", "undo", "calc"]).exits(0).says("Undone");
    assert_eq!(desk.listed(json!({})).await, [2]);
    desk.install.run(&["issues", "undo", "calc"]).exits(1).says("no change to undo");
}

#[tokio::test]
async fn a_wrong_change_names_its_cause_and_changes_nothing() {
    let crowded = Vec::from_iter((0..100).map(|n| json!({"name": n.to_string()})));
    let (desk, _project) =
        tracker(json!([{"title": "a"}, {"title": "b", "labels": crowded}])).await;
    for (op, issues, more, cause) in [
        (GithubOp::Close, &[1, 7][..], json!({}), "no issue #7"),
        (GithubOp::Close, &[], json!({}), "name the issues"),
        (GithubOp::Close, &[1], json!({"body": "Bye"}), "only `comment`"),
        (GithubOp::Label, &[1], json!({"labels": [" "]}), "a name of 1 to"),
        (GithubOp::Label, &[1, 2], json!({"labels": ["more"]}), "#2 would have over 100 labels"),
        (GithubOp::Comment, &[1], json!({"body": "\n"}), "needs some text"),
        (GithubOp::Comment, &[1, 2], json!({"body": "Hi"}), "one issue at a time"),
    ] {
        let error = desk.change(op, issues, more).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(desk.listed(json!({})).await, [2, 1]);
    assert_eq!(desk.listed(json!({"label": "more"})).await, NONE);
}

#[tokio::test]
async fn a_comment_that_is_sent_twice_with_one_key_is_there_once() {
    let (desk, _project) = tracker(json!([{"title": "a"}])).await;
    let request = GithubActionRequest {
        body: Some("Hi".to_owned()),
        ..GithubActionRequest::new(desk.repo.clone(), GithubOp::Comment, [1])
    };
    let client = desk.client.with_idempotency_key("once".to_owned());
    let change = client.github_action(&request).await.unwrap();
    assert_eq!(client.github_action(&request).await.unwrap(), change);
    desk.undo(&change).await;
    assert_eq!(desk.client.get_issue(&desk.repo, 1).await.unwrap().comments, []);
}

#[tokio::test]
async fn the_queue_follows_an_issue_from_its_run_to_its_branch() {
    let (desk, project) = tracker(json!([{"title": "add subtracts"}, {"title": "b"}])).await;
    desk.stall_at("agent");
    let run = desk.implement(1).await;
    assert_eq!(desk.listed(json!({"progress": "working"})).await, [1]);
    desk.install.run(&["issues", "close", "calc", "1-2"]).exits(1).says("Closed #2. Left #1 open");
    desk.client.abort_run(&run).await.unwrap();
    assert_eq!(desk.listed(json!({"progress": "stopped"})).await, [1]);

    desk.stop_stalling_at("agent");
    desk.ended(&desk.implement(1).await).await;
    assert_eq!(desk.listed(json!({"progress": "to_do"})).await, NONE);
    desk.install.run(&["pulls", "list", "calc"]).exits(0).says(&project.forq_branches()[0]);
    assert_eq!(
        desk.history().await.now,
        QueueCounts { open: 1, pr_opened: 1, open_pulls: 1, ..QueueCounts::default() }
    );

    desk.stall_at("agent");
    desk.client.abort_run(&desk.implement(1).await).await.unwrap();
    assert_eq!(desk.listed(json!({"progress": "pr_opened"})).await, [1]);
    assert_eq!(desk.client.list_issue_runs(&desk.repo, 1).await.unwrap().items.len(), 3);
}

#[tokio::test]
async fn the_history_counts_what_was_open_at_each_time() {
    let at = |year: u32| format!("{year}-06-15T12:00:00Z");
    let lives = [(2010, Some(2014)), (2012, Some(2013)), (2012, None), (2020, Some(2019))];
    let issue = |(opened, closed): (u32, Option<u32>)| json!({"title": "x", "state": if closed.is_some() { "closed" } else { "open" }, "createdAt": at(opened), "closedAt": closed.map(at)});
    let (desk, _project) = tracker(json!(lives.map(issue))).await;
    let history = desk.history().await;
    for (point, open) in history.open.iter().enumerate() {
        let time = history.time_of(point).to_rfc3339();
        let was_open = |(opened, closed): &&(u32, Option<u32>)| {
            at(*opened) < time && closed.is_none_or(|closed| at(closed) > time)
        };
        assert_eq!(*open as usize, lives.iter().filter(was_open).count(), "{time}");
    }
    assert_eq!(history.open.iter().max(), Some(&3));

    desk.change(GithubOp::Close, &[3], json!({})).await.unwrap();
    assert!(desk.history().await.open.ends_with(&[1, 0]));
}

#[tokio::test]
async fn closing_an_issue_settles_its_question() {
    let project = calculator_with("");
    let desk = Desk::open(scripted("echo 'Which one?' >.forq/question.md", ""), &project, 1).await;
    desk.ended(&desk.implement(1).await).await;
    let waiting = || {
        desk.install.run(&["runs", "list", "--needs-you", "--json"]).json()["items"]
            .as_array()
            .unwrap()
            .len()
    };

    let closed = desk.change(GithubOp::Close, &[1], json!({})).await.unwrap();
    assert_eq!(waiting(), 0);
    desk.undo(&closed).await;
    assert_eq!(waiting(), 1);
}
