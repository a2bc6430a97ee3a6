//! How a golden is made, and what making it showed.

use forq_shared::Golden;
use leptos::prelude::*;

use crate::format;
use crate::paths::{self, RepoPage};
use crate::text::{terminal_text, visible};
use crate::ui::{CodeBlock, Section, Tone};

/// Without a test command, the configuration could not be worked out.
pub fn commands(golden: &Golden) -> Option<AnyView> {
    golden.test_command.as_ref()?;
    let step = |(name, command): (&'static str, &Option<String>)| {
        let command = match command {
            Some(command) => view! { <code class="command">{visible(command)}</code> }.into_any(),
            None => view! { <span class="weak">"none"</span> }.into_any(),
        };
        view! { <div><dt>{name}</dt> <dd>{command}</dd></div> }
    };
    let steps = [
        ("Install", &golden.config.install),
        ("Build", &golden.config.build),
        ("Test", &golden.test_command),
        ("Start", &golden.config.start),
    ];
    let steps = steps.into_iter().map(step).collect_view();
    let href = paths::repo(&golden.repo_id, RepoPage::Settings);
    let section = view! {
        <Section title="Commands" aside=move || view! { <a class="more" href=href.clone()>"Where they come from"</a> }>
            <dl class="card entries">{steps}</dl>
        </Section>
    };
    Some(section.into_any())
}

pub fn baseline(golden: &Golden) -> Option<AnyView> {
    let (baseline, summary) = golden.baseline.as_ref().zip(golden.baseline_summary())?;
    let tone = if baseline.passed() { Tone::Success } else { Tone::Warning };
    let failed = baseline.counts.map_or(0, |counts| counts.failed as usize);
    let unlisted = failed.saturating_sub(golden.failing_tests.len());
    let names: Vec<_> =
        golden.failing_tests.iter().map(|test| view! { <li>{visible(test)}</li> }).collect();
    let failing = (!names.is_empty()).then(|| {
        view! {
            <div>
                <dt>"Failing"</dt>
                <dd>
                    <ul>{names} {(unlisted > 0).then(|| view! { <li class="weak">{format!("and {unlisted} more")}</li> })}</ul>
                    <p class="weak">"These fail before any patch, so a fix is not held to them."</p>
                </dd>
            </div>
        }
    });
    let (took, code) = (format::duration(baseline.duration_ms), terminal_text(&baseline.output));
    let section = view! {
        <Section title="Baseline" aside=|| view! { <span class="weak">"The suite, before any patch"</span> }>
            <div class="card">
                <dl class="entries">
                    <div><dt>"Result"</dt> <dd class="toned" data-tone=tone.name()>{summary}</dd></div>
                    <div><dt>"Took"</dt> <dd>{took}</dd></div>
                    {failing}
                </dl>
                <details class="fold"><summary>"The end of its output"</summary> <CodeBlock code /></details>
            </div>
        </Section>
    };
    Some(section.into_any())
}

pub fn hosts(golden: &Golden) -> Option<AnyView> {
    golden.last_synced_at?;
    let hosts: Vec<_> =
        golden.hosts.iter().map(|host| view! { <li>{visible(host)}</li> }).collect();
    let reached = if hosts.is_empty() {
        view! { <p class="card vacant">"Its install and build reached no host."</p> }.into_any()
    } else {
        view! {
            <ul class="card hosts">{hosts}</ul>
            <p class="footnote">"When a patch changes a manifest, its install may reach these too."</p>
        }
        .into_any()
    };
    Some(view! { <Section title="Hosts reached">{reached}</Section> }.into_any())
}
