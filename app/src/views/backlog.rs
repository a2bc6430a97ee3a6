//! What running the saved reproductions, the pull requests and the past fixes has shown.

use forq_shared::{
    Backtest, BacktestScore, IssueNumber, MergeOrder, PastFix, PullCheck, PullChecks, RepoId,
    ReproductionState, Run, SavedReproduction, counted, short_sha,
};
use leptos::prelude::*;

use super::golden::controls::{Order, default_button, last_run};
use crate::paths;
use crate::text::visible;
use crate::ui::{Badge, Drawn, Section, Tone};

/// The queue lists them all.
const MAX_ROWS: usize = 200;

pub struct Backlog<'a> {
    pub repo: &'a RepoId,
    pub may_write: bool,
}

/// A report, and the latest run of its kind.
type Part<T> = (T, Option<Run>);

pub fn issue_links(repo: &RepoId, issues: &[IssueNumber]) -> AnyView {
    let link = |number: &IssueNumber| {
        let (href, name) = (paths::issue(repo, *number), format!("#{number}"));
        view! { <a href=href>{name}</a> " " }
    };
    issues.iter().map(link).collect_view().into_any()
}

fn text(value: &str) -> AnyView {
    visible(value).into_any()
}

fn table<const N: usize>(
    name: &'static str,
    headings: [&'static str; N],
    rows: Vec<[AnyView; N]>,
) -> Option<AnyView> {
    let row =
        |cells: [AnyView; N]| view! { <tr>{cells.map(|cell| view! { <td>{cell}</td> })}</tr> };
    (!rows.is_empty()).then(|| {
        view! {
            <div class="card findings">
                <table aria-label=name>
                    <thead><tr>{headings.map(|heading| view! { <th scope="col">{heading}</th> })}</tr></thead>
                    <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        }
        .into_any()
    })
}

impl Backlog<'_> {
    pub fn draw(
        &self,
        saved: Part<Vec<SavedReproduction>>,
        pulls: Part<PullChecks>,
        backtest: Part<Backtest>,
    ) -> Drawn {
        let parts = [self.reproductions(saved), self.pulls(pulls), self.backtest(backtest)];
        Drawn::of(
            view! { <div class="sheet"><div class="sheet-column">{default_button(&Order::Backtest)} {parts}</div></div> },
        )
    }

    fn section(
        &self,
        (title, about): (&'static str, &'static str),
        button: AnyView,
        run: Option<Run>,
        content: impl IntoView + 'static,
    ) -> AnyView {
        let (button, run) = (self.may_write.then_some(button), run.as_ref().map(last_run));
        let content = content.into_any();
        view! {
            <Section title>
                <div class="stack">
                    <p class="weak">{about}</p>
                    <div class="golden-controls">{button} {run}</div>
                    {content}
                </div>
            </Section>
        }
        .into_any()
    }

    fn reproductions(&self, (mut all, run): Part<Vec<SavedReproduction>>) -> AnyView {
        use ReproductionState::{Fixed, Flaky, Regressed, Reproduces, Stale};
        all.retain(|it| it.is_open || it.state == Regressed);
        all.sort_by_key(|it| {
            [Regressed, Fixed, Flaky, Stale, Reproduces].iter().position(|state| *state == it.state)
        });
        // The queue lists those of which there is nothing more to say.
        let plain =
            all.extract_if(.., |it| it.state == Reproduces && it.covered_by.is_none()).count();
        let more = (plain > 0).then(|| {
            let href = format!("{}?show=reproduces", paths::queue(self.repo));
            view! { <p><a href=href>{format!("Still reproducing: {}", counted(plain, "issue"))}</a></p> }
        });
        let row = |it: &SavedReproduction| {
            let variant = match it.state {
                Reproduces => Tone::Neutral,
                Fixed => Tone::Success,
                Regressed => Tone::Error,
                Flaky | Stale => Tone::Warning,
            };
            let state = it.state.as_str();
            [
                issue_links(self.repo, &[it.issue]),
                text(&it.title),
                view! { <Badge variant>{state}</Badge> }.into_any(),
                text(&it.account()),
            ]
        };
        let rows = table(
            "Saved reproductions",
            ["Issue", "Title", "State", "Detail"],
            all.iter().take(MAX_ROWS).map(row).collect(),
        );
        let inbox = all.iter().any(|it| it.state == Fixed).then(|| {
            let href = paths::repo(self.repo, paths::RepoPage::Triage);
            view! { <p><a href=href>"Go to the proposals to close them"</a></p> }
        });
        let about = "Each run saves its failing test. A sweep reruns them all when the branch moves, and calls no model.";
        self.section(
            ("Reproductions", about),
            Order::Sweep.button("Sweep now"),
            run,
            (rows, more, inbox),
        )
    }

    fn pulls(&self, (PullChecks { items, order }, run): Part<PullChecks>) -> AnyView {
        let row = |it: &PullCheck| {
            let (variant, state) =
                if it.is_ready() { (Tone::Success, "green") } else { (Tone::Error, "red") };
            [
                text(&it.name),
                text(short_sha(&it.base)),
                view! { <Badge variant>{state}</Badge> }.into_any(),
                text(&it.account()),
            ]
        };
        let rows = table(
            "Checked pull requests",
            ["Pull request", "On", "Alone", "Result"],
            items.iter().map(row).collect(),
        );
        let about = "Each is merged and run by itself, and then they are merged one after another.";
        self.section(
            ("Pull requests", about),
            Order::CheckPulls.button("Check them"),
            run,
            (rows, order.map(merge_order)),
        )
    }

    fn backtest(&self, (Backtest { fixes, scores, .. }, run): Part<Backtest>) -> AnyView {
        let score = |it: &BacktestScore| it.cells().map(|cell| text(&cell));
        let fix = |it: &PastFix| {
            let links = it
                .replays
                .iter()
                .map(|replay| (paths::run(&replay.run_id), visible(replay.agent.as_str())));
            let links =
                links.map(|(href, agent)| view! { " " <a href=href>{agent}</a> }).collect_view();
            [
                text(short_sha(&it.commit.sha)),
                text(&it.commit.subject),
                (visible(&it.account()), links).into_any(),
            ]
        };
        let tables = (
            table("Scores", BacktestScore::HEADINGS, scores.iter().map(score).collect()),
            table(
                "Past fixes",
                ["Commit", "Subject", "Result"],
                fixes.iter().take(MAX_ROWS).map(fix).collect(),
            ),
        );
        let button = view! {
            <label class="field budget"><input name="budget" aria-label="Budget in US dollars" placeholder="Budget in $" inputmode="decimal" value="$10" /></label>
            {Order::Backtest.button("Start a backtest")}
        };
        let about = "The agent replays your last ten fixes without seeing them, and their real tests judge it. This calls the model.";
        self.section(("Backtest", about), button.into_any(), run, tables)
    }
}

fn merge_order(order: MergeOrder) -> AnyView {
    let item = |text: String| view! { <li>{visible(&text)}</li> };
    let (heading, omission) =
        (format!("Merge order, on {}", short_sha(&order.base)), order.omission());
    let clashes = order.clashes.iter().map(ToString::to_string).map(item).collect_view();
    view! {
        <h3>{heading}</h3>
        <ol class="merge-order" aria-label="Merge order">{order.pulls.into_iter().map(item).collect_view()}</ol>
        <ul class="merge-order clashes" aria-label="Clashes">{clashes}</ul>
        {omission}
    }
    .into_any()
}
