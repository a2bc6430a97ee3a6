//! Each repository's index of similar issues: a cache that catches up with the database when asked.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use forq_shared::limits::{MAX_MATCHES, SIMILAR_ISSUES};
use forq_shared::{IssueDetail, QueueItem, RepoId};
use forq_store::{IssueFilter, TextCursor, WrittenText};
use forq_triage::index::{BODY_CHARS, Document, IndexError, Match, SimilarIndex};
use tokio::task::spawn_blocking;

use crate::engine::lock;
use crate::{Engine, Result};

const TEXTS_PER_READ: u32 = 5_000;
/// Most of them may be closed, or lack the label.
const MATCHES_WEIGHED: usize = 5_000;

#[derive(Default)]
pub struct Indexes(Mutex<HashMap<RepoId, Slot>>);

#[derive(Default)]
struct Slot {
    cached: Arc<tokio::sync::Mutex<Cached>>,
    was_used: bool,
}

#[derive(Default)]
struct Cached {
    index: SimilarIndex,
    /// How far the index has read.
    cursor: TextCursor,
}

impl Indexes {
    fn of(&self, repo: &RepoId) -> Arc<tokio::sync::Mutex<Cached>> {
        let mut slots = lock(&self.0);
        let slot = slots.entry(repo.clone()).or_default();
        slot.was_used = true;
        slot.cached.clone()
    }

    /// Drops those that nobody has asked since the last call.
    pub fn drop_unused(&self) {
        lock(&self.0).retain(|_, slot| std::mem::take(&mut slot.was_used));
    }
}

impl Engine {
    /// The closest items with lower numbers, closest first. An issue is compared with issues, and a
    /// pull request with both kinds.
    pub(crate) async fn similar_to(&self, issue: &IssueDetail) -> Result<Vec<Match>> {
        let (item, body) = (issue.item.clone(), issue.body.clone());
        let look_up = move |index: &SimilarIndex| {
            let (number, kind) = (item.number, item.kind);
            index
                .similar(Document { number, kind, title: &item.title, body: &body }, SIMILAR_ISSUES)
        };
        self.ask_index(&issue.item.repo_id, look_up).await
    }

    /// Those that `filter` lets through, of the closest to its search, closest first.
    pub(crate) async fn best_matches(
        &self,
        repo: &RepoId,
        filter: &IssueFilter,
    ) -> Result<Vec<QueueItem>> {
        let words = filter.search.clone().unwrap_or_default();
        let found =
            self.ask_index(repo, move |index| index.search(&words, MATCHES_WEIGHED)).await?;
        let ranks: HashMap<_, _> = found.iter().map(|it| it.number).zip(0..).collect();
        let numbers = Some(ranks.keys().copied().collect());
        let among =
            IssueFilter { numbers, search: None, after: None, limit: None, ..filter.clone() };
        let mut items = self.store.issues(repo, &among).await?;
        items.sort_by_key(|item| ranks.get(&item.number));
        items.truncate(MAX_MATCHES);
        Ok(items)
    }

    async fn ask_index(
        &self,
        repo: &RepoId,
        ask: impl FnOnce(&SimilarIndex) -> std::result::Result<Vec<Match>, IndexError> + Send + 'static,
    ) -> Result<Vec<Match>> {
        // The blocking tasks own the guard, so a caller that goes away leaves no half-made update.
        let mut cached = self.similar.of(repo).lock_owned().await;
        loop {
            let texts = self.store.texts_after(repo, cached.cursor, BODY_CHARS, TEXTS_PER_READ);
            let texts = texts.await?;
            let Some(end) = texts.last().map(|text| text.cursor) else { break };
            let update = move || {
                cached.index.put(texts.iter().map(document))?;
                cached.cursor = end;
                Result::Ok(cached)
            };
            cached = spawn_blocking(update).await??;
        }
        Ok(spawn_blocking(move || ask(&cached.index)).await??)
    }
}

fn document(text: &WrittenText) -> Document<'_> {
    Document { number: text.number, kind: text.kind, title: &text.title, body: &text.body }
}
