//! Every key of `forq.yml`, and where its value goes.

use forq_shared::ForqConfig;

use crate::values::{self, Checked};

pub(crate) type Setter = fn(&mut ForqConfig, &str) -> Checked<()>;

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Section,
    Value(Setter),
    /// The setter is called for each item.
    List(Setter),
    /// One name or several, which the setter gets with commas between them.
    Names(Setter),
    Variables,
}

use Shape::{List, Names, Section, Value, Variables};

const KEYS: &[(&str, Shape)] = &[
    ("golden", Section),
    ("golden.branch", Value(|c, text| values::branch(text).map(|v| c.golden.branch = Some(v)))),
    ("golden.install", Value(|c, text| set_step(&mut c.golden.install, text))),
    ("golden.build", Value(|c, text| set_step(&mut c.golden.build, text))),
    ("golden.start", Value(|c, text| set_step(&mut c.golden.start, text))),
    (
        "golden.port",
        Value(|c, text| values::number(text, 1..=u16::MAX).map(|v| c.golden.port = Some(v))),
    ),
    ("golden.env", Variables),
    ("golden.deploy", Section),
    ("golden.deploy.auto", Value(|c, text| values::flag(text).map(|v| c.golden.deploy.auto = v))),
    ("test", Section),
    ("test.command", Value(|c, text| values::command(text).map(|v| c.test.command = Some(v)))),
    (
        "test.junit",
        Value(|c, text| values::file_in_repository(text).map(|v| c.test.junit = Some(v))),
    ),
    ("test.timeout", Value(|c, text| values::seconds(text).map(|v| c.test.timeout_seconds = v))),
    ("test.protected", List(|c, text| values::glob(text).map(|v| c.test.protected.push(v)))),
    ("triage", Section),
    ("triage.auto", Value(|c, text| values::flag(text).map(|v| c.triage.auto = v))),
    (
        "triage.min_confidence",
        Value(|c, text| values::number(text, 0.0..=1.0).map(|v| c.triage.min_confidence = v)),
    ),
    ("actions", Section),
    ("actions.agent", Names(|c, text| values::name(text).map(|v| c.actions.agent = v.into()))),
    ("actions.strategy", Value(|c, text| values::choice(text).map(|v| c.actions.strategy = v))),
    ("actions.width", Value(|c, text| values::number(text, 1..=64).map(|v| c.actions.width = v))),
    (
        "actions.max_attempts",
        Value(|c, text| values::number(text, 1..=1000).map(|v| c.actions.max_attempts = v)),
    ),
    (
        "actions.trigger_label",
        Value(|c, text| values::name(text).map(|v| c.actions.trigger_label = v)),
    ),
    (
        "actions.max_open_prs",
        Value(|c, text| values::number(text, 0..=10_000).map(|v| c.actions.max_open_prs = v)),
    ),
    ("funding", Section),
    ("funding.mode", Value(|c, text| values::choice(text).map(|v| c.funding.mode = v))),
    (
        "funding.run_usd",
        Value(|c, text| values::number(text, 0.0..=1e6).map(|v| c.funding.run_usd = v)),
    ),
    (
        "funding.day_usd",
        Value(|c, text| values::number(text, 0.0..=1e6).map(|v| c.funding.day_usd = v)),
    ),
];

fn set_step(step: &mut Option<String>, text: &str) -> Checked<()> {
    *step = Some(values::step(text));
    Ok(())
}

/// A key's section, which is empty at the top, and its own name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// What the snake, kebab and camel spellings of a name have in common.
fn folded(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

pub(crate) fn find(section: &str, name: &str) -> Option<(&'static str, Shape)> {
    KEYS.iter()
        .copied()
        .find(|(path, _)| split(path).0 == section && folded(split(path).1) == folded(name))
}

/// Advice for a name that `section` does not have.
pub(crate) fn advice(section: &str, name: &str) -> String {
    let name = folded(split(name).1);
    let paths = KEYS.iter().map(|(path, _)| *path);
    let closest = paths
        .clone()
        .map(|path| {
            (strsim::osa_distance(&name, &folded(split(path).1)), split(path).0 != section, path)
        })
        .filter(|(distance, ..)| *distance <= 2)
        .min();
    match closest.map(|(.., path)| split(path)) {
        Some((home, known)) if home == section => format!("Did you mean `{known}`?"),
        Some(("", known)) => format!("Did you mean `{known}`, which is not indented?"),
        Some((home, known)) => format!("Did you mean `{known}`, which goes under `{home}`?"),
        None => {
            let known: Vec<_> = paths
                .map(split)
                .filter(|(home, _)| *home == section)
                .map(|(_, name)| name)
                .collect();
            format!("The keys here are: {}.", known.join(", "))
        }
    }
}
