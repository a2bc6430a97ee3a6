//! A search of any size, on a screen of any width: a row for each node.

use forq_shared::{TreeNode, TreeNodeStatus};
use leptos::html::Div;
use leptos::prelude::*;

use super::drawing::{Drawing, Drawn, Node, Point, Tree};
use super::words::{cost, hypothesis, node_name, node_verdict, score};
use crate::tree_layout::{Layout, Order, Path, Spot, is_proof, wrap};

const HEAD_HEIGHT: f32 = 30.0;
const LINE_HEIGHT: f32 = 16.0;
/// From a row's top to the middle of its mark.
const KNOT: f32 = 16.0;
/// Two columns of text.
const INDENT: f32 = 14.4;
/// Deeper nodes are indented no further, which leaves room for their text.
const MAX_INDENTS: u32 = 5;
/// What fits beside the root on a phone.
const COLUMNS: u32 = 43;

fn lines(node: &TreeNode) -> Vec<String> {
    wrap(&hypothesis(node), (COLUMNS - 2 * node.depth.min(MAX_INDENTS)) as usize, 2)
}

fn height(node: &TreeNode) -> f32 {
    HEAD_HEIGHT + LINE_HEIGHT * lines(node).len() as f32
}

fn indent(depth: u32) -> f32 {
    (20.0 + INDENT * depth.min(MAX_INDENTS) as f32).round()
}

fn knot(_: &Layout, spot: Spot) -> Point {
    (indent(spot.depth), spot.down + KNOT)
}

fn elbow(drawn: &Drawn, (from_x, from_y): Point) -> String {
    let (x, y) = drawn.at;
    format!("M{from_x} {from_y}L{from_x} {}Q{from_x} {y} {x} {y}", (y - INDENT).max(from_y))
}

pub fn outline(tree: Tree) -> AnyView {
    let lay_out = |nodes: &_| Layout::new(nodes, Order::WinnerFirst, &|node, _| height(node));
    let drawing = Drawing::new(tree, lay_out, knot);
    let scroller = NodeRef::<Div>::new();
    keep_in_view(drawing, scroller);
    // Siblings share a trunk, so the winning path is drawn once more, over the others.
    let winning = move || {
        let layout = drawing.layout.read();
        let path = layout.nodes.iter().filter(|placed| placed.path == Path::Winning);
        let elbows = path.filter_map(|placed| {
            let (node, at) = (placed.node.clone(), knot(&layout, placed.spot));
            let drawn = Drawn { node, path: placed.path, at, from: None };
            Some(elbow(&drawn, knot(&layout, placed.parent?)))
        });
        elbows.collect::<String>()
    };
    view! {
        <div class="tree-outline" node_ref=scroller>
            <svg
                role="group"
                aria-label="Fork tree"
                width="100%"
                height=move || drawing.layout.read().length
                on:keydown=move |event| _ = drawing.on_key(&event, false)
            >
                {drawing.each(|node| node.edge(elbow))}
                <path class="trace" d=winning />
                {drawing.each(row)}
            </svg>
        </div>
    }
    .into_any()
}

/// Scrolls to the selected node, else the winner, else the oldest fork that is at work. It leaves
/// the outline alone while the mouse is over it.
fn keep_in_view(drawing: Drawing, scroller: NodeRef<Div>) {
    let wanted = Memo::new(move |_| {
        let (layout, nodes) = (drawing.layout.read(), drawing.tree.nodes.read());
        let selected = drawing.tree.selected.read();
        let first = |is: &dyn Fn(&TreeNode) -> bool| nodes.iter().find(|node| is(node));
        let node = first(&|node| Some(&node.id) == selected.as_ref())
            .or_else(|| first(&is_proof))
            .or_else(|| first(&|node| node.status == TreeNodeStatus::Exploring))?;
        let top = layout.get(&node.id)?.spot.down;
        Some((top as i32, (top + height(node)) as i32))
    });
    let scroll = move || {
        let ((top, bottom), scroller) = (wanted.get()?, scroller.get()?);
        let (shown, height) = (scroller.scroll_top(), scroller.client_height());
        let is_hidden = top < shown || bottom > shown + height;
        (is_hidden && scroller.matches(":hover") == Ok(false))
            .then(|| scroller.set_scroll_top(if bottom < height { 0 } else { top - height / 2 }))
    };
    Effect::new(move || scroll().unwrap_or_default());
}

fn row(node: Node) -> AnyView {
    let line = |index| {
        node.text(move |drawn| lines(&drawn.node).into_iter().nth(index).unwrap_or_default())
    };
    let figures = node.words(|node| {
        let (score, cost) = (score(node), cost(node, false));
        let between = if score.is_empty() || cost.is_empty() { "" } else { " · " };
        format!("{score}{between}{cost}")
    });
    let shapes = view! {
        // Back to the row's left edge, from which percentages count.
        <g transform=node.text(|drawn| format!("translate(-{} 0)", drawn.at.0))>
            <rect class="band" y=-KNOT width="100%" height=node.number(|drawn| height(&drawn.node)) />
            <text class="figure" x="100%" dx="-12" y="4" text-anchor="end">{figures}</text>
        </g>
        {node.mark()}
        <text x="16" y="4">
            <tspan class="name">{node.words(node_name)}</tspan>
            <tspan class="state" dx="7">{node.words(|node| node_verdict(node).to_owned())}</tspan>
        </text>
        <text class="hypothesis" x="16" y="21">{line(0)}</text>
        <text class="hypothesis" x="16" y="37">{line(1)}</text>
    };
    node.link(shapes.into_any(), true)
}
