//! How a batch stands, and what it leaves to a person.

use forq_shared::{
    ActionKind, Batch, BatchStatus, Outcome, Repo, Run, RunCounts, RunStatus, head, usd,
};

use super::layout::{Facts, between, count_of, number_ranges, padded};
use super::next_steps::{awaits_approval, command, forq, replies};
use super::terminal::{ACCENT, BAD, CAUTION, FAINT, GOOD, PLAIN, STRONG, line, paint, text};
use super::{cost, summary};

const MAX_ACCOUNT_BYTES: usize = 600;

/// What else decides how a batch goes on.
pub struct Surroundings<'a> {
    pub repo: &'a Repo,
    pub has_server: bool,
    pub all_work_is_paused: bool,
}

pub fn state(batch: &Batch) -> String {
    let style = match batch.status {
        BatchStatus::Running => ACCENT,
        BatchStatus::Paused | BatchStatus::Waiting => CAUTION,
        BatchStatus::Completed => GOOD,
        BatchStatus::Aborted => FAINT,
    };
    paint(style, batch.status.as_str())
}

pub fn counts(counts: RunCounts, action: ActionKind) -> String {
    let kinds = [
        (counts.pr_opened, GOOD, "proven"),
        (counts.needs_human, CAUTION, "for you"),
        (
            counts.completed,
            GOOD,
            if action == ActionKind::Triage { "triaged" } else { "completed" },
        ),
        (counts.failed, BAD, "failed"),
        (counts.aborted, FAINT, "aborted"),
        (counts.working, ACCENT, "at work"),
        (counts.queued, PLAIN, "queued"),
    ];
    let present = kinds.iter().filter(|(count, ..)| *count > 0);
    let parts = present.map(|(count, style, kind)| paint(*style, &format!("{count} {kind}")));
    parts.collect::<Vec<_>>().join(", ")
}

/// Empty before the first call to a model.
pub fn spent(batch: &Batch) -> String {
    let spent = cost::brief(batch.cost_usd, batch.usage);
    match batch.budget_usd.filter(|_| batch.cost_usd.is_some() && !spent.is_empty()) {
        Some(budget) => format!("{spent} of {}", usd(budget)),
        None => spent,
    }
}

/// What needs a person comes after the proofs, and the totals last, so that they stay on the screen.
pub fn summary(batch: &Batch, runs: &[Run], around: &Surroundings) -> String {
    let with = |status| runs.iter().filter(move |run| run.status == status);
    let open = |status| with(status).filter(|run| run.continued_by.is_none());
    let waiting = |is_held| open(RunStatus::NeedsHuman).filter(move |run| run.is_held() == is_held);
    let sections = [
        ("Proven", with(RunStatus::PrOpened).map(branch).collect::<String>()),
        ("Replied to", runs.iter().filter(|run| run.continued_by.is_some()).map(case).collect()),
        ("Verified, waits for you", waiting(true).map(case).collect()),
        ("Needs you", waiting(false).map(case).collect()),
        (
            "Failed",
            match batch.action {
                ActionKind::Triage => super::triage::failures(open(RunStatus::Failed)),
                _ => open(RunStatus::Failed).map(case).collect(),
            },
        ),
    ];
    let mut shown = String::new();
    for (heading, section) in sections.iter().filter(|(_, section)| !section.is_empty()) {
        shown += &format!("{}\n{}\n\n", paint(STRONG, heading), section.trim_end());
    }

    let (repo, issues) = (line(&around.repo.name), count_of(batch.counts.total(), "issue"));
    let heading = format!("{} {}  {issues} of {repo}", paint(STRONG, "Batch"), state(batch));
    let mut facts = Facts::under(&heading);
    facts.gap();
    facts.add("Runs", counts(batch.counts, batch.action));
    super::triage::add_tally(&mut facts, runs, around.repo);
    let models = runs.iter().flat_map(|run| &run.models);
    facts.add("Cost", cost::full(batch.cost_usd, batch.usage, models));
    facts.add("Paid by", line(batch.paid_by.as_deref().unwrap_or_default()));
    let unit = if batch.cost_usd.is_some() { "" } else { ", counted in tokens" };
    facts.add("Budget", batch.budget_usd.map(|budget| usd(budget) + unit).unwrap_or_default());
    facts
        .add("Time", between(batch.created_at, batch.finished_at.unwrap_or_else(chrono::Utc::now)));
    facts.add("Batch", line(batch.id.as_str()));
    facts.gap();
    facts.add_prose("Held", &text(batch.note.as_deref().unwrap_or_default()));
    add_way_on(&mut facts, batch, around);
    let aborted = number_ranges(open(RunStatus::Aborted).map(|run| run.target.number));
    if !aborted.is_empty() {
        let verb = if batch.action == ActionKind::Triage { "triage" } else { "burndown" };
        facts.add("Start anew", forq(verb, &around.repo.name, &aborted.replace(',', "")));
    }
    shown + &facts.finish()
}

fn branch(run: &Run) -> String {
    let result = run.result.as_ref();
    let place = result.and_then(|result| result.pr_url.as_deref().or(result.branch.as_deref()));
    let number = padded(&format!("#{}", run.target.number), 5);
    format!("  {number} {}\n", line(place.unwrap_or_default()))
}

/// Why a run has no proof, and the commands that reply to it.
fn case(run: &Run) -> String {
    let title = line(run.title.as_deref().unwrap_or_default());
    let mut facts = Facts::under(&format!("{} #{} {title}", summary::mark(run), run.target.number));
    let result = run.result.as_ref();
    let (label, account) = match run.outcome() {
        _ if run.status == RunStatus::Failed => ("Cause", run.error.as_deref()),
        Some(Outcome::Question) => ("Question", result.and_then(|it| it.question.as_deref())),
        _ => ("Reason", result.and_then(|it| it.reason.as_deref())),
    };
    let account = account.unwrap_or_default();
    let is_cut = account.len() > MAX_ACCOUNT_BYTES;
    facts.add_prose(
        label,
        &(text(head(account, MAX_ACCOUNT_BYTES)) + if is_cut { "…" } else { "" }),
    );
    if is_cut || awaits_approval(run) || run.outcome() == Some(Outcome::Unproven) {
        facts.add("Review", forq("runs view", run.id.as_str(), ""));
    }
    for (label, command) in replies(run) {
        facts.add(label, command);
    }
    facts.finish() + "\n"
}

fn add_way_on(facts: &mut Facts, batch: &Batch, around: &Surroundings) {
    let id = batch.id.as_str();
    let spent_budget = batch.budget_usd.filter(|budget| match batch.cost_usd {
        Some(cost) => cost >= *budget,
        // Tokens stand for the budget, and only the note tells that they are used up.
        None => batch.note.as_ref().is_some_and(|note| note.contains("batch's budget")),
    });
    let own_step = match (batch.status, spent_budget) {
        (BatchStatus::Completed | BatchStatus::Aborted, _) => return,
        (BatchStatus::Paused, Some(budget)) => {
            let larger = batch.cost_usd.unwrap_or(budget) * 2.0;
            forq("batches resume", id, &format!("--budget {}", (larger * 100.0).ceil() / 100.0))
        }
        (BatchStatus::Running | BatchStatus::Waiting, _) if around.has_server => {
            forq("batches watch", id, "")
        }
        _ => forq("batches resume", id, ""),
    };
    let first = around.all_work_is_paused.then(|| command("forq work resume"));
    facts.add("Go on", first.into_iter().chain([own_step]).collect::<Vec<_>>().join("\n"));
}
