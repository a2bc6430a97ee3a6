//! The sidebar. On a narrow screen it is a bar, and its links are a popover, which needs no script.

use forq_shared::{ListRunsQuery, Repo};
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::web_sys::Element;
use leptos_router::hooks::use_location;

use super::{Repos, is_page_of, needs_you};
use crate::keyboard::{Overlay, command_key};
use crate::text::visible;
use crate::ui::{Glyph, Icon, Sidebar, ThemeToggle, Tooltip, Wordmark};
use crate::views::loaded;
use crate::{paths, run_list};

pub fn sidebar(
    Repos(repos): Repos,
    overlay: RwSignal<Option<Overlay>>,
    is_navigating: RwSignal<bool>,
) -> AnyView {
    let location = use_location();
    let (path, query) = (location.pathname, location.query);
    let is_inbox = Memo::new(move |_| {
        *path.read() == paths::RUNS && run_list::is_inbox(&paths::parse_runs_query(&query.read()))
    });
    let is_at = move |page: &'static str| Signal::derive(move || *path.read() == page);
    let in_runs = Signal::derive(move || path.read().starts_with(paths::RUNS) && !is_inbox.get());
    let inbox = paths::runs(&paths::needing_you(ListRunsQuery::default()));
    let waiting = needs_you::use_count();

    let repo_link = move |Repo { id, name, .. }: Repo| {
        let href = paths::queue(&id);
        let is_current = Signal::derive(move || is_page_of(&id, &path.read()));
        link(Glyph::Issue, visible(&name), href, is_current, Signal::default())
    };
    let queues = move |repos: Option<Vec<Repo>>| {
        let links = |repos: Vec<Repo>| {
            view! {
                <p class="nav-heading">"Queues"</p>
                {repos.into_iter().map(repo_link).collect_view()}
            }
        };
        repos.filter(|repos| !repos.is_empty()).map(links).into_any()
    };
    let page = |glyph, name: &str, href: &str, is_current| {
        link(glyph, name.to_owned(), href.to_owned(), is_current, Signal::default())
    };

    let modifier = RwSignal::new("Ctrl");
    Effect::new(move || modifier.set(command_key()));
    let menu = NodeRef::<Div>::new();
    let close_menu = move |event: MouseEvent| {
        event_target::<Element>(&event).closest("a").ok()??;
        menu.get_untracked()?.hide_popover().ok()
    };
    view! {
        <Sidebar>
            <a class="home" href="/"><Wordmark /></a>
            <button
                class="palette-button"
                aria-keyshortcuts="Control+K Meta+K"
                on:click=move |_| overlay.set(Some(Overlay::Palette))
            >
                <Icon glyph=Glyph::Search />
                <span>"Go to"</span>
                <kbd aria-hidden="true">{modifier}" K"</kbd>
            </button>
            <button class="button ghost menu-button" class:waiting=move || waiting.read().is_some() popovertarget="menu">
                "Menu"
                <Icon glyph=Glyph::ChevronDown />
            </button>
            <div class="menu" id="menu" popover="auto" node_ref=menu on:click=move |event| _ = close_menu(event)>
                <nav aria-label="Main">
                    {page(Glyph::Repo, "Repositories", "/", is_at("/"))}
                    {page(Glyph::Pulse, "Runs", paths::RUNS, in_runs)}
                    <div class="inbox">{link(Glyph::Question, "Needs you".to_owned(), inbox, is_inbox.into(), waiting)}</div>
                    {page(Glyph::Sliders, "Settings", paths::SETTINGS, is_at(paths::SETTINGS))}
                    {loaded::quietly(repos, Some(is_navigating.write_only()), queues)}
                </nav>
                <div class="sidebar-foot">
                    <ThemeToggle />
                    <Tooltip content="Shortcuts (?)">
                        <button class="button ghost square hydrated" aria-label="Keyboard shortcuts" on:click=move |_| overlay.set(Some(Overlay::Help))>
                            <Icon glyph=Glyph::Keyboard />
                        </button>
                    </Tooltip>
                    <form method="post" action="/auth/sign-out">
                        <button class="button ghost sm"><Icon glyph=Glyph::SignOut /> "Sign out"</button>
                    </form>
                </div>
            </div>
        </Sidebar>
    }
    .into_any()
}

fn link(
    glyph: Glyph,
    name: String,
    href: String,
    is_current: Signal<bool>,
    count: Signal<Option<String>>,
) -> AnyView {
    view! {
        <a class="nav-link" href=href aria-current=move || is_current.get().then_some("page")>
            <Icon glyph />
            <span class="truncate">{name}</span>
            <span class="count" class:some=move || count.read().is_some()>{count}</span>
        </a>
    }
    .into_any()
}
