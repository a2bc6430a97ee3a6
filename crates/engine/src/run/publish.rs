//! Commits the verified tree, and no other, and publishes it with its receipt. A draft has no
//! receipt, and says so wherever it is named.

use forq_forge::{Proposal, Published};
use forq_shared::{
    Evidence, ForgeKind, Hold, IssueDetail, Outcome, RECEIPT_VERSION, Receipt, Repo, ResultDetail,
    RunResult, RunStatus, head,
};
use forq_store::{Authority, Transition};

use super::{Job, RunContext, Stages};
use crate::base::Base;
use crate::github::inert::inert;
use crate::{Error, Result};

const MAX_SUBJECT_BYTES: usize = 100;
const MAX_SLUG_BYTES: usize = 40;
const TESTS_NAMED: usize = 10;

pub async fn commit_proof(
    stages: &Stages<'_>,
    job: &Job,
    result: RunResult,
    tree: String,
) -> Result<RunResult> {
    let Stages { context: RunContext { engine, run, log, .. }, golden, issue, .. } = stages;
    let spend = job.earlier_spend.plus(&engine.store.run_spend(&run.id).await?);
    let receipt = Receipt {
        version: RECEIPT_VERSION,
        run_id: run.id.clone(),
        repo_id: run.repo_id.clone(),
        issue: issue.item.number,
        base_branch: job.plan.as_ref().and_then(|plan| plan.golden.branch.clone()),
        base_commit: golden.base.commit.clone(),
        tree,
        commands: golden.recipe.clone(),
        reproduction: job.reproduction.clone().ok_or(Error::IncompleteJob)?,
        patch: result.diff.clone().ok_or(Error::IncompleteJob)?,
        test_edits_approved_by: job.approved_by.clone(),
        results: result.evidence.clone().ok_or(Error::IncompleteJob)?,
        agent: result.agent.clone().or(run.agent.clone()).ok_or(Error::IncompleteJob)?,
        usage: spend.usage,
        cost_usd: spend.cost_usd(),
        model: result.model.clone(),
        created_at: chrono::Utc::now(),
    };

    // A typed issue's number means nothing elsewhere, and must not close another issue there.
    let link = issue
        .item
        .html_url
        .as_ref()
        .map_or_else(|| format!("Forq-Issue: {}", receipt.issue), |url| format!("Fixes: {url}"));
    let author = receipt
        .model
        .as_ref()
        .map_or_else(|| receipt.agent.to_string(), |model| format!("{} ({model})", receipt.agent));
    let also: String =
        result.also_fixes.iter().map(|other| format!("\nForq-Also-Fixes: {other}")).collect();
    let trailers =
        format!("{link}{also}\nWritten-By-Agent: {author}\nReplay-With: forq verify {}", run.id);
    let message = log.secrets.redact(&message("", issue, &result, &proof(&receipt), &trailers));
    let start = job.follow_up.as_ref().and_then(|follow_up| follow_up.start.as_ref());
    let parent = start.map_or(&receipt.base_commit, |start| &start.head);
    let commit = golden
        .base
        .mirror
        .commit_tree(&receipt.tree, &[parent], &message, receipt.created_at)
        .await?;
    Ok(RunResult { commit: Some(commit), receipt: Some(receipt), ..result })
}

pub async fn commit_draft(
    context: &RunContext,
    base: &Base,
    issue: &IssueDetail,
    result: RunResult,
) -> Result<RunResult> {
    let tree = base
        .mirror
        .apply(&base.commit, result.diff.as_deref().ok_or(Error::IncompleteJob)?)
        .await?;
    let warning = format!(
        "forq has NOT proven this change. {}",
        result.reason.as_deref().unwrap_or_default()
    );
    let agent = result.agent.as_ref().or(context.run.agent.as_ref()).ok_or(Error::IncompleteJob)?;
    let trailers = format!("Forq-Issue: {}\nWritten-By-Agent: {agent}", issue.item.number);
    let message =
        context.log.secrets.redact(&message("[Unproven] ", issue, &result, &warning, &trailers));
    let commit =
        Some(base.mirror.commit_tree(&tree, &[&base.commit], &message, chrono::Utc::now()).await?);
    Ok(RunResult {
        outcome: Some(Outcome::Unproven),
        draft: true,
        commit,
        question: None,
        test_edits: None,
        ..result
    })
}

pub enum Publication {
    Done(Box<Published>),
    /// With the reason.
    Held(Hold, String),
}

pub async fn publish(context: &RunContext, job: &mut Job, result: RunResult) -> Result<()> {
    let RunContext { engine, run, lease, .. } = context;
    let repo = engine.repo(&run.repo_id).await?;
    let publication = match repo.forge {
        ForgeKind::Local => Publication::Done(Box::new(
            context.push(&repo, job, &result, &Default::default()).await?,
        )),
        ForgeKind::GitHub => engine.publish_on_github(&repo, context, job, &result).await?,
    };
    let published = match publication {
        Publication::Done(published) => published,
        Publication::Held(hold, why) => {
            let result = Some(RunResult { held: Some(hold), reason: Some(why), ..result });
            return engine
                .transition(
                    Authority::Worker(lease),
                    Transition { result, ..Transition::to(RunStatus::NeedsHuman) },
                )
                .await;
        }
    };

    let commit = result.commit.clone().unwrap_or_default();
    let result = RunResult {
        branch: Some(published.branch.clone()),
        pr_url: published.url.clone(),
        ..result
    };
    let opened = Transition {
        result: Some(result),
        note: Some(published.branch.clone()),
        ..Transition::to(RunStatus::PrOpened)
    };
    let stored = engine.transition(Authority::Worker(lease), opened).await;
    if stored.is_err()
        && job.follow_up.is_none()
        && engine.store.run(&run.id).await?.status == RunStatus::Aborted
    {
        engine.forge(&repo).withdraw(&published, &commit).await?;
    }
    stored
}

impl RunContext {
    /// A local branch has no use for a title and a text.
    pub async fn push(
        &self,
        repo: &Repo,
        job: &Job,
        result: &RunResult,
        (title, body): &(String, String),
    ) -> Result<Published> {
        let (Self { engine, run, .. }, (commit, plan)) =
            (self, result.commit.as_ref().zip(job.plan.as_ref()).ok_or(Error::IncompleteJob)?);
        let mark = if result.draft { "unproven" } else { "" };
        let proposal = Proposal {
            commit,
            base_commit: &plan.base_commit,
            slug: &slug(&format!(
                "{mark} {} {}",
                run.target.number,
                run.title.as_deref().unwrap_or_default()
            )),
            base_branch: plan.golden.branch.as_ref().unwrap_or(&repo.default_branch),
            title,
            body,
            is_draft: result.draft,
            updates: job.follow_up.as_ref().map(|follow_up| follow_up.pull),
        };
        Ok(engine.forge(repo).publish(&engine.mirror(&repo.id), &proposal).await?)
    }
}

fn message(
    mark: &str,
    issue: &IssueDetail,
    result: &RunResult,
    verdict: &str,
    trailers: &str,
) -> String {
    // Wherever the commit is pushed, only forq's own trailer may close an issue.
    let summary = inert(&without_controls(result.summary.as_deref().unwrap_or(&issue.item.title)));
    let verdict = inert(&without_controls(verdict));
    let (subject, body) = summary.split_once('\n').unwrap_or((&summary, ""));
    let subject =
        format!("{mark}{}", head(subject.trim_start_matches(['#', ' ']).trim(), MAX_SUBJECT_BYTES));
    let paragraphs = [&subject, body.trim(), verdict.trim(), trailers].map(without_controls);
    paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn proof(receipt: &Receipt) -> String {
    let Evidence { detail, turned_green, after, flags, .. } = &receipt.results;
    let mut lines = vec!["Verified against these tests, red before and green after:".to_owned()];
    lines
        .extend(turned_green.iter().take(TESTS_NAMED).map(|test| format!("  {}", head(test, 200))));
    if turned_green.len() > TESTS_NAMED {
        lines.push(format!("  and {} more", turned_green.len() - TESTS_NAMED));
    }
    lines.push(
        match after
            .suite
            .as_ref()
            .and_then(|suite| suite.counts)
            .filter(|_| *detail == ResultDetail::PerTest)
        {
            Some(counts) => format!("The whole suite with the patch: {counts}."),
            None => format!(
                "  {} (by its exit status: it gives no per-test results)",
                receipt.commands.test
            ),
        },
    );
    lines.extend(flags.iter().map(|flag| format!("Note: {flag}.")));
    lines.join("\n")
}

/// `git log` sends a message to the terminal as it is.
fn without_controls(text: &str) -> String {
    text.chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

fn slug(title: &str) -> String {
    let mut slug = String::new();
    for word in title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() > MAX_SLUG_BYTES {
            break;
        }
        slug.extend([&word.to_ascii_lowercase(), "-"]);
    }
    slug.trim_end_matches('-').to_owned()
}
