//! What the drawings share: nodes that keep their elements, their links, edges and keys.

use forq_shared::{NodeId, TreeNode, TreeNodeStatus};
use leptos::ev::{KeyboardEvent, MouseEvent};
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use leptos::web_sys::{Element, HtmlElement};

use super::words::description;
use crate::tree_layout::{Direction, Layout, Path, Placed, Spot};
use crate::ui::Glyph;

pub type Point = (f32, f32);

#[derive(Clone, Copy)]
pub struct Tree {
    pub nodes: Memo<Vec<TreeNode>>,
    pub selected: Memo<Option<NodeId>>,
    pub href: Callback<(NodeId,), String>,
    pub on_select: Callback<(NodeId,)>,
    /// A node that comes later grows out of its parent. The others are simply there.
    pub is_mounted: StoredValue<bool>,
}

#[derive(Clone, Copy)]
pub struct Drawing {
    pub tree: Tree,
    pub layout: Memo<Layout>,
    /// Where a spot is in this drawing.
    point: fn(&Layout, Spot) -> Point,
}

/// A node with its place in one drawing.
#[derive(Clone, PartialEq)]
pub struct Drawn {
    pub node: TreeNode,
    pub path: Path,
    pub at: Point,
    /// Its parent's place.
    pub from: Option<Point>,
}

/// One node, which is redrawn only when it changes.
#[derive(Clone, Copy)]
pub struct Node {
    tree: Tree,
    drawn: Memo<Drawn>,
    is_new: bool,
}

impl Drawing {
    pub fn new(
        tree: Tree,
        lay_out: fn(&[TreeNode]) -> Layout,
        point: fn(&Layout, Spot) -> Point,
    ) -> Self {
        Self { tree, layout: Memo::new(move |_| lay_out(&tree.nodes.read())), point }
    }

    /// Nodes keep their elements, in the order of their attempts, so CSS can move them smoothly.
    pub fn each(self, draw: fn(Node) -> AnyView) -> AnyView {
        let nodes = self.tree.nodes;
        view! {
            <g><For each=move || nodes.get() key=|node| node.attempt children=move |node| draw(self.follow(node)) /></g>
        }
        .into_any()
    }

    fn follow(self, first: TreeNode) -> Node {
        let is_new = self.tree.is_mounted.get_value();
        let has_left_parent = RwSignal::new(!is_new);
        if is_new {
            // The browser must draw it once at its parent's place.
            let leave = move || _ = has_left_parent.try_set(true);
            request_animation_frame(move || request_animation_frame(leave));
        }
        let drawn = Memo::new(move |before: Option<&Drawn>| {
            let layout = self.layout.read();
            let Some(Placed { node, spot, parent, path }) = layout.get(&first.id).cloned() else {
                let gone =
                    || Drawn { node: first.clone(), path: Path::Open, at: (0.0, 0.0), from: None };
                return before.cloned().unwrap_or_else(gone);
            };
            let from = parent.map(|parent| (self.point)(&layout, parent));
            let at = from.filter(|_| !has_left_parent.get());
            Drawn { node, path, at: at.unwrap_or_else(|| (self.point)(&layout, spot)), from }
        });
        Node { tree: self.tree, drawn, is_new }
    }

    /// Arrow keys move both the focus and the selection.
    pub fn on_key(self, event: &KeyboardEvent, same_depth: bool) -> Option<()> {
        let direction = match event.key().as_str() {
            "ArrowUp" | "k" => Direction::Previous,
            "ArrowDown" | "j" => Direction::Next,
            "ArrowLeft" | "h" => Direction::Parent,
            "ArrowRight" | "l" => Direction::Child,
            _ => return None,
        };
        if event.alt_key() || event.ctrl_key() || event.meta_key() {
            return None;
        }
        let from = event_target::<Element>(event).get_attribute("data-node")?;
        event.prevent_default();
        let to = self.layout.read_untracked().step(&from.into(), direction, same_depth)?.clone();
        let drawing: Element = event.current_target()?.unchecked_into();
        let link = drawing.query_selector(&format!("[data-node={:?}]", to.as_str())).ok()??;
        // SVG elements have the same method.
        link.unchecked_into::<HtmlElement>().focus().ok()?;
        self.tree.on_select.run((to,));
        Some(())
    }
}

impl Node {
    // One type of signal for every attribute and text keeps the bundle small.
    pub fn text(self, read: impl Fn(&Drawn) -> String + Send + Sync + 'static) -> Signal<String> {
        Signal::derive(move || read(&self.drawn.read()))
    }

    pub fn words(self, read: fn(&TreeNode) -> String) -> Signal<String> {
        self.text(move |drawn| read(&drawn.node))
    }

    pub fn number(self, read: fn(&Drawn) -> f32) -> Signal<String> {
        self.text(move |drawn| read(drawn).to_string())
    }

    pub fn is_root(self) -> bool {
        self.drawn.read_untracked().node.attempt == 0
    }

    fn status(self) -> Signal<String> {
        self.words(|node| node.status.to_string())
    }

    fn path(self) -> Signal<String> {
        self.text(|drawn| {
            match drawn.path {
                Path::Open => "open",
                Path::Winning => "winning",
                Path::Aside => "aside",
            }
            .to_owned()
        })
    }

    /// `shapes` at the node's place, as a link that selects it.
    pub fn link(self, shapes: AnyView, is_tab_stop: bool) -> AnyView {
        let (tree, id) = (self.tree, self.drawn.read_untracked().node.id.clone());
        let (href, name, own) = (tree.href.run((id.clone(),)), id.to_string(), id.clone());
        let current = move || (tree.selected.read().as_ref() == Some(&own)).then_some("true");
        // The router follows only HTML's links, and would add each choice to the history.
        let on_click = move |event: MouseEvent| {
            if !(event.ctrl_key() || event.meta_key() || event.shift_key() || event.alt_key()) {
                event.prevent_default();
                tree.on_select.run((id.clone(),));
            }
        };
        view! {
            <g
                class="node"
                class:new=self.is_new
                class:root=self.is_root()
                transform=self.text(|Drawn { at: (x, y), .. }| format!("translate({x} {y})"))
                data-node-status=self.status()
                data-path=self.path()
            >
                <a
                    href=href
                    tabindex=(!is_tab_stop).then_some("-1")
                    data-node=name
                    aria-current=current
                    on:click=on_click
                >
                    {leptos::svg::title().child(self.words(description))}
                    {shapes}
                </a>
            </g>
        }
        .into_any()
    }

    /// The status as a shape around the origin, so that it never rests on colour alone.
    pub fn mark(self) -> AnyView {
        let glyph = self.words(|node| {
            match node.status {
                TreeNodeStatus::Exploring => Glyph::Orbit,
                TreeNodeStatus::Passing => Glyph::Check,
                TreeNodeStatus::Failing => Glyph::Close,
                TreeNodeStatus::Pruned => Glyph::Minus,
            }
            .path()
            .to_owned()
        });
        view! { <circle class="ripple" r="8" /> <circle class="halo" r="8" /> <path class="mark" d=glyph /> }
            .into_any()
    }

    /// The line to this node from its parent's place.
    pub fn edge(self, line: fn(&Drawn, Point) -> String) -> AnyView {
        let line =
            self.text(move |drawn| drawn.from.map(|from| line(drawn, from)).unwrap_or_default());
        view! {
            <g class="edge" class:new=self.is_new data-node-status=self.status() data-path=self.path()>
                <path class="wire" d=line />
                <path class="current" d=line />
            </g>
        }
        .into_any()
    }
}
