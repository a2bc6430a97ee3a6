//! A golden's state and facts.

use chrono::{TimeDelta, Utc};
use forq_shared::{Golden, GoldenStatus, Preview, Run, Timestamp, megabytes, short_sha};
use leptos::prelude::*;

use super::{GoldenBadge, contents, controls, tone};
use crate::paths::{self, RepoPage};
use crate::text::{terminal_text, visible};
use crate::ui::{Age, Drawn, Notice, Section, Tone};

pub fn draw(
    golden: &Golden,
    latest: Option<Run>,
    (previews, branches): (Vec<Preview>, Vec<String>),
    may_write: bool,
) -> Drawn {
    let facts = facts(golden);
    Drawn::of(view! {
        <div class="sheet with-aside">
            <div class="sheet-column">
                {controls::default_button(&controls::Order::Preview)}
                {state(golden)}
                {controls::buttons(latest, may_write)}
                {controls::previews(previews, branches, may_write)}
                {contents::commands(golden)}
                {contents::baseline(golden)}
                {contents::hosts(golden)}
            </div>
            <div class="sheet-column sheet-aside">
                <Section title="Golden"><dl class="figures">{facts}</dl></Section>
                <p class="weak">
                    "A golden is this repository at one commit, installed and built. Every agent and "
                    "every test run works in a fork of it."
                </p>
            </div>
        </div>
    })
}

fn state(golden: &Golden) -> AnyView {
    let (title, next) = match (golden.status, golden.is_outdated) {
        (GoldenStatus::NotConfigured, _) => {
            ("Not built yet", "The next run builds it, and later runs reuse it.")
        }
        (GoldenStatus::Syncing, _) => {
            ("Syncing", "Runs in flight keep theirs, and new ones wait for this.")
        }
        (GoldenStatus::Error, _) if golden.healthy_sha.is_some() => {
            ("The sync failed", "Unless the commands have changed, runs use the last healthy one.")
        }
        (GoldenStatus::Provisioning, _) => {
            ("Building", "Runs wait for it. The log of the one that builds it has the output.")
        }
        (GoldenStatus::Ready, false) => ("Ready", "Runs start from it at once."),
        (GoldenStatus::Ready, true) => (
            "Ready, but behind",
            "The branch or its commands have changed, so the next run builds a new one.",
        ),
        (GoldenStatus::Error, false) => ("The build failed", "The next run tries again."),
        (GoldenStatus::Error, true) => (
            "The build failed",
            "The branch or its commands have changed since. The next run tries those.",
        ),
    };
    let is_failed = golden.status == GoldenStatus::Error;
    let settings = paths::repo(&golden.repo_id, RepoPage::Settings);
    let error = golden.error.as_deref().map(terminal_text).map(|error| {
        view! {
            <Notice tone=Tone::Error>
                {(!is_failed).then(|| view! { <strong>"No run can start"</strong> })}
                {error} "\n" <a href=settings>"See the settings"</a>
            </Notice>
        }
    });
    view! {
        <div class="stack">
            <div class="golden-state" data-tone=tone(golden.status).name()>
                <h2 class:live=golden.status == GoldenStatus::Provisioning>{title}</h2>
                <p>{next}</p>
            </div>
            {error}
        </div>
    }
    .into_any()
}

/// The terms and values of a `dl`.
pub fn facts(golden: &Golden) -> AnyView {
    let status = golden.status;
    let commit = golden.last_synced_sha.as_deref().map(short_sha);
    let text = |value: &str| visible(value).into_any();
    let facts = [
        ("Status", Some(view! { <GoldenBadge status /> }.into_any())),
        ("Branch", golden.config.branch.as_deref().map(text)),
        ("Commit", commit.map(text)),
        ("Last healthy", golden.healthy_sha.as_deref().map(short_sha).map(text)),
        ("Generation", (golden.generation > 0).then(|| text(&golden.generation.to_string()))),
        ("Disk", (golden.disk_bytes > 0).then(|| text(&megabytes(golden.disk_bytes)))),
        ("Built", golden.last_synced_at.map(ago)),
        ("Last used", golden.last_used_at.map(ago)),
    ];
    let fact = |(name, value): (&'static str, Option<AnyView>)| {
        Some(view! { <dt>{name}</dt> <dd>{value?}</dd> })
    };
    facts.into_iter().filter_map(fact).collect_view().into_any()
}

/// `just now`, `5m ago`.
pub fn ago(since: Timestamp) -> AnyView {
    let is_now = Utc::now() - since < TimeDelta::minutes(1);
    view! { {is_now.then_some("just ")} <Age since /> {(!is_now).then_some(" ago")} }.into_any()
}
