//! Tells of the keys.

use leptos::prelude::*;

use super::command_key;
use super::places::PLACES;

const ANYWHERE: &[(&str, &str)] =
    &[("/", "Search"), ("Esc", "Leave a field or panel"), ("?", "These shortcuts")];

const LISTS: &[(&str, &str)] = &[
    ("j k", "Next, previous row"),
    ("Enter", "Open the row"),
    ("x", "Select the row"),
    ("Shift x", "Extend the selection"),
    ("a", "Approve a held fix"),
];

const QUEUE: &[(&str, &str)] = &[
    ("f", "Fix"),
    ("t", "Triage"),
    ("c", "Comment"),
    ("l", "Label"),
    ("e", "Close"),
    ("u", "Undo"),
    ("n", "New issue"),
    ("b", "Burn down the selection"),
];

const TRIAGE: &[(&str, &str)] = &[
    ("t", "Triage the new issues"),
    ("a", "Approve"),
    ("d", "Dismiss"),
    ("Shift a", "Approve the selection"),
    ("Shift d", "Dismiss the selection"),
    ("u", "Undo"),
];

const TREE: &[(&str, &str)] =
    &[("j k", "Next, previous node"), ("h l", "Parent, child"), ("p", "Replay or pause")];

/// A key cap for each word of `pressed`.
pub fn keys(pressed: &str) -> AnyView {
    let caps = pressed.split_whitespace().map(|key| view! { <kbd>{key.to_owned()}</kbd> });
    view! { <span class="keys">{caps.collect_view()}</span> }.into_any()
}

fn shortcut(pressed: &str, effect: &'static str) -> AnyView {
    view! { <div><dt>{effect}</dt> <dd>{keys(pressed)}</dd></div> }.into_any()
}

fn chords(prefix: &str) -> Vec<AnyView> {
    PLACES
        .iter()
        .filter_map(|it| Some(shortcut(&format!("{prefix}{}", it.key?), it.name)))
        .collect()
}

pub fn shortcuts() -> AnyView {
    let listed = |list: &[(&str, &'static str)]| -> Vec<_> {
        list.iter().map(|(pressed, effect)| shortcut(pressed, effect)).collect()
    };
    let mut anywhere = listed(ANYWHERE);
    anywhere.insert(0, shortcut(&format!("{} K", command_key()), "Command palette"));
    let groups = [
        ("Anywhere", anywhere),
        ("Lists", listed(LISTS)),
        ("Go to", chords("g ")),
        ("Triage", listed(TRIAGE)),
        ("Queue", listed(QUEUE)),
        ("Fork tree", listed(TREE)),
    ];
    let group = |(title, rows)| view! { <section><h3>{title}</h3> <dl>{rows}</dl></section> };
    view! { <div class="shortcuts" tabindex="0">{groups.map(group)}</div> }.into_any()
}

/// What may follow `g`.
pub fn chord_hint() -> AnyView {
    view! { <dl class="chord-hint" aria-hidden="true">{chords("")}</dl> }.into_any()
}
