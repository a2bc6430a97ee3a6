//! What is written on a node.

use forq_shared::TreeNodeStatus::{Exploring, Failing, Passing, Pruned};
use forq_shared::{TreeNode, head};

use crate::text::visible;
use crate::tree_layout::is_proof;

/// What a card has room for.
const AGENT_BYTES: usize = 11;

pub fn node_name(node: &TreeNode) -> String {
    match node.attempt {
        0 => "Reproduction".to_owned(),
        attempt => format!("Attempt {attempt}"),
    }
}

pub fn node_verdict(node: &TreeNode) -> &'static str {
    match node.status {
        Exploring => "exploring",
        Passing if is_proof(node) => "proven",
        Passing => "reproduced",
        Failing if node.attempt == 0 => "not reproduced",
        Failing => "failed",
        Pruned => "pruned",
    }
}

/// A link's name, for someone who cannot see the drawing.
pub fn description(node: &TreeNode) -> String {
    let parent = node.parent_id.as_ref().filter(|_| node.depth > 1);
    let parent = parent.map(|id| format!(", from attempt {id}")).unwrap_or_default();
    let score = node.score.map(|score| format!(" Score {score:.2}.")).unwrap_or_default();
    let (name, verdict) = (node_name(node), node_verdict(node));
    let cost = crate::format::cost(node.cost_usd, node.usage);
    format!("{name}{parent}, {verdict}: {}.{score} Cost {cost}", hypothesis(node))
}

pub fn hypothesis(node: &TreeNode) -> String {
    visible(match (node.attempt, node.status) {
        (0, Exploring) => "Writing a failing test",
        (0, Passing) => "A test fails on the base",
        (0, Failing) => "No test shows the issue",
        (0, Pruned) => "Stopped before a test failed",
        _ => node.hypothesis.as_deref().unwrap_or_default(),
    })
}

pub fn score(node: &TreeNode) -> String {
    node.score.map(|score| format!("{score:.2}")).unwrap_or_default()
}

/// Empty until a model call is metered. In a race, it follows the agent's name, if there is room.
pub fn cost(node: &TreeNode, is_short: bool) -> String {
    let agent = node.agent.as_ref().map(|agent| visible(head(agent.as_str(), AGENT_BYTES)));
    let spend = (node.usage.requests > 0).then(|| crate::format::spend(node.cost_usd, node.usage));
    let spend = spend.filter(|_| !is_short || agent.is_none());
    agent.into_iter().chain(spend).collect::<Vec<_>>().join(" · ")
}
