//! A pull request's title and text.

use forq_shared::{
    CommandResult, Receipt, ResultDetail, Run, RunResult, head, short_sha, tail, usd,
};

use super::inert::{inert, quoted};

const MAX_TITLE_BYTES: usize = 200;
const MAX_ACCOUNT_BYTES: usize = 16_000;
const MAX_OUTPUT_BYTES: usize = 3_000;
const TESTS_NAMED: usize = 20;

pub fn title(run: &Run, result: &RunResult) -> String {
    let line = result
        .summary
        .as_deref()
        .and_then(|summary| summary.lines().next())
        .or(run.title.as_deref())
        .unwrap_or_default();
    let mark = if result.draft { "[Unproven] " } else { "" };
    format!("{mark}{}", inert(head(line.trim_start_matches(['#', ' ']).trim(), MAX_TITLE_BYTES)))
}

pub fn body(run: &Run, result: &RunResult, run_url: Option<String>) -> String {
    let issue = run.target.number;
    let cause = result
        .summary
        .as_deref()
        .and_then(|summary| summary.split_once('\n'))
        .map(|(_, rest)| rest.trim())
        .filter(|rest| !rest.is_empty());
    let mut parts = vec![if result.receipt.is_some() {
        format!("Fixes #{issue}")
    } else {
        format!("For #{issue}")
    }];
    parts.extend(result.also_fixes.iter().map(|other| {
        format!("Also fixes #{other}: its own reproduction fails without this change, and passes with it.")
    }));
    parts.extend(cause.map(|cause| {
        format!(
            "### Cause and change, in the agent's words\n\n{}",
            quoted(head(cause, MAX_ACCOUNT_BYTES))
        )
    }));
    match &result.receipt {
        Some(receipt) => parts.extend([evidence(receipt), replay(receipt)]),
        None => parts.push(format!(
            "### Not proven\n\nA maintainer asked for this draft. {}",
            inert(head(result.reason.as_deref().unwrap_or_default(), MAX_OUTPUT_BYTES))
        )),
    }
    let agent =
        result.agent.as_ref().or(run.agent.as_ref()).map(ToString::to_string).unwrap_or_default();
    let receipt = result.receipt.as_ref();
    let model = receipt
        .and_then(|receipt| receipt.model.as_deref())
        .map(|model| format!(" on {}", code(model)))
        .unwrap_or_default();
    let cost = receipt
        .filter(|receipt| receipt.usage.requests > 0)
        .and_then(|receipt| receipt.cost_usd)
        .map(|cost| format!(", for {}", usd(cost)))
        .unwrap_or_default();
    let link = run_url.map(|url| format!(" [See the run]({url}).")).unwrap_or_default();
    parts.push(format!("---\nAn AI agent wrote this change: {}{model}{cost}.{link}", code(&agent)));
    parts.join("\n\n")
}

fn evidence(Receipt { results, .. }: &Receipt) -> String {
    let outcome = |run: Option<&CommandResult>| match run {
        Some(CommandResult { counts: Some(counts), .. }) => counts.to_string(),
        Some(run) => if run.passed() { "passed" } else { "failed" }.to_owned(),
        None => "not run".to_owned(),
    };
    let mut text = format!(
        "### Verified against these tests\n\nforq ran them itself, in a copy that no agent touched.\n\n\
         | | Before the fix | After it |\n|---|---|---|\n| The reproduction | 🔴 {} | 🟢 {} |\n| The whole suite | {} | {} |\n\n",
        outcome(results.before.reproduction.first()),
        outcome(results.after.reproduction.first()),
        outcome(results.before.suite.as_ref()),
        outcome(results.after.suite.as_ref()),
    );
    text.extend(
        results
            .turned_green
            .iter()
            .take(TESTS_NAMED)
            .map(|test| format!("- {} went from failed to passed.\n", code(test))),
    );
    if results.turned_green.len() > TESTS_NAMED {
        text += &format!("- So did {} more.\n", results.turned_green.len() - TESTS_NAMED);
    }
    if results.detail != ResultDetail::PerTest {
        text += "- The suite gives no result for each test, so only its exit status was checked.\n";
    }
    text.extend(results.flags.iter().take(TESTS_NAMED).map(|flag| {
        format!("- **Look closely:** {}.\n", inert(head(flag, 500)).replace('\n', " "))
    }));
    let output = results
        .before
        .reproduction
        .first()
        .map(|run| tail(&run.output, MAX_OUTPUT_BYTES))
        .unwrap_or_default();
    text + &format!(
        "\n<details><summary>The failure before the fix</summary>\n\n{}\n</details>",
        block(output)
    )
}

fn replay(receipt: &Receipt) -> String {
    format!(
        "### Replay it\n\n`forq verify {}` measures it again, from the base {}. By hand, this fails with the tests alone, and passes with the whole change:\n\n{}",
        receipt.run_id,
        short_sha(&receipt.base_commit),
        block(head(&receipt.reproduction.script, MAX_OUTPUT_BYTES)),
    )
}

fn code(text: &str) -> String {
    format!("`{}`", inert(head(text, 200)).replace(['`', '\n', '\r'], " "))
}

/// Indented, so that no fence inside can end it. GitHub reads no mention or reference in code.
fn block(text: &str) -> String {
    text.trim()
        .split(['\n', '\r'])
        .map(|line| format!("    {}\n", line.replace(|c: char| c.is_control() && c != '\t', "")))
        .collect()
}
