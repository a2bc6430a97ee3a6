//! What can be done with a golden, and its previews.

use forq_shared::{Preview, PreviewId, PreviewStatus, PutGoldenRequest, Run, short_sha};
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use serde::{Deserialize, Serialize};

use crate::api::StartAside;
use crate::paths;
use crate::text::{terminal_text, visible};
use crate::ui::{
    Badge, Button, CodeBlock, Hidden, LinkButton, Notice, Section, Size, StatusPill, Tone, Variant,
};

/// A button's value.
#[derive(Serialize, Deserialize)]
pub enum Order {
    Sync {
        rebuild: bool,
    },
    SetUp,
    Store(Box<PutGoldenRequest>),
    /// Of the branch in the form's field.
    Preview,
    Stop(PreviewId),
    Sweep,
    CheckPulls,
    /// Within the budget in the form's field.
    Backtest,
}

impl Order {
    pub fn button(&self, name: &'static str) -> AnyView {
        let value = serde_json::to_string(self).unwrap_or_default();
        view! { <Button size=Size::Sm attr:name="order" attr:value=value>{name}</Button> }
            .into_any()
    }
}

/// `latest` is its last sync or set-up.
pub fn buttons(latest: Option<Run>, may_write: bool) -> AnyView {
    let all = may_write.then(|| {
        [
            Order::Sync { rebuild: false }.button("Sync now"),
            Order::Sync { rebuild: true }.button("Rebuild"),
            Order::SetUp.button("Work out the settings"),
        ]
    });
    let run = latest.as_ref().map(last_run);
    // What detection found holds without being stored.
    let found =
        latest.and_then(|run| run.result).filter(|it| it.agent.is_some()).and_then(|it| it.setup);
    let offer = found.map(|setup| {
        view! {
            <p>"An agent found these settings, and forq has built with them. Commit them as forq.yml, or store them here."</p>
            <CodeBlock code=setup.yaml />
            <div>{may_write.then(|| Order::Store(Box::new(setup.settings)).button("Store these settings"))}</div>
        }
    });
    view! { <div class="golden-controls">{all} {run}</div> {offer} }.into_any()
}

/// `branches` are suggested for a new one.
pub fn previews(previews: Vec<Preview>, branches: Vec<String>, may_write: bool) -> AnyView {
    let row = |preview: Preview| {
        let variant = match preview.status {
            PreviewStatus::Running => Tone::Success,
            PreviewStatus::Building => Tone::Accent,
            PreviewStatus::Failed => Tone::Error,
            PreviewStatus::Asleep | PreviewStatus::Stopped => Tone::Neutral,
        };
        let commit = preview.commit.as_deref().map(|commit| short_sha(commit).to_owned());
        let error = preview
            .error
            .as_deref()
            .map(terminal_text)
            .map(|error| view! { <li><Notice tone=Tone::Error>{error}</Notice></li> });
        let open =
            commit.is_some().then(|| links(&preview.id, preview.url.clone(), Variant::Secondary));
        view! {
            <li class="golden-controls">
                <a class="truncate" href=paths::run(&preview.run_id)>{visible(&preview.subject())}</a>
                <span class="weak">{commit}</span>
                <Badge variant>{preview.status.as_str()}</Badge>
                {preview.public.then(|| view! { <Badge variant=Tone::Warning>"public"</Badge> })}
                {open}
                {may_write.then(|| Order::Stop(preview.id).button("Stop"))}
            </li>
            {error}
        }
    };
    let rows = previews.into_iter().map(row).collect_view();
    let start = may_write.then(|| {
        let only = branches.first().filter(|_| branches.len() == 1).cloned();
        let options = branches.into_iter().map(|branch| view! { <option value=branch></option> }).collect_view();
        view! {
            <div class="golden-controls">
                <label class="field"><input name="branch" aria-label="Branch" placeholder="A branch" autocomplete="off" list="branches" value=only /></label>
                <datalist id="branches">{options}</datalist>
                <label class="golden-controls"><input type="checkbox" name="public" value="true" /> "Public"</label>
                {Order::Preview.button("Preview")}
            </div>
        }
    });
    view! {
        <Section title="Previews">
            <div class="stack">
                <p class="weak">"A preview runs a branch or a pull request in a fork, for those who can read the repository."</p>
                <ul class="stack">{rows}</ul>
                {start}
            </div>
        </Section>
    }
    .into_any()
}

/// Enter in the field presses a form's first button.
pub fn default_button(order: &Order) -> AnyView {
    let value = serde_json::to_string(order).unwrap_or_default();
    view! { <button name="order" value=value hidden></button> }.into_any()
}

pub fn links(id: &PreviewId, href: String, variant: Variant) -> AnyView {
    let compare = format!("/previews/{id}/compare");
    view! {
        <LinkButton href variant size=Size::Sm attr:target="_blank" attr:rel="external noreferrer">"Open the preview"</LinkButton>
        <LinkButton href=compare size=Size::Sm attr:rel="external">"Before and after"</LinkButton>
    }
    .into_any()
}

/// For a proven fix to a web application.
pub fn offer_preview(run: &Run) -> AnyView {
    let (repo, number) = (run.repo_id.clone(), run.target.number);
    view! {
        <Section title="Before and after">
            <form class="golden-controls" method="post" action=StartAside::PATH>
                <Hidden name="repo" value=repo />
                <Hidden name="issue" value=number />
                <Button size=Size::Sm attr:name="preview" attr:value="true">"Preview this fix"</Button>
                <span class="weak">"It runs the application with the fix and without it."</span>
            </form>
        </Section>
    }
    .into_any()
}

pub fn last_run(run: &Run) -> AnyView {
    let (href, name, status) = (paths::run(&run.id), format!("Last {}: ", run.action), run.status);
    view! { <a class="run-link" href=href>{name} <StatusPill status outcome=None /></a> }.into_any()
}
