//! One issue, in any of the shapes that trackers export.

use forq_shared::limits::{MAX_ISSUE_BYTES, MAX_TITLE_CHARS};
use forq_shared::{Comment, IssueNumber, IssueState, Label, NewIssue, Timestamp, head};
use serde_json::{Map, Value};

use super::{Problem, dates};

const MAX_QUOTED_BYTES: usize = 60;

/// `12` or `#12`.
pub fn issue_number(text: &str) -> Option<IssueNumber> {
    text.trim().trim_start_matches('#').parse().ok().filter(|number| *number > 0)
}

/// `None` for a pull request.
pub(super) fn issue(value: Value) -> Result<Option<NewIssue>, Problem> {
    let Value::Object(object) = value else { return Err(Problem::NotAnObject) };
    // A blank body clears the stored one, where an absent one keeps it.
    let has_body = object.keys().any(|key| plain_key(key) == "body");
    let mut record = Record::new(object);
    if record.take("pull_request").is_some() {
        return Ok(None);
    }
    let issue = NewIssue {
        title: record.text("title")?.ok_or(Problem::NoTitle)?.trim().to_owned(),
        number: record.number()?,
        body: record.text("body")?.or(has_body.then(String::new)),
        state: record.state()?,
        author: record.author()?,
        labels: record.labels()?,
        comments: record.comments()?,
        // In GitHub's REST shape, `url` is the API's.
        html_url: record.text("html_url")?.or(record.text("url")?),
        created_at: record.date("created_at")?,
        updated_at: record.date("updated_at")?,
        closed_at: record.date("closed_at")?,
    };

    if issue.title.chars().count() > MAX_TITLE_CHARS {
        return Err(Problem::TooLong(format!("the title is over {MAX_TITLE_CHARS} characters")));
    }
    if issue.text_bytes() > MAX_ISSUE_BYTES {
        let limit = MAX_ISSUE_BYTES >> 20;
        return Err(Problem::TooLong(format!("the issue with its comments is over {limit} MiB")));
    }
    Ok(Some(issue))
}

/// An object whose keys match in snake, kebab or camel case, and whose blank values are absent.
struct Record(Map<String, Value>);

impl Record {
    fn new(object: Map<String, Value>) -> Self {
        let is_blank = |value: &Value| {
            value.is_null() || value.as_str().is_some_and(|it| it.trim().is_empty())
        };
        let filled = object.into_iter().filter(|(_, value)| !is_blank(value));
        Self(filled.map(|(key, value)| (plain_key(&key), value)).collect())
    }

    fn take(&mut self, field: &str) -> Option<Value> {
        self.0.remove(&plain_key(field))
    }

    fn text(&mut self, field: &'static str) -> Result<Option<String>, Problem> {
        match self.take(field) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text)),
            Some(Value::Number(number)) => Ok(Some(number.to_string())),
            Some(other) => Err(wrong(field, &other, "text")),
        }
    }

    fn number(&mut self) -> Result<Option<IssueNumber>, Problem> {
        let Some(text) = self.text("number")? else { return Ok(None) };
        // Data frames write whole numbers as `12.0`.
        let number = issue_number(text.strip_suffix(".0").unwrap_or(&text));
        let expected = "a whole number from 1 to 4294967295";
        number.map(Some).ok_or_else(|| wrong("number", &text.into(), expected))
    }

    fn state(&mut self) -> Result<Option<IssueState>, Problem> {
        let Some(text) = self.text("state")? else { return Ok(None) };
        match text.trim().to_lowercase().as_str() {
            "open" | "opened" => Ok(Some(IssueState::Open)),
            "closed" => Ok(Some(IssueState::Closed)),
            _ => Err(wrong("state", &text.into(), "open or closed")),
        }
    }

    fn date(&mut self, field: &'static str) -> Result<Option<Timestamp>, Problem> {
        let Some(text) = self.text(field)? else { return Ok(None) };
        dates::parse(&text).map(Some).map_err(|expected| wrong(field, &text.into(), expected))
    }

    fn author(&mut self) -> Result<Option<String>, Problem> {
        let login = match self.take("author").or_else(|| self.take("user")) {
            None => None,
            Some(Value::String(login)) => Some(login),
            Some(Value::Object(author)) => Self::new(author).text("login")?,
            Some(other) => {
                return Err(wrong("author", &other, "a name, or an object with `login`"));
            }
        };
        Ok(login.map(|login| login.trim().to_owned()))
    }

    fn labels(&mut self) -> Result<Option<Vec<Label>>, Problem> {
        let values = match self.take("labels") {
            None => return Ok(None),
            Some(Value::Array(values)) => values,
            Some(Value::String(names)) => names.split(',').map(Value::from).collect(),
            Some(other) => return Err(wrong("labels", &other, "a list")),
        };
        values
            .into_iter()
            .filter_map(|value| label(value).transpose())
            .collect::<Result<_, _>>()
            .map(Some)
    }

    fn comments(&mut self) -> Result<Option<Vec<Comment>>, Problem> {
        match self.take("comments") {
            // GitHub's REST shape only counts them.
            None | Some(Value::Number(_)) => Ok(None),
            Some(Value::Array(values)) => {
                values.into_iter().map(comment).collect::<Result<_, _>>().map(Some)
            }
            Some(other) => Err(wrong("comments", &other, "a list")),
        }
    }
}

/// `None` for a blank name.
fn label(value: Value) -> Result<Option<Label>, Problem> {
    let expected = "a list of names, or of objects with `name`";
    let (name, color, description) = match value {
        Value::String(name) => (name, None, None),
        Value::Object(object) => {
            let mut label = Record::new(object);
            let Some(name) = label.text("name")? else {
                return Err(wrong("labels", &vec![label.0].into(), expected));
            };
            (name, label.text("color")?, label.text("description")?)
        }
        other => return Err(wrong("labels", &vec![other].into(), expected)),
    };
    let name = name.trim().to_owned();
    Ok((!name.is_empty()).then_some(Label { name, color, description }))
}

fn comment(value: Value) -> Result<Comment, Problem> {
    match value {
        Value::String(body) => Ok(Comment { id: None, author: None, body, created_at: None }),
        Value::Object(object) => {
            let mut comment = Record::new(object);
            Ok(Comment {
                id: None,
                author: comment.author()?,
                body: comment.text("body")?.unwrap_or_default(),
                created_at: comment.date("created_at")?,
            })
        }
        other => Err(wrong("comments", &vec![other].into(), "a list of objects with `body`")),
    }
}

fn plain_key(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

fn wrong(field: &'static str, value: &Value, expected: &'static str) -> Problem {
    let json = value.to_string();
    let ellipsis = if json.len() > MAX_QUOTED_BYTES { "..." } else { "" };
    Problem::Field {
        field,
        found: format!("{}{ellipsis}", head(&json, MAX_QUOTED_BYTES)),
        expected,
    }
}
