//! An issue with its runs, its comments, and what can be done with it.

use forq_shared::{
    Comment, IssueDetail, IssueNumber, IssueState, QueueItem, Run, RunStatus, TargetType, counted,
};
use leptos::html::Textarea;
use leptos::prelude::*;

use super::Queue;
use super::changes::{ChangeForm, LabelButton, Origin, Submit};
use super::list::{FixButton, held_run, is_fixable, next_step, stage_badge};
use crate::api::{IssueReport, Verb};
use crate::queue_query::Panel;
use crate::selection::Numbers;
use crate::text::visible;
use crate::ui::{
    Age, Badge, Button, Drawn, Glyph, Hidden, Icon, Labels, LinkButton, PostForm, Size, StatusPill,
    Variant, ticked,
};
use crate::views::approve::approve_button;
use crate::{format, paths};

pub fn detail(queue: Queue, report: IssueReport, labels: Memo<Vec<String>>) -> impl IntoView {
    let IssueReport { issue: IssueDetail { item, body, comments }, earlier_comments, runs, triage } =
        report;
    let (number, actions) = (item.number, actions(queue, &item, labels));
    let body = if body.trim().is_empty() { "<p>No description.</p>".to_owned() } else { body };
    let closed = item.state == IssueState::Closed && !is_merged(&item);
    let stage = stage_badge(&item);
    let source = item
        .html_url
        .map(|href| view! { <a href=href rel="external noreferrer" target="_blank">"source"</a> });
    let earlier = (earlier_comments > 0).then(|| {
        view! { <p class="meta">{format!("Not shown: {}.", counted(earlier_comments, "earlier comment"))}</p> }
    });
    view! {
        <article class="issue stack padded" inert=move || queue.panel.get() != Panel::Issue(number)>
            <h2>{ticked(&item.title)}</h2>
            <div class="meta">
                {closed.then(|| view! { <Badge>"closed"</Badge> })}
                {stage}
                <Labels labels=item.labels href=move |label| queue.path_labelled(label) />
                {item.author.map(|author| view! { <span>{visible(&author.login)}</span> })}
                <Age since=item.created_at />
                {source}
            </div>
            {actions}
            {(!runs.is_empty()).then(|| view! { <ol class="card issue-runs" aria-label="Runs">{runs.into_iter().map(run).collect_view()}</ol> })}
            <div class="markdown" inner_html=body></div>
            {triage.map(Drawn::show)}
            {earlier}
            {comments.into_iter().map(comment).collect_view()}
            {comment_form(queue, number)}
        </article>
    }
}

fn is_merged(item: &QueueItem) -> bool {
    item.pull.as_ref().is_some_and(|pull| pull.merged)
}

fn actions(queue: Queue, item: &QueueItem, labels: Memo<Vec<String>>) -> impl IntoView + use<> {
    let (number, fixable) = (item.number, is_fixable(queue, item, item.latest_run.as_ref()));
    let (held, is_final) = (held_run(queue, item, item.latest_run.as_ref()), is_merged(item));
    let next = item.latest_run.as_ref().and_then(next_step);
    let (variant, fix) =
        if next.is_some() { (Variant::Secondary, "Run again") } else { (Variant::Primary, "Fix") };
    let has_code = item.kind == TargetType::Pr
        || item.latest_run.as_ref().is_some_and(|run| run.status == RunStatus::PrOpened);
    let aside = if has_code {
        Some(("preview", "Preview"))
    } else {
        fixable.then_some(("reproduce", "Reproduce only"))
    };
    let may_triage = item.state == IssueState::Open && queue.rights.get_value().write;
    let (verb, name) = match item.state {
        IssueState::Closed => (Verb::Reopen, "Reopen"),
        _ if item.kind == TargetType::Pr => (Verb::Close, "Close pull request"),
        IssueState::Open | IssueState::All => (Verb::Close, "Close issue"),
    };
    view! {
        <div class="issue-actions">
            {next.map(|(name, href)| view! { <LinkButton href variant=Variant::Primary size=Size::Sm>{name}</LinkButton> })}
            {held.map(|held| approve_button(queue.approve, held, number, Variant::Secondary))}
            {fixable.then(|| view! { <FixButton queue number variant name=fix /> })}
            {may_triage.then(|| view! {
                <PostForm action=queue.aside attr:class="issue-actions">
                    <Origin queue />
                    <Hidden name="issue" value=number />
                    <Button size=Size::Sm icon_left=Glyph::Search loading=queue.aside.pending() attr:data-key="t">"Triage"</Button>
                    {aside.map(|(name, text)| view! { <Button size=Size::Sm icon_left=Glyph::Play loading=queue.aside.pending() attr:name=name attr:value="true">{text}</Button> })}
                </PostForm>
            })}
            <LabelButton queue id="label-issue" issues=Numbers(vec![number]) title=format!("Label #{number}") labels size=Size::Sm />
            {(!is_final).then(|| view! {
                <ChangeForm queue issues=Numbers(vec![number])>
                    <Submit queue verb size=Size::Sm attr:data-key="e">
                        <Icon glyph=if verb == Verb::Close { Glyph::Check } else { Glyph::Issue } />
                        {name}
                    </Submit>
                </ChangeForm>
            })}
        </div>
    }
}

fn run(run: Run) -> impl IntoView {
    let advice = run.verdict().map(|verdict| verdict.advice());
    let (status, outcome, result) = (run.status, run.outcome(), run.result.unwrap_or_default());
    let gist = advice.or(result.question).or(result.branch).or(result.reason).or(run.error);
    view! {
        <li>
            <a href=paths::run(&run.id)>
                <StatusPill status outcome is_continued=run.continued_by.is_some() />
                <span class="truncate">{gist.map(|gist| visible(gist.lines().next().unwrap_or_default()))}</span>
                <span>{format::cost(run.cost_usd, run.usage)}</span>
                <Age since=run.created_at />
            </a>
        </li>
    }
}

fn comment(comment: Comment) -> impl IntoView {
    view! {
        <div class="comment">
            <div class="meta">
                <Icon glyph=Glyph::Comment />
                <span>{visible(comment.author.as_deref().unwrap_or("Comment"))}</span>
                {comment.created_at.map(|since| view! { <Age since /> })}
            </div>
            <div class="markdown" inner_html=comment.body></div>
        </div>
    }
}

fn comment_form(queue: Queue, number: IssueNumber) -> impl IntoView {
    // The field outlives its issue as the panel moves on, so each issue's draft is kept apart.
    let field = NodeRef::<Textarea>::new();
    Effect::new(move || {
        let draft = queue.drafts.read_value().get(&number).cloned().unwrap_or_default();
        field.get().filter(|field| field.value() != draft).inspect(|field| field.set_value(&draft));
    });
    let on_input =
        move |event| drop(queue.drafts.write_value().insert(number, event_target_value(&event)));
    view! {
        <div class="comment" on:reset=move |_| drop(queue.drafts.write_value().remove(&number))>
            <ChangeForm queue issues=Numbers(vec![number])>
                <label class="field" data-key="c">
                    <span>"Add a comment"</span>
                    <textarea name="text" rows="3" required placeholder="The agent reads comments too." node_ref=field on:input=on_input></textarea>
                </label>
                <div class="actions"><Submit queue verb=Verb::Comment size=Size::Sm>"Comment"</Submit></div>
            </ChangeForm>
        </div>
    }
}
