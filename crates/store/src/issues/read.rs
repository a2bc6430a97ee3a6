//! Reading issues.

use std::collections::HashMap;

use forq_shared::{
    Comment, GitHubActor, IssueDetail, IssueNumber, LatestRun, PullFields, QueueItem, RepoId, Run,
    RunResult, TargetType, TriageMark,
};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::IssueFilter;
use super::rows::{ROWS_PER_STATEMENT, overlays, rows_of};
use crate::entities::{issue, issue_text, run};
use crate::runs::to_run;
use crate::{Result, Store, column};

impl Store {
    pub async fn issues(&self, repo: &RepoId, filter: &IssueFilter) -> Result<Vec<QueueItem>> {
        self.to_items(filter.select(repo).all(&self.reads).await?).await
    }

    /// Issues and pull requests, open or closed, in the order given. Unknown numbers are left out.
    pub async fn items(&self, repo: &RepoId, numbers: &[IssueNumber]) -> Result<Vec<QueueItem>> {
        let mut found = HashMap::new();
        for chunk in numbers.chunks(ROWS_PER_STATEMENT) {
            let among = issue::Column::Number.is_in(chunk.iter().copied().map(i64::from));
            let items = self.to_items(rows_of(repo).filter(among).all(&self.reads).await?).await?;
            found.extend(items.into_iter().map(|item| (item.number, item)));
        }
        Ok(numbers.iter().filter_map(|number| found.remove(number)).collect())
    }

    pub async fn issue_numbers(
        &self,
        repo: &RepoId,
        filter: &IssueFilter,
    ) -> Result<Vec<IssueNumber>> {
        let numbers = filter.select(repo).select_only().column(issue::Column::Number);
        numbers.into_tuple().all(&self.reads).await?.into_iter().map(column::number).collect()
    }

    /// The issues, each as the branch that its latest run has published.
    pub async fn branches(&self, repo: &RepoId, filter: &IssueFilter) -> Result<Vec<QueueItem>> {
        let issues = self.issues(repo, filter).await?;
        let ids = issues.iter().filter_map(|issue| Some(issue.latest_run.as_ref()?.id.as_str()));
        let runs = run::Entity::find().filter(run::Column::Id.is_in(ids)).all(&self.reads).await?;
        let mut results = HashMap::new();
        for run in runs.into_iter().map(to_run) {
            let Run { target, result, updated_at, .. } = run?;
            results.insert(target.number, (result.unwrap_or_default(), updated_at));
        }
        let as_branch = |issue: QueueItem| {
            let (RunResult { branch, draft, .. }, created_at) =
                results.remove(&issue.number).unwrap_or_default();
            let pull = branch.map(|head_ref| PullFields {
                draft,
                head_ref,
                base_ref: None,
                merged: false,
            });
            QueueItem { kind: TargetType::Pr, pull, html_url: None, created_at, ..issue }
        };
        Ok(issues.into_iter().map(as_branch).collect())
    }

    pub async fn issue(&self, repo: &RepoId, number: IssueNumber) -> Result<Option<IssueDetail>> {
        let key = (repo.to_string(), i64::from(number));
        let row = issue::Entity::find_by_id(key.clone()).one(&self.reads).await?;
        let text = issue_text::Entity::find_by_id(key).one(&self.reads).await?;
        let item = self.to_items(row.into_iter().collect()).await?.pop();
        let Some((item, text)) = item.zip(text) else { return Ok(None) };
        let mut comments: Vec<Comment> = column::from_json(&text.comments)?;
        for own in overlays(&self.reads, repo, [number.into()])
            .await?
            .into_values()
            .flat_map(|overlay| overlay.comments)
        {
            let later =
                comments.iter().rev().take_while(|other| other.created_at > own.created_at).count();
            comments.insert(comments.len() - later, own);
        }
        Ok(Some(IssueDetail { item, body: text.body, comments }))
    }

    /// Newest first, with brief results.
    pub async fn runs_of_issue(
        &self,
        repo: &RepoId,
        number: IssueNumber,
        limit: u32,
    ) -> Result<Vec<Run>> {
        let runs = run::Entity::find()
            .filter(run::Column::RepoId.eq(repo.as_str()))
            .filter(run::Column::TargetNumber.eq(i64::from(number)))
            .order_by_desc(run::Column::CreatedAt)
            .limit(u64::from(limit));
        runs.all(&self.reads).await?.into_iter().map(to_run).collect()
    }

    pub(super) async fn to_items(&self, rows: Vec<issue::Model>) -> Result<Vec<QueueItem>> {
        let ids: Vec<&str> = rows.iter().filter_map(|row| row.latest_run_id.as_deref()).collect();
        let mut latest = HashMap::new();
        if !ids.is_empty() {
            let runs = run::Entity::find().select_only().columns([
                run::Column::Id,
                run::Column::Status,
                run::Column::Outcome,
                run::Column::BatchId,
            ]);
            let runs = runs.filter(run::Column::Id.is_in(ids)).into_tuple::<(
                String,
                String,
                Option<String>,
                Option<String>,
            )>();
            for (id, status, outcome, batch) in runs.all(&self.reads).await? {
                let (status, outcome) =
                    (column::word(&status)?, column::optional_word(outcome.as_deref())?);
                latest.insert(
                    id.clone(),
                    LatestRun { id: id.into(), status, outcome, batch_id: batch.map(Into::into) },
                );
            }
        }
        let to_item = |row: issue::Model| {
            let worth = column::number(row.worth)?;
            Ok(QueueItem {
                repo_id: row.repo_id.into(),
                kind: column::word(&row.kind)?,
                number: column::number(row.number)?,
                title: row.title,
                state: column::word(&row.state)?,
                author: row.author.map(|login| GitHubActor {
                    login,
                    avatar_url: None,
                    html_url: None,
                }),
                labels: column::from_json(&row.labels)?,
                comment_count: column::number(row.comment_count)?,
                html_url: row.html_url,
                created_at: column::time(row.created_at),
                updated_at: column::time(row.updated_at),
                latest_run: row.latest_run_id.and_then(|id| latest.get(&id).cloned()),
                triage: column::optional_word(row.advice.as_deref())?
                    .map(|suggested_action| TriageMark { suggested_action, worth }),
                reproduction: column::optional_word(row.reproduction.as_deref())?,
                pull: row.pull.as_deref().map(column::from_json).transpose()?,
            })
        };
        rows.into_iter().map(to_item).collect()
    }
}
