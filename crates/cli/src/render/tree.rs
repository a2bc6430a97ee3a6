//! A run's search, and one node of it.

use anstyle::Style;
use forq_shared::{EventBody, ForkTree, NodeDetail, RunEvent, TreeNode, TreeNodeStatus};

use super::layout::{Facts, table};
use super::terminal::{ACCENT, BAD, FAINT, GOOD, STRONG, line, paint};
use super::{cost, progress, summary};

pub fn tree(tree: &ForkTree) -> String {
    let mut rows = Vec::new();
    // Each entry has a node, the lines that lead to it, and those that pass by its children.
    let roots = tree.nodes.iter().filter(|node| node.parent_id.is_none());
    let mut pending: Vec<_> = roots.map(|root| (root, String::new(), String::new())).collect();
    while let Some((node, lead, indent)) = pending.pop() {
        let rival = node.agent.as_ref().map(|id| line(id.as_str()) + ": ").unwrap_or_default();
        rows.push([
            paint(FAINT, &lead) + &line(node.id.as_str()),
            status(node),
            score(node),
            cost::brief(node.cost_usd, node.usage),
            rival + &line(node.hypothesis.as_deref().unwrap_or_default()),
        ]);
        let is_child = |other: &&TreeNode| {
            other.attempt > node.attempt && other.parent_id.as_ref() == Some(&node.id)
        };
        for (from_last, child) in tree.nodes.iter().filter(is_child).rev().enumerate() {
            let (branch, beside) = if from_last == 0 { ("└ ", "  ") } else { ("├ ", "│ ") };
            pending.push((child, format!("{indent}{branch}"), format!("{indent}{beside}")));
        }
    }
    table(["NODE", "STATUS", "SCORE", "COST", "HYPOTHESIS"], rows)
}

pub fn node(NodeDetail { node, result }: &NodeDetail, log: &[RunEvent]) -> String {
    let name =
        if node.attempt == 0 { "Reproduction".into() } else { format!("Attempt {}", node.attempt) };
    let mut facts = Facts::under(&format!("{}  {}", paint(STRONG, &name), status(node)));
    facts.gap();
    facts.add_prose("Hypothesis", &line(node.hypothesis.as_deref().unwrap_or_default()));
    facts.add("Agent", line(node.agent.as_ref().map_or("", |agent| agent.as_str())));
    facts.add("Parent", line(node.parent_id.as_ref().map_or("", |parent| parent.as_str())));
    facts.add("Score", score(node));
    if let Some(result) = result {
        summary::add_result(&mut facts, result);
    }
    facts.add("Cost", cost::full(node.cost_usd, node.usage, None));

    let mut shown = facts.finish().trim_end().to_owned() + "\n";
    let diff = result.as_ref().and_then(|result| result.diff.as_deref()).map(super::diff);
    let log = log.iter().flat_map(|event| match &event.body {
        EventBody::Log(line) => progress::log_lines(line),
        _ => Vec::new(),
    });
    let log = log.map(|line| line + "\n").collect();
    for (heading, section) in [("Diff", diff.unwrap_or_default()), ("Log", log)] {
        if !section.is_empty() {
            shown += &format!("\n{}\n{section}", paint(STRONG, heading));
        }
    }
    shown
}

pub(super) fn standing(node: &TreeNode) -> (Style, &'static str, &'static str) {
    match node.status {
        TreeNodeStatus::Exploring => (ACCENT, "●", "exploring"),
        TreeNodeStatus::Passing if node.attempt == 0 => (GOOD, "✓", "reproduced"),
        TreeNodeStatus::Passing => (GOOD, "✓", "proven"),
        TreeNodeStatus::Failing => (BAD, "✗", "failing"),
        TreeNodeStatus::Pruned => (FAINT, "■", "pruned"),
    }
}

fn status(node: &TreeNode) -> String {
    let (style, mark, word) = standing(node);
    paint(style, &format!("{mark} {word}"))
}

fn score(node: &TreeNode) -> String {
    node.score.map(|score| format!("{score:.2}")).unwrap_or_default()
}
