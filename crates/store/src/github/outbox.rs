//! Writes that GitHub has yet to get, and each issue's status comment.

use std::time::Duration;

use forq_shared::{Comment, IssueNumber, RepoId, RunId, Timestamp};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder,
};
use serde::{Deserialize, Serialize};

use crate::connect::Durability;
use crate::entities::{outbox, status_comment};
use crate::issues::put;
use crate::{Result, Store, column};

/// Each names an end and no step, so a repeat does no harm.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Write {
    /// The issue has the state and the labels that it was given in forq.
    Edits,
    Comment {
        comment: Comment,
        is_wanted: bool,
    },
    /// Its status comment tells of its latest run.
    Status,
}

pub struct Pending {
    key: String,
    version: String,
    pub repo_id: RepoId,
    pub number: IssueNumber,
    pub write: Write,
    pub tries: u32,
    pub next_at: Timestamp,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StatusComment {
    pub id: Option<u64>,
    pub shown: String,
    /// Why a request started no run. It stands for as long as the latest run is still this one.
    pub refusal: Option<(String, Option<RunId>)>,
    /// The latest triage that was asked for there.
    pub triage: Option<RunId>,
    pub preview: Option<RunId>,
    /// On one of forq's pull requests, once the base has broken its proof: how that stands.
    pub proof: Option<String>,
}

pub(crate) async fn enqueue(
    db: &DatabaseTransaction,
    repo: &RepoId,
    writes: Vec<(IssueNumber, Write)>,
) -> Result<()> {
    let row = |(number, write): (IssueNumber, Write)| {
        let subject = match &write {
            Write::Edits => "edits".to_owned(),
            Write::Comment { comment, .. } => {
                format!("comment-{}", comment.created_at.unwrap_or_default().to_rfc3339())
            }
            Write::Status => "status".to_owned(),
        };
        Ok(outbox::Model {
            key: format!("{repo}/{number}/{subject}"),
            version: uuid::Uuid::now_v7().to_string(),
            repo_id: repo.to_string(),
            number: number.into(),
            write: column::to_json(&write)?,
            tries: 0,
            // Someone is waiting for a status, which may stand behind hours of bulk edits.
            next_at: if matches!(write, Write::Status) { 0 } else { column::now() },
        })
    };
    put::<outbox::ActiveModel>(db, writes.into_iter().map(row).collect::<Result<_>>()?).await
}

impl Store {
    pub async fn enqueue(&self, repo: &RepoId, number: IssueNumber, what: Write) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        enqueue(&write.db, repo, vec![(number, what)]).await?;
        write.commit().await
    }

    /// The one that is due first, leaving out these repositories.
    pub async fn next_write(&self, except: &[RepoId]) -> Result<Option<Pending>> {
        use outbox::Column as C;
        let rows =
            outbox::Entity::find().filter(C::RepoId.is_not_in(except.iter().map(RepoId::as_str)));
        let Some(row) =
            rows.order_by_asc(C::NextAt).order_by_asc(C::Version).one(&self.reads).await?
        else {
            return Ok(None);
        };
        Ok(Some(Pending {
            key: row.key,
            version: row.version,
            repo_id: row.repo_id.into(),
            number: column::number(row.number)?,
            write: column::from_json(&row.write)?,
            tries: column::number(row.tries)?,
            next_at: column::time(row.next_at),
        }))
    }

    /// With `retry_in`, it is tried again. One that has replaced it meanwhile stays as it is.
    pub async fn finish_write(&self, pending: &Pending, retry_in: Option<Duration>) -> Result<()> {
        use outbox::Column as C;
        let this = sea_orm::Condition::all()
            .add(C::Key.eq(&pending.key))
            .add(C::Version.eq(&pending.version));
        let write = self.write(Durability::Quick).await?;
        match retry_in {
            None => _ = outbox::Entity::delete_many().filter(this).exec(&write.db).await?,
            Some(wait) => {
                let later = outbox::Entity::update_many()
                    .col_expr(C::Tries, Expr::value(i64::from(pending.tries) + 1))
                    .col_expr(
                        C::NextAt,
                        Expr::value(column::now().saturating_add(column::millis(wait))),
                    );
                later.filter(this).exec(&write.db).await?;
            }
        }
        write.commit().await
    }

    pub async fn count_pending_writes(&self) -> Result<u64> {
        Ok(outbox::Entity::find().count(&self.reads).await?)
    }

    /// An issue has one only after someone has asked for something there.
    pub async fn status_comment(
        &self,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<Option<StatusComment>> {
        let row = status_comment::Entity::find_by_id((repo.to_string(), number.into()))
            .one(&self.reads)
            .await?;
        row.map(|row| column::from_json(&row.state)).transpose()
    }

    pub async fn change_status_comment(
        &self,
        repo: &RepoId,
        number: IssueNumber,
        change: impl FnOnce(&mut StatusComment),
    ) -> Result<()> {
        let write = self.write(Durability::Synced).await?;
        let row = status_comment::Entity::find_by_id((repo.to_string(), number.into()))
            .one(&write.db)
            .await?;
        let mut state =
            row.map(|row| column::from_json(&row.state)).transpose()?.unwrap_or_default();
        change(&mut state);
        let row = status_comment::Model {
            repo_id: repo.to_string(),
            number: number.into(),
            state: column::to_json(&state)?,
        };
        put::<status_comment::ActiveModel>(&write.db, vec![row]).await?;
        write.commit().await
    }
}
