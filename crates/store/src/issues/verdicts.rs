//! Each issue's latest verdict.

use std::collections::{HashMap, HashSet};

use forq_shared::{
    ActionKind, BatchId, IssueNumber, IssueState, Progress, ProposalKind, ProposalState, QueueItem,
    RepoId, TargetType, Timestamp, TriageVerdict,
};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, JoinType, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait,
};

use super::rows::{self, rows_of};
use crate::connect::Durability;
use crate::entities::{issue, issue_text, run, triage};
use crate::runs::lock_run;
use crate::{Error, Lease, Result, Store, column};

pub struct NewVerdict<'a> {
    pub verdict: &'a TriageVerdict,
    /// A digest of all that it rests on.
    pub question: String,
    /// Of the text that was judged.
    pub revision: i64,
    pub original_title: Option<String>,
}

pub struct StoredVerdict {
    pub verdict: TriageVerdict,
    pub question: String,
    pub revision: i64,
    pub state: ProposalState,
}

impl Store {
    pub async fn verdict(
        &self,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<Option<StoredVerdict>> {
        let row = triage::Entity::find_by_id((repo.to_string(), number.into()));
        let stored = |row: triage::Model| {
            let (verdict, state) = (column::from_json(&row.verdict)?, column::word(&row.state)?);
            Ok(StoredVerdict { verdict, state, question: row.question, revision: row.revision })
        };
        row.one(&self.reads).await?.map(stored).transpose()
    }

    /// For the run's issue. It replaces the earlier verdict, but no decision on the same proposal.
    pub async fn put_verdict(&self, lease: &Lease, new: NewVerdict<'_>) -> Result<()> {
        let NewVerdict { verdict, question, revision, original_title } = new;
        let write = self.write(Durability::Quick).await?;
        let run = Some(lock_run(&write.db, &lease.run_id).await?).filter(|run| lease.covers(run));
        let run = run.ok_or(Error::LeaseLost)?;
        let before = triage::Entity::find_by_id((run.repo_id.clone(), run.target_number));
        let before = before.one(&write.db).await?;
        let mut row = triage::Model {
            repo_id: run.repo_id,
            number: run.target_number,
            run_id: run.id,
            question,
            revision,
            verdict: column::to_json(verdict)?,
            original_title,
            kind: verdict.proposal().map(|kind| kind.to_string()),
            state: ProposalState::Pending.to_string(),
            note: None,
            change_id: None,
        };
        if let Some(before) = before
            && is_decided_already(&before, &row)?
        {
            (row.state, row.change_id) = (before.state, before.change_id);
        }
        save(&write.db, vec![row]).await?;
        write.commit().await
    }

    /// Those whose verdict is on the text that they now have, and has not been found stale.
    pub async fn freshly_judged(&self, repo: &RepoId) -> Result<HashSet<IssueNumber>> {
        use issue_text::Column as T;
        use triage::Column as C;
        let same_text = triage::Entity::belongs_to(issue_text::Entity)
            .from((C::RepoId, C::Number, C::Revision))
            .to((T::RepoId, T::Number, T::Revision));
        let numbers = triage::Entity::find()
            .select_only()
            .column(C::Number)
            .join(JoinType::InnerJoin, same_text.into())
            .filter(C::RepoId.eq(repo.as_str()))
            .filter(C::State.ne(ProposalState::Stale.as_str()));
        numbers.into_tuple().all(&self.reads).await?.into_iter().map(column::number).collect()
    }

    /// Each with its batch, if it has one.
    pub async fn being_triaged(
        &self,
        repo: &RepoId,
    ) -> Result<HashMap<IssueNumber, Option<BatchId>>> {
        let live = run::Entity::find()
            .select_only()
            .columns([run::Column::TargetNumber, run::Column::BatchId])
            .filter(run::Column::Live.eq(true))
            .filter(run::Column::RepoId.eq(repo.as_str()))
            .filter(run::Column::Action.eq(ActionKind::Triage.as_str()));
        let live = live.into_tuple::<(i64, Option<String>)>().all(&self.reads).await?;
        live.into_iter()
            .map(|(number, batch)| Ok((column::number(number)?, batch.map(Into::into))))
            .collect()
    }

    /// Open issues and pull requests from `since` on that have had no run of any kind, oldest first.
    pub async fn untouched_since(
        &self,
        repo: &RepoId,
        since: Timestamp,
        limit: usize,
    ) -> Result<Vec<QueueItem>> {
        use issue::Column as I;
        let its_triage = run::Entity::find()
            .select_only()
            .column(run::Column::Id)
            .filter(run::Column::RepoId.eq(repo.as_str()))
            .filter(run::Column::TargetNumber.into_expr().equals((issue::Entity, I::Number)))
            .filter(run::Column::Action.eq(ActionKind::Triage.as_str()));
        let rows = rows_of(repo)
            .filter(I::Kind.is_in(TargetType::ALL.iter().map(|kind| kind.as_str())))
            .filter(I::CreatedAt.gte(since.timestamp_millis()))
            .filter(I::State.eq(IssueState::Open.as_str()))
            .filter(I::Progress.eq(Progress::New.as_str()))
            .filter(Expr::exists(its_triage.into_query()).not())
            .order_by_asc(I::CreatedAt)
            .limit(limit as u64);
        self.to_items(rows.all(&self.reads).await?).await
    }
}

/// A model seldom words the same proposal the same way twice, so its words do not count.
fn is_decided_already(before: &triage::Model, now: &triage::Model) -> Result<bool> {
    let gist = |row: &triage::Model| {
        let verdict: TriageVerdict = column::from_json(&row.verdict)?;
        let kind = verdict.proposal();
        let labels = (kind == Some(ProposalKind::Labels)).then_some(verdict.labels);
        Result::Ok((row.revision, kind, verdict.duplicate_of, labels))
    };
    let state = column::word(&before.state)?;
    Ok(matches!(state, ProposalState::Applied | ProposalState::Dismissed)
        && gist(before)? == gist(now)?)
}

/// With what their issues' rows show of them. Advice that a person has turned down holds no issue
/// back, and nor does a close once the issue is reopened.
pub(super) async fn save(db: &DatabaseTransaction, verdicts: Vec<triage::Model>) -> Result<()> {
    for row in &verdicts {
        let verdict: TriageVerdict = column::from_json(&row.verdict)?;
        let is_void = match (column::word(&row.state)?, verdict.proposal()) {
            (_, None | Some(ProposalKind::Labels)) | (ProposalState::Pending, _) => false,
            (ProposalState::Applied, Some(kind)) => kind.closes(),
            (ProposalState::Dismissed | ProposalState::Stale, _) => true,
        };
        let advice = (!is_void).then_some(verdict.suggested_action.as_str());
        issue::Entity::update_many()
            .col_expr(issue::Column::Advice, Expr::value(advice))
            .col_expr(issue::Column::Worth, Expr::value(i64::from(verdict.worth)))
            .filter(issue::Column::RepoId.eq(&row.repo_id))
            .filter(issue::Column::Number.eq(row.number))
            .exec(db)
            .await?;
    }
    rows::put::<triage::ActiveModel>(db, verdicts).await
}
