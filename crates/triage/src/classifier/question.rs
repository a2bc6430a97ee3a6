//! What the model sees of an issue.

use forq_shared::{
    Comment, IssueDetail, IssueState, QueueItem, RunStatus, TargetType, TriageSuggestedAction,
    TriageVerdict, head,
};
use serde_json::{Value, json};

const TITLE_BYTES: usize = 300;
const BODY_BYTES: usize = 6_000;
const LATEST_COMMENTS: usize = 4;
const EXCERPT_BYTES: usize = 600;
const LAST_WORD_BYTES: usize = 250;
const LABELS_OF_ONE: usize = 6;
const LABEL_BYTES: usize = 50;
/// The commonest labels are shown, until their names fill this.
const LABELS_BYTES: usize = 3_000;

pub struct Question<'a> {
    pub issue: &'a IssueDetail,
    /// Those that it may be given, commonest first.
    pub labels: &'a [String],
    /// Closest first.
    pub earlier: &'a [IssueDetail],
    pub min_confidence: f64,
}

impl Question<'_> {
    /// As JSON, so that no issue can pass its text off as another part.
    pub fn prompt(&self) -> String {
        let IssueDetail { item, body, comments } = self.issue;
        let mut room = LABELS_BYTES;
        let fits = |name: &&String| room.checked_sub(name.len() + 3).map(|it| room = it).is_some();
        let labels = Vec::from_iter(self.labels.iter().take_while(fits));
        let remarks = Vec::from_iter(remarks(comments));
        let latest = remarks.iter().skip(remarks.len().saturating_sub(LATEST_COMMENTS));
        let latest =
            latest.map(|it| json!({ "by": it.author, "text": head(&it.body, EXCERPT_BYTES) }));
        let item = json!({
            "number": item.number,
            "type": kind(item),
            "author": item.author.as_ref().map(|author| &author.login),
            "title": head(&item.title, TITLE_BYTES),
            "body": head(body, BODY_BYTES),
            "labels": label_names(item),
            "latest_comments": Vec::from_iter(latest),
        });
        let earlier = Vec::from_iter(self.earlier.iter().map(described));
        json!({ "labels": labels, "earlier": earlier, "item": item }).to_string()
    }

    /// What there is to say without a model.
    pub fn unjudged(&self, why: &str) -> TriageVerdict {
        TriageVerdict {
            act: false,
            confidence: None,
            reason: format!("No model judged this: {why}"),
            suggested_action: TriageSuggestedAction::NeedsHuman,
            labels: Vec::new(),
            duplicate_of: None,
            comment: None,
            worth: 0,
            model: None,
            similar: self.earlier.iter().map(|issue| issue.item.number).collect(),
        }
    }
}

/// Commands to forq say nothing of the issue.
fn remarks(comments: &[Comment]) -> impl DoubleEndedIterator<Item = &Comment> {
    comments.iter().filter(|it| !head(it.body.trim_start(), 5).eq_ignore_ascii_case("/forq"))
}

fn label_names(item: &QueueItem) -> Vec<&str> {
    item.labels.iter().take(LABELS_OF_ONE).map(|label| head(&label.name, LABEL_BYTES)).collect()
}

fn kind(item: &QueueItem) -> &'static str {
    if item.kind == TargetType::Pr { "pull request" } else { "issue" }
}

fn described(IssueDetail { item, body, comments }: &IssueDetail) -> Value {
    let has_fix = item.latest_run.as_ref().is_some_and(|run| run.status == RunStatus::PrOpened);
    let is_closed = item.state == IssueState::Closed;
    let outcome = match () {
        () if item.pull.as_ref().is_some_and(|pull| pull.merged) => "merged",
        () if is_closed && has_fix => "closed, with a fix",
        () if is_closed => "closed",
        () if has_fix => "open, with a fix that waits for review",
        () => "open",
    };
    let last_word = remarks(comments).next_back().filter(|_| is_closed);
    json!({
        "number": item.number,
        "type": kind(item),
        "title": head(&item.title, TITLE_BYTES),
        "body": head(body, EXCERPT_BYTES),
        "outcome": outcome,
        "closed_with_labels": is_closed.then(|| label_names(item)),
        "last_comment": last_word.map(|comment| head(&comment.body, LAST_WORD_BYTES)),
    })
}
