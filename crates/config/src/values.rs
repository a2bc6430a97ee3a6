//! Checks on single values. An error is what was expected, to follow the word "Give".

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Component, Path};
use std::str::FromStr;
use std::time::Duration;

use forq_shared::{AgentId, MAX_RACING_AGENTS, UnknownVariant};

pub(crate) type Checked<T> = Result<T, String>;

pub(crate) const TIMEOUT_SECONDS: RangeInclusive<u64> = 1..=24 * 60 * 60;

fn checked(text: &str, valid: bool, expected: &str) -> Checked<String> {
    if valid { Ok(text.to_owned()) } else { Err(expected.to_owned()) }
}

pub(crate) fn flag(text: &str) -> Checked<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err("true or false".to_owned()),
    }
}

/// A command that can be switched off, which leaves it empty.
pub(crate) fn step(text: &str) -> String {
    if flag(text) == Ok(false) { String::new() } else { text.trim().to_owned() }
}

pub(crate) fn command(text: &str) -> Checked<String> {
    checked(text.trim(), !text.trim().is_empty(), "a shell command, or remove the key")
}

pub(crate) fn name(text: &str) -> Checked<String> {
    checked(
        text.trim(),
        !text.trim().is_empty() && !text.contains(char::is_control),
        "a name on one line",
    )
}

pub(crate) fn agents(text: &str) -> Checked<String> {
    let count = AgentId::from(text.trim()).racers().count();
    let expected = format!("1 to {MAX_RACING_AGENTS} agents");
    name(&checked(text, (1..=MAX_RACING_AGENTS).contains(&count), &expected)?)
}

pub(crate) fn branch(text: &str) -> Checked<String> {
    let forbidden = |c: char| c.is_control() || " ~^:?*[\\".contains(c);
    let bad_part = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(".lock");
    let invalid = text.starts_with('-')
        || text.contains(forbidden)
        || text.contains("..")
        || text.contains("@{")
        || text.split('/').any(bad_part);
    checked(text, !invalid, "the name of a git branch")
}

pub(crate) fn number<T: FromStr + PartialOrd + Display>(
    text: &str,
    range: &RangeInclusive<T>,
) -> Checked<T> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("a number from {} to {}", range.start(), range.end()))
}

pub(crate) fn seconds(text: &str) -> Checked<u64> {
    let duration = || humantime::parse_duration(&text.trim().to_ascii_lowercase()).ok();
    let seconds = text.trim().parse().ok().or_else(|| Some(duration()?.as_secs()));
    seconds
        .filter(|seconds| TIMEOUT_SECONDS.contains(seconds))
        .ok_or_else(|| "a time from 1s to 24h, such as `90s` or `10m`".to_owned())
}

pub(crate) fn time(seconds: u64) -> String {
    humantime::format_duration(Duration::from_secs(seconds)).to_string()
}

pub(crate) fn choice<T: FromStr<Err = UnknownVariant>>(text: &str) -> Checked<T> {
    let spelling = text.trim().to_ascii_lowercase().replace('_', "-");
    spelling
        .parse()
        .map_err(|error: UnknownVariant| format!("one of: {}", error.expected.join(", ")))
}

pub(crate) fn file_in_repository(text: &str) -> Checked<String> {
    let path = Path::new(text);
    let inside =
        path.components().all(|part| matches!(part, Component::CurDir | Component::Normal(_)));
    let in_git = path.components().any(|part| part.as_os_str() == ".git");
    let valid = inside && !in_git && path.file_name().is_some() && !text.ends_with('/');
    checked(
        text.trim_start_matches("./"),
        valid,
        "the path of a file inside the repository, relative to its root",
    )
}

pub(crate) fn glob(text: &str) -> Checked<String> {
    if text.contains(", ") && !text.contains('{') {
        return Err("a list, with one glob for each item".to_owned());
    }
    // Paths are matched without a leading `/` or `./`, so such a glob would silently protect nothing.
    let glob = text.trim().trim_start_matches("./").trim_start_matches('/');
    let glob = if glob.ends_with('/') { format!("{glob}**") } else { glob.to_owned() };
    match globset::Glob::new(&glob) {
        Ok(_) => checked(&glob, !glob.is_empty(), "a glob such as `e2e/**`"),
        Err(error) => Err(format!("a valid glob ({})", error.kind())),
    }
}

pub(crate) fn variable_name(text: &str) -> Checked<String> {
    let valid = text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    checked(
        text,
        valid,
        "a variable name of letters, digits and `_` that does not start with a digit",
    )
}
