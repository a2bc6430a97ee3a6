//! What can be done with the selected issues, and what a batch of them could cost.

use forq_shared::{IssueNumber, SkipReason, counted, usd};
use leptos::prelude::*;

use super::Queue;
use super::changes::{ChangeForm, LabelButton, Origin, Submit};
use super::select::Choose;
use crate::api::{
    self, ApproveFixes, BatchPreview, Choice, FormAction, Preview, Reply, StartBatch, Verb,
};
use crate::format;
use crate::queue_query::Show;
use crate::selection::{Numbers, Selection};
use crate::text::visible;
use crate::ui::{
    Button, DollarInput, FormError, Glyph, Hidden, Notice, Popover, PostForm, Tone, Variant,
};
use crate::views::loaded;

const MAX_NAMED: usize = 5;

#[derive(Clone, Copy)]
pub struct Planner {
    queue: Queue,
    budget: RwSignal<Option<String>>,
    choice: Memo<Option<Choice>>,
    preview: api::Resource<Option<Preview>>,
    start: FormAction,
    approve: FormAction,
}

impl Planner {
    pub fn new(queue: Queue) -> Self {
        let (budget, start) = (RwSignal::new(None), FormAction::to::<StartBatch>());
        let choice = Memo::new(move |_| {
            let (repo, pick, filter) =
                (queue.repo.get(), queue.selection.get(), queue.filter.get());
            (!pick.is_empty()).then(|| Choice { repo, pick, filter, budget: budget.get() })
        });
        let preview = api::resource(
            move || choice.get(),
            async |choice| match choice {
                Some(choice) => api::preview_choice(choice).await.map(Some),
                None => Ok(None),
            },
        );
        let clear = move |reply: &Option<Reply<()>>, _: Option<&_>, _| {
            if *reply == Some(Ok(())) {
                queue.selection.set(Selection::default());
            }
        };
        let approve = FormAction::to::<ApproveFixes>();
        for action in [start, approve] {
            Effect::watch(move || action.value().get(), clear, false);
            Effect::watch(move || choice.track(), move |_, _, _| action.value().set(None), false);
        }
        Self { queue, budget, choice, preview, start, approve }
    }

    /// What would be skipped changes as runs start and end.
    pub fn plan_again(self) {
        if self.choice.read_untracked().is_some() {
            self.preview.refetch();
        }
    }
}

#[component]
pub fn BatchBar(planner: Planner, labels: Memo<Vec<String>>) -> impl IntoView {
    let Planner { queue, budget, choice, preview, start, approve } = planner;
    let summary =
        move |preview: Option<Preview>| preview.map(|shown| summary(queue, shown)).into_any();
    let changes = move |shown: Option<Option<Preview>>| {
        shown.flatten().map(|shown| changes(planner, shown, labels)).into_any()
    };
    let burn = move |shown: Option<Option<Preview>>| burn(planner, shown.flatten()).into_any();
    view! {
        <section class="batch-bar" aria-label="Selection" hidden=move || choice.read().is_none()>
            <div class="plan" aria-live="polite">{loaded::part(preview, summary)}</div>
            <div class="actions">
                <Choose queue selection=Selection::default()>"Clear"</Choose>
                {loaded::quietly(preview, None, changes)}
                <PostForm action=start attr:hidden=move || !queue.filter.read().can_burn() on:input=move |event| budget.set(Some(event_target_value(&event)))>
                    <Origin queue />
                    <DollarInput label="Budget" name="budget" placeholder="optional" />
                    {loaded::quietly(preview, None, burn)}
                </PostForm>
            </div>
            <FormError title="The batch did not start" result=start.value() />
            <FormError title="Not all fixes were approved" result=approve.value() />
        </section>
    }
}

fn burn(planner: Planner, shown: Option<Preview>) -> impl IntoView {
    let (choice, batch) = shown.map(|shown| (shown.choice, shown.batch)).unzip();
    let batch = batch.flatten().and_then(Result::ok);
    let (key, issues, triage_first) =
        batch.map(|batch| (batch.key, batch.issues, batch.triage_first)).unwrap_or_default();
    let is_idle = issues.0.is_empty();
    let disabled = Signal::derive(move || is_idle || *planner.choice.read() != choice);
    view! {
        <Hidden name="key" value=key />
        <Hidden name="triage_first" value=triage_first />
        <Hidden name="issues" value=issues />
        <Button variant=Variant::Primary icon_left=Glyph::Play disabled loading=planner.start.pending() attr:data-key="b">"Burn down"</Button>
        <Button disabled attr:name="reproduce_only" attr:value="true">"Reproduce only"</Button>
    }
}

/// Each says how many issues it is about, and waits for a second click.
fn changes(
    planner: Planner,
    Preview { choice, issues, held, .. }: Preview,
    labels: Memo<Vec<String>>,
) -> impl IntoView {
    let (queue, count) = (planner.queue, count_of(planner.queue, &issues));
    let (verb, name, consequence) = match choice.filter.show {
        Show::Closed => (Verb::Reopen, "Reopen", "They return to the queue. You can undo this."),
        _ if queue.lists_real_pulls() => {
            (Verb::Close, "Close", "They are closed on GitHub, unmerged. You can undo this.")
        }
        _ if choice.filter.pulls => {
            (Verb::Close, "Close", "Their branches stay in your repository. You can undo this.")
        }
        _ => (Verb::Close, "Close", "One with a live run stays open. You can undo this."),
    };
    let (labelled, order) = (issues.clone(), format!("{name} {count}"));
    let approval = (!held.0.is_empty()).then(|| {
        let order = format!("Approve {} held", held.0.len());
        let disabled = Signal::derive(move || planner.choice.read().as_ref() != Some(&choice));
        view! {
            <PostForm action=planner.approve>
                <Origin queue />
                <Hidden name="issues" value=held />
                <Button icon_left=Glyph::Branch disabled loading=planner.approve.pending()>{order}</Button>
            </PostForm>
        }
    });
    view! {
        {approval}
        <LabelButton queue id="label-selected" issues=labelled title=format!("Label {count}") labels is_selection=true />
        <Button icon_left=Glyph::Check attr:popovertarget="close-selected" attr:data-key="e">{name}</Button>
        <Popover id="close-selected" title=format!("{order}?")>
            <p>{consequence}</p>
            <ChangeForm queue issues is_selection=true>
                <div class="actions reversed">
                    <Submit queue verb variant=Variant::Primary attr:autofocus="">{order}</Submit>
                    <Button attr:r#type="button" attr:popovertarget="close-selected">"Cancel"</Button>
                </div>
            </ChangeForm>
        </Popover>
    }
}

fn count_of(queue: Queue, rows: &Numbers) -> String {
    counted(rows.0.len(), if queue.lists_real_pulls() { "pull request" } else { "issue" })
}

fn summary(queue: Queue, Preview { issues, batch, .. }: Preview) -> AnyView {
    let selected = view! { <p class="headline"><strong>{count_of(queue, &issues)}</strong></p> };
    match batch {
        Some(Ok(batch)) => cost(batch).into_any(),
        Some(Err(failure)) => {
            view! { {selected} <Notice tone=Tone::Error>{visible(&failure.error.message)}</Notice> }
                .into_any()
        }
        None => selected.into_any(),
    }
}

fn cost(preview: BatchPreview) -> impl IntoView {
    let issues = preview.issues.0.len();
    let cap = match (&preview.model, preview.max_cost_usd, preview.max_tokens) {
        (None, ..) => "cost not metered: forq has no model key".to_owned(),
        (_, Some(most), _) => format!("at most {}", usd(most)),
        (_, None, Some(most)) => format!("at most {}, price unknown", format::tokens(most)),
        (_, None, None) => "cost unknown".to_owned(),
    };
    let model = preview.model.map(|model| format!(" on {model}")).unwrap_or_default();
    let mut terms = vec![preview.approach + &model];
    if preview.triage_first {
        terms.push("where triage finds it worth fixing".to_owned());
    }
    if preview.max_cost_usd.is_some_and(|most| most > 0.0) {
        terms.push(format!("up to {} a run", usd(preview.run_budget_usd)));
    }
    if preview.max_cost_usd.is_some_and(|most| most > preview.day_budget_usd) {
        terms.push(format!("waits a day after each {}", usd(preview.day_budget_usd)));
    }
    view! {
        <p class="headline">
            <strong>{counted(issues, "issue")}</strong>
            {(issues > 0).then(|| view! { <span>{cap}</span> })}
        </p>
        <p class="weak">{visible(&terms.join(" · "))}</p>
        {preview.skipped.into_iter().map(skipped).collect_view()}
    }
}

fn skipped((reason, numbers): (SkipReason, Vec<IssueNumber>)) -> impl IntoView {
    let named: Vec<_> = numbers.iter().take(MAX_NAMED).map(|number| format!("#{number}")).collect();
    let more = match numbers.len() - named.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let subject = if numbers.len() == 1 { "it" } else { "each" };
    let text = format!("Skips {}{more}: {subject} {}", named.join(", "), reason.explanation());
    view! { <p class="skipped">{text}</p> }
}
