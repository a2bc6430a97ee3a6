//! How a run or a replay ended, and what to do next.

use std::path::Path;

use anstyle::Style;
use forq_shared::{
    DropReason, ForkTree, Outcome, Run, RunResult, RunStatus, Verification, is_held_fix, short_sha,
};

use super::cost;
use super::evidence::{add_evidence, listed};
use super::layout::{Facts, between};
use super::next_steps::{awaits_approval, forq, git_show, has_diff, replies};
use super::terminal::{ACCENT, BAD, CAUTION, FAINT, GOOD, STRONG, line, paint, text};

/// A run's state in a word or two.
pub fn state(status: RunStatus, outcome: Option<Outcome>) -> String {
    let (style, word) = match (status, outcome) {
        (RunStatus::Failed, _) => (BAD, status.as_str()),
        (RunStatus::Aborted, _) => (FAINT, status.as_str()),
        _ if is_held_fix(status, outcome) => (CAUTION, "verified, waits for you"),
        (_, Some(outcome @ Outcome::Proven)) => (GOOD, outcome.as_str()),
        (RunStatus::PrOpened, _) => (CAUTION, "draft"),
        (_, Some(outcome)) => (CAUTION, outcome.as_str()),
        (_, None) => (ACCENT, status.as_str()),
    };
    paint(style, &word.replace('_', " "))
}

/// As [`state`], but with what a triage has found.
pub fn state_of(run: &Run) -> String {
    match run.verdict().map(|verdict| (verdict, verdict.similar.first())) {
        Some((verdict, Some(closest))) if verdict.model.is_none() => {
            format!("Closest to #{closest}")
        }
        Some((verdict, _)) => verdict.advice(),
        None => state(run.status, run.outcome()),
    }
}

/// A run's verdict in one character.
pub(super) fn mark(run: &Run) -> String {
    let (style, verdict) = verdict(run);
    paint(style, verdict.split(' ').next().unwrap_or_default())
}

/// `repo` is where the run's repository is, for the commands that the summary suggests.
pub fn run(run: &Run, tree: &ForkTree, repo: Option<&Path>) -> String {
    let (style, verdict) = verdict(run);
    let title = line(run.title.as_deref().unwrap_or_default());
    let heading = format!("{}  {} {title}", paint(style.bold(), verdict), run.subject());
    let mut facts = Facts::under(&heading);
    facts.gap();
    facts.add("Cause", text(run.error.as_deref().unwrap_or_default()));
    if let Some(result) = &run.result {
        add_result(&mut facts, result);
    }
    let has_searched = tree.nodes.iter().any(|node| node.attempt > 1);
    if has_searched {
        facts.gap();
        facts.add("Search", super::tree::tree(tree));
        facts.gap();
    }
    facts.add("Cost", cost::full(run.cost_usd, run.usage, &run.models));
    if let Some(key) = run.paid_with().filter(|_| run.payer().is_some()) {
        facts.add("Paid with", line(&key));
    }
    if let Some(finished) = run.finished_at {
        facts.add("Time", between(run.started_at.unwrap_or(run.created_at), finished));
    } else if let Some(phase) = run.timeline.last() {
        facts.add("Now", line(phase.note.as_deref().unwrap_or(phase.status.as_str())));
    }
    facts.add("Run", line(run.id.as_str()));
    facts.gap();
    add_next_steps(&mut facts, run, repo);
    if has_searched && run.status == RunStatus::NeedsHuman {
        facts.add("Attempts", forq("runs tree", run.id.as_str(), "NODE"));
    }
    facts.finish()
}

pub fn verification(verification: &Verification) -> String {
    let (style, verdict) =
        if verification.verified { (GOOD, "✓ Verified") } else { (BAD, "✗ Not verified") };
    let mut facts = Facts::under(&paint(style.bold(), verdict));
    facts.gap();
    facts.add_prose("Reason", &text(verification.reason.as_deref().unwrap_or_default()));
    if let Some(evidence) = &verification.evidence {
        add_evidence(&mut facts, evidence);
    }
    facts.add("Base", line(short_sha(&verification.base_commit)));
    facts.add("Tree", line(short_sha(&verification.tree)));
    facts.finish()
}

fn verdict(run: &Run) -> (Style, &'static str) {
    match (run.status, run.outcome()) {
        (RunStatus::Failed, _) => (BAD, "✗ Failed"),
        (RunStatus::Aborted, _) => (STRONG, "■ Aborted"),
        (status, _) if !status.is_terminal() => (ACCENT, "● In progress"),
        _ if run.is_held() && run.continued_by.is_none() => (CAUTION, "✓ Verified, waits for you"),
        (_, Some(Outcome::Proven)) => (GOOD, "✓ Proven"),
        (RunStatus::PrOpened, _) => (CAUTION, "○ Published as a draft, with no proof"),
        _ if awaits_approval(run) => (CAUTION, "? Needs your approval"),
        (_, Some(Outcome::Unproven)) => (CAUTION, "✗ Not proven"),
        (_, Some(Outcome::CannotReproduce)) => (CAUTION, "✗ Not reproduced"),
        (_, Some(Outcome::NoChange)) => (CAUTION, "✗ No change"),
        (_, Some(Outcome::Question)) => (CAUTION, "? The agent has a question"),
        (_, Some(Outcome::OverBudget)) => (CAUTION, "✗ Over budget"),
        (_, Some(Outcome::Reproduced)) => (GOOD, "✓ Reproduced"),
        (_, Some(Outcome::Covered)) => (GOOD, "✓ An open pull request fixes it"),
        (RunStatus::NeedsHuman, None) => (CAUTION, "? Needs a person"),
        (_, None) if run.is_triage() => (GOOD, "✓ Triaged"),
        (_, None) if !run.is_fix() => (GOOD, "✓ Ready"),
        (_, None) => (CAUTION, "○ Not attempted"),
    }
}

pub(super) fn add_result(facts: &mut Facts, result: &RunResult) {
    facts.add("Preview", paint(STRONG, result.preview_url.as_deref().unwrap_or_default()));
    facts.add("forq.yml", text(result.setup.as_ref().map_or("", |setup| &setup.yaml)));
    if let Some(verdict) = &result.triage {
        super::triage::add_verdict(facts, verdict);
    }
    if let Some(edits) = &result.test_edits {
        facts.add("Test edits", super::diff(edits));
        facts.gap();
    }
    if let Some(diff) = result.diff.as_ref().filter(|_| result.held.is_some()) {
        facts.add("Diff", super::diff(diff));
        facts.gap();
    }
    let accounts = [
        ("Reason", &result.reason),
        ("Question", &result.question),
        ("Agent says", &result.summary),
    ];
    for (label, account) in accounts {
        facts.add_prose(label, &text(account.as_deref().unwrap_or_default()));
    }
    facts.gap();
    if let Some(evidence) = &result.evidence {
        add_evidence(facts, evidence);
    }
    facts.add("Also fixes", forq_shared::issue_numbers(&result.also_fixes));
    let mut dropped: Vec<_> = result.dropped.iter().collect();
    dropped.sort_by_key(|edit| edit.reason == DropReason::Litter);
    let dropped = dropped.iter();
    facts.add(
        "Dropped",
        listed(dropped.map(|edit| format!("{} ({})", line(&edit.path), edit.reason.explanation()))),
    );
}

fn add_next_steps(facts: &mut Facts, run: &Run, repo: Option<&Path>) {
    let on_run = |verb: &str| forq(verb, run.id.as_str(), "");
    if !run.status.is_terminal() {
        return facts.add("Watch", on_run("runs watch"));
    }
    if run.status == RunStatus::Failed {
        facts.add("Full log", on_run("runs watch --verbose"));
    }
    if let Some(result) = &run.result {
        facts.add("Branch", paint(STRONG, result.branch.as_deref().unwrap_or_default()));
        facts.add("PR", line(result.pr_url.as_deref().unwrap_or_default()));
        match (&result.branch, repo) {
            (Some(branch), Some(repo)) => facts.add("Review", git_show(repo, branch)),
            _ if has_diff(run) => facts.add("Review", on_run("runs diff")),
            _ => {}
        }
        if result.setup.is_some() && result.agent.is_some() {
            facts.add("Keep", format!("Commit that file, or run {}", on_run("golden use")));
        }
        if result.receipt.is_some() {
            facts.add("Verify", on_run("verify"));
        }
    }
    if run.verdict().is_some_and(|verdict| verdict.proposal().is_some()) {
        facts.add(
            "Approve",
            forq("proposals approve", run.repo_id.as_str(), &run.target.number.to_string()),
        );
    }
    for (label, command) in replies(run) {
        facts.add(label, command);
    }
}
