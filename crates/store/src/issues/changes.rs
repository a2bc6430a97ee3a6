//! Editing many issues as one change, and undoing it.

use std::collections::HashSet;

use forq_shared::{ChangeId, ForgeKind, GithubOp, IssueChange, IssueNumber, Progress, RepoId};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait,
};

use super::edit::{Edit, Editable, Subject};
use super::rows::{self, ROWS_PER_STATEMENT};
use super::{proposals, revisions, words};
use crate::connect::Durability;
use crate::entities::{issue_change, issue_undo, repo};
use crate::github::enqueue;
use crate::{Error, RequestKey, Result, Store, Write, column};

pub struct NewChange {
    pub repo_id: RepoId,
    pub op: GithubOp,
    pub actor: String,
    /// They must differ.
    pub issues: Vec<IssueNumber>,
    pub edits: Vec<Edit>,
    pub key: Option<RequestKey>,
}

impl Store {
    /// All or nothing. The key's answer is the change's id.
    pub async fn change_issues(&self, new: NewChange) -> Result<ChangeId> {
        let NewChange { repo_id, op, actor, issues, edits, key } = new;
        let write = self.write(Durability::Synced).await?;
        rows::lock(&write.db, &repo_id).await?;
        let work = issues.into_iter().map(|number| (number, edits.clone())).collect();
        let id = make(&write.db, repo_id, op, actor, work).await?.id;
        if let Some(key) = key {
            key.record(&write.db, &id).await?;
        }
        write.commit().await.map(|()| id)
    }

    /// Takes back what the change did, unless a later change has decided that anew. Undoing it again does nothing.
    pub async fn undo_change(&self, repo: &RepoId, id: &ChangeId) -> Result<IssueChange> {
        let write = self.write(Durability::Synced).await?;
        rows::lock(&write.db, repo).await?;
        let mut change = find(&write.db, repo, id).await?;
        let of_change = issue_undo::Column::ChangeId.eq(id.as_str());
        let undos = issue_undo::Entity::find().filter(of_change.clone()).all(&write.db).await?;
        for chunk in undos.chunks(ROWS_PER_STATEMENT) {
            let mut work = Vec::new();
            let later = later_subjects(&write.db, repo, id, chunk).await?;
            for undo in chunk {
                let (number, mut edits): (_, Vec<Edit>) =
                    (column::number(undo.number)?, column::from_json(&undo.edits)?);
                let all = edits.len();
                edits.retain(|edit| !later.contains(&(undo.number, edit.subject())));
                if edits.len() < all {
                    change.superseded.push(number);
                }
                work.push((number, edits));
            }
            let edited = edit(&write.db, repo, work).await?;
            if let Some(&busy) = edited.busy.first() {
                return Err(Error::ClosingBusyIssue(busy));
            }
        }
        issue_undo::Entity::delete_many().filter(of_change).exec(&write.db).await?;
        note_comments(&write.db, &change).await?;
        proposals::take_back(&write.db, repo, id).await?;
        change.undone_at.get_or_insert(column::time(column::now()));
        record(&write.db, &change).await?;
        write.commit().await.map(|()| change)
    }

    pub async fn issue_change(&self, repo: &RepoId, id: &ChangeId) -> Result<IssueChange> {
        find(&self.reads, repo, id).await
    }

    /// Newest first.
    pub async fn issue_changes(
        &self,
        repo: &RepoId,
        before: Option<ChangeId>,
        limit: u32,
    ) -> Result<Vec<IssueChange>> {
        use issue_change::Column as C;
        let rows = issue_change::Entity::find()
            .filter(C::RepoId.eq(repo.as_str()))
            .apply_if(before, |query, id| query.filter(C::Id.lt(id.as_str())))
            .order_by_desc(C::Id)
            .limit(u64::from(limit));
        rows.all(&self.reads).await?.iter().map(|row| column::from_json(&row.change)).collect()
    }
}

/// The caller holds the repository's lock.
pub(super) async fn make(
    db: &DatabaseTransaction,
    repo_id: RepoId,
    op: GithubOp,
    actor: String,
    work: Vec<(IssueNumber, Vec<Edit>)>,
) -> Result<IssueChange> {
    let mut change = IssueChange {
        id: uuid::Uuid::now_v7().to_string().into(),
        repo_id,
        op,
        actor,
        changed: Vec::new(),
        busy: Vec::new(),
        superseded: Vec::new(),
        created_at: column::time(column::now()),
        undone_at: None,
    };
    for chunk in work.chunks(ROWS_PER_STATEMENT) {
        let edited = edit(db, &change.repo_id, chunk.to_vec()).await?;
        let mut undos = Vec::new();
        for (number, undo) in edited.undos {
            change.changed.push(number);
            undos.push(issue_undo::Model {
                repo_id: change.repo_id.to_string(),
                number: number.into(),
                change_id: change.id.to_string(),
                edits: column::to_json(&undo)?,
            });
        }
        change.busy.extend(edited.busy);
        rows::put::<issue_undo::ActiveModel>(db, undos).await?;
    }
    note_comments(db, &change).await?;
    record(db, &change).await.map(|()| change)
}

/// A person's comment outdates a verdict. The one that a verdict proposed does not.
async fn note_comments(db: &DatabaseTransaction, change: &IssueChange) -> Result<()> {
    for &number in change.changed.iter().filter(|_| change.op == GithubOp::Comment) {
        revisions::renew(db, &change.repo_id, number).await?;
    }
    Ok(())
}

#[derive(Default)]
struct Edited {
    undos: Vec<(IssueNumber, Vec<Edit>)>,
    /// Not closed, since a run would go on spending on them.
    busy: Vec<IssueNumber>,
}

async fn edit(
    db: &DatabaseTransaction,
    repo: &RepoId,
    work: Vec<(IssueNumber, Vec<Edit>)>,
) -> Result<Edited> {
    let numbers: Vec<i64> = work.iter().map(|(number, _)| i64::from(*number)).collect();
    let mut stored = rows::stored(db, repo, numbers.clone()).await?;
    let mut overlays = rows::overlays(db, repo, numbers).await?;
    let (mut commented, mut writes) = (Vec::new(), Vec::new());
    let (mut edited, mut changed) = (Edited::default(), Vec::new());
    for (number, edits) in work {
        let row = stored.remove(&number.into()).ok_or(Error::NoSuchIssue(number))?;
        let closes =
            row.closed_at.is_none() && edits.iter().any(|edit| matches!(edit, Edit::CloseAt(_)));
        if closes && row.progress == Progress::Working.as_str() {
            edited.busy.push(number);
            continue;
        }
        let mut issue = Editable::stored(row, overlays.remove(&number.into()).unwrap_or_default())?;
        let mut undo = Vec::new();
        for edit in edits {
            undo.extend(issue.apply(edit)?);
        }
        if undo.iter().any(|edit| edit.subject() == Subject::Comment) {
            commented.push(issue.row.number);
        }
        if !undo.is_empty() {
            undo.reverse();
            writes.extend(writes_for(&undo).map(|write| (number, write)));
            issue.row.updated_at = column::now();
            edited.undos.push((number, undo));
            changed.push(issue);
        }
    }
    let forge = repo::Entity::find_by_id(repo.as_str()).one(db).await?.map(|row| row.forge);
    if forge.as_deref() == Some(ForgeKind::GitHub.as_str()) {
        enqueue(db, repo, writes).await?;
    }
    let texts = rows::texts(db, repo, commented).await?;
    let with_texts =
        changed.iter().filter_map(|issue| Some((issue, texts.get(&issue.row.number)?)));
    words::index(db, with_texts.collect()).await?;
    rows::save(db, repo, changed).await.map(|()| edited)
}

/// What the tracker must be told of edits, going by what would undo them.
fn writes_for(undo: &[Edit]) -> impl Iterator<Item = Write> {
    let comments = undo.iter().filter_map(|edit| match edit {
        Edit::RemoveComment(comment) => {
            Some(Write::Comment { comment: comment.clone(), is_wanted: true })
        }
        Edit::AddComment(comment) => {
            Some(Write::Comment { comment: comment.clone(), is_wanted: false })
        }
        _ => None,
    });
    comments
        .chain(undo.iter().any(|edit| edit.subject() != Subject::Comment).then_some(Write::Edits))
}

/// What later changes that still stand have edited in these issues. Each comment stands alone.
async fn later_subjects(
    db: &DatabaseTransaction,
    repo: &RepoId,
    id: &ChangeId,
    issues: &[issue_undo::Model],
) -> Result<HashSet<(i64, Subject)>> {
    use issue_undo::Column as C;
    let later = issue_undo::Entity::find()
        .filter(C::RepoId.eq(repo.as_str()))
        .filter(C::Number.is_in(issues.iter().map(|undo| undo.number)))
        .filter(C::ChangeId.gt(id.as_str()));
    let mut subjects = HashSet::new();
    for undo in later.all(db).await? {
        let edits: Vec<Edit> = column::from_json(&undo.edits)?;
        subjects.extend(
            edits
                .iter()
                .map(|edit| (undo.number, edit.subject()))
                .filter(|(_, subject)| *subject != Subject::Comment),
        );
    }
    Ok(subjects)
}

async fn find(db: &impl ConnectionTrait, repo: &RepoId, id: &ChangeId) -> Result<IssueChange> {
    let row = issue_change::Entity::find_by_id(id.as_str())
        .filter(issue_change::Column::RepoId.eq(repo.as_str()));
    column::from_json(&row.one(db).await?.ok_or_else(|| Error::NoSuchChange(id.clone()))?.change)
}

async fn record(db: &DatabaseTransaction, change: &IssueChange) -> Result<()> {
    let (id, repo_id) = (change.id.to_string(), change.repo_id.to_string());
    let row = issue_change::Model { id, repo_id, change: column::to_json(change)? };
    rows::put::<issue_change::ActiveModel>(db, vec![row]).await?;
    rows::recount(db, &change.repo_id).await
}
