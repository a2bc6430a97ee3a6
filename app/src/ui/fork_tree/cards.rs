//! A small search, from left to right, with a card for each node. The drawing's origin is its
//! middle, so it opens outwards as it grows, and closes in around a winner.

use forq_shared::TreeNode;
use leptos::prelude::*;

use super::drawing::{Drawing, Drawn, Node, Point, Tree};
use super::words::{cost, hypothesis, node_name, node_verdict, score};
use crate::tree_layout::{Layout, Order, Path, Spot, wrap};

const MAX_LANES: f32 = 6.0;
/// `style/tree.css` knows how wide each depth is.
const MAX_DEPTH: u32 = 3;

const WIDTH: f32 = 272.0;
const ROOT_WIDTH: f32 = 144.0;
const HEIGHT: f32 = 96.0;
/// Of a card that did not lead to the proof.
const FOLDED_HEIGHT: f32 = 52.0;
const COLUMN_GAP: f32 = 60.0;
const LANE_GAP: f32 = 12.0;
const MARGIN: f32 = 24.0;
const PADDING: f32 = 12.0;
const CHARACTER_WIDTH: f32 = 7.2;
const SCORE_WIDTH: f32 = 56.0;

/// What a tree takes with no card folded.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    pub depth: u32,
    breadth: f32,
}

/// `None` if the tree is too large for cards.
pub fn room(nodes: &[TreeNode]) -> Option<Room> {
    let Layout { breadth, depth, .. } =
        Layout::new(nodes, Order::Attempts, &|_, _| HEIGHT + LANE_GAP);
    let fits = breadth <= MAX_LANES * (HEIGHT + LANE_GAP) && depth <= MAX_DEPTH;
    fits.then_some(Room { depth, breadth })
}

fn height(path: Path) -> f32 {
    if path == Path::Aside { FOLDED_HEIGHT } else { HEIGHT }
}

fn span(depth: u32) -> f32 {
    ROOT_WIDTH + depth as f32 * (COLUMN_GAP + WIDTH)
}

/// The middle of a card's right side, where its children's edges start.
fn outlet(layout: &Layout, spot: Spot) -> Point {
    (span(spot.depth) - span(layout.depth) / 2.0, spot.across - layout.breadth / 2.0)
}

fn curve(drawn: &Drawn, (from_x, from_y): Point) -> String {
    let (x, y) = ((drawn.at.0 - WIDTH).max(from_x), drawn.at.1);
    let bend = from_x.midpoint(x);
    format!("M{from_x} {from_y}C{bend} {from_y} {bend} {y} {x} {y}")
}

/// `stage` is room to keep, however small the tree is now.
pub fn cards(tree: Tree, stage: Memo<Option<Room>>) -> AnyView {
    let lay_out =
        |nodes: &_| Layout::new(nodes, Order::Attempts, &|_, path| height(path) + LANE_GAP);
    let drawing = Drawing::new(tree, lay_out, outlet);
    let room = move || {
        let now = drawing.layout.read();
        stage.get().unwrap_or(Room { depth: now.depth, breadth: now.breadth })
    };
    let width = move || span(room().depth) + 2.0 * MARGIN;
    view! {
        <div class="tree-canvas">
            // Only the width scales the drawing, which leaves CSS free to animate the height.
            <svg
                role="group"
                aria-label="Fork tree"
                width=width
                height=move || room().breadth + 2.0 * MARGIN - LANE_GAP
                viewBox=move || format!("{} -0.5 {} 1", -width() / 2.0, width())
                on:keydown=move |event| _ = drawing.on_key(&event, true)
            >
                {drawing.each(|node| node.edge(curve))}
                {drawing.each(card)}
            </svg>
        </div>
    }
    .into_any()
}

fn card(node: Node) -> AnyView {
    let width = if node.is_root() { ROOT_WIDTH } else { WIDTH };
    let (end, columns) = (width - PADDING, ((width - 2.0 * PADDING) / CHARACTER_WIDTH) as usize);
    let line = move |index: usize| {
        node.text(move |drawn| {
            let lines = if drawn.path == Path::Aside { 1 } else { 2 };
            wrap(&hypothesis(&drawn.node), columns, lines)
                .into_iter()
                .nth(index)
                .unwrap_or_default()
        })
    };
    let verdict = (!node.is_root()).then(|| {
        let filled = node.number(|drawn| drawn.node.score.unwrap_or(0.0) as f32 * SCORE_WIDTH);
        view! {
            <text class="state" x=end y="23" text-anchor="end">{node.words(|node| node_verdict(node).to_owned())}</text>
            <rect class="track" x=PADDING y="78" width=SCORE_WIDTH height="3" rx="1.5" />
            <rect class="score" x=PADDING y="78" width=filled height="3" rx="1.5" />
            <text class="figure points" x=PADDING + SCORE_WIDTH + 8.0 y="84">{node.words(score)}</text>
        }
    });
    let corner =
        node.text(move |drawn| format!("translate(-{width} -{})", height(drawn.path) / 2.0));
    let shapes = view! {
        <g class="face" transform=corner>
            <rect class="ring" x="-3.5" y="-3.5" width=width + 7.0 height=node.number(|drawn| height(drawn.path) + 7.0) rx="11" />
            <rect class="plate" width=width height=node.number(|drawn| height(drawn.path)) rx="8" />
            <g transform="translate(20 19)">{node.mark()}</g>
            <text class="name" x="35" y="23">{node.words(node_name)}</text>
            <text class="hypothesis" x=PADDING y="45">{line(0)}</text>
            <text class="hypothesis" x=PADDING y="62">{line(1)}</text>
            {verdict}
            <text class="figure cost" x=end y="84" text-anchor="end">{node.text(|drawn| cost(&drawn.node, drawn.path == Path::Aside))}</text>
        </g>
    };
    node.link(shapes.into_any(), true)
}
