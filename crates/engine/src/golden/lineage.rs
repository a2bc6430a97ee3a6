//! Which generation a new one stands on, and which are kept.

use std::collections::{HashMap, HashSet};

use forq_forge::plumbing::Entries;
use forq_store::{KeptGolden, Lineage};

use super::Builder;
use crate::{Engine, Result};

/// Each generation is a layer of every fork. After this many, the next starts again from the one
/// that has the install, and so takes the place of them all.
const MAX_LAYERS: usize = 8;
/// For each repository, beside those that they stand on: enough to move between two branches.
const GOLDENS_KEPT: usize = 2;

pub struct Parent<'a> {
    pub golden: &'a KeptGolden,
    /// The new generation's.
    pub lineage: Lineage,
    pub changes: Entries,
}

impl Builder<'_> {
    /// `kin` has the most recently used first.
    pub(super) async fn parent_among<'a>(
        &self,
        kin: &'a [KeptGolden],
    ) -> Result<Option<Parent<'a>>> {
        let (mirror, commit) = (&self.base.mirror, &self.base.commit);
        for last in kin.iter().filter(|it| it.is_healthy) {
            // A fork must not have the history of anything later.
            if !mirror.descends(commit, &last.commit).await {
                continue;
            }
            let Lineage { ancestors, generation, .. } = &last.lineage;
            let root = kin.iter().find(|it| Some(&it.name) == ancestors.first());
            let golden = root.filter(|_| ancestors.len() + 1 >= MAX_LAYERS).unwrap_or(last);
            let changes = mirror.changes_between(&golden.commit, commit).await?;
            // A submodule that has moved or gone would leave its old files.
            let is_link =
                |entry: &forq_forge::plumbing::Entry| entry.mode == forq_forge::FileMode::Submodule;
            let moves_submodule = changes
                .iter()
                .any(|(path, now)| now.iter().any(is_link) || path.as_bytes() == b".gitmodules");
            if moves_submodule || self.base.needs_new_install(self.plan, &changes).await? {
                return Ok(None);
            }
            let ancestors =
                [&golden.lineage.ancestors[..], std::slice::from_ref(&golden.name)].concat();
            let lineage = Lineage {
                steps: self.steps.clone(),
                ancestors,
                generation: generation.saturating_add(1),
            };
            return Ok(Some(Parent { golden, lineage, changes }));
        }
        Ok(None)
    }
}

impl Engine {
    /// Removes old generations, and then the least recently used until all fit their share of the
    /// disk. The newest stays, as does any that is in use.
    pub(super) async fn make_room(&self) -> Result<()> {
        let all = self.store.kept_goldens().await?;
        let bytes: HashMap<_, _> = all.iter().map(|it| (&it.name, it.bytes)).collect();
        let (mut wanted, mut counts, mut used) = (HashSet::new(), HashMap::<_, usize>::new(), 0);
        for golden in all.iter().filter(|it| it.is_healthy) {
            let layers = golden.lineage.ancestors.iter().chain([&golden.name]);
            let new = Vec::from_iter(layers.filter(|name| !wanted.contains(name)));
            let more: u64 = new.iter().filter_map(|name| bytes.get(name)).sum();
            let count = counts.entry(&golden.repo_id).or_default();
            if wanted.is_empty()
                || (*count < GOLDENS_KEPT && used + more <= self.settings.golden_disk_bytes)
            {
                (*count, used) = (*count + 1, used + more);
                wanted.extend(new);
            }
        }
        // Its test command may be all that is wrong, and then the next try needs no install.
        wanted.extend(all.first().filter(|it| it.lineage.ancestors.is_empty()).map(|it| &it.name));
        let mut unwanted = Vec::from_iter(all.iter().filter(|it| !wanted.contains(&it.name)));
        unwanted.sort_by_key(|it| std::cmp::Reverse(it.lineage.ancestors.len()));
        // One that another run has just recorded is not sealed yet.
        for golden in unwanted.into_iter().filter(|it| it.bytes > 0) {
            self.remove_golden(&golden.repo_id, &golden.name).await?;
        }
        Ok(())
    }

    /// Unless it is in use.
    pub(crate) async fn remove_golden(&self, repo: &forq_shared::RepoId, name: &str) -> Result<()> {
        self.goldens.let_go(repo, name);
        // It may be from before `BOXD_API_KEY` was set.
        if let Some(Ok(local)) = self.uses_boxd().then(|| self.local_sandbox()) {
            local.remove_golden(name).await?;
        }
        if self.sandbox()?.remove_golden(name).await? {
            self.store.forget_golden(name).await?;
            if self.store.kept_goldens().await?.iter().all(|it| it.repo_id != *repo) {
                self.store
                    .set_golden_status(repo, forq_shared::GoldenStatus::NotConfigured)
                    .await?;
            }
        }
        Ok(())
    }
}
