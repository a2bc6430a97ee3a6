//! The pages that a chord or the palette can go to.

use forq_shared::{ListRunsQuery, Repo};
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_navigate};

use crate::layout::{Repos, is_page_of};
use crate::live::set_if_changed;
use crate::paths::{self, RepoPage};
use crate::ui::Glyph;

pub struct Place {
    /// What follows `g`.
    pub key: Option<&'static str>,
    pub name: &'static str,
    pub glyph: Glyph,
    target: Target,
}

enum Target {
    Path(&'static str),
    NeedsYou,
    Repo(RepoPage),
}

const fn place(
    key: Option<&'static str>,
    name: &'static str,
    glyph: Glyph,
    target: Target,
) -> Place {
    Place { key, name, glyph, target }
}

pub const PLACES: &[Place] = &[
    place(Some("h"), "Repositories", Glyph::Repo, Target::Path("/")),
    place(Some("o"), "Overview", Glyph::Branch, Target::Repo(RepoPage::Overview)),
    place(Some("t"), "Triage", Glyph::Tag, Target::Repo(RepoPage::Triage)),
    place(Some("q"), "Queue", Glyph::Issue, Target::Repo(RepoPage::Queue)),
    place(Some("r"), "Runs", Glyph::Pulse, Target::Path(paths::RUNS)),
    place(Some("n"), "Needs you", Glyph::Question, Target::NeedsYou),
    place(Some("s"), "Settings", Glyph::Sliders, Target::Path(paths::SETTINGS)),
    place(None, "Backlog", Glyph::Retry, Target::Repo(RepoPage::Backlog)),
    place(None, "Golden", Glyph::Layers, Target::Repo(RepoPage::Golden)),
    place(None, "Repository settings", Glyph::Sliders, Target::Repo(RepoPage::Settings)),
];

impl Place {
    pub const fn is_in_repo(&self) -> bool {
        matches!(self.target, Target::Repo(_))
    }
}

#[derive(Clone, Copy)]
pub struct Places {
    repos: RwSignal<Vec<Repo>>,
    /// The last path that was one of a repository's pages.
    last_in_repo: StoredValue<String>,
    navigate: Callback<(String,)>,
}

impl Places {
    pub fn new() -> Self {
        let (path, last_in_repo) = (use_location().pathname, StoredValue::default());
        Effect::new(move || {
            if path.read().starts_with("/repos/") {
                last_in_repo.set_value(path.get());
            }
        });
        // A resource may be read only in an effect, or under a `Suspense`.
        let (loaded, repos) = (use_context::<Repos>(), RwSignal::new(Vec::new()));
        Effect::new(move || {
            if let Some(Ok(latest)) = loaded.and_then(|Repos(loaded)| loaded.get()) {
                set_if_changed(repos, latest);
            }
        });
        let navigate = use_navigate();
        let navigate = (move |path: String| navigate(&path, Default::default())).into();
        Self { repos, last_in_repo, navigate }
    }

    pub fn repos(self) -> Vec<Repo> {
        self.repos.get_untracked()
    }

    /// The one that the page's breadcrumb names, else the last one visited, else the first.
    pub fn current_repo(self) -> Option<Repo> {
        let crumb = document().query_selector(".trail a[href^='/repos/']").ok().flatten();
        let crumb = crumb.and_then(|link| link.get_attribute("href"));
        let (path, repos) = (crumb.unwrap_or_else(|| self.last_in_repo.get_value()), self.repos());
        repos.iter().find(|repo| is_page_of(&repo.id, &path)).or(repos.first()).cloned()
    }

    /// `None` for a repository's page while there is no repository.
    pub fn path(self, place: &Place) -> Option<String> {
        Some(match place.target {
            Target::Path(path) => path.to_owned(),
            Target::NeedsYou => paths::runs(&paths::needing_you(ListRunsQuery::default())),
            Target::Repo(page) => paths::repo(&self.current_repo()?.id, page),
        })
    }

    pub fn go(self, path: String) {
        self.navigate.run((path,));
    }
}
