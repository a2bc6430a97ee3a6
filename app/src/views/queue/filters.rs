//! The tabs, the search and the menus. With no script they are a form that loads the page.

use std::time::Duration;

use forq_shared::IssueSort;
use leptos::ev::{Event, SubmitEvent};
use leptos::html::Input;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;
use web_sys::Element;

use super::Queue;
use crate::api::QueueSummary;
use crate::paths;
use crate::queue_query::{QueueFilter, QueueQuery, Show};
use crate::text::visible;
use crate::ui::{Button, Glyph, Hidden, Icon, Select, Size, Tab, Tabs};

const TYPING_PAUSE: Duration = Duration::from_millis(150);

#[component]
pub fn Filters(
    queue: Queue,
    summary: RwSignal<QueueSummary>,
    labels: Memo<Vec<String>>,
) -> impl IntoView {
    let counts = Memo::new(move |_| summary.read().history.now);
    let tabs = move || {
        let tab = |label, pulls, count| {
            let href =
                queue.path_where(|filter| (filter.pulls, filter.show) = (pulls, Show::default()));
            Tab { label, href, count: Some(count), selected: pulls == queue.filter.read().pulls }
        };
        let tabs = vec![
            tab("Issues", false, counts.get().to_do()),
            tab("Pull requests", true, counts.get().open_pulls),
        ];
        view! { <Tabs label="Kind" tabs /> }
    };

    let (navigate, sent) = (use_navigate(), StoredValue::new(None));
    let set = Callback::new(move |(name, value): (String, String)| {
        // Going back leaves a search at once, not letter by letter.
        let replace = name == "q" && queue.filter.read_untracked().search.is_some();
        let mut query = QueueQuery { cursor: None, ..queue.query.get_untracked() };
        query.filter.set(&name, &value);
        sent.set_value(Some(query.filter.search.clone().unwrap_or_default()));
        navigate(
            &query.path(&queue.repo.read_untracked()),
            NavigateOptions { replace, ..Default::default() },
        );
    });
    let search = NodeRef::<Input>::new();
    let typed = move || Some(search.try_get_untracked()??.value());
    let search_now =
        move || typed().and_then(|words| set.try_run(("q".to_owned(), words))).unwrap_or_default();
    let on_input = move |event: Event| {
        let (name, value) =
            (event_target::<Element>(&event).get_attribute("name"), event_target_value(&event));
        match name {
            Some(name) if name != "q" => set.run((name, value)),
            _ => set_timeout(
                move || {
                    if typed() == Some(value) {
                        search_now()
                    }
                },
                TYPING_PAUSE,
            ),
        }
    };
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        search_now();
    };
    // The field may be ahead of the words that it sent, but it follows any others, as after Back.
    let words = Memo::new(move |_| queue.filter.read().search.clone().unwrap_or_default());
    let follow_url = move |words: &String, _: Option<&String>, _| {
        let is_own = sent.write_value().take().as_ref() == Some(words);
        search.get_untracked().filter(|_| !is_own).inspect(|field| field.set_value(words));
    };
    Effect::watch(move || words.get(), follow_url, false);

    view! {
        <div class="filter-bar">
            {tabs}
            <form class="filters" role="search" action=paths::queue(&queue.repo.read_untracked()) on:input=on_input on:submit=on_submit>
                <label class="search">
                    <Icon glyph=Glyph::Search />
                    <input type="search" name="q" aria-label="Search" placeholder="Search" autocomplete="off" value=words.get_untracked() node_ref=search />
                    <kbd class="hydrated" aria-hidden="true">"/"</kbd>
                </label>
                {move || menus(queue.filter.get(), &labels.read())}
                <span class="unhydrated"><Button size=Size::Sm>"Apply"</Button></span>
            </form>
        </div>
    }
}

fn menus(filter: QueueFilter, known: &[String]) -> impl IntoView + use<> {
    let option = |(value, text): (&str, &str)| (value.to_owned(), visible(text));
    let shows = match filter.pulls {
        true => vec![option((Show::ToDo.names().0, "Open")), option(Show::Closed.names())],
        false => Show::ALL.map(Show::names).map(option).into(),
    };
    let label = filter.label.unwrap_or_default();
    let unknown = Some(&label).filter(|label| !label.is_empty() && !known.contains(label));
    let labels = [("", "Any label")]
        .into_iter()
        .chain(unknown.into_iter().chain(known).map(|name| (name.as_str(), name.as_str())));
    let labels = labels.map(option).collect();
    let sorts = IssueSort::ALL
        .iter()
        .filter(|sort| **sort != IssueSort::Match || filter.search.is_some())
        .map(|sort| option((sort.as_str(), sort_name(*sort))))
        .collect();
    view! {
        {filter.pulls.then(|| view! { <Hidden name="tab" value="pulls" /> })}
        <Select label="Show" name="show" options=shows value=filter.show.names().0 />
        <Select label="Label" name="label" options=labels value=label />
        <Select label="Sort" name="sort" options=sorts value=filter.sort.as_str() />
    }
}

const fn sort_name(sort: IssueSort) -> &'static str {
    match sort {
        IssueSort::Newest => "Newest",
        IssueSort::Oldest => "Oldest",
        IssueSort::Updated => "Last updated",
        IssueSort::Comments => "Most comments",
        IssueSort::Worth => "Most worth fixing",
        IssueSort::Match => "Best match",
    }
}
