//! Whole runs and previews.

use forq_shared::{ForkTree, Outcome, PreviewStatus};
use forq_testkit::boxd::{KEY, StandInBoxd};
use forq_testkit::model::{Reply, StandInModel};

use crate::desk::*;
use crate::github::until;
use crate::previews::{Visitor, web_app};
use crate::scenario::*;

#[tokio::test]
async fn a_speculative_run_is_proven_in_few_machines_that_never_see_a_key() {
    const MODEL_KEY: &str = "sk-never-in-a-machine";
    let model = StandInModel::start(|request| {
        match (request.turn(), request.prompt().starts_with("Stage: reproduce")) {
            (0, true) => Reply::shell(format!(
                "{REPRODUCE}echo '    def test_half(self): calc.half' >>test_add.py"
            )),
            // Only a child of the first attempts finds both halves.
            (0, false) => Reply::shell(format!(
                "if grep -q half calc.py; then {FIX} else echo 'half = 1' >>calc.py; fi"
            )),
            _ => Reply::text("Done."),
        }
    });
    let boxd = StandInBoxd::start();
    boxd.world().max_machines = 4;
    let project = calculator_with("actions: {agent: forq, strategy: speculative, width: 2}");
    let desk = Desk::open(forq().model(&model, MODEL_KEY).boxd(&boxd.url), &project, 1).await;
    let run = desk.ended(&desk.implement(1).await).await;
    assert_eq!(run.outcome(), Some(Outcome::Proven), "{run:#?}");
    let tree: ForkTree = desk.client.get_tree(&run.id).await.unwrap();
    assert!(tree.nodes.iter().any(|node| node.depth > 1), "{tree:#?}");

    until("only the golden is left", async || (boxd.names().len() == 1).then_some(())).await;
    let world = boxd.world();
    for machine in world.used.values() {
        let record = &machine.record;
        assert!(
            record.is_shut_in() && record.delete_at_ms > 0 && record.auto_suspend_timeout_secs == 0
        );
        assert_eq!(
            (machine.route.as_str(), machine.takes_ssh, machine.booted_cold),
            ("1", false, false)
        );
    }
    let heard = String::from_utf8_lossy(&world.heard);
    assert!(
        heard.contains("Stage: reproduce") && !heard.contains(MODEL_KEY) && !heard.contains(KEY)
    );
    assert_eq!(leftovers(&desk.install), Vec::<std::path::PathBuf>::new());
}

#[tokio::test]
async fn a_preview_is_private_unless_chosen_and_a_crash_leaves_no_machine() {
    let (boxd, project) = (StandInBoxd::start(), web_app());
    let desk = Desk::open(forq().boxd(&boxd.url), &project, 0).await;
    let routes = || Vec::from_iter(boxd.world().machines.values().map(|it| it.route.clone()));
    let preview = desk.preview("change", false).await;
    assert_eq!(Visitor::let_in(&desk, &preview.id).await.text("/").await, "changed");
    assert!(routes().iter().all(|port| port == "1"));

    let public = desk.preview("change", true).await;
    assert!(public.url.ends_with(".boxd.invalid") && routes().contains(&"18788".to_owned()));

    let desk = desk.restart("KILL");
    until("the reaper has been", async || (routes() == ["1"]).then_some(())).await;
    assert_eq!(desk.previews().await[0].status, PreviewStatus::Asleep);
    assert_eq!(Visitor::let_in(&desk, &preview.id).await.text("/").await, "changed");
}
