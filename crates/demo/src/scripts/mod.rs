//! Turns the data about each issue into the steps that a model would take.

mod bugs;
mod currencies;
mod hard_cases;
mod task;

use serde_json::{Value, json};

use self::hard_cases as hard;
use self::task::Stage;
pub use self::task::Task;

pub const UNKNOWN_ISSUE: &str = "The demo's model is scripted, and knows only the issues that came \
    with the demo. Start it with `forq demo --live` to have a real model work on this one.";

/// A test that shows an issue.
struct Reproduction {
    /// The file under suspicion.
    source: &'static str,
    /// What to search the code for.
    clue: &'static str,
    /// Said after reading the source.
    suspicion: &'static str,
    /// Names the test and its file.
    name: &'static str,
    imports: &'static str,
    /// The test method's body, unindented.
    body: &'static str,
}

struct Fix {
    source: &'static str,
    /// Said with the first edit.
    plan: &'static str,
    edits: Edits,
    title: &'static str,
    explanation: &'static str,
}

/// Passages of a file, and what replaces each.
type Edits = &'static [(&'static str, &'static str)];

/// New behaviour, which takes edits to several files.
struct Feature {
    reproduction: Reproduction,
    files: &'static [(&'static str, Edits)],
    plan: &'static str,
    title: &'static str,
    explanation: &'static str,
}

pub struct Step {
    pub remark: &'static str,
    pub tool: &'static str,
    pub arguments: Value,
}

pub struct Script {
    pub steps: Vec<Step>,
    pub answer: &'static str,
}

impl Script {
    pub fn for_task(Task { issue, stage, replies }: &Task) -> Self {
        let bug = bugs::BUGS.iter().find(|bug| issue.is_some_and(|it| bug.issues.contains(&it)));
        match (bug, *issue, stage) {
            (Some(bug), _, Stage::Reproduce { .. }) => reproduce(&bug.reproduction),
            (Some(bug), _, Stage::Fix { .. }) => fix(&bug.fix),
            (_, Some(hard::TWO_STEP_ISSUE), Stage::Reproduce { .. }) => {
                reproduce(&hard::REPAYMENTS)
            }
            (_, Some(hard::TWO_STEP_ISSUE), Stage::Fix { attempt, continues }) => {
                fix(hard::repayments_fix(*attempt, *continues))
            }
            (_, Some(hard::UNREPRODUCIBLE_ISSUE), Stage::Reproduce { is_second_try: false }) => {
                give_up(reproduce(&hard::LEAP_DAY).steps)
            }
            (_, Some(hard::UNREPRODUCIBLE_ISSUE), _) => give_up(Vec::new()),
            (_, Some(currencies::ISSUE), _) => match (currencies::decided(replies), stage) {
                (Some(feature), Stage::Reproduce { .. }) => reproduce(&feature.reproduction),
                (Some(Feature { files, plan, title, explanation, .. }), Stage::Fix { .. }) => {
                    change(files, plan, title, explanation)
                }
                (None, _) if replies.is_empty() => {
                    let remark = "Let me see what the app knows about currencies.";
                    ask(vec![read(remark, "halfsies/money.py")], currencies::QUESTION)
                }
                (None, _) => ask(Vec::new(), currencies::CANNOT_TELL),
            },
            _ => ask(Vec::new(), UNKNOWN_ISSUE),
        }
    }
}

fn reproduce(
    Reproduction { source, clue, suspicion, name, imports, body }: &Reproduction,
) -> Script {
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    let test = format!(
        "import unittest\n{imports}\n\n\nclass RegressionTest(unittest.TestCase):\n    \
         def test_{name}(self) -> None:\n{body}"
    );
    let command = format!("python3 -m unittest tests.test_{name}\n");
    let steps = vec![
        shell("First, where does this happen?", &format!("git grep -n '{clue}' -- '*.py'")),
        read("I'll read the code behind it.", source),
        write(suspicion, &format!("tests/test_{name}.py"), &test),
        write("The reproduction runs that test alone.", ".forq/repro.sh", &command),
        shell("If I'm right, it fails.", "sh .forq/repro.sh"),
    ];
    Script { steps, answer: "I added a test for the reported behaviour, and changed nothing else." }
}

fn fix(Fix { source, plan, edits, title, explanation }: &Fix) -> Script {
    change(&[(source, edits)], plan, title, explanation)
}

fn change(
    files: &[(&str, Edits)],
    plan: &'static str,
    title: &str,
    explanation: &'static str,
) -> Script {
    let mut steps = Vec::new();
    let mut remarks = ["I'll start from the code that the failing test runs.", plan].into_iter();
    for (path, edits) in files {
        steps.push(read(remarks.next().unwrap_or_default(), path));
        steps.extend(edits.iter().map(|(old, new)| Step {
            remark: remarks.next().unwrap_or_default(),
            tool: "edit",
            arguments: json!({ "path": path, "old": old, "new": new }),
        }));
    }
    steps.push(shell("Now the whole suite, with the new test.", "python3 -m unittest"));
    steps.push(write(
        "I'll write it up.",
        ".forq/summary.md",
        &format!("{title}\n\n{explanation}\n"),
    ));
    Script { steps, answer: explanation }
}

fn give_up(mut steps: Vec<Step>) -> Script {
    let remark = "The test passes, and I won't bend it until it fails.";
    steps.push(write(remark, ".forq/summary.md", hard::CANNOT_REPRODUCE));
    Script { steps, answer: "I cannot reproduce this. The summary says what I tried." }
}

fn ask(mut steps: Vec<Step>, question: &'static str) -> Script {
    steps.push(write("This one needs a person.", ".forq/question.md", &format!("{question}\n")));
    Script { steps, answer: "I left a question for the maintainers." }
}

fn shell(remark: &'static str, command: &str) -> Step {
    Step { remark, tool: "shell", arguments: json!({ "command": command }) }
}

fn read(remark: &'static str, path: &str) -> Step {
    Step { remark, tool: "read", arguments: json!({ "path": path }) }
}

fn write(remark: &'static str, path: &str, content: &str) -> Step {
    Step { remark, tool: "write", arguments: json!({ "path": path, "content": content }) }
}
