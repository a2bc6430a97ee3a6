//! From a preview's build to its end.

use forq_shared::PreviewStatus;

use super::*;
use crate::github::until;
use crate::scenario::*;

async fn until_status(desk: &Desk, status: PreviewStatus) {
    until(status.as_str(), async || (desk.previews().await[0].status == status).then_some(()))
        .await;
}

#[tokio::test]
async fn a_preview_follows_its_branch_and_ends_with_it() {
    let project = web_app();
    let desk = Desk::open(forq().env("FORQ_WATCH_EVERY", "50ms"), &project, 0).await;
    let visitor = Visitor::let_in(&desk, &desk.preview("change", false).await.id).await;
    project.git(&["switch", "-q", "change"]);
    project.commit(&[("page", "pushed"), ("forq.yml", "golden: {start: exit 1}")]);
    until("it is refreshed", async || (visitor.text("/").await == "pushed").then_some(())).await;

    project.commit(&[("app.py", "raise SystemExit('no good')")]);
    until_status(&desk, PreviewStatus::Failed).await;
    let failure = desk.ended(&desk.previews().await[0].run_id).await.error.unwrap();
    assert!(
        failure.contains("before it listened on port 3000") && failure.contains("no good"),
        "{failure}"
    );
    assert_eq!(visitor.text("/").await, "pushed");

    project.git(&["switch", "-q", "main"]);
    project.git(&["branch", "-qD", "change"]);
    until("it is gone", async || (visitor.status("/").await == 404).then_some(())).await;
}

#[tokio::test]
async fn a_visit_wakes_it_after_idling_a_crash_or_a_restart_until_it_is_stopped() {
    let project = web_app();
    let install = forq().env("FORQ_WATCH_EVERY", "50ms").env("FORQ_PREVIEW_IDLE", "300ms");
    let desk = Desk::open(install, &project, 0).await;
    let id = desk.preview("change", false).await.id;
    let visitor = Visitor::let_in(&desk, &id).await;
    until_status(&desk, PreviewStatus::Asleep).await;
    assert_eq!(visitor.text("/").await, "changed");
    assert_eq!(visitor.status("/crash").await, 502);
    until_status(&desk, PreviewStatus::Failed).await;
    desk.install.run(&["previews"]).says("exited with 1");
    assert_eq!(visitor.text("/").await, "changed");

    let desk = desk.restart("KILL");
    let visitor = Visitor::let_in(&desk, &id).await;
    assert_eq!(visitor.text("/").await, "changed");
    desk.install.run(&["previews"]).exits(0).says("change").says("private");
    desk.install.run(&["previews", "stop", id.as_str()]).exits(0);
    assert_eq!(visitor.status("/").await, 404);
}

#[tokio::test]
async fn a_preview_expires() {
    let project = web_app();
    let desk = Desk::open(
        forq().env("FORQ_WATCH_EVERY", "50ms").env("FORQ_PREVIEW_LIFE", "1s"),
        &project,
        0,
    )
    .await;
    desk.install.run(&["preview", "calc", "--branch", "change", "--detach"]).exits(0);
    until("it is gone", async || desk.previews().await.is_empty().then_some(())).await;
}

#[tokio::test]
async fn a_fix_is_previewed_by_its_issue_and_what_cannot_be_says_why() {
    let project = web_app();
    let desk =
        Desk::open(scripted(REPRODUCE, &format!("{FIX}printf fixed >page")), &project, 1).await;
    desk.install.run(&["preview", "calc", "1"]).exits(1).says("has no fix");
    desk.install.run(&["preview", "calc", "--branch", "absent"]).exits(1).says("absent");
    desk.ended(&desk.implement(1).await).await;
    desk.install.run(&["preview", "calc", "1"]).exits(0).says(".localhost:");
    assert_eq!(Visitor::let_in(&desk, &desk.previews().await[0].id).await.text("/").await, "fixed");

    project.commit(&[("forq.yml", "test: {command: python3 -m unittest}")]);
    desk.install.run(&["preview", "calc", "1"]).exits(1).says("golden.start");
}
