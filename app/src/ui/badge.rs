use forq_shared::{Label, Outcome, RunStatus, is_held_fix};
use leptos::prelude::*;

use crate::text::visible;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Neutral,
    Accent,
    Success,
    Warning,
    Error,
    Info,
}

impl Tone {
    /// The value of `data-tone`, which sets the CSS variables `--tone` and `--tone-muted`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Neutral => "neutral",
            Self::Accent => "accent",
            Self::Success => "success",
            Self::Warning => "warning",
            Self::Error => "error",
            Self::Info => "info",
        }
    }
}

#[component]
pub fn Badge(#[prop(optional)] variant: Tone, children: Children) -> impl IntoView {
    view! { <span class="badge" data-tone=variant.name()>{children()}</span> }
}

/// A label's colour is only a dot, since its text could be unreadable in that colour.
/// `href` gives the page that a label's name leads to.
#[component]
pub fn Labels(labels: Vec<Label>, href: impl Fn(&str) -> String + 'static) -> impl IntoView {
    let badge = |label: Label| {
        let dot = label.color.as_deref().and_then(hex_colour).map(|fill| {
            view! {
                <svg class="dot" viewBox="0 0 2 2" aria-hidden="true">
                    <circle cx="1" cy="1" r="1" fill=fill />
                </svg>
            }
        });
        view! {
            <a class="badge" data-tone=Tone::Neutral.name() href=href(&label.name)>
                {dot}
                <span class="truncate">{visible(&label.name)}</span>
            </a>
        }
    };
    labels.into_iter().map(badge).collect_view()
}

fn hex_colour(colour: &str) -> Option<String> {
    let digits = colour.trim_start_matches('#');
    (digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .then(|| format!("#{digits}"))
}

pub const fn status_label(status: RunStatus, outcome: Option<Outcome>) -> &'static str {
    match status {
        RunStatus::Queued => "Queued",
        RunStatus::Triaging => "Triaging",
        RunStatus::Provisioning => "Provisioning",
        RunStatus::Implementing => "Implementing",
        RunStatus::Testing => "Testing",
        // In a local repository the pull request is a branch, so the labels name what both share.
        RunStatus::PrOpened => match outcome {
            Some(Outcome::Proven) => "Verified",
            Some(_) => "Unproven draft",
            None => "Published",
        },
        _ if is_held_fix(status, outcome) => "Verified, waits for you",
        RunStatus::NeedsHuman if matches!(outcome, Some(Outcome::OverBudget)) => "Over budget",
        RunStatus::NeedsHuman => "Needs you",
        RunStatus::Completed => match outcome {
            Some(Outcome::Reproduced) => "Reproduced",
            Some(Outcome::Covered) => "Has a fix elsewhere",
            _ => "Completed",
        },
        RunStatus::Aborted => "Aborted",
        RunStatus::Failed => "Failed",
    }
}

/// The value of `data-status`, which sets the same variables as a tone.
pub const fn status_tone(status: RunStatus, outcome: Option<Outcome>) -> &'static str {
    match (status, outcome) {
        (RunStatus::PrOpened, Some(Outcome::Unproven)) => "draft",
        _ => status.as_str(),
    }
}

/// `is_held` is for a queued run that cannot start until work goes on.
#[component]
pub fn StatusPill(
    status: RunStatus,
    outcome: Option<Outcome>,
    #[prop(optional)] is_held: bool,
    #[prop(optional)] is_continued: bool,
) -> impl IntoView {
    // Hundreds may be queued, and only what works is worth an animation.
    let is_working = !status.is_terminal() && status != RunStatus::Queued;
    let label = match () {
        () if is_held => "Queued, held",
        () if is_continued && is_held_fix(status, outcome) => "Verified, was held",
        () => status_label(status, outcome),
    };
    view! {
        <span class="status-pill" class:live=is_working class:held=is_held data-status=status_tone(status, outcome)>
            {label}
        </span>
    }
}
