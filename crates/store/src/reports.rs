//! The latest report of each kind of run that makes one.

use forq_shared::{ActionKind, RepoId};
use sea_orm::{ConnectionTrait, EntityTrait};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::connect::Durability;
use crate::entities::report;
use crate::{Result, Store, column};

impl Store {
    pub async fn report<T: DeserializeOwned + Default>(
        &self,
        repo: &RepoId,
        kind: ActionKind,
    ) -> Result<T> {
        read(&self.reads, repo, kind).await
    }

    pub async fn change_report<T: Serialize + DeserializeOwned + Default>(
        &self,
        repo: &RepoId,
        kind: ActionKind,
        change: impl FnOnce(&mut T),
    ) -> Result<()> {
        let write = self.write(Durability::Synced).await?;
        let mut report = read(&write.db, repo, kind).await?;
        change(&mut report);
        let row = report::Model {
            repo_id: repo.to_string(),
            kind: kind.to_string(),
            report: column::to_json(&report)?,
        };
        crate::issues::put::<report::ActiveModel>(&write.db, vec![row]).await?;
        write.commit().await
    }
}

async fn read<T: DeserializeOwned + Default>(
    db: &impl ConnectionTrait,
    repo: &RepoId,
    kind: ActionKind,
) -> Result<T> {
    let row = report::Entity::find_by_id((repo.to_string(), kind.to_string())).one(db).await?;
    row.map_or_else(|| Ok(T::default()), |row| column::from_json(&row.report))
}
