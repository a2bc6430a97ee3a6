//! What the parts of the queue page share.

use std::collections::HashMap;

use forq_shared::{IssueNumber, LatestRun, QueueItem, RepoId, Run};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::api::{
    ApproveRow, ChangeIssues, CreateIssue, Done, FormAction, StartAside, StartFix, UndoChange,
};
use crate::live::{self, Pacer};
use crate::paths;
use crate::queue_query::{PICK, Panel, QueueFilter, QueueQuery};
use crate::selection::Selection;

#[derive(Clone, Copy)]
pub struct Queue {
    pub repo: Memo<RepoId>,
    pub query: Memo<QueueQuery>,
    pub filter: Memo<QueueFilter>,
    pub panel: Memo<Panel>,
    pub selection: RwSignal<Selection>,
    /// The repository's page, if it is on GitHub. It is set before anything is drawn.
    pub on_github: StoredValue<Option<String>>,
    /// Set at the same time.
    pub rights: StoredValue<forq_shared::Rights>,
    pub fix: FormAction,
    /// A triage or a preview.
    pub aside: FormAction,
    pub approve: FormAction,
    pub create: FormAction,
    pub change: FormAction<Done>,
    pub undo: FormAction<Done>,
    /// Rises with each edit from this page.
    edits: Memo<usize>,
    /// Comments that are typed and not yet sent.
    pub drafts: StoredValue<HashMap<IssueNumber, String>>,
    /// The newest run of each issue that the stream has told of.
    streamed: RwSignal<HashMap<IssueNumber, LatestRun>>,
    pacer: Pacer,
    tick: Trigger,
}

impl Queue {
    pub fn new() -> Self {
        let location = use_location();
        let query = Memo::new(move |_| QueueQuery::parse(&location.search.read()));
        let (create, change, undo) = (
            FormAction::to::<CreateIssue>(),
            FormAction::to::<ChangeIssues>(),
            FormAction::to::<UndoChange>(),
        );
        let queue = Self {
            repo: paths::use_id(),
            query,
            filter: Memo::new(move |_| query.read().filter.clone()),
            panel: Memo::new(move |_| query.read().panel),
            selection: RwSignal::new(
                location.query.read_untracked().get_all(PICK).unwrap_or_default().join(",").into(),
            ),
            on_github: StoredValue::default(),
            rights: StoredValue::default(),
            fix: FormAction::to::<StartFix>(),
            aside: FormAction::to::<StartAside>(),
            approve: FormAction::to::<ApproveRow>(),
            create,
            change,
            undo,
            edits: Memo::new(move |_| {
                create.version().get() + change.version().get() + undo.version().get()
            }),
            drafts: StoredValue::default(),
            streamed: RwSignal::default(),
            pacer: Pacer::default(),
            tick: Trigger::new(),
        };
        let Self { repo, filter, selection, streamed, .. } = queue;
        Effect::watch(
            move || (repo.track(), query.track()),
            move |_, _, _| queue.forget_errors(),
            false,
        );
        // A selection outlives a turn of the page, but not a change of filter.
        Effect::watch(
            move || (repo.track(), filter.track()),
            move |_, _, _| selection.set(Selection::default()),
            false,
        );
        Effect::watch(
            move || repo.track(),
            move |_, _, _| (streamed.write().clear(), queue.drafts.write_value().clear()),
            false,
        );
        queue.pacer.drive(move || async move { queue.tick.notify() });
        queue
    }

    /// An error belongs to the place where it happened.
    fn forget_errors(self) {
        self.fix.value().set(None);
        self.aside.value().set(None);
        self.approve.value().set(None);
        self.create.value().set(None);
        self.change.value().set(None);
        self.undo.value().set(None);
    }

    /// Runs `read` whenever the queue may have changed. A newer read cancels an older one.
    pub fn on_revision<Read: Future<Output = ()> + 'static>(
        self,
        read: impl Fn() -> Read + 'static,
    ) {
        Effect::new(move |mounted: Option<()>| {
            self.tick.track();
            self.edits.track();
            if mounted.is_some() {
                live::spawn(untrack(&read));
            }
        });
    }

    /// Whether the rows are pull requests on GitHub. A local one is its issue.
    pub fn lists_real_pulls(self) -> bool {
        self.on_github.read_value().is_some() && self.filter.read_untracked().pulls
    }

    pub fn path(self) -> Signal<String> {
        Signal::derive(move || self.query.read().path(&self.repo.read()))
    }

    /// This page, with another panel.
    pub fn path_with(self, panel: Panel) -> Signal<String> {
        Signal::derive(move || self.query.get().with_panel(panel).path(&self.repo.read()))
    }

    /// The first page, with some of the filter changed.
    pub fn path_where(self, change: impl FnOnce(&mut QueueFilter)) -> String {
        let mut filter = self.filter.get_untracked();
        change(&mut filter);
        filter.path(&self.repo.read_untracked())
    }

    pub fn path_labelled(self, label: &str) -> String {
        self.path_where(|filter| filter.label = Some(label.to_owned()))
    }

    /// The stream is ahead of a list, unless an aborted run has given the issue back to an earlier one.
    pub fn latest_run(self, item: &QueueItem) -> Option<LatestRun> {
        let listed = item.latest_run.as_ref();
        let streamed = self.streamed.read();
        let is_news = |run: &&LatestRun| {
            listed.is_none_or(|listed| {
                listed.id < run.id || (listed.id == run.id && !listed.status.is_terminal())
            })
        };
        streamed.get(&item.number).filter(is_news).or(listed).cloned()
    }

    /// Runs come in the order of their changes, and an issue stands on the one that nothing continues.
    pub fn take(self, runs: Vec<Run>) {
        let mut streamed = self.streamed.write();
        for run in runs.into_iter().filter(|run| run.continued_by.is_none() && run.is_fix()) {
            let outcome = run.outcome();
            let Run { id, target, status, batch_id, .. } = run;
            streamed.insert(target.number, LatestRun { id, status, outcome, batch_id });
        }
        self.pacer.mark_stale();
    }
}
