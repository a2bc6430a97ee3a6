//! From a model's reply to a verdict. The model has read strangers' text, so nothing that it says
//! is taken on trust.

use forq_shared::TriageSuggestedAction::{self, Close, Comment, Implement, Preview};
use forq_shared::{IssueNumber, IssueState, TargetType, TriageVerdict, head};
use serde::Deserialize;
use serde_json::Value;

use super::{ClassifierError, Question};

const MAX_REASON_BYTES: usize = 1_000;
const MAX_COMMENT_BYTES: usize = 4_000;
const MAX_QUOTE_BYTES: usize = 200;
const MAX_LABELS: usize = 5;

#[derive(Deserialize)]
struct Answer {
    reason: String,
    action: TriageSuggestedAction,
    duplicate_of: Option<IssueNumber>,
    #[serde(default)]
    labels: Vec<String>,
    comment: Option<String>,
    worth: u8,
    confidence: f64,
}

impl Answer {
    fn in_reply(reply: &Value) -> Result<Self, ClassifierError> {
        let field = |path| reply.pointer(path).and_then(Value::as_str).filter(|it| !it.is_empty());
        let nonsense = |why: &str| ClassifierError::Nonsense(head(why, MAX_QUOTE_BYTES).to_owned());
        match (field("/choices/0/message/refusal"), field("/choices/0/finish_reason")) {
            (Some(why), _) | (_, Some(why @ "content_filter")) => {
                return Err(ClassifierError::Refused(head(why, MAX_QUOTE_BYTES).to_owned()));
            }
            (_, Some("length")) => return Err(nonsense("it ran past the limit on tokens")),
            _ => {}
        }
        let text = field("/choices/0/message/content").unwrap_or_default();
        let answer: Self = serde_json::from_str(unwrapped(text))
            .map_err(|error| nonsense(&format!("{error}, in {:?}", head(text, 80))))?;
        match answer {
            _ if !(0.0..=1.0).contains(&answer.confidence) => {
                Err(nonsense("its confidence is not from 0 to 1"))
            }
            Self { worth: 101.., .. } => Err(nonsense("its worth is not from 0 to 100")),
            _ if answer.reason.trim().is_empty() => Err(nonsense("it gives no reason")),
            _ => Ok(answer),
        }
    }
}

/// Servers that ignore `response_format` let a model think aloud first, and fence its JSON. An
/// object in the midst of prose is not taken: a refusal may quote one that the issue has planted.
fn unwrapped(text: &str) -> &str {
    let thought =
        text.trim_start().strip_prefix("<think>").and_then(|it| it.split_once("</think>"));
    let text = thought.map_or(text, |(_, answer)| answer).trim();
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    fenced.map_or(text, |inner| inner.trim_start_matches("json"))
}

impl Question<'_> {
    /// Reads a chat completion.
    pub fn verdict(&self, model: &str, reply: &Value) -> Result<TriageVerdict, ClassifierError> {
        let answer = Answer::in_reply(reply)?;
        let Answer { action, confidence, worth, .. } = answer;
        let reason = head(answer.reason.trim(), MAX_REASON_BYTES);
        let comment = answer.comment.as_deref().map(|text| head(text.trim(), MAX_COMMENT_BYTES));
        let comment = comment.filter(|text| !text.is_empty());
        let left_to_a_person = TriageVerdict {
            confidence: Some(confidence),
            model: Some(model.to_owned()),
            duplicate_of: answer.duplicate_of.filter(|&number| self.state_of(number).is_some()),
            ..self.unjudged("")
        };
        if let Some(objection) = self.objection(&answer, comment.is_some()) {
            let reason = format!("{objection} The model suggested `{action}`: {reason}");
            return Ok(TriageVerdict { reason, ..left_to_a_person });
        }
        let has_words = action == Comment || (action == Close && answer.duplicate_of.is_none());
        let act = matches!(action, Implement | Preview);
        Ok(TriageVerdict {
            act,
            worth: if act { worth } else { 0 },
            reason: reason.to_owned(),
            suggested_action: action,
            labels: self.new_labels(&answer.labels),
            comment: comment.filter(|_| has_words).map(str::to_owned),
            ..left_to_a_person
        })
    }

    fn objection(&self, answer: &Answer, has_comment: bool) -> Option<String> {
        let twin = answer.duplicate_of.map(|number| (number, self.state_of(number)));
        let least = self.min_confidence;
        Some(match (answer.action, self.issue.item.kind, twin) {
            (.., Some((number, None))) => format!("#{number} is not among the similar issues."),
            (Close, _, Some((number, Some(IssueState::Closed)))) => {
                format!("#{number} is closed, so this may be a regression.")
            }
            (Close, TargetType::Pr, Some((number, _))) if !self.is_pull(number) => {
                format!("A pull request may fix #{number}, but is no duplicate of it.")
            }
            (Implement, _, Some((number, Some(IssueState::Open)))) => {
                format!("It may repeat #{number}.")
            }
            (Implement, TargetType::Pr, _) => "This is a pull request.".to_owned(),
            (Preview, TargetType::Issue, _) => "This is not a pull request.".to_owned(),
            (Comment, ..) if !has_comment => "No comment was written.".to_owned(),
            _ if answer.confidence < least => format!("The confidence is below {least}."),
            _ => return None,
        })
    }

    fn state_of(&self, number: IssueNumber) -> Option<IssueState> {
        self.earlier.iter().find(|it| it.item.number == number).map(|it| it.item.state)
    }

    fn is_pull(&self, number: IssueNumber) -> bool {
        self.earlier.iter().any(|it| it.item.number == number && it.item.kind == TargetType::Pr)
    }

    /// In the repository's spelling.
    fn new_labels(&self, wanted: &[String]) -> Vec<String> {
        let is_same = |one: &str, other: &str| one.trim().to_lowercase() == other.to_lowercase();
        let has = |name: &str| self.issue.item.labels.iter().any(|it| is_same(&it.name, name));
        let is_new = |name: &&String| wanted.iter().any(|it| is_same(it, name)) && !has(name);
        self.labels.iter().filter(is_new).take(MAX_LABELS).cloned().collect()
    }
}
