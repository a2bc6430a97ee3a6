//! What is known about each golden that the sandbox keeps.

use std::collections::BTreeSet;

use forq_shared::{GoldenStatus, Recipe, RepoId, Timestamp};
use sea_orm::sea_query::{Expr, OnConflict};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::connect::Durability;
use crate::entities::{egress_host, golden, golden_target};
use crate::repos::set_golden_status;
use crate::{Result, Store, column};

pub struct GoldenRecord<'a> {
    pub name: &'a str,
    pub repo_id: &'a RepoId,
    pub commit: &'a str,
    /// The hosts that its install and build reached.
    pub hosts: BTreeSet<String>,
    pub lineage: &'a Lineage,
}

/// What a golden was built from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lineage {
    /// Goldens with the same install, build and machine have the same one.
    pub steps: String,
    /// The names of those that it stands on, oldest first.
    pub ancestors: Vec<String>,
    pub generation: u32,
}

pub struct KeptGolden {
    pub name: String,
    pub repo_id: RepoId,
    pub commit: String,
    pub hosts: BTreeSet<String>,
    pub lineage: Lineage,
    pub bytes: u64,
    /// Its suite has run.
    pub is_healthy: bool,
}

/// The last golden that was ready.
#[derive(Clone, Serialize, Deserialize)]
pub struct Healthy {
    pub name: String,
    pub commit: String,
    pub recipe: Recipe,
}

/// The golden that a run has asked for.
#[derive(Serialize, Deserialize)]
pub struct GoldenTarget {
    pub name: String,
    pub commit: String,
    pub branch: Option<String>,
    pub recipe: Recipe,
    /// Why it could not be made ready.
    pub error: Option<String>,
    pub healthy: Option<Healthy>,
}

pub struct BuiltGolden<Baseline> {
    pub built_at: Timestamp,
    pub used_at: Timestamp,
    pub hosts: Vec<String>,
    pub baseline: Option<Baseline>,
}

impl Store {
    /// A golden that is ready counts as used now.
    pub async fn put_golden_target(
        &self,
        repo: &RepoId,
        target: &GoldenTarget,
        status: GoldenStatus,
    ) -> Result<()> {
        let row =
            golden_target::Model { repo_id: repo.to_string(), target: column::to_json(target)? };
        let mut known = OnConflict::column(golden_target::Column::RepoId);
        let write = self.write(Durability::Quick).await?;
        golden_target::Entity::insert(row.into_active_model())
            .on_conflict(known.update_column(golden_target::Column::Target).to_owned())
            .exec_without_returning(&write.db)
            .await?;
        set_golden_status(&write.db, repo, status).await?;
        if status == GoldenStatus::Ready {
            let update = golden::Entity::update_many()
                .col_expr(golden::Column::UsedAt, Expr::value(column::now()));
            update.filter(golden::Column::Name.eq(&target.name)).exec(&write.db).await?;
        }
        write.commit().await
    }

    pub async fn golden_target(&self, repo: &RepoId) -> Result<Option<GoldenTarget>> {
        let row = golden_target::Entity::find_by_id(repo.as_str()).one(&self.reads).await?;
        row.map(|row| column::from_json(&row.target)).transpose()
    }

    pub async fn built_golden<Baseline: DeserializeOwned>(
        &self,
        name: &str,
    ) -> Result<Option<BuiltGolden<Baseline>>> {
        let Some(row) = golden::Entity::find_by_id(name).one(&self.reads).await? else {
            return Ok(None);
        };
        Ok(Some(BuiltGolden {
            built_at: column::time(row.built_at),
            used_at: column::time(row.used_at),
            hosts: column::from_json(&row.hosts)?,
            baseline: row.baseline.as_deref().map(column::from_json).transpose()?,
        }))
    }

    /// Forgets the baseline of any earlier golden of that name.
    pub async fn put_golden(&self, record: GoldenRecord<'_>) -> Result<()> {
        let (repo_id, hosts) = (record.repo_id.to_string(), column::to_json(&record.hosts)?);
        let write = self.write(Durability::Quick).await?;
        for host in record.hosts {
            let row = egress_host::Model { repo_id: repo_id.clone(), host }.into_active_model();
            egress_host::Entity::insert(row)
                .on_conflict_do_nothing()
                .exec_without_returning(&write.db)
                .await?;
        }
        let row = golden::Model {
            name: record.name.to_owned(),
            repo_id,
            commit_sha: record.commit.to_owned(),
            hosts,
            lineage: column::to_json(record.lineage)?,
            bytes: 0,
            built_at: column::now(),
            used_at: column::now(),
            baseline_key: None,
            baseline: None,
        };
        let replaced = [
            golden::Column::Hosts,
            golden::Column::Lineage,
            golden::Column::BuiltAt,
            golden::Column::UsedAt,
            golden::Column::BaselineKey,
            golden::Column::Baseline,
        ];
        let known = OnConflict::column(golden::Column::Name).update_columns(replaced).to_owned();
        golden::Entity::insert(row.into_active_model())
            .on_conflict(known)
            .exec_without_returning(&write.db)
            .await?;
        write.commit().await
    }

    /// Of all repositories, the most recently used first.
    pub async fn kept_goldens(&self) -> Result<Vec<KeptGolden>> {
        use golden::Column as C;
        type Row = (String, String, String, String, String, i64, Option<String>);
        let columns =
            [C::Name, C::RepoId, C::CommitSha, C::Hosts, C::Lineage, C::Bytes, C::BaselineKey];
        let rows = golden::Entity::find().select_only().columns(columns).order_by_desc(C::UsedAt);
        let kept = |(name, repo, commit, hosts, lineage, bytes, baseline): Row| {
            Ok(KeptGolden {
                name,
                repo_id: repo.into(),
                commit,
                hosts: column::from_json(&hosts)?,
                lineage: column::from_json(&lineage)?,
                bytes: column::number(bytes)?,
                is_healthy: baseline.is_some(),
            })
        };
        rows.into_tuple().all(&self.reads).await?.into_iter().map(kept).collect()
    }

    pub async fn set_golden_bytes(&self, name: &str, bytes: u64) -> Result<()> {
        let bytes = Expr::value(i64::try_from(bytes).unwrap_or(i64::MAX));
        let update = golden::Entity::update_many().col_expr(golden::Column::Bytes, bytes);
        let write = self.write(Durability::Quick).await?;
        update.filter(golden::Column::Name.eq(name)).exec(&write.db).await?;
        write.commit().await
    }

    pub async fn goldens_unused_for(
        &self,
        age: std::time::Duration,
    ) -> Result<Vec<(String, RepoId)>> {
        let names = golden::Entity::find()
            .select_only()
            .columns([golden::Column::Name, golden::Column::RepoId]);
        let unused = names
            .filter(golden::Column::UsedAt.lt(column::ago(age)))
            .into_tuple::<(String, String)>();
        Ok(unused
            .all(&self.reads)
            .await?
            .into_iter()
            .map(|(name, repo)| (name, repo.into()))
            .collect())
    }

    pub async fn forget_golden(&self, name: &str) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        golden::Entity::delete_by_id(name).exec(&write.db).await?;
        write.commit().await
    }

    /// `key` stands for all that the baseline depends on, beyond the golden.
    pub async fn baseline<T: DeserializeOwned>(
        &self,
        golden: &str,
        key: &str,
    ) -> Result<Option<T>> {
        let row = golden::Entity::find_by_id(golden)
            .filter(golden::Column::BaselineKey.eq(key))
            .one(&self.reads)
            .await?;
        row.and_then(|row| row.baseline).as_deref().map(column::from_json).transpose()
    }

    pub async fn put_baseline(
        &self,
        golden: &str,
        key: &str,
        baseline: &impl Serialize,
    ) -> Result<()> {
        let update = golden::Entity::update_many()
            .col_expr(golden::Column::BaselineKey, Expr::value(key))
            .col_expr(golden::Column::Baseline, Expr::value(column::to_json(baseline)?));
        let write = self.write(Durability::Quick).await?;
        update.filter(golden::Column::Name.eq(golden)).exec(&write.db).await?;
        write.commit().await
    }

    /// Every host that some golden of the repository has reached.
    pub async fn egress_hosts(&self, repo: &RepoId) -> Result<BTreeSet<String>> {
        let rows =
            egress_host::Entity::find().filter(egress_host::Column::RepoId.eq(repo.as_str()));
        Ok(rows.all(&self.reads).await?.into_iter().map(|row| row.host).collect())
    }
}
