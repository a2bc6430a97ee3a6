//! What a batch would take, leave out and cost.

use std::collections::BTreeSet;

use forq_shared::{ActionKind, BatchPlan, Repo, SkipReason, counted, usd};

use super::evidence::listed;
use super::layout::{Facts, grouped, number_ranges};
use super::next_steps::forq;
use super::terminal::{STRONG, line, paint};

/// With `in_full`, every issue has a line of its own.
pub fn plan(plan: &BatchPlan, repo: &Repo, budget_usd: Option<f64>, in_full: bool) -> String {
    let name = line(&repo.name);
    let verb = if plan.action == ActionKind::Triage { "triage" } else { "work on" };
    let heading = match plan.issues.len() {
        0 => format!("No issue of {name} to {verb}"),
        count => format!("{} of {name} to {verb}", counted(count, "issue")),
    };
    let mut facts = Facts::under(&paint(STRONG, &heading));
    facts.gap();
    if in_full {
        let issues = plan.issues.iter().map(|it| format!("#{} {}", it.number, line(&it.title)));
        facts.add("Issues", issues.collect::<Vec<_>>().join("\n"));
    } else {
        facts.add_prose("Issues", &number_ranges(plan.issues.iter().map(|issue| issue.number)));
    }
    add_skipped(&mut facts, plan);
    if !plan.issues.is_empty() {
        if let Some((agent, strategy)) = plan.agent.as_ref().zip(plan.strategy) {
            let gate = if plan.triage_first { ", where triage finds it worth fixing" } else { "" };
            facts.add("Agent", format!("{}, {strategy}{gate}", line(agent.as_str())));
        }
        facts.add_prose("At most", &most(plan, budget_usd));
    }
    facts.finish()
}

fn add_skipped(facts: &mut Facts, plan: &BatchPlan) {
    let groups = SkipReason::ALL.iter().filter_map(|reason| {
        let skipped = plan.skipped.iter().filter(|issue| issue.reason == *reason);
        let (count, why) = (skipped.clone().count(), reason.explanation());
        let numbers = number_ranges(skipped.map(|issue| issue.number));
        match count {
            0 => None,
            1 => Some(format!("#{numbers} {why}")),
            _ => Some(format!("{count} issues, as each {why}: {numbers}")),
        }
    });
    facts.add_prose("Skipped", &groups.collect::<Vec<_>>().join("\n"));
    let batches: BTreeSet<_> = plan.skipped.iter().filter_map(|it| it.batch_id.as_ref()).collect();
    facts.add("Go on", listed(batches.iter().map(|id| forq("batches resume", id.as_str(), ""))));
    if plan.skipped.iter().any(|issue| issue.reason == SkipReason::Triaged) {
        facts.add("Anew", "--again takes those too.");
    }
    if plan.skipped.iter().any(|issue| issue.reason == SkipReason::NeedsHuman) {
        facts.add("Reply", forq("runs", "list", "--needs-you"));
    }
}

fn most(plan: &BatchPlan, budget_usd: Option<f64>) -> String {
    let Some(model) = plan.model.as_deref().map(line) else {
        if plan.action == ActionKind::Triage {
            return "Nothing: with no model key, it only finds similar issues.".to_owned();
        }
        return "Not known: no model is set, so there are no calls for forq to meter.".to_owned();
    };
    let of_runs = plan.run_budget_usd * plan.issues.len() as f64;
    let binding_budget = budget_usd.filter(|budget| *budget < of_runs);
    let mut most = match (plan.max_cost_usd, binding_budget) {
        (Some(cost), Some(_)) => format!("{} with {model}: the batch's budget.", usd(cost)),
        (Some(cost), None) => format!(
            "{} with {model}: {} for each run. --budget sets a lower total.",
            usd(cost),
            usd(plan.run_budget_usd)
        ),
        (None, _) => format!(
            "{} tokens. The price of {model} is unknown; FORQ_PRICES sets it.",
            grouped(plan.max_tokens.unwrap_or_default())
        ),
    };
    let share_of_day = plan.day_budget_usd / binding_budget.unwrap_or(of_runs);
    if share_of_day < 1.0 {
        let day = plan.max_tokens.map_or(usd(plan.day_budget_usd), |tokens| {
            format!("{} tokens", grouped((tokens as f64 * share_of_day).round() as u64))
        });
        most += &format!("\nThe day's budget is {day}; then the batch waits for midnight UTC.");
    }
    most
}
