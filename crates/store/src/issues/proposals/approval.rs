//! Applying proposals. Each is checked again in the transaction that applies it.

use std::collections::HashMap;

use forq_shared::limits::MAX_LABELS;
use forq_shared::{
    Comment, DecidedProposals, GithubOp, IssueNumber, Label, PassedOver, Progress, ProposalKind,
    ProposalState, RepoId, RunId, TriageVerdict,
};
use sea_orm::{DatabaseTransaction, EntityTrait};

use super::{finish, take};
use crate::connect::Durability;
use crate::entities::{issue, triage};
use crate::issues::rows::{self, ROWS_PER_STATEMENT, folded};
use crate::issues::{Edit, changes, revisions};
use crate::{Error, RequestKey, Result, Store, column};

pub struct Approval<'a> {
    pub repo: &'a RepoId,
    pub ids: &'a [RunId],
    pub actor: String,
    /// Why these issues' proposals no longer hold, by what their tracker has and this copy lacks.
    pub outdated: HashMap<IssueNumber, String>,
    pub key: Option<RequestKey>,
}

enum Obstacle {
    /// The proposal needs a new verdict.
    Lasting(String),
    Passing(&'static str),
}

impl Store {
    /// As one change. The key's answer is what this returns.
    pub async fn approve_proposals(&self, approval: Approval<'_>) -> Result<DecidedProposals> {
        let Approval { repo, ids, actor, outdated, key } = approval;
        let labels = self.labels(repo).await?;
        let write = self.write(Durability::Synced).await?;
        let (mut rows, mut decided) = take(&write.db, repo, ids, ProposalState::Pending).await?;
        let mut check = Check { db: &write.db, repo, outdated, closing: HashMap::new() };
        let mut work = Vec::new();
        for chunk in rows.chunks_mut(ROWS_PER_STATEMENT) {
            let numbers = Vec::from_iter(chunk.iter().map(|row| row.number));
            let issues = rows::stored(&write.db, repo, numbers.clone()).await?;
            let revisions = revisions::of(&write.db, repo, numbers).await?;
            for row in chunk {
                let number = column::number(row.number)?;
                let issue = issues.get(&row.number).ok_or(Error::NoSuchIssue(number))?;
                let is_rewritten = revisions.get(&row.number) != Some(&row.revision);
                let reason = match check.still_holds(row, issue, is_rewritten).await? {
                    Ok(verdict) => {
                        row.verdict = column::to_json(&verdict)?;
                        if let Some(original) = verdict.duplicate_of {
                            row.original_title = Some(check.issue(original).await?.title);
                        }
                        work.push((number, edits(verdict, &labels, &actor)));
                        decided.done.push(number);
                        row.state = ProposalState::Applied.to_string();
                        continue;
                    }
                    Err(Obstacle::Passing(reason)) => reason.to_owned(),
                    Err(Obstacle::Lasting(reason)) => {
                        row.state = ProposalState::Stale.to_string();
                        row.note.insert(reason).clone()
                    }
                };
                let id = row.run_id.as_str().into();
                decided.passed_over.push(PassedOver { id, number: Some(number), reason });
            }
        }
        if !work.is_empty() {
            let change = changes::make(&write.db, repo.clone(), GithubOp::Triage, actor, work);
            let id = decided.change.insert(change.await?).id.to_string();
            for row in rows.iter_mut().filter(|row| row.state == ProposalState::Applied.as_str()) {
                row.change_id = Some(id.clone());
            }
        }
        finish(&write.db, repo, rows, &decided, key).await?;
        write.commit().await.map(|()| decided)
    }
}

/// It must see proposals in the order of their issues, since an original comes before its twins.
struct Check<'a> {
    db: &'a DatabaseTransaction,
    repo: &'a RepoId,
    outdated: HashMap<IssueNumber, String>,
    /// What this approval closes, each with the issue that it is a duplicate of.
    closing: HashMap<IssueNumber, Option<IssueNumber>>,
}

impl Check<'_> {
    /// Gives the verdict, with the original that is to be named.
    async fn still_holds(
        &mut self,
        row: &triage::Model,
        issue: &issue::Model,
        is_rewritten: bool,
    ) -> Result<std::result::Result<TriageVerdict, Obstacle>> {
        let number = column::number(row.number)?;
        let mut verdict: TriageVerdict = column::from_json(&row.verdict)?;
        let kind = verdict.proposal().unwrap_or(ProposalKind::Labels);
        let labels = column::from_json::<Vec<Label>>(&issue.labels)?.len() + verdict.labels.len();
        let lasting = |reason: &str| Ok(Err(Obstacle::Lasting(reason.to_owned())));
        match self.outdated.get(&number) {
            Some(reason) => return lasting(reason),
            _ if issue.closed_at.is_some() => return lasting("it has been closed"),
            _ if is_rewritten => return lasting("it was edited or commented on after its triage"),
            _ if labels > MAX_LABELS => return lasting("it has no room for more labels"),
            _ if kind.closes() && issue.progress == Progress::Working.as_str() => {
                return Ok(Err(Obstacle::Passing("it has a live run")));
            }
            _ => {}
        }
        if let Some(named) = verdict.duplicate_of.filter(|_| kind == ProposalKind::Duplicate) {
            if Some(self.issue(named).await?.title) != row.original_title {
                return lasting(&format!("#{named} has changed its title"));
            }
            verdict.duplicate_of = self.survivor(named).await?;
            if verdict.duplicate_of.is_none() {
                return lasting(&format!("#{named} has been closed"));
            }
        }
        if kind.closes() {
            self.closing.insert(number, verdict.duplicate_of);
        }
        Ok(Ok(verdict))
    }

    /// The open issue at the end of a chain of duplicates.
    async fn survivor(&self, mut number: IssueNumber) -> Result<Option<IssueNumber>> {
        loop {
            let next = match self.closing.get(&number) {
                Some(next) => *next,
                None if self.issue(number).await?.closed_at.is_none() => return Ok(Some(number)),
                None => self.closed_in_favour_of(number).await?,
            };
            match next.filter(|next| *next < number) {
                Some(next) => number = next,
                None => return Ok(None),
            }
        }
    }

    async fn closed_in_favour_of(&self, number: IssueNumber) -> Result<Option<IssueNumber>> {
        let row = triage::Entity::find_by_id((self.repo.to_string(), number.into()));
        let applied = row.one(self.db).await?.filter(|row| {
            row.state == ProposalState::Applied.as_str()
                && row.kind.as_deref() == Some(ProposalKind::Duplicate.as_str())
        });
        let verdict = applied.map(|row| column::from_json::<TriageVerdict>(&row.verdict));
        Ok(verdict.transpose()?.and_then(|verdict| verdict.duplicate_of))
    }

    async fn issue(&self, number: IssueNumber) -> Result<issue::Model> {
        let row = issue::Entity::find_by_id((self.repo.to_string(), number.into()));
        row.one(self.db).await?.ok_or(Error::NoSuchIssue(number))
    }
}

fn edits(verdict: TriageVerdict, known: &[Label], actor: &str) -> Vec<Edit> {
    let (kind, now) = (verdict.proposal(), chrono::Utc::now());
    let body = match (kind, verdict.duplicate_of) {
        // GitHub marks an issue as a duplicate for just these words.
        (Some(ProposalKind::Duplicate), Some(original)) => {
            Some(format!("Duplicate of #{original}"))
        }
        _ => verdict.comment,
    };
    let author = Some(actor.to_owned());
    let comment = body.map(|body| Comment { id: None, author, body, created_at: Some(now) });
    let label = |name: String| {
        let known = known.iter().find(|label| folded(&label.name) == folded(&name));
        Edit::AddLabel(known.cloned().unwrap_or(Label::named(name)))
    };
    let close = kind.filter(|kind| kind.closes()).map(|_| Edit::CloseAt(now.timestamp_millis()));
    verdict
        .labels
        .into_iter()
        .map(label)
        .chain(comment.map(Edit::AddComment))
        .chain(close)
        .collect()
}
