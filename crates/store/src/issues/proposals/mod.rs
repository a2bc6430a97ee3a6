//! What verdicts propose, and what people decide.

mod approval;

use std::collections::HashMap;

use forq_shared::{
    ChangeId, DecidedProposals, IssueNumber, IssueState, PassedOver, Proposal, ProposalKind,
    ProposalState, RepoId, RunId,
};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, EntityTrait, JoinType, PaginatorTrait,
    QueryFilter, QueryOrder, QuerySelect, QueryTrait, Select,
};

pub use self::approval::Approval;
use super::rows::{self, ROWS_PER_STATEMENT};
use super::verdicts;
use crate::connect::Durability;
use crate::entities::triage::Column as C;
use crate::entities::{issue, triage};
use crate::{RequestKey, Result, Store, column};

#[derive(Default)]
pub struct ProposalFilter {
    pub state: ProposalState,
    pub kind: Option<ProposalKind>,
    pub after: Option<IssueNumber>,
    pub limit: Option<u32>,
}

impl ProposalFilter {
    /// Closing an issue settles what was proposed for it.
    fn select(&self, repo: &RepoId) -> Select<triage::Entity> {
        let its_issue = triage::Entity::belongs_to(issue::Entity)
            .from((C::RepoId, C::Number))
            .to((issue::Column::RepoId, issue::Column::Number));
        let is_open = issue::Column::State.eq(IssueState::Open.as_str());
        proposals_of(repo)
            .join(JoinType::InnerJoin, its_issue.into())
            .filter(C::State.eq(self.state.as_str()))
            .apply_if(
                (self.state == ProposalState::Pending).then_some(is_open),
                QueryFilter::filter,
            )
            .apply_if(self.kind, |query, kind| query.filter(C::Kind.eq(kind.as_str())))
            .apply_if(self.after, |query, number| query.filter(C::Number.gt(i64::from(number))))
    }
}

impl Store {
    /// In the order of their issues.
    pub async fn proposals(&self, repo: &RepoId, filter: &ProposalFilter) -> Result<Vec<Proposal>> {
        let rows = filter.select(repo).order_by_asc(C::Number).limit(filter.limit.map(u64::from));
        self.to_proposals(repo, rows.all(&self.reads).await?).await
    }

    /// Unknown ids are left out.
    pub async fn proposals_with(&self, repo: &RepoId, ids: &[RunId]) -> Result<Vec<Proposal>> {
        self.to_proposals(repo, with_ids(&self.reads, repo, ids).await?).await
    }

    pub(crate) async fn count_pending_proposals(&self, repo: &RepoId) -> Result<u64> {
        let pending = ProposalFilter::default().select(repo).select_only().column(C::Number);
        Ok(pending.count(&self.reads).await?)
    }

    /// Dismisses or restores them. The key's answer is what this returns.
    pub async fn move_proposals(
        &self,
        repo: &RepoId,
        ids: &[RunId],
        (from, to): (ProposalState, ProposalState),
        key: Option<RequestKey>,
    ) -> Result<DecidedProposals> {
        let write = self.write(Durability::Synced).await?;
        let (mut rows, mut decided) = take(&write.db, repo, ids, from).await?;
        for row in &mut rows {
            row.state = to.to_string();
            decided.done.push(column::number(row.number)?);
        }
        finish(&write.db, repo, rows, &decided, key).await?;
        write.commit().await.map(|()| decided)
    }

    async fn to_proposals(&self, repo: &RepoId, rows: Vec<triage::Model>) -> Result<Vec<Proposal>> {
        let numbers = rows.iter().map(|row| column::number(row.number));
        let items = self.items(repo, &numbers.collect::<Result<Vec<_>>>()?).await?;
        let mut titles: HashMap<_, _> = items.into_iter().map(|it| (it.number, it.title)).collect();
        let to_proposal = |row: triage::Model| {
            let number = column::number(row.number)?;
            Ok(Proposal {
                id: row.run_id.into(),
                number,
                title: titles.remove(&number).unwrap_or_default(),
                kind: column::word(&row.kind.unwrap_or_default())?,
                state: column::word(&row.state)?,
                note: row.note,
                change_id: row.change_id.map(Into::into),
                verdict: column::from_json(&row.verdict)?,
            })
        };
        rows.into_iter().map(to_proposal).collect()
    }
}

fn proposals_of(repo: &RepoId) -> Select<triage::Entity> {
    triage::Entity::find().filter(C::RepoId.eq(repo.as_str())).filter(C::Kind.is_not_null())
}

/// In the order of their issues.
async fn with_ids(
    db: &impl ConnectionTrait,
    repo: &RepoId,
    ids: &[RunId],
) -> Result<Vec<triage::Model>> {
    let mut rows = Vec::new();
    for chunk in ids.chunks(ROWS_PER_STATEMENT) {
        let among = C::RunId.is_in(chunk.iter().map(RunId::as_str));
        rows.extend(proposals_of(repo).filter(among).all(db).await?);
    }
    rows.sort_by_key(|row| row.number);
    rows.dedup_by_key(|row| row.number);
    Ok(rows)
}

/// Locks the repository, and gives those that are in this state. The others are passed over.
async fn take(
    db: &DatabaseTransaction,
    repo: &RepoId,
    ids: &[RunId],
    state: ProposalState,
) -> Result<(Vec<triage::Model>, DecidedProposals)> {
    rows::lock(db, repo).await?;
    let mut rows = with_ids(db, repo, ids).await?;
    let known: HashMap<_, _> = rows.iter().map(|row| (row.run_id.as_str(), row)).collect();
    let mut decided = DecidedProposals::default();
    for id in ids {
        let (number, reason) = match known.get(id.as_str()) {
            Some(row) if row.state == state.as_str() => continue,
            Some(row) => (Some(column::number(row.number)?), format!("it is {}", row.state)),
            None => (None, "there is no such proposal, or a newer verdict replaced it".to_owned()),
        };
        decided.passed_over.push(PassedOver { id: id.clone(), number, reason });
    }
    rows.retain(|row| row.state == state.as_str());
    Ok((rows, decided))
}

async fn finish(
    db: &DatabaseTransaction,
    repo: &RepoId,
    rows: Vec<triage::Model>,
    decided: &DecidedProposals,
    key: Option<RequestKey>,
) -> Result<()> {
    verdicts::save(db, rows).await?;
    if let Some(key) = key {
        key.record(db, decided).await?;
    }
    rows::recount(db, repo).await
}

/// The proposals of a change that is undone wait again.
pub(super) async fn take_back(
    db: &DatabaseTransaction,
    repo: &RepoId,
    change: &ChangeId,
) -> Result<()> {
    let applied = proposals_of(repo).filter(C::ChangeId.eq(change.as_str())).all(db).await?;
    let waiting =
        |row| triage::Model { state: ProposalState::Pending.to_string(), change_id: None, ..row };
    verdicts::save(db, applied.into_iter().map(waiting).collect()).await
}
