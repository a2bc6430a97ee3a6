//! The previews that are wanted. Whether one runs is known only to the server that runs it.

use std::time::Duration;

use forq_shared::{ActionTarget, IssueNumber, PreviewId, RepoId, RunId, TargetType, Timestamp};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QueryTrait};

use crate::connect::Durability;
use crate::entities::preview::{self, Column as C};
use crate::{Result, Store, column};

#[derive(Debug, Clone)]
pub struct PreviewRecord {
    pub id: PreviewId,
    pub repo_id: RepoId,
    pub number: Option<IssueNumber>,
    pub branch: Option<String>,
    /// The last that was started.
    pub commit: Option<String>,
    pub is_public: bool,
    pub run_id: RunId,
    pub built_at: Timestamp,
    pub expires_at: Timestamp,
}

impl PreviewRecord {
    pub fn target(&self) -> ActionTarget {
        ActionTarget {
            kind: TargetType::Pr,
            number: self.number.unwrap_or(0),
            git_ref: self.branch.clone(),
        }
    }
}

impl Store {
    pub async fn preview(&self, id: &PreviewId) -> Result<Option<PreviewRecord>> {
        preview::Entity::find_by_id(id.as_str()).one(&self.reads).await?.map(to_record).transpose()
    }

    /// The latest to be built first.
    pub async fn previews(&self, repo: Option<&RepoId>) -> Result<Vec<PreviewRecord>> {
        let rows = preview::Entity::find()
            .apply_if(repo, |query, id| query.filter(C::RepoId.eq(id.as_str())));
        rows.order_by_desc(C::BuiltAt).all(&self.reads).await?.into_iter().map(to_record).collect()
    }

    /// Notes that a run builds the target's preview. One that it has already keeps its id.
    pub async fn claim_preview(
        &self,
        repo: &RepoId,
        target: &ActionTarget,
        run: &RunId,
        life: Duration,
        is_public: bool,
    ) -> Result<PreviewRecord> {
        let (number, branch) =
            (i64::from(target.number), target.git_ref.clone().unwrap_or_default());
        let write = self.write(Durability::Quick).await?;
        let known = preview::Entity::find()
            .filter(C::RepoId.eq(repo.as_str()))
            .filter(C::Number.eq(number))
            .filter(C::Branch.eq(&branch));
        let (id, commit_sha) =
            known.one(&write.db).await?.map(|row| (row.id, row.commit_sha)).unzip();
        let row = preview::Model {
            id: id.unwrap_or_else(|| format!("p{:016x}", uuid::Uuid::new_v4().as_u64_pair().1)),
            repo_id: repo.to_string(),
            number,
            branch,
            commit_sha: commit_sha.flatten(),
            is_public,
            run_id: run.to_string(),
            built_at: column::now(),
            expires_at: column::now().saturating_add(column::millis(life)),
        };
        crate::issues::put::<preview::ActiveModel>(&write.db, vec![row.clone()]).await?;
        write.commit().await?;
        to_record(row)
    }

    /// Says whether the preview is still wanted.
    pub async fn set_preview_commit(&self, id: &PreviewId, commit: &str) -> Result<bool> {
        let write = self.write(Durability::Quick).await?;
        let update = preview::Entity::update_many().col_expr(C::CommitSha, Expr::value(commit));
        let rows = update.filter(C::Id.eq(id.as_str())).exec(&write.db).await?.rows_affected;
        write.commit().await.map(|()| rows > 0)
    }

    pub async fn forget_preview(&self, id: &PreviewId) -> Result<()> {
        let write = self.write(Durability::Synced).await?;
        preview::Entity::delete_by_id(id.as_str()).exec(&write.db).await?;
        write.commit().await
    }
}

fn to_record(row: preview::Model) -> Result<PreviewRecord> {
    Ok(PreviewRecord {
        id: row.id.into(),
        repo_id: row.repo_id.into(),
        number: Some(column::number(row.number)?).filter(|number| *number > 0),
        branch: Some(row.branch).filter(|branch| !branch.is_empty()),
        commit: row.commit_sha,
        is_public: row.is_public,
        run_id: row.run_id.into(),
        built_at: column::time(row.built_at),
        expires_at: column::time(row.expires_at),
    })
}
