//! The parts of a result that are only read, drawn on the server.

use std::mem::take;

use forq_shared::{CommandResult, Evidence, RunResult, counted};
use leptos::prelude::*;

use super::changes::{changes, dropped};
use super::evidence::{evidence, measurements};
use crate::api::Findings;
use crate::diff::Diff;
use crate::ui::{CodeBlock, DiffStat, DiffView, Drawn, Section, Tone, Variant};
use crate::views::golden::controls::links;

/// Takes what it draws out of `result`. `whole` is the address of all that is cut to size.
pub fn of_run(
    repo: &forq_shared::RepoId,
    result: &mut RunResult,
    whole: String,
    offer: Option<AnyView>,
) -> Findings {
    let (diff, measured) = (take_diff(result), result.evidence.take());
    let test_edits = result.test_edits.take().as_deref().map(Diff::parse);
    Findings {
        has_patch: diff.is_some(),
        turned_green: measured.as_ref().map_or(0, |measured| measured.turned_green.len()),
        suite: measured.as_ref().and_then(suite).map(Drawn::of),
        change: diff.as_ref().and_then(change).map(Drawn::of),
        test_edits: test_edits
            .map(|diff| Drawn::of(view! { <DiffView diff whole=whole.clone() /> })),
        sections: Some(Drawn::of((
            result.preview_id.clone().zip(result.preview_url.clone()).map(|(id, url)| view! { <Section title="Preview"><div class="golden-controls">{links(&id, url, Variant::Primary)}</div></Section> }),
            offer,
            also_fixes(repo, &result.also_fixes),
            result.setup.take().map(|setup| view! { <Section title="forq.yml"><CodeBlock code=setup.yaml /></Section> }),
            measured.map(evidence),
            diff.map(|diff| changes(diff, whole, result.receipt.is_some())),
            dropped(&take(&mut result.dropped)),
        ))),
    }
}

pub fn of_node(result: &mut RunResult, whole: String) -> Drawn {
    let (diff, measured) = (take_diff(result), result.evidence.take());
    Drawn::of((
        measured.map(
            |measured| view! { <Section title="Its tests">{measurements(measured)}</Section> },
        ),
        diff.map(|diff| view! { <Section title="Its diff"><DiffView diff whole /></Section> }),
    ))
}

fn take_diff(result: &mut RunResult) -> Option<Diff> {
    result.diff.take().filter(|diff| !diff.is_empty()).as_deref().map(Diff::parse)
}

/// Before the patch, and after it.
fn suite(evidence: &Evidence) -> Option<AnyView> {
    let (before, after) =
        (standing(evidence.before.suite.as_ref()?), evidence.after.suite.as_ref());
    let after = after.map(standing).map(|after| view! { <span class="weak">"→"</span> {after} });
    Some(view! { {before} {after} }.into_any())
}

fn standing(suite: &CommandResult) -> AnyView {
    let (tone, text) = match (suite.passed(), suite.counts) {
        (true, Some(counts)) => (Tone::Success, format!("{} passed", counts.passed)),
        (true, None) => (Tone::Success, "passed".to_owned()),
        (false, Some(counts)) if counts.failed > 0 => {
            (Tone::Error, format!("{} failed", counts.failed))
        }
        (false, _) => (Tone::Error, "failed".to_owned()),
    };
    view! { <span data-tone=tone.name()>{text}</span> }.into_any()
}

fn change(diff: &Diff) -> Option<AnyView> {
    let (files, added, removed) = (diff.files.len() + diff.hidden_files, diff.added, diff.removed);
    (files > 0).then(|| {
        view! { <span>{counted(files, "file")}</span> <DiffStat added removed /> }.into_any()
    })
}

fn also_fixes(repo: &forq_shared::RepoId, issues: &[forq_shared::IssueNumber]) -> Option<AnyView> {
    let links = crate::views::backlog::issue_links(repo, issues);
    let why = "The reproduction of each fails without this patch, and passes with it.";
    (!issues.is_empty()).then(|| view! { <Section title="Also fixes"><p>{links} <span class="weak">{why}</span></p></Section> }.into_any())
}
