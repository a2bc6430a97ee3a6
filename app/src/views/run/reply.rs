//! A person's reply to a run that ended without a proof: an answer, a retry or a draft.

use forq_shared::{AgentId, FixStrategy, Outcome, Run, RunStatus};
use leptos::prelude::*;

use super::Actions;
use crate::api::RunReport;
use crate::paths;
use crate::text::visible;
use crate::ui::{
    Button, FormError, Glyph, Hidden, Notice, PostForm, Select, TextArea, Tone, Variant,
};

pub fn reply(report: &RunReport, agents: &[AgentId], actions: Actions) -> Option<AnyView> {
    let run = &report.run;
    if !run.status.is_terminal() || run.outcome() == Some(Outcome::Proven) || !report.rights.steer {
        return None;
    }
    if !run.is_fix() {
        return (run.status != RunStatus::Completed).then(|| try_again(run, actions));
    }
    let is_question = run.outcome() == Some(Outcome::Question);
    let is_waiting = run.status == RunStatus::NeedsHuman;
    // Where something else is the likely next step, a retry is folded away.
    let is_open = run.continued_by.is_none()
        && !is_question
        && report.findings.test_edits.is_none()
        && run.status != RunStatus::PrOpened;
    let continued = run.continued_by.as_ref().map(paths::run).map(|href| {
        view! { <Notice tone=Tone::Info>"This run has had its reply. " <a href=href>"Go to the run that continues it"</a></Notice> }
    });
    let answer = (is_question && run.continued_by.is_none()).then(|| answer(run, actions));
    let draft = (is_waiting && report.rights.write && report.findings.has_patch)
        .then(|| draft(run, actions));
    let retry = retry(run, agents, actions);
    let section = view! {
        {continued}
        <section class="card reply" aria-label="Reply">
            {answer}
            <details open=is_open>
                <summary>"Try again, with guidance or another agent"</summary>
                {retry}
            </details>
            {draft}
        </section>
    };
    Some(section.into_any())
}

fn try_again(run: &Run, actions: Actions) -> AnyView {
    let id = run.id.clone();
    view! {
        <PostForm action=actions.retry attr:class="stack">
            <Hidden name="id" value=id />
            <FormError title="The new run did not start" result=actions.retry.value() />
            <div><Button icon_left=Glyph::Retry loading=actions.retry.pending()>"Try again"</Button></div>
        </PostForm>
    }
    .into_any()
}

fn answer(run: &Run, actions: Actions) -> impl IntoView + use<> {
    let id = run.id.clone();
    view! {
        <PostForm action=actions.answer attr:class="stack">
            <Hidden name="id" value=id />
            <TextArea label="Your answer" name="text" rows=3 required=true placeholder="The agent reads this with the issue and its question." />
            <FormError title="The answer was not sent" result=actions.answer.value() />
            <div class="reply-row">
                <p>"A new run starts from your answer."</p>
                <Button variant=Variant::Primary icon_left=Glyph::Comment loading=actions.answer.pending()>"Answer"</Button>
            </div>
        </PostForm>
    }
}

fn retry(run: &Run, agents: &[AgentId], actions: Actions) -> impl IntoView + use<> {
    let gone = run.agent.iter().filter(|agent| !agents.contains(agent));
    let agents = gone.chain(agents).map(|id| (id.to_string(), visible(id.as_str()))).collect();
    let strategies =
        FixStrategy::ALL.iter().map(|name| (name.to_string(), name.to_string())).collect();
    let agent = run.agent.as_ref().map(ToString::to_string).unwrap_or_default();
    let (id, strategy) = (run.id.clone(), run.strategy.map_or("", FixStrategy::as_str));
    view! {
        <PostForm action=actions.retry attr:class="stack">
            <Hidden name="id" value=id />
            <TextArea label="Guidance (optional)" name="guidance" rows=2 placeholder="Where to look, or what to leave alone." />
            <FormError title="The new run did not start" result=actions.retry.value() />
            <div class="reply-row">
                <Select label="Agent" name="agent" options=agents value=agent />
                <Select label="Strategy" name="strategy" options=strategies value=strategy />
                <label class="check">
                    <input type="checkbox" name="new_reproduction" value="true" />
                    "Write a new reproduction"
                </label>
                <Button icon_left=Glyph::Retry loading=actions.retry.pending()>"Retry"</Button>
            </div>
        </PostForm>
    }
}

fn draft(run: &Run, actions: Actions) -> impl IntoView + use<> {
    let id = run.id.clone();
    view! {
        <PostForm action=actions.draft attr:class="stack">
            <Hidden name="id" value=id />
            <div class="reply-row">
                <p>"Or finish it yourself: the best diff goes on a branch marked unproven, with no receipt."</p>
                <Button icon_left=Glyph::Branch loading=actions.draft.pending()>"Publish as draft"</Button>
            </div>
            <FormError title="The draft was not published" result=actions.draft.value() />
        </PostForm>
    }
}
