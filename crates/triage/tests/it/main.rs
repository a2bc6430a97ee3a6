//! Properties of the index, and of the reading of a model's answer.

#![allow(clippy::indexing_slicing, clippy::unwrap_used)]

use forq_shared::{IssueDetail, IssueNumber, IssueState, ProposalKind, TargetType};
use forq_triage::classifier::Question;
use forq_triage::index::{Document, SimilarIndex};
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

fn issue(number: IssueNumber, state: IssueState) -> IssueDetail {
    let at = "2020-01-01T00:00:00Z";
    let issue = json!({
        "repoId": "r", "type": "issue", "number": number, "title": "t", "state": state, "labels": [],
        "commentCount": 0, "createdAt": at, "updatedAt": at, "body": "", "comments": [],
    });
    serde_json::from_value(issue).unwrap()
}

fn documents(texts: &[String]) -> Vec<Document<'_>> {
    let document =
        |(number, text)| Document { number, kind: TargetType::Issue, title: text, body: text };
    (1..).zip(texts.iter().map(String::as_str)).map(document).collect()
}

#[test]
fn accents_in_either_form_and_text_with_no_spaces_are_matched() {
    for twins in [
        ["Café über", "Cafe\u{301} u\u{308}ber"],
        ["购物车为空时程序崩溃", "购物车为空的时候崩溃了"],
    ] {
        let others = std::iter::repeat_n("another matter", 50);
        let (texts, mut index) =
            (Vec::from_iter(others.chain(twins).map(str::to_owned)), SimilarIndex::default());
        index.put(documents(&texts)).unwrap();
        assert!(index.similar(documents(&texts)[51], 1).unwrap()[0].likeness > 0.2, "{twins:?}");
    }
}

proptest! {
    #[test]
    fn no_answer_gets_past_the_rules(
        action in select(&["implement", "preview", "comment", "close", "needs_human", "skip", "x"][..]),
        twin in of(0..5_u32),
        labels in subsequence(&["BUG", "other", ""][..], 0..3),
        comment in of(".{0,3}"),
        confidence in -0.2..1.2_f64,
    ) {
        let (asked, earlier) = (issue(3, IssueState::Open), [issue(1, IssueState::Open), issue(2, IssueState::Closed)]);
        let question = Question { issue: &asked, labels: &["bug".to_owned()], earlier: &earlier, min_confidence: 0.7 };
        let answer = json!({ "action": action, "duplicate_of": twin, "labels": labels, "comment": comment, "confidence": confidence, "worth": 1, "reason": "r" });
        let reply = json!({ "choices": [{ "message": { "content": answer.to_string() } }] });
        let verdict = question.verdict("m", &reply);
        prop_assert_eq!(verdict.is_ok(), action != "x" && (0.0..=1.0).contains(&confidence));
        if let Ok(verdict) = verdict {
            let closes = verdict.proposal().is_some_and(ProposalKind::closes);
            prop_assert!(verdict.labels.iter().all(|label| label == "bug"));
            prop_assert!(!(closes || verdict.act) || confidence >= 0.7);
            prop_assert!(!closes || matches!(twin, None | Some(1)));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn later_issues_and_the_order_of_arrival_change_no_answer(
        texts in prop::collection::vec("([a-c]{1,5} |語|İ|\\PC){0,8}", 2..8),
    ) {
        let all = documents(&texts);
        let (earlier, later) = all.split_at(all.len() / 2);
        let (mut partial, mut whole) = (SimilarIndex::default(), SimilarIndex::default());
        partial.put(earlier.iter().copied()).unwrap();
        whole.put(all.iter().rev().copied()).unwrap();
        whole.put(earlier.iter().copied()).unwrap();
        let found = whole.similar(later[0], 10).unwrap();
        prop_assert_eq!(&found, &partial.similar(later[0], 10).unwrap());
        prop_assert!(found.iter().all(|it| it.number < later[0].number && (0.0..=1.0).contains(&it.likeness)));
    }
}
