//! Which issues a list has, and in what order.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use forq_shared::{
    IssueNumber, IssueSort, IssueState, Progress, QueueItem, RepoId, TargetType,
    TriageSuggestedAction,
};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, Condition, EntityTrait, Order, QueryFilter, QueryOrder, QuerySelect, QueryTrait,
    Select,
};

use super::rows::{folded, rows_of};
use super::words;
use crate::entities::{issue, issue_label};

/// By default, the open issues, newest first.
#[derive(Clone, Default)]
pub struct IssueFilter {
    pub pulls: bool,
    pub state: IssueState,
    pub label: Option<String>,
    pub search: Option<String>,
    pub progress: Option<Progress>,
    pub verdict: Option<TriageSuggestedAction>,
    pub reproduction: Option<forq_shared::ReproductionState>,
    /// Only these issues.
    pub numbers: Option<Vec<IssueNumber>>,
    /// `match` is left to the caller, who has the index.
    pub sort: IssueSort,
    pub after: Option<IssueCursor>,
    pub limit: Option<u32>,
}

/// An issue's place in a sorted list, which holds while other issues come and go.
#[derive(Debug, Clone, Copy)]
pub struct IssueCursor {
    rank: i64,
    number: i64,
}

impl IssueCursor {
    pub fn is_at(self, item: &QueueItem) -> bool {
        self.number == i64::from(item.number)
    }

    pub fn of(item: &QueueItem, sort: IssueSort) -> Self {
        let rank = match sort {
            IssueSort::Newest | IssueSort::Oldest | IssueSort::Match => 0,
            IssueSort::Worth => item.triage.map_or(0, |mark| mark.worth.into()),
            IssueSort::Updated => item.updated_at.timestamp_millis(),
            IssueSort::Comments => item.comment_count.into(),
        };
        Self { rank, number: item.number.into() }
    }
}

impl fmt::Display for IssueCursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.rank, self.number)
    }
}

impl FromStr for IssueCursor {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        let (rank, number) = text.split_once('_').unwrap_or_default();
        Ok(Self { rank: rank.parse()?, number: number.parse()? })
    }
}

impl IssueFilter {
    pub(super) fn select(&self, repo: &RepoId) -> Select<issue::Entity> {
        use issue::Column as C;
        let state = (self.state != IssueState::All).then(|| C::State.eq(self.state.as_str()));
        let progress = self.progress.map(|progress| match progress {
            Progress::ToDo => C::Progress.ne(Progress::PrOpened.as_str()),
            progress => C::Progress.eq(progress.as_str()),
        });
        let numbers = self
            .numbers
            .as_ref()
            .map(|numbers| C::Number.is_in(numbers.iter().map(|&number| i64::from(number))));
        let kind = if self.pulls { TargetType::Pr } else { TargetType::Issue };
        let all = Condition::all()
            .add_option(state)
            .add_option(progress)
            .add_option(self.verdict.map(|verdict| C::Advice.eq(verdict.as_str())))
            .add_option(self.reproduction.map(|state| C::Reproduction.eq(state.as_str())))
            .add_option(numbers)
            .add_option(self.label.as_deref().map(|name| labelled(repo, name)))
            .add_option(self.search.as_deref().map(|words| words::having(repo, words)));
        self.ordered(rows_of(repo).filter(C::Kind.eq(kind.as_str())).filter(all))
            .limit(self.limit.map(u64::from))
    }

    fn ordered(&self, issues: Select<issue::Entity>) -> Select<issue::Entity> {
        use issue::Column as C;
        let (rank, order) = match self.sort {
            IssueSort::Newest | IssueSort::Match => (None, Order::Desc),
            IssueSort::Worth => (Some(C::Worth), Order::Desc),
            IssueSort::Oldest => (None, Order::Asc),
            IssueSort::Updated => (Some(C::UpdatedAt), Order::Desc),
            IssueSort::Comments => (Some(C::CommentCount), Order::Desc),
        };
        let beyond = |cursor: IssueCursor| match (rank, &order) {
            (Some(rank), _) => Expr::tuple([rank.into_expr(), C::Number.into_expr()])
                .lt(Expr::tuple([Expr::value(cursor.rank), Expr::value(cursor.number)])),
            (None, Order::Asc) => C::Number.gt(cursor.number),
            (None, _) => C::Number.lt(cursor.number),
        };
        issues
            .apply_if(self.after.map(beyond), QueryFilter::filter)
            .apply_if(rank, QueryOrder::order_by_desc)
            .order_by(C::Number, order)
    }
}

fn labelled(repo: &RepoId, name: &str) -> Expr {
    use issue_label::Column as L;
    let numbers = issue_label::Entity::find().select_only().column(L::Number);
    let numbers = numbers.filter(L::RepoId.eq(repo.as_str())).filter(L::Name.eq(folded(name)));
    issue::Column::Number.in_subquery(numbers.into_query())
}
