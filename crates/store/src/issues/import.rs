//! Writing issues, typed or imported.

use std::collections::HashMap;

use forq_shared::{ImportSummary, IssueNumber, IssueState, NewIssue, Progress, Renumbered, RepoId};
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, DatabaseTransaction, EntityTrait, QueryOrder};

use super::edit::Editable;
use super::rows::{self, ROWS_PER_STATEMENT};
use super::{revisions, words};
use crate::connect::Durability;
use crate::entities::{issue, issue_text};
use crate::{Error, Result, Store, column};

/// Each table and column that holds an issue's number.
const NUMBERED: [(&str, &str); 10] = [
    ("issues", "number"),
    ("issue_texts", "number"),
    ("issue_labels", "number"),
    ("issue_words", "number"),
    ("issue_overlays", "number"),
    ("issue_undos", "number"),
    ("triages", "number"),
    ("reproductions", "number"),
    ("previews", "number"),
    ("runs", "target_number"),
];

impl Store {
    pub async fn create_issue(&self, repo: &RepoId, new: NewIssue) -> Result<IssueNumber> {
        let write = self.write(Durability::Synced).await?;
        let mut numbers = Numbers::lock(&write.db, repo, None).await?;
        let number = new.number.map_or_else(|| numbers.next(), Ok)?;
        if issue::Entity::find_by_id((repo.to_string(), number.into()))
            .one(&write.db)
            .await?
            .is_some()
        {
            return Err(Error::NumberTaken(number));
        }
        upsert(&write.db, repo, &[(number, new)], HashMap::new(), false).await?;
        rows::recount(&write.db, repo).await?;
        write.commit().await?;
        Ok(number)
    }

    /// All or nothing. The issues' numbers must differ.
    pub async fn import_issues(
        &self,
        repo: &RepoId,
        issues: Vec<NewIssue>,
    ) -> Result<ImportSummary> {
        let write = self.write(Durability::Synced).await?;
        let mut numbers =
            Numbers::lock(&write.db, repo, issues.iter().filter_map(|new| new.number).max())
                .await?;
        let number = |new: NewIssue| Ok((new.number.map_or_else(|| numbers.next(), Ok)?, new));
        let numbered: Vec<_> = issues.into_iter().map(number).collect::<Result<_>>()?;
        let mut summary = ImportSummary::default();
        for chunk in numbered.chunks(ROWS_PER_STATEMENT) {
            let mut known = rows::stored(&write.db, repo, numbers_of(chunk)).await?;
            for &(from, _) in chunk {
                match known.get(&from.into()).map(|row| row.imported) {
                    Some(true) => summary.updated += 1,
                    Some(false) => {
                        known.remove(&from.into());
                        let moved = Renumbered { from, to: numbers.next()? };
                        renumber(&write.db, repo, moved).await?;
                        summary.renumbered.push(moved);
                        summary.created += 1;
                    }
                    None => summary.created += 1,
                }
            }
            upsert(&write.db, repo, chunk, known, true).await?;
        }
        rows::recount(&write.db, repo).await?;
        write.commit().await?;
        Ok(summary)
    }
}

/// Hands out a repository's unused issue numbers.
struct Numbers {
    highest: IssueNumber,
}

impl Numbers {
    async fn lock(
        db: &DatabaseTransaction,
        repo: &RepoId,
        reserved: Option<IssueNumber>,
    ) -> Result<Self> {
        rows::lock(db, repo).await?;
        let stored = rows::rows_of(repo)
            .order_by_desc(issue::Column::Number)
            .one(db)
            .await?
            .map_or(0, |row| row.number);
        Ok(Self { highest: Ord::max(column::number(stored)?, reserved.unwrap_or(0)) })
    }

    fn next(&mut self) -> Result<IssueNumber> {
        self.highest = self.highest.checked_add(1).ok_or(Error::OutOfNumbers)?;
        Ok(self.highest)
    }
}

pub(super) fn numbers_of(issues: &[(IssueNumber, NewIssue)]) -> impl Iterator<Item = i64> {
    issues.iter().map(|(number, _)| i64::from(*number))
}

pub(super) async fn upsert(
    db: &DatabaseTransaction,
    repo: &RepoId,
    issues: &[(IssueNumber, NewIssue)],
    mut known: HashMap<i64, issue::Model>,
    imported: bool,
) -> Result<()> {
    let mut overlays = rows::overlays(db, repo, numbers_of(issues)).await?;
    let mut known_texts = rows::texts(db, repo, known.keys().copied().collect()).await?;
    let revision = revisions::next(db, repo).await?;
    let (mut merged, mut texts) = (Vec::new(), Vec::new());
    for (number, new) in issues {
        let number = i64::from(*number);
        let mut text = known_texts.remove(&number).unwrap_or_else(|| issue_text::Model {
            repo_id: repo.to_string(),
            number,
            revision,
            body: String::new(),
            comments: "[]".to_owned(),
        });
        let before = text.clone();
        text.body = new.body.as_deref().map_or(text.body, column::text);
        text.comments = new.comments.as_ref().map_or(Ok(text.comments), column::to_json)?;

        let row = known.remove(&number).unwrap_or_else(|| first_row(repo, number, new, imported));
        if text != before || row.title != column::text(&new.title) {
            text.revision = revision;
        }
        texts.push(text);
        let mut issue = Editable::stored(row, overlays.remove(&number).unwrap_or_default())?;
        issue.take_in(new)?;
        merged.push(issue);
    }
    words::index(db, merged.iter().zip(&texts).collect()).await?;
    rows::put::<issue_text::ActiveModel>(db, texts).await?;
    rows::save(db, repo, merged).await
}

fn first_row(repo: &RepoId, number: i64, new: &NewIssue, imported: bool) -> issue::Model {
    let created_at = new.created_at.map_or_else(column::now, |at| at.timestamp_millis());
    let state = new.state.unwrap_or_default();
    issue::Model {
        repo_id: repo.to_string(),
        number,
        kind: forq_shared::TargetType::Issue.to_string(),
        pull: None,
        state: state.to_string(),
        imported,
        title: String::new(),
        author: None,
        labels: "[]".to_owned(),
        comment_count: 0,
        html_url: None,
        latest_run_id: None,
        progress: Progress::New.to_string(),
        progress_at: created_at,
        advice: None,
        worth: 0,
        reproduction: None,
        created_at,
        updated_at: created_at,
        closed_at: (state == IssueState::Closed).then_some(created_at),
    }
}

async fn renumber(
    db: &DatabaseTransaction,
    repo: &RepoId,
    Renumbered { from, to }: Renumbered,
) -> Result<()> {
    for (table, number) in NUMBERED {
        let update = Query::update()
            .table(table)
            .value(number, i64::from(to))
            .and_where(Expr::col("repo_id").eq(repo.as_str()))
            .and_where(Expr::col(number).eq(i64::from(from)))
            .to_owned();
        db.execute(&update).await?;
    }
    revisions::renew(db, repo, to).await
}
