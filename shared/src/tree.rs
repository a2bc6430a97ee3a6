//! A run's search. The root holds the reproduction, and every other node is one attempt at a fix.

use serde::{Deserialize, Serialize};

use crate::wire_enum::wire_enum;
use crate::{AgentId, NodeId, RunId, RunResult, Timestamp, TokenUsage};

wire_enum!(TreeNodeStatus {
    Exploring = "exploring",
    /// A proof or, for the root, a reproduction that forq has seen red.
    Passing = "passing",
    Failing = "failing",
    /// Stopped before its verdict.
    Pruned = "pruned",
});

impl NodeId {
    /// The root is attempt 0.
    pub fn of_attempt(attempt: u32) -> Self {
        if attempt == 0 { "root".into() } else { attempt.to_string().into() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TreeNode {
    pub id: NodeId,
    pub parent_id: Option<NodeId>,
    pub attempt: u32,
    pub depth: u32,
    pub status: TreeNodeStatus,
    /// The angle that forq suggested, until the agent has stated its own. Untrusted.
    pub hypothesis: Option<String>,
    /// From 0 to 1, which is a proof: the reproduction counts most, then failing tests, then the diff's size.
    pub score: Option<f64>,
    /// Who works on an attempt, where agents race.
    pub agent: Option<AgentId>,
    pub box_id: Option<String>,
    /// `null` when it is unknown, which is not the same as free.
    pub cost_usd: Option<f64>,
    pub usage: TokenUsage,
    pub started_at: Option<Timestamp>,
    /// When it got its verdict, or was pruned.
    pub finished_at: Option<Timestamp>,
}

impl TreeNode {
    /// With no parent, and no cost or times yet.
    pub fn new(attempt: u32, status: TreeNodeStatus) -> Self {
        Self {
            id: NodeId::of_attempt(attempt),
            parent_id: None,
            attempt,
            depth: 0,
            status,
            hypothesis: None,
            score: None,
            agent: None,
            box_id: None,
            cost_usd: Some(0.0),
            usage: TokenUsage::default(),
            started_at: None,
            finished_at: None,
        }
    }

    pub fn edge(&self) -> Option<TreeEdge> {
        Some(TreeEdge { from: self.parent_id.clone()?, to: self.id.clone() })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeEdge {
    pub from: NodeId,
    pub to: NodeId,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ForkTree {
    pub run_id: RunId,
    /// In the order of their attempts.
    pub nodes: Vec<TreeNode>,
    pub edges: Vec<TreeEdge>,
    pub winning_node_id: Option<NodeId>,
}

impl ForkTree {
    pub fn new(run_id: RunId, nodes: Vec<TreeNode>) -> Self {
        let winner =
            nodes.iter().find(|node| node.attempt > 0 && node.status == TreeNodeStatus::Passing);
        let edges = nodes.iter().filter_map(TreeNode::edge).collect();
        Self { run_id, edges, winning_node_id: winner.map(|node| node.id.clone()), nodes }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NodeDetail {
    #[serde(flatten)]
    pub node: TreeNode,
    /// Its diff, test results, summary and dropped edits, as far as it got.
    pub result: Option<RunResult>,
}
