//! What stands in place of no rows.

use forq_shared::{GH_EXPORT, IssueSort};
use leptos::prelude::*;

use super::Queue;
use crate::queue_query::{Panel, QueueFilter, QueueQuery, Show};
use crate::ui::{EmptyState, Glyph, LinkButton};

pub fn empty(queue: Queue, QueueQuery { filter, cursor, .. }: &QueueQuery) -> AnyView {
    let pulls = filter.pulls;
    let everything =
        queue.path_where(|filter| *filter = QueueFilter { pulls, ..QueueFilter::default() });
    let (icon, title, advice) = match filter.show {
        _ if cursor.is_some() => {
            (Glyph::Check, "Nothing is left on this page", "The first page has what remains.")
        }
        _ if filter.is_narrowed() => {
            (Glyph::Search, "Nothing matches", "Try fewer words, or another label.")
        }
        Show::Closed => (Glyph::Issue, "Nothing is closed", "What you close appears here."),
        _ if pulls => return no_pulls(queue),
        Show::ToDo | Show::Open => return nothing_to_do(queue),
        Show::NeedsYou => (
            Glyph::Check,
            "Nothing needs you",
            "An issue appears here when its run asks a question, or ends with no proof.",
        ),
        _ => (Glyph::Issue, "No such issues", "No open issue is at this stage."),
    };
    let closest = (filter.search.is_some() && filter.sort != IssueSort::Match).then(|| {
        let href = queue.path_where(|filter| filter.sort = IssueSort::Match);
        view! { <LinkButton href icon_left=Glyph::Search>"Show the closest matches"</LinkButton> }
    });
    view! {
        <EmptyState icon title>
            <p>{advice}</p>
            {closest}
            <LinkButton href=everything>"Clear the filters"</LinkButton>
        </EmptyState>
    }
    .into_any()
}

fn no_pulls(queue: Queue) -> AnyView {
    let advice = match queue.lists_real_pulls() {
        true => "Open pull requests appear here: forq's, and everyone else's.",
        false => {
            "Each verified fix becomes a branch in your repository, and waits here until you close its issue."
        }
    };
    view! {
        <EmptyState icon=Glyph::Branch title="Nothing to review">
            <p>{advice}</p>
        </EmptyState>
    }
    .into_any()
}

pub fn open_on_github(page: &str) -> AnyView {
    let href = format!("{page}/issues/new");
    view! { <LinkButton href icon_left=Glyph::Plus attr:rel="external noreferrer">"Open an issue on GitHub"</LinkButton> }.into_any()
}

fn nothing_to_do(queue: Queue) -> AnyView {
    if let Some(page) = queue.on_github.get_value() {
        return view! {
            <EmptyState icon=Glyph::Issue title="No issues to do">
                <p>"Issues that are opened on GitHub appear here."</p>
                {open_on_github(&page)}
            </EmptyState>
        }
        .into_any();
    }
    let import = format!("{GH_EXPORT} | forq issues import {} -", queue.repo.get_untracked());
    view! {
        <EmptyState icon=Glyph::Issue title="No issues to do">
            <p>"Type one, or import them from GitHub, in the repository's folder:"</p>
            <code class="command">{import}</code>
            <LinkButton href=queue.path_with(Panel::NewIssue) icon_left=Glyph::Plus>"Type an issue"</LinkButton>
        </EmptyState>
    }
    .into_any()
}
