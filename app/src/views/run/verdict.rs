//! How the run ended, or what it is doing, and what a person can do next.

use forq_shared::{
    ActionKind, ForgeKind, Outcome, Repo, Run, RunResult, RunStatus, Timestamp, counted, shell_word,
};
use leptos::prelude::*;

use super::Actions;
use super::key_figures::key_figures;
use crate::api::RunReport;
use crate::paths;
use crate::text::visible;
use crate::ui::{
    Button, FormError, Glyph, Hidden, Icon, LinkButton, PostForm, Prose, Size, Spinner, Tone,
    Variant, status_label,
};
use crate::views::approve::approve_button;

pub fn verdict(
    report: &RunReport,
    repo: &Repo,
    actions: Actions,
    now: ReadSignal<Timestamp>,
) -> AnyView {
    let (run, figures) = (&report.run, key_figures(report, now));
    if !run.status.is_terminal() {
        return in_progress(run, figures, report.rights.steer.then_some(actions)).into_any();
    }
    let empty = RunResult::default();
    let result = run.result.as_ref().unwrap_or(&empty);
    let (tone, glyph, headline) = headline(report);
    let proven = tone == Tone::Success;
    let reason = result.reason.clone().filter(|_| !run.is_held());
    let accounts =
        [proven.then(|| proof_account(report.findings.turned_green)), run.error.clone(), reason];

    let receipt = (report.receipt_base.is_some() && proven).then(|| receipt_link(run));
    view! {
        <section class="card verdict" data-tone=tone.name() aria-label="Verdict">
            <header>
                <span class="verdict-mark"><Icon glyph /></span>
                <div>
                    <h2>{headline}</h2>
                    {accounts.into_iter().flatten().map(|text| view! { <Prose text /> }).collect_view()}
                </div>
                {receipt}
            </header>
            {figures}
            {run.is_held().then(|| hold(run, result, actions, report.rights.write))}
            {result.question.clone().map(|text| view! {
                <div class="verdict-part question"><h3>"Question"</h3><Prose text /></div>
            })}
            {result.summary.as_deref().map(explanation)}
            {result.branch.as_deref().map(|branch| review(run, result, repo, branch, proven))}
        </section>
    }
    .into_any()
}

fn headline(report: &RunReport) -> (Tone, Glyph, &'static str) {
    match (report.run.status, report.run.outcome()) {
        (RunStatus::Aborted, _) => (Tone::Neutral, Glyph::Stop, "This run was aborted"),
        (RunStatus::Failed, _) => (Tone::Error, Glyph::Close, "This run failed"),
        (RunStatus::NeedsHuman, _) if report.findings.test_edits.is_some() => {
            (Tone::Info, Glyph::Alert, "Edits to existing tests need your approval")
        }
        (status, outcome) if report.run.is_held() && report.run.continued_by.is_none() => {
            (Tone::Success, Glyph::Check, status_label(status, outcome))
        }
        (_, Some(Outcome::Proven)) => (Tone::Success, Glyph::Check, "Verified against these tests"),
        (RunStatus::PrOpened, Some(_)) => {
            (Tone::Warning, Glyph::Branch, "Published as a draft, with no proof")
        }
        (_, Some(Outcome::Unproven)) => (Tone::Warning, Glyph::Alert, "No fix was proven"),
        (_, Some(Outcome::CannotReproduce)) => {
            (Tone::Warning, Glyph::Alert, "The issue was not reproduced")
        }
        (_, Some(Outcome::NoChange)) => (Tone::Warning, Glyph::Alert, "The agent changed nothing"),
        (_, Some(Outcome::OverBudget)) => (Tone::Warning, Glyph::Alert, "The budget ran out"),
        (_, Some(Outcome::Question)) => (Tone::Info, Glyph::Question, "The agent has a question"),
        (status, outcome @ Some(Outcome::Reproduced | Outcome::Covered)) => {
            (Tone::Neutral, Glyph::Check, status_label(status, outcome))
        }
        (RunStatus::Completed, None) if report.run.is_triage() => {
            (Tone::Neutral, Glyph::Tag, "Triaged")
        }
        (RunStatus::Completed, None) if !report.run.is_fix() => {
            (Tone::Neutral, Glyph::Check, "Ready")
        }
        (RunStatus::Completed, None) => {
            (Tone::Neutral, Glyph::Tag, "Not attempted, on triage's advice")
        }
        (status, None) => (Tone::Neutral, Glyph::Issue, status_label(status, None)),
    }
}

fn proof_account(turned_green: usize) -> String {
    let subject = match turned_green {
        0 => "The reproduction".to_owned(),
        count => counted(count, "test"),
    };
    format!(
        "{subject} failed before the patch and passed after it, in a fork that no agent touched."
    )
}

/// Why a proven fix is not pushed, and the way on.
fn hold(run: &Run, result: &RunResult, actions: Actions, may_approve: bool) -> AnyView {
    let (reason, id, number) =
        (result.reason.clone().unwrap_or_default(), run.id.clone(), run.target.number);
    let way_on = match run.continued_by.as_ref().map(paths::run) {
        Some(href) => view! { <p>"This fix no longer waits. " <a href=href>"Go to the run that continues it"</a></p> }.into_any(),
        None => view! {
            <div class="approval"><Prose text=reason /> {may_approve.then(|| approve_button(actions.approve, id, number, Variant::Primary))}</div>
            <FormError title="The fix was not approved" result=actions.approve.value() />
        }
        .into_any(),
    };
    view! { <div class="verdict-part"><h3>"Held"</h3> <div class="stack">{way_on}</div></div> }
        .into_any()
}

fn in_progress(run: &Run, figures: AnyView, actions: Option<Actions>) -> impl IntoView + use<> {
    let note = run.timeline.last().and_then(|phase| phase.note.as_deref());
    let id = run.id.clone();
    let promise = match run.action {
        ActionKind::Triage => "Triage only proposes. Nothing changes until a person approves it.",
        ActionKind::Implement => {
            "A fix counts once forq has seen a test fail without it and pass with it."
        }
        _ => "It all happens in a fork.",
    };
    let abort = actions.map(|Actions { abort, .. }| {
        view! {
            <PostForm action=abort>
                <Hidden name="id" value=id />
                <Button variant=Variant::Danger size=Size::Sm icon_left=Glyph::Stop loading=abort.pending()>
                    "Abort"
                </Button>
            </PostForm>
        }
    });
    view! {
        <section class="card verdict" data-tone=Tone::Accent.name() aria-label="Progress">
            <header>
                <span class="verdict-mark"><Spinner /></span>
                <div>
                    <h2 aria-live="polite">{visible(note.unwrap_or(status_label(run.status, None)))}</h2>
                    <p class="prose">{promise}</p>
                </div>
                {abort}
            </header>
            {figures}
        </section>
    }
}

fn receipt_link(run: &Run) -> impl IntoView + use<> {
    let (href, file) = (format!("{}/receipt", paths::run_api(&run.id)), format!("{}.json", run.id));
    view! { <LinkButton href size=Size::Sm icon_left=Glyph::Download attr:download=file>"Receipt"</LinkButton> }
}

fn explanation(summary: &str) -> impl IntoView + use<> {
    let (title, rest) = summary.trim().split_once('\n').unwrap_or((summary, ""));
    view! {
        <div class="verdict-part explanation">
            <h3>"The agent says"</h3>
            <div>
                <Prose text=title.to_owned() />
                {(!rest.trim().is_empty()).then(|| view! { <Prose text=rest.to_owned() /> })}
            </div>
        </div>
    }
}

fn review(
    run: &Run,
    result: &RunResult,
    repo: &Repo,
    branch: &str,
    proven: bool,
) -> impl IntoView + use<> {
    let (base, name) = (shell_word(&repo.default_branch), shell_word(branch));
    let (reach, read) = match repo.forge {
        ForgeKind::Local => (
            repo.path.as_deref().map(|path| format!("cd {}", shell_word(path))),
            format!("git show {name}"),
        ),
        // Follow-ups add commits to a pushed branch.
        ForgeKind::GitHub => (
            Some(format!("git fetch origin {base} {name}")),
            format!("git diff origin/{base}...origin/{name}"),
        ),
    };
    let pull = result.pr_url.clone().map(|href| {
        let text = visible(href.split_once("://").unwrap_or_default().1);
        view! {
            <div class="verdict-part"><h3>"Pull request"</h3> <p><a href=href rel="external noreferrer">{text}</a></p></div>
        }
    });
    let commands =
        [reach, Some(read), proven.then(|| format!("forq verify {}", shell_word(run.id.as_str())))];
    let command = |text: String| view! { <code class="command">{visible(&text)}</code> };
    let branch = visible(branch);
    view! {
        {pull}
        <div class="verdict-part">
            <h3>"Branch"</h3>
            <p class="branch-name"><Icon glyph=Glyph::Branch /> <span>{branch}</span></p>
        </div>
        <div class="verdict-part">
            <h3>"Review it"</h3>
            <div class="commands">{commands.into_iter().flatten().map(command).collect_view()}</div>
        </div>
    }
}
