//! A page of the runs list, kept true as runs change.

use forq_shared::limits::DEFAULT_PAGE_SIZE;
use forq_shared::{ListRunsQuery, Paginated, Run, RunStatus};

/// Adds, replaces or removes `run`, as `query` now would. The stream has already applied the
/// query's repository and batch. Runs are listed newest first, and a cursor is a run's id.
pub fn apply(page: &mut Paginated<Run>, query: &ListRunsQuery, run: Run) {
    page.items.retain(|shown| shown.id != run.id);
    let id = run.id.as_str();
    let belongs = query.status.is_none_or(|status| status == run.status)
        && query.wanted_action().is_none_or(|action| action == run.action)
        && (query.unanswered != Some(true) || run.continued_by.is_none())
        && query.cursor.as_deref().is_none_or(|before| id < before)
        && page.next_cursor.as_deref().is_none_or(|last| id >= last);
    if !belongs {
        return;
    }
    let place = page.items.partition_point(|shown| shown.id > run.id);
    page.items.insert(place, run);
    if page.items.len() > query.limit.unwrap_or(DEFAULT_PAGE_SIZE) as usize {
        page.items.pop();
        page.next_cursor = page.items.last().map(|last| last.id.to_string());
    }
}

/// Whether `query` lists the runs that wait for a person.
pub fn is_inbox(query: &ListRunsQuery) -> bool {
    query.status == Some(RunStatus::NeedsHuman) && query.unanswered == Some(true)
}
