//! Which run an issue stands on. A new run takes over from the earlier ones, so that nobody replies
//! to those. If it is aborted or fails, an earlier branch or question counts again. Triage
//! runs stand apart from all this.

use forq_shared::{ActionKind, Progress, RepoId, RunStatus};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Select,
};

use crate::control::Changes;
use crate::entities::{issue, run};
use crate::runs::save;
use crate::{Result, column};

fn runs_of(repo: &str, issues: impl IntoIterator<Item = i64>) -> Select<run::Entity> {
    run::Entity::find()
        .filter(run::Column::RepoId.eq(repo))
        .filter(run::Column::TargetNumber.is_in(issues))
        .filter(run::Column::Action.eq(ActionKind::Implement.as_str()))
}

/// Closing an issue is an answer too.
pub fn is_unanswered() -> Expr {
    let closed = issue::Entity::find()
        .select_only()
        .column(issue::Column::Number)
        .filter(issue::Column::RepoId.into_expr().equals((run::Entity, run::Column::RepoId)))
        .filter(issue::Column::Number.into_expr().equals((run::Entity, run::Column::TargetNumber)))
        .filter(issue::Column::ClosedAt.is_not_null());
    run::Column::ContinuedBy.is_null().and(Expr::exists(closed.into_query()).not())
}

/// Call it before the new runs are inserted.
pub async fn take_over(
    db: &DatabaseTransaction,
    repo: &RepoId,
    new: &[run::Model],
    changes: &mut Changes,
) -> Result<()> {
    let standing = runs_of(repo.as_str(), new.iter().map(|run| run.target_number))
        .filter(run::Column::ContinuedBy.is_null());
    for earlier in standing.all(db).await? {
        let continued_by = new
            .iter()
            .find(|run| run.target_number == earlier.target_number)
            .map(|run| run.id.clone());
        save(db, run::Model { continued_by, change: changes.next(), ..earlier }).await?;
    }
    Ok(())
}

/// Call it when a run has ended.
pub async fn settle(
    db: &DatabaseTransaction,
    ended: &run::Model,
    changes: &mut Changes,
) -> Result<()> {
    if ended.action != ActionKind::Implement.as_str() {
        return Ok(());
    }
    let has_something = [RunStatus::PrOpened, RunStatus::NeedsHuman].map(RunStatus::as_str);
    if !has_something.contains(&ended.status.as_str()) {
        let earlier = runs_of(&ended.repo_id, [ended.target_number])
            .filter(run::Column::ContinuedBy.eq(&ended.id))
            .filter(run::Column::Status.is_in(has_something));
        if let Some(earlier) = earlier.one(db).await? {
            stand_on(db, &earlier).await?;
            return save(db, run::Model { continued_by: None, change: changes.next(), ..earlier })
                .await;
        }
    }
    stand_on(db, ended).await
}

async fn stand_on(db: &DatabaseTransaction, run: &run::Model) -> Result<()> {
    let progress = Progress::from(column::word::<RunStatus>(&run.status)?);
    issue::Entity::update_many()
        .col_expr(issue::Column::LatestRunId, Expr::value(&run.id))
        .col_expr(issue::Column::Progress, Expr::value(progress.as_str()))
        .col_expr(issue::Column::ProgressAt, Expr::value(run.updated_at))
        .filter(issue::Column::RepoId.eq(&run.repo_id))
        .filter(issue::Column::Number.eq(run.target_number))
        .exec(db)
        .await?;
    Ok(())
}
