//! What the scripted model says when it triages.

use forq_shared::IssueNumber;
use serde_json::{Value, json};

/// An issue, its worth, the labels that it lacks, and why.
const WORTH_FIXING: &[(IssueNumber, u8, &[&str], &str)] = &[
    (1, 90, &[], "Amounts are stored wrongly, with examples that a test can repeat."),
    (2, 80, &[], "A cent is lost in every uneven split, and the example is exact."),
    (3, 70, &[], "Each debt is shown with a wrong figure."),
    (4, 45, &[], "The app refuses an amount in the form that it prints."),
    (6, 95, &[], "Descriptions reach the page as HTML, so one member can run code for the others."),
    (7, 55, &[], "A comma in a description corrupts the export."),
    (8, 30, &[], "Search depends on letter case: small and clear."),
    (10, 50, &["money"], "Totals of different years are added together."),
    (11, 60, &[], "The last page of expenses has no link."),
    (12, 75, &[], "Repayments inflate every total but the balances."),
    (13, 40, &["crash"], "Repeating an expense fails at the end of a long month."),
    (15, 10, &[], "A slip in wording, with a plain remedy."),
    (16, 35, &["good first issue"], "Amounts seem to be sorted as text."),
    (18, 85, &[], "An empty group takes the whole page down, and the traceback says where."),
    (19, 100, &[], "People lose expenses, and the steps are confirmed."),
    (20, 45, &[], "Names are compared by case, which skews every split."),
];

const TWINS: &[(IssueNumber, IssueNumber, &str)] = &[
    (14, 1, "Both type an amount with cents and get one cent less."),
    (17, 2, "Both split $100 three ways and are left with a cent that nobody owes."),
];

/// `prompt` is the classifier's.
pub fn verdict(prompt: &str) -> Value {
    let prompt: Value = serde_json::from_str(prompt).unwrap_or_default();
    let number = prompt.pointer("/item/number").and_then(Value::as_u64);
    let is_it = |issue: IssueNumber| number == Some(issue.into());
    if let Some((_, worth, labels, reason)) = WORTH_FIXING.iter().find(|(issue, ..)| is_it(*issue))
    {
        return json!({ "action": "implement", "worth": worth, "labels": labels, "reason": reason, "confidence": 0.9 });
    }
    if let Some((_, original, reason)) = TWINS.iter().find(|(issue, ..)| is_it(*issue)) {
        return json!({ "action": "close", "duplicate_of": original, "worth": 0, "reason": reason, "confidence": 0.95 });
    }
    let (action, comment, reason) = match number {
        Some(5) => (
            "comment",
            Some(
                "Thanks for telling us. Could you try once more, and paste the date that you typed and the message?",
            ),
            "Without the year, this may be right: most years have no 29 February.",
        ),
        Some(9) => ("needs_human", None, "Whether to have several currencies is yours to decide."),
        _ => ("needs_human", None, crate::scripts::UNKNOWN_ISSUE),
    };
    json!({ "action": action, "comment": comment, "worth": 0, "reason": reason, "confidence": 0.8 })
}
