//! A queue's totals, now and over time. They take a scan, so they are kept until something changes.

use forq_shared::{
    ActionKind, HistorySpan, IssueState, Label, Progress, QueueCounts, QueueHistory, RepoId,
    TargetType,
};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select,
};

use super::kept::Kept;
use super::rows::{issues_of, rows_of};
use crate::entities::{batch, issue, issue_label, queue_version};
use crate::{Result, Store, column};

const SECOND: i64 = 1_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
const STEPS: [i64; 13] = [
    SECOND,
    4 * SECOND,
    15 * SECOND,
    MINUTE,
    5 * MINUTE,
    20 * MINUTE,
    HOUR,
    8 * HOUR,
    DAY,
    7 * DAY,
    30 * DAY,
    91 * DAY,
    365 * DAY,
];
const MAX_POINTS: i64 = 100;
const MAX_LISTED_LABELS: u64 = 1_000;

type Chart = (RepoId, HistorySpan);

/// The counts now, and the issues with a pull request at each point of the chart.
type Counted = (QueueCounts, Vec<u64>);

/// Each is stamped with the queue's version, and with what else it depends on.
#[derive(Default)]
pub struct Totals {
    labels: Kept<RepoId, i64, Vec<Label>>,
    first_issue: Kept<RepoId, i64, Option<i64>>,
    open: Kept<Chart, (i64, Grid), Vec<u64>>,
    with_runs: Kept<Chart, (i64, Grid, u64), Counted>,
}

/// Evenly spaced times, of which the last is the first that is still to come.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Grid {
    start: i64,
    step: i64,
    points: i64,
}

impl Grid {
    fn since(start: i64, now: i64) -> Self {
        let fits = |step: &i64| (now - start) / step < MAX_POINTS;
        let step = STEPS.into_iter().find(fits).unwrap_or(365 * DAY);
        let last = now.div_euclid(step) + 1;
        let first = start.div_euclid(step).clamp(last - MAX_POINTS, last - 1);
        Self { start: first * step, step, points: last - first + 1 }
    }
}

impl Store {
    /// The labels in use, commonest first.
    pub async fn labels(&self, repo: &RepoId) -> Result<Vec<Label>> {
        use issue_label::Column as L;
        let count = async {
            let labels = issue_label::Entity::find()
                .select_only()
                // One with a colour sorts before one whose colour is `null`.
                .column_as(ColumnTrait::min(&L::Label), "label")
                .filter(L::RepoId.eq(repo.as_str()))
                .group_by(L::Name)
                .order_by_desc(L::Number.count())
                .order_by_asc(L::Name)
                .limit(MAX_LISTED_LABELS);
            labels
                .into_tuple::<String>()
                .all(&self.reads)
                .await?
                .iter()
                .map(|label| column::from_json(label))
                .collect()
        };
        self.totals.labels.get(repo.clone(), self.queue_version(repo).await?, count).await
    }

    pub async fn queue_history(&self, repo: &RepoId, span: HistorySpan) -> Result<QueueHistory> {
        let (version, last_change) =
            (self.queue_version(repo).await?, self.control().await?.last_change);
        let now = column::now();
        let recent = match span {
            HistorySpan::Hour => Some(now - HOUR),
            HistorySpan::Day => Some(now - DAY),
            HistorySpan::Month => Some(now - 30 * DAY),
            HistorySpan::Year => Some(now - 365 * DAY),
            HistorySpan::All => None,
            HistorySpan::Auto => self.latest_batch_start(repo).await?.filter(|at| *at > now - DAY),
        };
        let start = match recent {
            Some(start) => start,
            None => {
                let first =
                    self.totals.first_issue.get(repo.clone(), version, self.first_issue(repo));
                Ord::min(first.await?.unwrap_or(now), now - HOUR)
            }
        };
        let (grid, question) = (Grid::since(start, now), (repo.clone(), span));
        let open = self.series(issues_of(repo), issue::Column::CreatedAt, grid);
        let open = self.totals.open.get(question.clone(), (version, grid), open).await?;
        let with_runs = self.with_runs(repo, grid);
        let (counts, pr_opened) =
            self.totals.with_runs.get(question, (version, grid, last_change), with_runs).await?;
        Ok(QueueHistory {
            now: QueueCounts { open: open.last().copied().unwrap_or_default(), ..counts },
            start: column::time(grid.start),
            step_seconds: column::number(grid.step / SECOND)?,
            open,
            pr_opened,
        })
    }

    async fn queue_version(&self, repo: &RepoId) -> Result<i64> {
        let row = queue_version::Entity::find_by_id(repo.as_str()).one(&self.reads).await?;
        Ok(row.map_or(0, |row| row.version))
    }

    async fn latest_batch_start(&self, repo: &RepoId) -> Result<Option<i64>> {
        let batches = batch::Entity::find().select_only().column(batch::Column::CreatedAt);
        let latest = batches
            .filter(batch::Column::RepoId.eq(repo.as_str()))
            .filter(batch::Column::Action.eq(ActionKind::Implement.as_str()))
            .order_by_desc(batch::Column::Id);
        Ok(latest.into_tuple().one(&self.reads).await?)
    }

    async fn first_issue(&self, repo: &RepoId) -> Result<Option<i64>> {
        let first = issues_of(repo)
            .select_only()
            .column_as(ColumnTrait::min(&issue::Column::CreatedAt), "first");
        Ok(first.into_tuple::<Option<i64>>().one(&self.reads).await?.flatten())
    }

    /// It reads only the issues that have had a run.
    async fn with_runs(&self, repo: &RepoId, grid: Grid) -> Result<(QueueCounts, Vec<u64>)> {
        use issue::Column as C;
        let that_are =
            |progress: Progress| issues_of(repo).filter(C::Progress.eq(progress.as_str()));
        let published_in_time =
            C::ClosedAt.is_null().or(C::ClosedAt.into_expr().gte(C::ProgressAt.into_expr()));
        let series = self
            .series(that_are(Progress::PrOpened).filter(published_in_time), C::ProgressAt, grid)
            .await?;
        let counts = QueueCounts {
            open: 0,
            proposals: self.count_pending_proposals(repo).await?,
            open_pulls: self
                .count_open(rows_of(repo).filter(C::Kind.eq(TargetType::Pr.as_str())))
                .await?,
            working: self.count_open(that_are(Progress::Working)).await?,
            needs_human: self.count_open(that_are(Progress::NeedsHuman)).await?,
            pr_opened: series.last().copied().unwrap_or_default(),
        };
        Ok((counts, series))
    }

    async fn count_open(&self, issues: Select<issue::Entity>) -> Result<u64> {
        let open = issues.filter(issue::Column::State.eq(IssueState::Open.as_str()));
        Ok(open.select_only().column(issue::Column::Number).count(&self.reads).await?)
    }

    /// How many of `issues` had arrived and were not yet closed, worked out backwards from now.
    async fn series(
        &self,
        issues: Select<issue::Entity>,
        arrival: issue::Column,
        grid: Grid,
    ) -> Result<Vec<u64>> {
        let mut count = self.count_open(issues.clone()).await? as i64;
        let mut growth = vec![0; grid.points as usize - 1];
        for (time, sign) in [(arrival, 1), (issue::Column::ClosedAt, -1)] {
            let steps = issues
                .clone()
                .select_only()
                .column_as(time.into_expr().sub(grid.start).div(grid.step), "step")
                .column_as(issue::Column::Number.count(), "issues")
                .filter(time.gte(grid.start))
                .group_by(Expr::col("step"));
            for (step, issues) in steps.into_tuple::<(i64, i64)>().all(&self.reads).await? {
                // A time in the future counts as now.
                if let Some(growth) = growth.get_mut(Ord::min(step, grid.points - 2) as usize) {
                    *growth += sign * issues;
                }
            }
        }
        let mut series = vec![count];
        for growth in growth.into_iter().rev() {
            count -= growth;
            series.push(count);
        }
        Ok(series.into_iter().rev().map(|count| count.try_into().unwrap_or(0)).collect())
    }
}
