//! Verdicts, similar issues and proposals.

use std::collections::BTreeMap;

use forq_shared::{
    DecidedProposals, Proposal, ProposalDecision, Repo, Run, SimilarIssue, TriageSuggestedAction,
    TriageVerdict, counted,
};

use super::layout::{Facts, clipped, number_ranges, table};
use super::next_steps::forq;
use super::terminal::{FAINT, STRONG, line, paint, text};

/// More issues than this are only counted.
const MAX_NAMED: usize = 30;
const TITLE_COLUMNS: usize = 70;

pub fn add_verdict(facts: &mut Facts, verdict: &TriageVerdict) {
    let TriageVerdict { confidence, worth, model, .. } = verdict;
    let judge = model.as_deref().zip(*confidence).map(|(model, confidence)| {
        paint(FAINT, &format!("  by {}, confidence {confidence:.2}", line(model)))
    });
    facts.add("Triage", verdict.advice() + &judge.unwrap_or_default());
    facts.add_prose("Reason", &text(&verdict.reason));
    facts.add("Worth", if *worth > 0 { format!("{worth} of 100") } else { String::new() });
    facts.add("Add labels", line(&verdict.labels.join(", ")));
    facts.add_prose("Comment", &text(verdict.comment.as_deref().unwrap_or_default()));
}

pub fn similar(issues: &[SimilarIssue]) -> String {
    let row = |SimilarIssue { item, likeness }: &SimilarIssue| {
        let number = format!("#{}", item.number);
        [number, format!("{likeness:.2}"), item.state.to_string(), line(&item.title)]
    };
    table(["SIMILAR", "LIKENESS", "STATE", "TITLE"], issues.iter().map(row))
}

/// With each comment in full, since approving posts it.
pub fn proposals(proposals: &[Proposal]) -> String {
    let described = |proposal: &Proposal| {
        let Proposal { number, title, note, verdict, .. } = proposal;
        let title = clipped(&line(title), TITLE_COLUMNS);
        let mut facts = Facts::under(&paint(STRONG, &format!("#{number} {title}")));
        facts.add("Proposal", line(&proposal.summary()));
        facts.add_prose("Comment", &text(verdict.comment.as_deref().unwrap_or_default()));
        let confidence = verdict.confidence.map(|it| format!(" ({it:.2})")).unwrap_or_default();
        facts.add_prose("Reason", &format!("{}{confidence}", line(&verdict.reason)));
        facts.add_prose("Stale", &text(note.as_deref().unwrap_or_default()));
        facts.finish()
    };
    Vec::from_iter(proposals.iter().map(described)).join("\n")
}

pub fn decided(decided: &DecidedProposals, decision: ProposalDecision) -> String {
    let mut facts = Facts::under(&line(&decided.summary(decision)));
    if let Some(change) = &decided.change {
        facts.add("Undo", forq("issues undo", change.repo_id.as_str(), change.id.as_str()));
    }
    facts.finish()
}

/// One line for each cause, which many runs often share.
pub(super) fn failures<'a>(failed: impl Iterator<Item = &'a Run>) -> String {
    let mut causes = BTreeMap::<_, Vec<_>>::new();
    for run in failed {
        causes.entry(run.error.as_deref().unwrap_or_default()).or_default().push(run.target.number);
    }
    let cause = |(cause, numbers): (&str, Vec<_>)| {
        format!("  {}: {}\n", number_ranges(numbers.into_iter()), line(cause))
    };
    causes.into_iter().map(cause).collect()
}

/// What a batch's verdicts come to, and where to go on.
pub(super) fn add_tally(facts: &mut Facts, runs: &[Run], repo: &Repo) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (run, verdict) in runs.iter().filter_map(|run| Some((run, run.verdict()?))) {
        let advice = verdict.model.as_ref().map(|_| verdict.suggested_action.advice());
        groups.entry(advice.unwrap_or("Not judged")).or_default().push(run.target.number);
    }
    let group = |(advice, numbers): (&str, Vec<_>)| match numbers.len() {
        ..=MAX_NAMED => format!("{advice}: {}", number_ranges(numbers.into_iter())),
        count => format!("{advice}: {}", counted(count, "issue")),
    };
    facts.add_prose("Verdicts", &Vec::from_iter(groups.into_iter().rev().map(group)).join("\n"));
    let verdicts = || runs.iter().filter_map(Run::verdict);
    if verdicts().any(|verdict| verdict.proposal().is_some()) {
        facts.add("Decide", forq("proposals list", &repo.name, ""));
    }
    if verdicts().any(|verdict| verdict.act) {
        facts.add("Ranking", forq("issues list", &repo.name, "--sort worth"));
    }
    if verdicts()
        .any(|it| it.model.is_some() && it.suggested_action == TriageSuggestedAction::NeedsHuman)
    {
        facts.add("Judge", forq("issues list", &repo.name, "--verdict needs_human"));
    }
    if verdicts().any(|verdict| verdict.model.is_none()) {
        facts.add("Similar", forq("issues similar", &repo.name, "NUMBER"));
    }
}
