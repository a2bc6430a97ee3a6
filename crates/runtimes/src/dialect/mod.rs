//! Reads what each agent prints into the same few kinds of entry. A frame that forq does not know
//! says nothing, and a line that is no frame is text.

mod aider;
mod claude;
mod codex;
mod opencode;

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    #[default]
    Plain,
    /// The frames of Claude Code, Coven Code and `forq agent`.
    Claude,
    Codex,
    Opencode,
    Aider,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Said {
    /// The line as it was printed.
    Line(String),
    /// The model's own words.
    Text(String),
    /// A tool is called. `action` is such as `$ make test` or `edit src/main.rs`.
    Call {
        id: String,
        action: String,
    },
    /// What a call gave. It may come again for the same call.
    Output {
        id: String,
        text: String,
        is_error: bool,
    },
    /// The agent goes on after it.
    Warning(String),
    /// The agent gives up, whatever it then exits with.
    Failure(String),
    Session(String),
}

impl Dialect {
    /// Reads one line of standard output.
    pub fn read(self, line: &str) -> Vec<Said> {
        let read_frame = match self {
            Self::Plain => return vec![Said::Line(line.to_owned())],
            Self::Aider => return aider::read(line),
            Self::Claude => claude::read,
            Self::Codex => codex::read,
            Self::Opencode => opencode::read,
        };
        match serde_json::from_str::<Value>(line) {
            Ok(frame) if frame.get("type").is_some() => read_frame(&frame),
            _ => vec![Said::Line(line.to_owned())],
        }
    }

    pub(crate) fn names_its_session(self) -> bool {
        matches!(self, Self::Claude | Self::Codex | Self::Opencode)
    }
}

/// Empty where the frame has no such text.
fn text<'a>(frame: &'a Value, pointer: &str) -> &'a str {
    frame.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn items<'a>(frame: &'a Value, pointer: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    frame.pointer(pointer).and_then(Value::as_array).into_iter().flatten()
}

/// Agents name the same few tools, and their arguments, in their own ways.
fn call(id: &str, tool: &str, input: Option<&Value>) -> Said {
    let input = input.unwrap_or(&Value::Null);
    let tool = tool.to_lowercase();
    let verb = match tool.as_str() {
        "bash" | "shell" => "$",
        "multiedit" | "notebookedit" | "apply_patch" => "edit",
        "grep" | "glob" => "search",
        other => other,
    };
    let keys = ["command", "pattern", "file_path", "filePath", "path", "description"];
    let object = keys.iter().find_map(|key| input.get(key)?.as_str());
    let object = object.map_or_else(|| input.to_string(), str::to_owned);
    Said::Call { id: id.to_owned(), action: format!("{verb} {object}") }
}
