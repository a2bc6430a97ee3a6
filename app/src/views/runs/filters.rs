//! Which runs are listed. All of it lives in the URL.

use forq_shared::{ActionKind, ListRunsQuery, Repo, RunStatus};
use leptos::ev::Event;
use leptos::prelude::*;
use leptos::web_sys::Element;
use leptos_router::hooks::use_navigate;

use crate::text::visible;
use crate::ui::{Button, Chip, Hidden, Select, Size, Tab, Tabs, status_label};
use crate::{paths, run_list};

pub fn filters(query: &ListRunsQuery, repos: &[Repo]) -> impl IntoView + use<> {
    let query = ListRunsQuery { cursor: None, ..query.clone() };
    let needs_you = paths::needing_you(query.clone());
    let is_inbox = run_list::is_inbox(&query);
    let all = ListRunsQuery { action: None, status: None, unanswered: None, ..query.clone() };
    let triage = ListRunsQuery { action: Some(ActionKind::Triage), ..all.clone() };
    let is_triage = query.action == triage.action;
    let tab =
        |label, query, selected| Tab { label, href: paths::runs(query), count: None, selected };
    let tabs = vec![
        tab("Fixes", &all, !is_inbox && !is_triage),
        tab("Needs you", &needs_you, is_inbox),
        tab("Triage", &triage, is_triage),
    ];

    let any = |text: &str| std::iter::once((String::new(), text.to_owned()));
    let repos = any("All repositories")
        .chain(repos.iter().map(|repo| (repo.id.to_string(), visible(&repo.name))))
        .collect();
    let status = |status: &RunStatus| (status.to_string(), status_label(*status, None).to_owned());
    let statuses = any("Any status").chain(RunStatus::ALL.iter().map(status)).collect();
    let repo = query.repo_id.as_ref().map(ToString::to_string).unwrap_or_default();
    let value = query.status.map_or("", RunStatus::as_str);
    let by_status = if is_inbox {
        view! { <Hidden name="status" value /> <Hidden name="unanswered" value=true /> }.into_any()
    } else {
        view! { <Select label="Status" name="status" options=statuses value /> }.into_any()
    };
    let batch = query.batch_id.clone().map(|value| {
        let without = paths::runs(&ListRunsQuery { batch_id: None, ..query.clone() });
        view! { <Hidden name="batch" value /> <Chip text="One batch" without /> }
    });

    let navigate = use_navigate();
    let on_change = move |event: Event| {
        let (value, mut query) = (event_target_value(&event), query.clone());
        match event_target::<Element>(&event).get_attribute("name").as_deref() {
            Some("repo") => query.repo_id = (!value.is_empty()).then(|| value.into()),
            _ => query.status = value.parse().ok(),
        }
        navigate(&paths::runs(&query), Default::default());
    };
    view! {
        <div class="filter-bar">
            <Tabs label="Which runs" tabs />
            <form class="filters" action=paths::RUNS on:change=on_change>
                {batch}
                {is_triage.then(|| view! { <Hidden name="action" value=ActionKind::Triage.as_str() /> })}
                <Select label="Repository" name="repo" options=repos value=repo />
                {by_status}
                <span class="unhydrated"><Button size=Size::Sm>"Apply"</Button></span>
            </form>
        </div>
    }
}
