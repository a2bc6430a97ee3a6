//! Keeps what a page shows of a repository current.

use forq_shared::{RepoId, RunChangesQuery};
use leptos::prelude::*;

use crate::api::{Reply, Snapshot};
use crate::live::{Connection, Pacer, follow_changes, set_if_changed};

pub fn refreshed<T, Read>(
    first: Snapshot<T>,
    read: impl Fn(RepoId) -> Read + Copy + Send + Sync + 'static,
) -> (RwSignal<T>, Signal<Connection>)
where
    T: PartialEq + Send + Sync + 'static,
    Read: Future<Output = Reply<Snapshot<T>>> + 'static,
{
    let Snapshot { repo, last_change, shown } = first;
    let (shown, pacer) = (RwSignal::new(shown), Pacer::default());
    let changes = RunChangesQuery {
        repo_id: Some(repo.id.clone()),
        batch_id: None,
        after: Some(last_change),
    };
    let connection = follow_changes(changes, move |_| pacer.mark_stale());
    let id = StoredValue::new(repo.id);
    pacer.drive(move || async move {
        if let Ok(latest) = read(id.get_value()).await {
            set_if_changed(shown, latest.shown);
        }
    });
    (shown, connection)
}
