//! Every key of `forq.yml`. Reading, the values in force and the JSON Schema all go by this table.

use std::ops::RangeInclusive;

use forq_shared::{FixStrategy, ForqConfig, FundingMode, usd};

use crate::values::{self, Checked};

pub(crate) struct Key {
    pub path: &'static str,
    pub about: &'static str,
    pub shape: Shape,
    /// The value as people are shown it, with a line for each item of a list.
    pub shown: fn(&ForqConfig) -> Option<String>,
}

type Set<T> = fn(&mut ForqConfig, T);

pub(crate) enum Shape {
    Section,
    Flag(Set<bool>),
    Whole(RangeInclusive<u32>, Set<u32>),
    Fraction(Set<f64>),
    Dollars(Set<f64>),
    Time(Set<u64>),
    /// A command that can be switched off.
    Step(Set<String>),
    Text(fn(&str) -> Checked<String>, Set<String>),
    Choice(fn() -> Vec<&'static str>, fn(&mut ForqConfig, &str) -> Checked<()>),
    /// One or several, each of which is set in turn.
    Globs(Set<String>),
    /// One or several, which are set at once, with commas between them.
    Agents(Set<String>),
    Variables,
}

use Shape::*;

pub(crate) const FRACTION: RangeInclusive<f64> = 0.0..=1.0;
pub(crate) const DOLLARS: RangeInclusive<f64> = 0.0..=1e6;

pub(crate) static KEYS: &[Key] = &[
    section("golden", "How the repository is set up, once for each commit."),
    Key {
        path: "golden.branch",
        about: "The branch that fixes start from. By default, the default branch.",
        shape: Text(values::branch, |c, v| c.golden.branch = Some(v)),
        shown: |c| c.golden.branch.clone(),
    },
    Key {
        path: "golden.install",
        about: "The command that fetches dependencies, or false for none. Detected by default.",
        shape: Step(|c, v| c.golden.install = Some(v)),
        shown: |c| c.golden.install.clone(),
    },
    Key {
        path: "golden.build",
        about: "The command that runs after install and before every test run, or false for none. \
                Detected by default.",
        shape: Step(|c, v| c.golden.build = Some(v)),
        shown: |c| c.golden.build.clone(),
    },
    Key {
        path: "golden.start",
        about: "The command that starts the application, for previews. Detected for Node.",
        shape: Step(|c, v| c.golden.start = Some(v)),
        shown: |c| c.golden.start.clone(),
    },
    Key {
        path: "golden.port",
        about: "The port that the application listens on. It is also given in PORT. By default, 3000.",
        shape: Whole(1..=65_535, |c, v| c.golden.port = v.try_into().ok()),
        shown: |c| c.golden.port.map(|port| port.to_string()),
    },
    Key {
        path: "golden.env",
        about: "Environment variables for every command. Agents can read them: no secrets.",
        shape: Variables,
        shown: |c| {
            let lines = c.golden.env.iter().map(|(name, value)| format!("{name}={value}"));
            Some(lines.collect::<Vec<_>>().join("\n"))
        },
    },
    section("golden.deploy", "When the golden is brought up to date."),
    Key {
        path: "golden.deploy.auto",
        about: "Whether a push to the branch brings the golden up to date.",
        shape: Flag(|c, v| c.golden.deploy.auto = v),
        shown: |c| Some(c.golden.deploy.auto.to_string()),
    },
    section("test", "How a fix is proven."),
    Key {
        path: "test.command",
        about: "The command that runs the whole suite. Detected by default.",
        shape: Text(values::command, |c, v| c.test.command = Some(v)),
        shown: |c| c.test.command.clone(),
    },
    Key {
        path: "test.junit",
        about: "A JUnit XML file that the command writes, relative to the repository's root.",
        shape: Text(values::file_in_repository, |c, v| c.test.junit = Some(v)),
        shown: |c| c.test.junit.clone(),
    },
    Key {
        path: "test.timeout",
        about: "The time for one test run, such as 90s or 1h 30m, or a number of seconds.",
        shape: Time(|c, v| c.test.timeout_seconds = v),
        shown: |c| Some(values::time(c.test.timeout_seconds)),
    },
    Key {
        path: "test.protected",
        about: "Globs, from the repository's root, of further files that no agent may change.",
        shape: Globs(|c, v| c.test.protected.push(v)),
        shown: |c| Some(c.test.protected.join("\n")),
    },
    section("triage", "How issues are judged."),
    Key {
        path: "triage.auto",
        about: "Whether the model triages each new issue.",
        shape: Flag(|c, v| c.triage.auto = v),
        shown: |c| Some(c.triage.auto.to_string()),
    },
    Key {
        path: "triage.min_confidence",
        about: "Below this confidence, a verdict proposes nothing and starts no fix.",
        shape: Fraction(|c, v| c.triage.min_confidence = v),
        shown: |c| Some(c.triage.min_confidence.to_string()),
    },
    section("actions", "Who works on a fix, and how."),
    Key {
        path: "actions.agent",
        about: "The id of a coding agent, or a list of those that race.",
        shape: Agents(|c, v| c.actions.agent = v.into()),
        shown: |c| Some(c.actions.agent.to_string()),
    },
    Key {
        path: "actions.strategy",
        about: "A search among several attempts, or a single one.",
        shape: Choice(
            || FixStrategy::ALL.iter().map(|it| it.as_str()).collect(),
            |c, text| values::choice(text).map(|v| c.actions.strategy = v),
        ),
        shown: |c| Some(c.actions.strategy.to_string()),
    },
    Key {
        path: "actions.width",
        about: "The most attempts at once in a run.",
        shape: Whole(1..=64, |c, v| c.actions.width = v),
        shown: |c| Some(c.actions.width.to_string()),
    },
    Key {
        path: "actions.max_attempts",
        about: "The most attempts in a run.",
        shape: Whole(1..=1000, |c, v| c.actions.max_attempts = v),
        shown: |c| Some(c.actions.max_attempts.to_string()),
    },
    Key {
        path: "actions.trigger_label",
        about: "The label that starts a run on GitHub.",
        shape: Text(values::name, |c, v| c.actions.trigger_label = v),
        shown: |c| Some(c.actions.trigger_label.clone()),
    },
    Key {
        path: "actions.max_open_prs",
        about: "With this many of forq's pull requests open on GitHub, further fixes are held.",
        shape: Whole(0..=10_000, |c, v| c.actions.max_open_prs = v),
        shown: |c| Some(c.actions.max_open_prs.to_string()),
    },
    section("funding", "Who pays for the model, and how much."),
    Key {
        path: "funding.mode",
        about: "Whose key pays: the operator's, or that of whoever asks.",
        shape: Choice(
            || FundingMode::ALL.iter().map(|it| it.as_str()).collect(),
            |c, text| values::choice(text).map(|v| c.funding.mode = v),
        ),
        shown: |c| Some(c.funding.mode.to_string()),
    },
    Key {
        path: "funding.run_usd",
        about: "The budget of a run, in US dollars.",
        shape: Dollars(|c, v| c.funding.run_usd = v),
        shown: |c| Some(usd(c.funding.run_usd)),
    },
    Key {
        path: "funding.day_usd",
        about: "The repository's budget for a day, in US dollars.",
        shape: Dollars(|c, v| c.funding.day_usd = v),
        shown: |c| Some(usd(c.funding.day_usd)),
    },
];

const fn section(path: &'static str, about: &'static str) -> Key {
    Key { path, about, shape: Section, shown: |_| None }
}

impl Key {
    pub fn name(&self) -> &'static str {
        split(self.path).1
    }

    /// Takes one scalar. Sections and variables have none of their own.
    pub fn set(&self, config: &mut ForqConfig, text: &str) -> Checked<()> {
        match &self.shape {
            Flag(set) => set(config, values::flag(text)?),
            Whole(range, set) => set(config, values::number(text, range)?),
            Fraction(set) => set(config, values::number(text, &FRACTION)?),
            Dollars(set) => set(config, values::number(text.trim_start_matches('$'), &DOLLARS)?),
            Time(set) => set(config, values::seconds(text)?),
            Step(set) => set(config, values::step(text)),
            Text(check, set) => set(config, check(text)?),
            Choice(_, set) => set(config, text)?,
            Globs(set) => set(config, values::glob(text)?),
            Agents(set) => set(config, values::agents(text)?),
            Section | Variables => return Err("`key: value` lines".to_owned()),
        }
        Ok(())
    }
}

/// A key's section, which is empty at the top, and its own name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('.').unwrap_or(("", path))
}

/// What the snake, kebab and camel spellings of a name have in common.
pub(crate) fn folded(name: &str) -> String {
    name.replace(['_', '-'], "").to_ascii_lowercase()
}

pub(crate) fn within(section: &str) -> impl Iterator<Item = &'static Key> {
    KEYS.iter().filter(move |key| split(key.path).0 == section)
}

pub(crate) fn find(section: &str, name: &str) -> Option<&'static Key> {
    within(section).find(|key| folded(key.name()) == folded(name))
}

/// Advice for a name that `section` does not have.
pub(crate) fn advice(section: &str, name: &str) -> String {
    if let Some(key) =
        KEYS.iter().find(|key| name.contains('.') && folded(key.path) == folded(name))
    {
        let (home, known) = split(key.path);
        return format!("Did you mean `{known}`, which goes under `{home}`?");
    }
    let name = folded(split(name).1);
    let closest = KEYS
        .iter()
        .map(|key| {
            let distance = strsim::osa_distance(&name, &folded(key.name()));
            (distance, (split(key.path).0 != section, key.path.matches('.').count()), key.path)
        })
        .filter(|(distance, ..)| *distance <= 2)
        .min();
    match closest.map(|(.., path)| split(path)) {
        Some((home, known)) if home == section => format!("Did you mean `{known}`?"),
        Some(("", known)) => format!("Did you mean `{known}`, which is not indented?"),
        Some((home, known)) => format!("Did you mean `{known}`, which goes under `{home}`?"),
        None => {
            let known: Vec<_> = within(section).map(Key::name).collect();
            format!("The keys here are: {}.", known.join(", "))
        }
    }
}
