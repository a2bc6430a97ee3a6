//! The reports of sweeps, checks and backtests.

use forq_shared::{
    Backtest, BacktestScore, PastFix, PullCheck, PullChecks, ReproductionState, SavedReproduction,
    short_sha,
};

use super::layout::{Facts, clipped, table};
use super::terminal::{BAD, CAUTION, GOOD, PLAIN, line, paint};

const TITLE_COLUMNS: usize = 50;

pub fn state(state: ReproductionState) -> String {
    let style = match state {
        ReproductionState::Reproduces => PLAIN,
        ReproductionState::Fixed => GOOD,
        ReproductionState::Regressed => BAD,
        ReproductionState::Flaky | ReproductionState::Stale => CAUTION,
    };
    paint(style, state.as_str())
}

pub fn reproductions(all: &[SavedReproduction]) -> String {
    if all.is_empty() {
        return "No reproduction is saved. Each fix saves one, and so does `forq burndown --reproduce-only`.".to_owned();
    }
    let row = |it: &SavedReproduction| {
        [
            format!("#{}", it.issue),
            clipped(&line(&it.title), TITLE_COLUMNS),
            state(it.state),
            line(&it.account()),
        ]
    };
    let listed = table(["ISSUE", "TITLE", "STATE", "DETAIL"], all.iter().map(row));
    match all.iter().any(|it| it.is_open && it.state == ReproductionState::Fixed) {
        true => format!("{listed}\n\n`forq proposals` has the closing of those that are fixed."),
        false => listed,
    }
}

pub fn pull_checks(PullChecks { items, order }: &PullChecks) -> String {
    if items.is_empty() {
        return "No open pull request has been checked.".to_owned();
    }
    let row = |it: &PullCheck| {
        [
            line(&it.name),
            line(short_sha(&it.base)),
            paint(if it.is_ready() { GOOD } else { BAD }, &line(&it.account())),
        ]
    };
    let mut facts = Facts::under(&table(["PULL REQUEST", "ON", "RESULT"], items.iter().map(row)));
    if let Some(order) = order {
        facts.gap();
        facts.add("Merge order", line(&order.pulls.join(", ")));
        order.clashes.iter().for_each(|clash| facts.add("Clash", line(&clash.to_string())));
        facts.add("", order.omission().unwrap_or_default());
    }
    facts.finish()
}

pub fn backtest(Backtest { fixes, scores, .. }: &Backtest) -> String {
    if fixes.is_empty() {
        return candidates(&[]);
    }
    let row = |it: &PastFix| {
        [
            line(short_sha(&it.commit.sha)),
            clipped(&line(&it.commit.subject), TITLE_COLUMNS),
            line(&it.account()),
        ]
    };
    let listed = table(["COMMIT", "SUBJECT", "RESULT"], fixes.iter().map(row));
    if scores.is_empty() {
        return listed;
    }
    let headings = BacktestScore::HEADINGS.map(str::to_uppercase);
    let scores = table(
        headings.each_ref().map(String::as_str),
        scores.iter().map(|it| it.cells().map(|cell| line(&cell))),
    );
    format!("{listed}\n\n{scores}")
}

pub fn candidates(commits: &[forq_shared::Commit]) -> String {
    match commits {
        [] => "No past commit that changed both tests and source has been found.".to_owned(),
        _ => table(
            ["COMMIT", "SUBJECT"],
            commits.iter().map(|it| [line(short_sha(&it.sha)), line(&it.subject)]),
        ),
    }
}
