//! Several agents in one search.

use forq_shared::{AgentId, TreeNodeStatus};
use forq_testkit::model::{Reply, StandInModel};

use crate::desk::*;
use crate::scenario::*;

#[tokio::test]
async fn agents_start_together_and_the_proof_names_the_one_that_won() {
    let project = calculator_with("actions: {agent: [idle, slow, quick]}");
    let install =
        forq().agent("idle", "", "").agent("slow", REPRODUCE, "stall fix").agent("quick", "", FIX);
    let desk = Desk::open(install, &project, 1).await;
    desk.stall_at("fix");
    let run = desk.ended(&desk.implement(1).await).await;
    let (nodes, result) = (desk.client.get_tree(&run.id).await.unwrap().nodes, run.result.unwrap());
    let agents: Vec<_> =
        nodes.iter().filter_map(|node| node.agent.as_ref().map(AgentId::as_str)).collect();
    assert_eq!((agents, nodes[2].status), (vec!["idle", "slow", "quick"], TreeNodeStatus::Pruned));
    assert_eq!(
        (run.agent, result.receipt.unwrap().agent),
        (Some("idle,slow,quick".into()), "quick".into())
    );
    assert!(
        project.git(&["log", "-1", &result.branch.unwrap()]).contains("Written-By-Agent: quick\n")
    );
}

#[tokio::test]
async fn a_child_keeps_its_parents_agent_and_an_approval_its_author() {
    let project = calculator_with("actions: {agent: [idle, bold], width: 1, max_attempts: 3}");
    let fix = format!(
        "case $FORQ_ATTEMPT in 2) {FIX}{BREAK_DOUBLE} ;; *) sed -i 's/(2), 4/(2), 6/' test_calc.py ;; esac"
    );
    let desk =
        Desk::open(forq().agent("idle", REPRODUCE, "").agent("bold", "", &fix), &project, 1).await;
    let waiting = desk.ended(&desk.implement(1).await).await;
    let approved = desk.ended(&desk.client.approve_run(&waiting.id).await.unwrap().id).await;
    assert_eq!(approved.result.unwrap().receipt.unwrap().agent.as_str(), "bold");
}

#[test]
fn a_race_does_not_start_without_all_of_its_agents() {
    let project = forq_testkit::Project::calculator();
    let fix = |agents| {
        scripted("", "").run(&[
            "fix",
            "--repo",
            project.path_str(),
            "--agent",
            agents,
            "add subtracts",
        ])
    };
    fix("script, coven-code").says("`coven-code` is not installed");
    fix(",").says("name 1 to 8 agents");
}

#[tokio::test]
async fn an_agent_whose_model_fails_drops_out_and_the_others_go_on() {
    let model = StandInModel::start(|_| Reply::status(400, "No."));
    let project = calculator_with("actions: {agent: [forq, script], width: 1}");
    let fix = format!("test $FORQ_ATTEMPT = 3 || exit\n{FIX}");
    let desk = Desk::open(scripted(REPRODUCE, &fix).model(&model, "key"), &project, 1).await;
    let run = desk.ended(&desk.implement(1).await).await;
    let receipt = run.result.unwrap().receipt.unwrap();
    assert_eq!(
        (receipt.agent.as_str(), receipt.model, model.requests().len()),
        ("script", None, 2)
    );
}
