//! Which issues a batch takes.

use std::collections::{HashMap, HashSet};

use forq_shared::limits::MAX_BATCH_ISSUES;
use forq_shared::{
    ActionKind, ActionTarget, BatchActionRequest, BatchId, IssueNumber, IssueSort, IssueState,
    ListIssuesQuery, QueueItem, ReproductionState, RunStatus, SkipReason, SkippedIssue, TargetType,
    TriageSuggestedAction,
};
use forq_store::{IssueCursor, IssueFilter};

use super::queue::{self, too_many};
use super::start::issue_number;
use crate::{Caller, Error, Result};

const ISSUES_PER_READ: u32 = 1000;

#[derive(Default)]
pub struct Choice {
    pub chosen: Vec<QueueItem>,
    pub skipped: Vec<SkippedIssue>,
}

struct Rules {
    is_triage: bool,
    reproduces_only: bool,
    /// An issue that is named is run again; one that only matches is not paid for twice.
    is_named: bool,
    /// Those whose verdict counts.
    judged: HashSet<IssueNumber>,
    being_triaged: HashMap<IssueNumber, Option<BatchId>>,
}

impl Rules {
    /// The batch of its live run of this action, if it has such a run.
    fn live(&self, issue: &QueueItem) -> Option<Option<BatchId>> {
        if self.is_triage {
            return self.being_triaged.get(&issue.number).cloned();
        }
        let live = issue.latest_run.as_ref().filter(|run| !run.status.is_terminal());
        live.map(|run| run.batch_id.clone())
    }

    fn objection(&self, issue: &QueueItem) -> Option<SkipReason> {
        let is_judged = self.judged.contains(&issue.number);
        let advice = issue.triage.filter(|_| is_judged).map(|mark| mark.suggested_action);
        match (issue.latest_run.as_ref().map(|run| run.status), advice) {
            _ if self.live(issue).is_some() => Some(SkipReason::Live),
            _ if issue.state == IssueState::Closed => Some(SkipReason::Closed),
            _ if self.is_named => None,
            _ if self.is_triage => is_judged.then_some(SkipReason::Triaged),
            (Some(RunStatus::PrOpened), _) => Some(SkipReason::Published),
            // A person who turns its closing down, or reopens it, knows better.
            _ if issue.reproduction == Some(ReproductionState::Fixed)
                && issue
                    .triage
                    .is_some_and(|it| it.suggested_action == TriageSuggestedAction::Close) =>
            {
                Some(SkipReason::Fixed)
            }
            _ if self.reproduces_only
                && issue.reproduction.is_some_and(ReproductionState::is_red) =>
            {
                Some(SkipReason::Reproduced)
            }
            (Some(RunStatus::NeedsHuman), _) => Some(SkipReason::NeedsHuman),
            (_, None | Some(TriageSuggestedAction::Implement)) => None,
            (_, Some(_)) => Some(SkipReason::AdvisedAgainst),
        }
    }

    fn sort(&self, issues: Vec<QueueItem>, choice: &mut Choice) -> Result<()> {
        for issue in issues {
            let batch_id = self.live(&issue).flatten();
            match self.objection(&issue) {
                Some(reason) => {
                    choice.skipped.push(SkippedIssue { number: issue.number, reason, batch_id })
                }
                None => choice.chosen.push(issue),
            }
        }
        if choice.chosen.len() > MAX_BATCH_ISSUES { Err(too_many()) } else { Ok(()) }
    }
}

impl Caller {
    pub(super) async fn choose_issues(&self, request: &BatchActionRequest) -> Result<Choice> {
        let BatchActionRequest { repo_id, label, search, progress, verdict, reproduction, .. } =
            request;
        let is_named = !request.targets.is_empty();
        let is_filled =
            |text: &Option<String>| text.as_ref().is_some_and(|text| !text.trim().is_empty());
        let is_filtered = is_filled(label)
            || is_filled(search)
            || progress.is_some()
            || verdict.is_some()
            || reproduction.is_some();
        if [is_named, is_filtered, request.all].iter().filter(|way| **way).count() != 1 {
            return Err(Error::BadRequest(
                "choose the issues by exactly one of `targets`, `all` and a filter (`label`, `search`, `progress`, `verdict`, `reproduction`)".to_owned(),
            ));
        }
        let is_triage = request.action == Some(ActionKind::Triage);
        let store = &self.engine.store;
        // Whoever picks issues by their verdict has seen it.
        let heeds_verdicts = !request.again && verdict.is_none();
        let judged =
            if heeds_verdicts { store.freshly_judged(repo_id).await? } else { HashSet::new() };
        let being_triaged = store.being_triaged(repo_id).await?;
        let (rules, mut choice) = (
            Rules {
                is_triage,
                reproduces_only: request.reproduce_only,
                is_named,
                judged,
                being_triaged,
            },
            Choice::default(),
        );
        if is_named {
            rules.sort(self.named_issues(request, is_triage).await?, &mut choice)?;
            return Ok(choice);
        }
        let filter = queue::filter(ListIssuesQuery {
            label: label.clone(),
            search: search.clone(),
            progress: *progress,
            verdict: *verdict,
            reproduction: *reproduction,
            sort: request.sort.or(Some(IssueSort::Oldest)),
            ..ListIssuesQuery::default()
        })?;
        let mut filter =
            IssueFilter { pulls: request.pulls, limit: Some(ISSUES_PER_READ), ..filter };
        loop {
            let page = self.issues_in_order(repo_id, &filter).await?;
            let Some(last) = page.last() else { return Ok(choice) };
            filter.after = Some(IssueCursor::of(last, filter.sort));
            rules.sort(page, &mut choice)?;
        }
    }

    /// Triage takes pull requests too, whatever their targets call them.
    async fn named_issues(
        &self,
        request: &BatchActionRequest,
        is_triage: bool,
    ) -> Result<Vec<QueueItem>> {
        let as_issue = |target: &ActionTarget| match is_triage {
            true => ActionTarget { kind: TargetType::Issue, ..target.clone() },
            false => target.clone(),
        };
        let numbers = distinct_numbers(&Vec::from_iter(request.targets.iter().map(as_issue)))?;
        let items = self.engine.store.items(&request.repo_id, &numbers).await?;
        for (place, &number) in numbers.iter().enumerate() {
            match items.get(place).filter(|item| item.number == number).map(|item| item.kind) {
                None => return Err(forq_store::Error::NoSuchIssue(number).into()),
                Some(TargetType::Pr) if !is_triage => return Err(Error::NotAnIssue(number)),
                Some(_) => {}
            }
        }
        Ok(items)
    }
}

/// For the audit log, such as `#1, #2 and 40 more`.
pub fn issue_list<'a>(targets: impl IntoIterator<Item = &'a ActionTarget>) -> String {
    const NAMED: usize = 10;
    let mut targets = targets.into_iter();
    let named = targets.by_ref().take(NAMED).map(|target| format!("#{}", target.number));
    let named = Vec::from_iter(named).join(", ");
    match targets.count() {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// In the order given.
pub fn distinct_numbers<'a>(
    targets: impl IntoIterator<Item = &'a ActionTarget>,
) -> Result<Vec<IssueNumber>> {
    let mut numbers: Vec<_> = targets.into_iter().map(issue_number).collect::<Result<_>>()?;
    let mut seen = HashSet::new();
    numbers.retain(|number| seen.insert(*number));
    if numbers.len() > MAX_BATCH_ISSUES { Err(too_many()) } else { Ok(numbers) }
}
