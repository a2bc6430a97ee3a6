//! The fork tree, and the node that is selected in it.

use forq_shared::{NodeId, RunId, Timestamp, TreeNode, TreeNodeStatus, counted};
use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_navigate, use_query_map};

use crate::api::{self, NodeReport};
use crate::live::RunFeed;
use crate::text::visible;
use crate::tree_layout::is_proof;
use crate::ui::{ForkTree, Glyph, Icon, LogStream, Prose, Section, node_name, node_verdict};
use crate::views::loaded;
use crate::{format, paths};

const PANEL_PEEK_PIXELS: f64 = 160.0;

/// The node that the URL names.
#[derive(Clone, Copy)]
pub struct Selected {
    id: Memo<Option<NodeId>>,
    report: api::Resource<Option<NodeReport>>,
}

impl Selected {
    pub fn from_url(run: Memo<RunId>) -> Self {
        let query = use_query_map();
        let id = Memo::new(move |_| paths::filled(&query.read(), "node").map(NodeId::from));
        let report = api::resource(
            move || id.get().map(|id| (run.get(), id)),
            async |named| match named {
                Some((run, id)) => api::get_node_report(run, id).await.map(Some),
                None => Ok(None),
            },
        );
        Self { id, report }
    }
}

#[component]
pub fn Search(feed: RunFeed, selected: Selected, started: Timestamp) -> impl IntoView {
    let (nodes, ended, run) = (feed.nodes, feed.ended, feed.run.clone());
    let feed = StoredValue::new(feed);
    let href = move |node: NodeId| paths::node(&run, &node);
    let (navigate, to) = (use_navigate(), href.clone());
    let on_select = move |node: NodeId| {
        navigate(&to(node), NavigateOptions { replace: true, scroll: false, ..Default::default() });
    };

    // A node's tests and diff come with its verdict.
    let status = Memo::new(move |_| {
        let id = selected.id.get()?;
        nodes.read().iter().find(|node| node.id == id).map(|node| (id, node.status))
    });
    let on_verdict = move |now: &Option<(NodeId, _)>, before: Option<&Option<(NodeId, _)>>, _| {
        if matches!((now, before), (Some(now), Some(Some(before))) if now.0 == before.0) {
            selected.report.refetch();
        }
    };
    Effect::watch(move || status.get(), on_verdict, false);

    // A run that ended with no attempt made no search.
    let has_nodes = Memo::new(move |_| nodes.read().len() > usize::from(ended.get()));
    let below = NodeRef::<Div>::new();
    let on_click = move |event: MouseEvent| {
        if event.default_prevented() {
            reveal(below);
        }
    };
    let totals = move || view! { <span class="weak">{move || totals(&nodes.read())}</span> };
    let show = move |report: Option<NodeReport>| {
        report
            .zip(feed.try_get_value())
            .map(|(report, feed)| panel(report, feed, started))
            .into_any()
    };
    view! {
        <div hidden=move || !has_nodes.get()>
            <Section title="Search" aside=totals>
                <ForkTree nodes selected=selected.id href on_select on:click=on_click />
                <div class="below-tree" node_ref=below>{loaded::part(selected.report, show)}</div>
            </Section>
        </div>
    }
}

/// Under a tall tree, a click would open the panel out of sight.
fn reveal(panel: NodeRef<Div>) -> Option<()> {
    let (top, window) = (f64::from(panel.try_get_untracked()??.offset_top()), window());
    let needed = top + PANEL_PEEK_PIXELS - window.inner_height().ok()?.as_f64()?;
    (window.scroll_y().ok()? < needed).then(|| window.scroll_to_with_x_and_y(0.0, needed))
}

fn totals(nodes: &[TreeNode]) -> String {
    let attempts = || nodes.iter().filter(|node| node.attempt > 0);
    let exploring = attempts().filter(|node| node.status == TreeNodeStatus::Exploring).count();
    let tried = counted(attempts().count(), "attempt");
    match nodes.iter().find(|node| is_proof(node)) {
        Some(winner) => format!("{tried} · proven at depth {}", winner.depth),
        None if attempts().count() == 0 => "first, a failing test".to_owned(),
        None if exploring > 0 => format!("{tried} · {exploring} exploring"),
        None => tried,
    }
}

fn panel(report: NodeReport, feed: RunFeed, started: Timestamp) -> impl IntoView {
    let NodeReport { node, accounts, findings, log } = report;
    let (run, nodes) = (feed.run.clone(), feed.nodes);
    let (name, id) = (node_name(&node), node.id.clone());

    let node = Memo::new(move |_| {
        nodes.read().iter().find(|latest| latest.id == node.id).unwrap_or(&node).clone()
    });
    let figures = move || {
        let node = node.read();
        let score = node.score.map(|score| format!("score {score:.2} · ")).unwrap_or_default();
        let agent = node.agent.as_ref().map(|agent| format!("{agent} · ")).unwrap_or_default();
        format!("{agent}{score}{}", format::cost(node.cost_usd, node.usage))
    };
    let hypothesis = move || visible(node.read().hypothesis.as_deref().unwrap_or_default());

    view! {
        <article class="node-panel" aria-label=name.clone() data-node-status=move || node.read().status.as_str()>
            <header>
                <h3>{name.clone()}</h3>
                <span class="status-pill">{move || node_verdict(&node.read())}</span>
                <span class="weak">{figures}</span>
                <a class="button ghost square" href=paths::run(&run) aria-label="Close" data-noscroll="">
                    <Icon glyph=Glyph::Close />
                </a>
            </header>
            <div class="account">
                <p class="prose">{hypothesis}</p>
                {accounts.into_iter().map(|text| view! { <Prose text /> }).collect_view()}
            </div>
            {findings.show()}
            <Section title="Its log"><LogStream feed tail=log node=id started /></Section>
        </article>
    }
}
