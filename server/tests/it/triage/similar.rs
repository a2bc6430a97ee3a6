//! The index, as issues come and change.

use forq_shared::{IssueSort, ListIssuesQuery};

use super::*;

fn titled(number: IssueNumber, title: &str) -> NewIssue {
    NewIssue { number: Some(number), title: title.to_owned(), ..NewIssue::default() }
}

impl Desk {
    async fn similar(&self, number: IssueNumber) -> Vec<IssueNumber> {
        let found = self.client.similar_issues(&self.repo, number).await.unwrap();
        found.items.iter().map(|it| it.item.number).collect()
    }
}

#[tokio::test]
async fn it_follows_imports_and_edits_and_looks_only_back() {
    let issues = vec![
        closed(titled(1, "Parser crashes on empty input")),
        titled(2, "Dark mode"),
        titled(3, "An empty input crashed the parser"),
    ];
    let Bench { desk, .. } = &Bench::with(issues).await;
    assert_eq!((desk.similar(3).await, desk.similar(1).await), (vec![1], vec![]));

    desk.import(vec![titled(1, "Dark mode"), titled(2, "Crash in the parser")]).await;
    assert_eq!(desk.similar(3).await, [2]);
}

#[tokio::test]
async fn the_queues_best_match_forgives_other_forms_and_misspellings() {
    let issues = vec![
        titled(1, "Parser crashes on empty input"),
        titled(2, "Dark mode"),
        titled(3, "The parser is slow"),
        closed(titled(4, "Parser crashing")),
    ];
    let Bench { desk, .. } = &Bench::with(issues).await;
    let (mut found, mut cursor) = (Vec::new(), None);
    for _ in 0..2 {
        let (search, sort) = (Some("parsers crasshing".to_owned()), Some(IssueSort::Match));
        let query = ListIssuesQuery { search, sort, cursor, limit: Some(1), ..Default::default() };
        let page = desk.client.list_issues(&desk.repo, &query).await.unwrap();
        found.push(page.items[0].number);
        cursor = page.next_cursor;
    }
    found.sort();
    assert_eq!((found, cursor), (vec![1, 3], None));
}
