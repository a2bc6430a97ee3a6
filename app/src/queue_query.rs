//! The state of the queue page, all of which lives in its URL.

use forq_shared::{
    IssueNumber, IssueSort, IssueState, ListIssuesQuery, Progress, RepoId, TriageSuggestedAction,
};
use serde::{Deserialize, Serialize};

use crate::paths;

/// The name of the queue's checkboxes.
pub const PICK: &str = "pick";
/// Names the change that a plain form has just made, so that the page can offer to undo it.
pub const CHANGE: &str = "change";

/// A state and a progress, as one choice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Show {
    /// Among pull requests, the open ones.
    #[default]
    ToDo,
    New,
    Working,
    NeedsYou,
    Stopped,
    /// Triage has left them to a person.
    ToJudge,
    /// By their saved reproductions.
    Reproducing,
    Fixed,
    Regressed,
    Flaky,
    Stale,
    Open,
    Closed,
}

impl Show {
    pub const ALL: [Self; 13] = [
        Self::ToDo,
        Self::New,
        Self::Working,
        Self::NeedsYou,
        Self::Stopped,
        Self::ToJudge,
        Self::Reproducing,
        Self::Fixed,
        Self::Regressed,
        Self::Flaky,
        Self::Stale,
        Self::Open,
        Self::Closed,
    ];

    /// In a URL, and in a menu.
    pub const fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::ToDo => ("to_do", "To do"),
            Self::New => ("new", "Not started"),
            Self::Working => ("working", "Queued or running"),
            Self::NeedsYou => ("needs_you", "Needs you"),
            Self::Stopped => ("stopped", "Failed or aborted"),
            Self::ToJudge => ("to_judge", "Yours to judge"),
            Self::Reproducing => ("reproduces", "Reproduces"),
            Self::Fixed => ("fixed", "Found fixed"),
            Self::Regressed => ("regressed", "Regressed"),
            Self::Flaky => ("flaky", "Flaky"),
            Self::Stale => ("stale", "Stale"),
            Self::Open => ("open", "All open"),
            Self::Closed => ("closed", "Closed"),
        }
    }

    const fn progress(self) -> Option<Progress> {
        match self {
            Self::ToDo | Self::ToJudge => Some(Progress::ToDo),
            Self::New => Some(Progress::New),
            Self::Working => Some(Progress::Working),
            Self::NeedsYou => Some(Progress::NeedsHuman),
            Self::Stopped => Some(Progress::Stopped),
            _ => None,
        }
    }
}

/// Which rows are listed, and in what order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct QueueFilter {
    pub pulls: bool,
    pub show: Show,
    pub search: Option<String>,
    pub label: Option<String>,
    pub sort: IssueSort,
}

impl QueueFilter {
    pub fn is_narrowed(&self) -> bool {
        self.search.is_some() || self.label.is_some()
    }

    pub fn can_burn(&self) -> bool {
        !self.pulls && self.show != Show::Closed
    }

    pub fn path(&self, repo: &RepoId) -> String {
        QueueQuery { filter: self.clone(), ..QueueQuery::default() }.path(repo)
    }

    /// Sets the field that a URL or a form calls `name`.
    pub fn set(&mut self, name: &str, value: &str) {
        let text = || Some(value.to_owned()).filter(|text| !text.trim().is_empty());
        match name {
            "tab" => self.pulls = value == "pulls",
            "show" => {
                self.show =
                    Show::ALL.into_iter().find(|show| show.names().0 == value).unwrap_or_default()
            }
            "q" => self.search = text(),
            "label" => self.label = text(),
            "sort" => self.sort = value.parse().unwrap_or_default(),
            _ => {}
        }
    }

    /// A default has no value.
    pub fn fields(&self) -> [(&'static str, Option<&str>); 5] {
        [
            ("tab", self.pulls.then_some("pulls")),
            ("show", (self.show != Show::default()).then_some(self.show.names().0)),
            ("q", self.search.as_deref()),
            ("label", self.label.as_deref()),
            ("sort", (self.sort != IssueSort::default()).then_some(self.sort.as_str())),
        ]
    }
}

impl From<QueueFilter> for ListIssuesQuery {
    fn from(QueueFilter { pulls, show, search, label, sort }: QueueFilter) -> Self {
        let state = match show {
            Show::Closed => IssueState::Closed,
            // It has usually been closed since its fix.
            Show::Regressed => IssueState::All,
            _ => IssueState::Open,
        };
        let progress = show.progress().filter(|_| !pulls);
        Self {
            state: Some(state),
            label,
            search,
            progress,
            verdict: (show == Show::ToJudge).then_some(TriageSuggestedAction::NeedsHuman),
            reproduction: show.names().0.parse().ok(),
            sort: Some(sort),
            cursor: None,
            limit: None,
        }
    }
}

/// What is open beside the queue.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    Closed,
    NewIssue,
    Issue(IssueNumber),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct QueueQuery {
    pub filter: QueueFilter,
    pub cursor: Option<String>,
    pub panel: Panel,
}

impl QueueQuery {
    /// `search` is the part of a URL after its `?`. The router's own map decodes it twice, which
    /// would turn a search for `%20` into one for a space.
    pub fn parse(search: &str) -> Self {
        let mut query = Self::default();
        for (name, value) in form_urlencoded::parse(search.as_bytes()) {
            match (&*name, &*value) {
                (_, "") => {}
                ("cursor", cursor) => query.cursor = Some(cursor.to_owned()),
                ("issue", "new") => query.panel = Panel::NewIssue,
                ("issue", number) => {
                    query.panel = number.parse().map_or(Panel::Closed, Panel::Issue)
                }
                (name, value) => query.filter.set(name, value),
            }
        }
        query
    }

    pub fn with_panel(self, panel: Panel) -> Self {
        Self { panel, ..self }
    }

    pub fn path(&self, repo: &RepoId) -> String {
        self.path_with(repo, (PICK, None))
    }

    /// With a field that is no part of the lasting state.
    pub fn path_with(&self, repo: &RepoId, passing: (&str, Option<&str>)) -> String {
        let issue = match self.panel {
            Panel::Closed => None,
            Panel::NewIssue => Some("new".to_owned()),
            Panel::Issue(number) => Some(number.to_string()),
        };
        let others = [("cursor", self.cursor.as_deref()), ("issue", issue.as_deref()), passing];
        paths::with_query(&paths::queue(repo), &[&self.filter.fields()[..], &others].concat())
    }
}
