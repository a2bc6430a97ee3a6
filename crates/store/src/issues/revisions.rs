//! Which issues' texts were written since a reader last looked, by this process or another.

use std::collections::HashMap;

use forq_shared::{IssueNumber, RepoId, TargetType};
use sea_orm::sea_query::{Expr, ExprTrait, Func};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, JoinType, QueryFilter,
    QueryOrder, QuerySelect,
};

use crate::entities::{issue, issue_text};
use crate::{Error, Result, Store, column};

/// A place in the order in which a repository's texts were written. The default is the start.
#[derive(Debug, Clone, Copy, Default)]
pub struct TextCursor {
    revision: i64,
    number: i64,
}

pub struct WrittenText {
    pub cursor: TextCursor,
    pub number: IssueNumber,
    pub kind: TargetType,
    pub title: String,
    pub body: String,
}

impl Store {
    /// Read it before the issue, so that it is never the newer of the two.
    pub async fn revision_of(&self, repo: &RepoId, number: IssueNumber) -> Result<i64> {
        let found = of(&self.reads, repo, [number.into()]).await?.into_values().next();
        found.ok_or(Error::NoSuchIssue(number))
    }

    /// Of issues and pull requests, with the start of each body.
    pub async fn texts_after(
        &self,
        repo: &RepoId,
        after: TextCursor,
        body_chars: u32,
        limit: u32,
    ) -> Result<Vec<WrittenText>> {
        use issue::Column as I;
        use issue_text::Column as T;
        let its_issue = issue_text::Entity::belongs_to(issue::Entity)
            .from((T::RepoId, T::Number))
            .to((I::RepoId, I::Number));
        let body =
            Func::cust("substr").args([T::Body.into_expr(), 1.into(), (body_chars as i32).into()]);
        let is_after = Expr::tuple([T::Revision.into_expr(), T::Number.into_expr()])
            .gt(Expr::tuple([Expr::value(after.revision), Expr::value(after.number)]));
        let rows = issue_text::Entity::find()
            .select_only()
            .columns([T::Revision, T::Number])
            .columns([I::Kind, I::Title])
            .expr(body)
            .join(JoinType::InnerJoin, its_issue.into())
            .filter(T::RepoId.eq(repo.as_str()))
            .filter(is_after)
            .order_by_asc(T::Revision)
            .order_by_asc(T::Number)
            .limit(u64::from(limit));
        let to_text =
            |(revision, number, kind, title, body): (i64, i64, String, String, String)| {
                let (cursor, kind) = (TextCursor { revision, number }, column::word(&kind)?);
                Ok(WrittenText { cursor, number: column::number(number)?, kind, title, body })
            };
        rows.into_tuple().all(&self.reads).await?.into_iter().map(to_text).collect()
    }
}

pub async fn of(
    db: &impl ConnectionTrait,
    repo: &RepoId,
    numbers: impl IntoIterator<Item = i64>,
) -> Result<HashMap<i64, i64>> {
    use issue_text::Column as T;
    let rows = issue_text::Entity::find().select_only().columns([T::Number, T::Revision]);
    let rows = rows.filter(T::RepoId.eq(repo.as_str())).filter(T::Number.is_in(numbers));
    Ok(rows.into_tuple::<(i64, i64)>().all(db).await?.into_iter().collect())
}

/// The caller holds the repository's lock, so revisions commit in their order.
pub async fn next(db: &DatabaseTransaction, repo: &RepoId) -> Result<i64> {
    use issue_text::Column as T;
    let latest = issue_text::Entity::find()
        .select_only()
        .column(T::Revision)
        .filter(T::RepoId.eq(repo.as_str()))
        .order_by_desc(T::Revision);
    Ok(latest.into_tuple::<i64>().one(db).await?.unwrap_or(0) + 1)
}

/// For a text that has moved to this number, or whose thread has changed in forq.
pub async fn renew(db: &DatabaseTransaction, repo: &RepoId, number: IssueNumber) -> Result<()> {
    use issue_text::Column as T;
    let update = issue_text::Entity::update_many()
        .col_expr(T::Revision, Expr::value(next(db, repo).await?))
        .filter(T::RepoId.eq(repo.as_str()))
        .filter(T::Number.eq(i64::from(number)));
    update.exec(db).await?;
    Ok(())
}
