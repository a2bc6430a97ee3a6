use forq_shared::{ForgeKind, GoldenStatus, Repo, RepoId, RunStatus};
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder,
};

use crate::connect::Durability;
use crate::entities::{repo, run, stored_config};
use crate::{Result, Store, column};

pub struct NewRepo {
    pub id: RepoId,
    pub name: String,
    pub forge: ForgeKind,
    /// A local repository's path.
    pub location: String,
    pub default_branch: String,
}

impl Store {
    /// A repository that is known already only has its default branch updated.
    pub async fn put_repo(&self, new: NewRepo) -> Result<Repo> {
        let row = repo::Model {
            id: new.id.to_string(),
            full_name: format!("{}/{}", new.forge, new.name),
            html_url: None,
            installation_id: None,
            sync_marks: None,
            synced_at: None,
            sync_error: None,
            name: new.name,
            forge: new.forge.to_string(),
            location: new.location,
            default_branch: new.default_branch,
            golden_status: GoldenStatus::NotConfigured.to_string(),
            open_issues: 0,
            created_at: column::now(),
        };
        let known = OnConflict::column(repo::Column::Id)
            .update_column(repo::Column::DefaultBranch)
            .to_owned();
        let write = self.write(Durability::Synced).await?;
        let row = repo::Entity::insert(row.into_active_model())
            .on_conflict(known)
            .exec_with_returning(&write.db)
            .await?;
        write.commit().await?;
        self.read_repo(row).await
    }

    pub async fn repo(&self, id: &RepoId) -> Result<Option<Repo>> {
        let Some(row) = repo::Entity::find_by_id(id.as_str()).one(&self.reads).await? else {
            return Ok(None);
        };
        self.read_repo(row).await.map(Some)
    }

    /// Without those that the App is no longer installed on, whose data stays for its return.
    pub async fn repos(&self) -> Result<Vec<Repo>> {
        let is_present = repo::Column::InstallationId
            .is_not_null()
            .or(repo::Column::Forge.eq(ForgeKind::Local.as_str()));
        let by_name =
            repo::Entity::find().order_by_asc(repo::Column::Name).order_by_asc(repo::Column::Id);
        let mut repos = Vec::new();
        for row in by_name.filter(is_present).all(&self.reads).await? {
            repos.push(self.read_repo(row).await?);
        }
        Ok(repos)
    }

    pub async fn stored_config(&self, id: &RepoId) -> Result<Option<String>> {
        Ok(stored_config::Entity::find_by_id(id.as_str())
            .one(&self.reads)
            .await?
            .map(|row| row.yaml))
    }

    /// An empty text forgets it.
    pub async fn put_stored_config(&self, id: &RepoId, yaml: String) -> Result<()> {
        let write = self.write(Durability::Synced).await?;
        stored_config::Entity::delete_by_id(id.as_str()).exec(&write.db).await?;
        let row =
            (!yaml.is_empty()).then(|| stored_config::Model { repo_id: id.to_string(), yaml });
        crate::issues::put::<stored_config::ActiveModel>(&write.db, Vec::from_iter(row)).await?;
        write.commit().await
    }

    pub async fn set_golden_status(&self, id: &RepoId, status: GoldenStatus) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        set_golden_status(&write.db, id, status).await?;
        write.commit().await
    }

    /// An abort or a crash ends a golden's build with no word, so a build counts only while a run is at it.
    async fn read_repo(&self, row: repo::Model) -> Result<Repo> {
        let mut repo = to_repo(row)?;
        if matches!(repo.golden_status, GoldenStatus::Provisioning | GoldenStatus::Syncing) {
            let builders = run::Entity::find()
                .filter(run::Column::RepoId.eq(repo.id.as_str()))
                .filter(run::Column::Status.eq(RunStatus::Provisioning.as_str()))
                .filter(run::Column::LeaseExpiresAt.gt(column::now()));
            if builders.one(&self.reads).await?.is_none() {
                repo.golden_status = match repo.golden_status {
                    GoldenStatus::Syncing => GoldenStatus::Ready,
                    _ => GoldenStatus::NotConfigured,
                };
            }
        }
        Ok(repo)
    }
}

pub(crate) async fn set_golden_status(
    db: &DatabaseTransaction,
    id: &RepoId,
    status: GoldenStatus,
) -> Result<()> {
    let update = repo::Entity::update_many()
        .col_expr(repo::Column::GoldenStatus, Expr::value(status.as_str()));
    update.filter(repo::Column::Id.eq(id.as_str())).exec(db).await?;
    Ok(())
}

pub(crate) fn to_repo(row: repo::Model) -> Result<Repo> {
    let forge = column::word(&row.forge)?;
    Ok(Repo {
        id: row.id.into(),
        full_name: row.full_name,
        name: row.name,
        forge,
        path: (forge == ForgeKind::Local).then_some(row.location),
        html_url: row.html_url,
        installation_id: row.installation_id.map(column::number).transpose()?,
        synced_at: row.synced_at.map(column::time),
        sync_error: row.sync_error,
        default_branch: row.default_branch,
        open_issues: column::number(row.open_issues)?,
        golden_status: column::word(&row.golden_status)?,
        created_at: column::time(row.created_at),
    })
}
