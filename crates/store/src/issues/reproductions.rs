//! Each issue's saved reproduction.

use forq_shared::{
    CommitRange, IssueNumber, ProposalState, RepoId, Reproduction, ReproductionState, RunId,
    Timestamp, TriageVerdict,
};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DatabaseTransaction, EntityTrait, QueryFilter, QueryOrder, QueryTrait};
use serde::{Deserialize, Serialize};

use super::{rows, verdicts};
use crate::connect::Durability;
use crate::entities::reproduction::{self, Column as C};
use crate::entities::{issue, issue_text, triage};
use crate::{Result, Store, column};

/// Marks a verdict as a sweep's, where a model's has the digest of its question.
const BY_A_SWEEP: &str = "sweep";

#[derive(Clone)]
pub struct KeptReproduction {
    pub issue: IssueNumber,
    pub run_id: RunId,
    pub frozen: Frozen,
    pub finding: Finding,
    pub cover: Option<Cover>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Frozen {
    pub base_commit: String,
    pub reproduction: Reproduction,
    /// Those that it is judged by.
    pub tests: Vec<String>,
    /// With the bug, it does not even build or load.
    pub fails_to_load: bool,
    /// With the bug, it fails over a name that does not exist.
    pub lacks_a_name: bool,
    /// Someone without write access who had a say in it.
    pub reader: Option<String>,
    /// How many comments the issue had, and a digest of its text with them.
    pub written_from: (usize, String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Finding {
    /// `None` for one that has only ever passed, and may fail on `seen_at`.
    pub state: Option<ReproductionState>,
    /// The last commit where it gave a steady result, and that result.
    pub seen_at: String,
    pub was_green: bool,
    pub was_ever_fixed: bool,
    /// Where that result began.
    pub range: Option<CommitRange>,
    pub detail: Option<String>,
    pub checked_commit: String,
    pub checked_at: Timestamp,
}

/// A change that turns a reproduction green.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cover {
    pub name: String,
    /// The run that made it, if it is forq's.
    pub run_id: Option<RunId>,
}

impl Store {
    /// By issue. With `only`, that issue's.
    pub async fn reproductions(
        &self,
        repo: &RepoId,
        only: Option<IssueNumber>,
    ) -> Result<Vec<KeptReproduction>> {
        let rows = reproduction::Entity::find()
            .filter(C::RepoId.eq(repo.as_str()))
            .apply_if(only, |query, number| query.filter(C::Number.eq(i64::from(number))));
        rows.order_by_asc(C::Number).all(&self.reads).await?.into_iter().map(to_kept).collect()
    }

    /// Those that fail, of the issues that `filter` lists.
    pub async fn red_reproductions(
        &self,
        repo: &RepoId,
        filter: &super::IssueFilter,
    ) -> Result<Vec<KeptReproduction>> {
        use sea_orm::QuerySelect;
        let red = ReproductionState::ALL.iter().filter(|it| it.is_red()).map(|it| it.as_str());
        let numbers = filter.select(repo).filter(issue::Column::Reproduction.is_in(red));
        let numbers = numbers.select_only().column(issue::Column::Number).into_query();
        let rows = reproduction::Entity::find()
            .filter(C::RepoId.eq(repo.as_str()))
            .filter(C::Number.in_subquery(numbers));
        rows.order_by_asc(C::Number).all(&self.reads).await?.into_iter().map(to_kept).collect()
    }

    /// In place of any other.
    pub async fn put_reproduction(&self, repo: &RepoId, kept: &KeptReproduction) -> Result<()> {
        let row = reproduction::Model {
            repo_id: repo.to_string(),
            number: kept.issue.into(),
            run_id: kept.run_id.to_string(),
            frozen: column::to_json(&kept.frozen)?,
            finding: column::to_json(&kept.finding)?,
            cover: kept.cover.as_ref().map(column::to_json).transpose()?,
        };
        let write = self.write(Durability::Quick).await?;
        rows::put::<reproduction::ActiveModel>(&write.db, vec![row]).await?;
        show(&write.db, repo, kept.issue, kept.finding.state).await?;
        write.commit().await
    }

    /// Unless another has taken its place. Without a finding, it is forgotten. `proposal` replaces the issue's verdict.
    pub async fn put_finding(
        &self,
        repo: &RepoId,
        kept: &KeptReproduction,
        finding: Option<&Finding>,
        proposal: Option<TriageVerdict>,
    ) -> Result<()> {
        let write = self.write(Durability::Quick).await?;
        let changed = match finding.map(column::to_json).transpose()? {
            Some(finding) => {
                let update =
                    reproduction::Entity::update_many().col_expr(C::Finding, Expr::value(finding));
                update.filter(same(repo, kept)).exec(&write.db).await?.rows_affected
            }
            None => {
                reproduction::Entity::delete_many()
                    .filter(same(repo, kept))
                    .exec(&write.db)
                    .await?
                    .rows_affected
            }
        };
        if changed > 0 {
            show(&write.db, repo, kept.issue, finding.and_then(|it| it.state)).await?;
            if let Some(verdict) = proposal {
                propose(&write.db, repo, kept.issue, &verdict).await?;
            }
        }
        write.commit().await
    }

    pub async fn put_cover(
        &self,
        repo: &RepoId,
        kept: &KeptReproduction,
        cover: Option<&Cover>,
    ) -> Result<()> {
        let (cover, write) =
            (cover.map(column::to_json).transpose()?, self.write(Durability::Quick).await?);
        let update = reproduction::Entity::update_many().col_expr(C::Cover, Expr::value(cover));
        update.filter(same(repo, kept)).exec(&write.db).await?;
        write.commit().await
    }
}

fn same(repo: &RepoId, kept: &KeptReproduction) -> sea_orm::Condition {
    sea_orm::Condition::all()
        .add(C::RepoId.eq(repo.as_str()))
        .add(C::Number.eq(i64::from(kept.issue)))
        .add(C::RunId.eq(kept.run_id.as_str()))
}

/// A sweep's proposal to close stands only while the issue is fixed.
async fn show(
    db: &DatabaseTransaction,
    repo: &RepoId,
    number: IssueNumber,
    state: Option<ReproductionState>,
) -> Result<()> {
    issue::Entity::update_many()
        .col_expr(issue::Column::Reproduction, Expr::value(state.map(ReproductionState::as_str)))
        .filter(issue::Column::RepoId.eq(repo.as_str()))
        .filter(issue::Column::Number.eq(i64::from(number)))
        .exec(db)
        .await?;
    let is_void = |row: &triage::Model| {
        row.question == BY_A_SWEEP
            && row.state == ProposalState::Pending.as_str()
            && state != Some(ReproductionState::Fixed)
    };
    let verdict = triage::Entity::find_by_id((repo.to_string(), number.into())).one(db).await?;
    let Some(row) = verdict.filter(is_void) else { return Ok(()) };
    let (state, note) =
        (ProposalState::Stale.to_string(), Some("its reproduction no longer passes".to_owned()));
    verdicts::save(db, vec![triage::Model { state, note, ..row }]).await
}

async fn propose(
    db: &DatabaseTransaction,
    repo: &RepoId,
    number: IssueNumber,
    verdict: &TriageVerdict,
) -> Result<()> {
    let text = issue_text::Entity::find_by_id((repo.to_string(), number.into())).one(db).await?;
    let row = triage::Model {
        repo_id: repo.to_string(),
        number: number.into(),
        run_id: uuid::Uuid::now_v7().to_string(),
        question: BY_A_SWEEP.to_owned(),
        revision: text.map_or(0, |text| text.revision),
        verdict: column::to_json(verdict)?,
        original_title: None,
        kind: verdict.proposal().map(|kind| kind.to_string()),
        state: ProposalState::Pending.to_string(),
        note: None,
        change_id: None,
    };
    verdicts::save(db, vec![row]).await
}

fn to_kept(row: reproduction::Model) -> Result<KeptReproduction> {
    Ok(KeptReproduction {
        issue: column::number(row.number)?,
        run_id: row.run_id.into(),
        frozen: column::from_json(&row.frozen)?,
        finding: column::from_json(&row.finding)?,
        cover: row.cover.as_deref().map(column::from_json).transpose()?,
    })
}
