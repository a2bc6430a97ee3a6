//! Previews of pull requests.

use super::*;
use crate::github::{Link, Team, honest, until};

async fn team_with_a_pull(link: Link) -> (Team, u32) {
    let team = Team::with(honest().env("FORQ_WATCH_EVERY", "50ms"), link, STARTS).await;
    team.repo.push("main", &[("app.py", APP), ("page", "original")]);
    let pull = team.repo.open_pull("sam", &[("page", "from a fork")]);
    until("it arrives", async || team.desk.client.get_issue(&team.desk.repo, pull).await.ok())
        .await;
    (team, pull)
}

#[tokio::test]
async fn a_strangers_pull_request_is_served_with_no_secret_and_followed_until_it_closes() {
    let (team, pull) = team_with_a_pull(Link::Both).await;
    team.repo.comment("sam", pull, "/forq preview");
    team.repo.comment("alice", pull, "/forq preview");
    let comment = team.status(pull, "**Preview:**").await;
    let preview = team.desk.previews().await.remove(0);
    assert!(comment.contains(&preview.url), "{comment}");
    assert_eq!(team.desk.ended(&preview.run_id).await.asker.unwrap().login, "alice");
    assert_eq!(
        preview.commit,
        Some(team.repo.git(&["rev-parse", &format!("refs/pull/{pull}/head")]))
    );
    let visitor = Visitor::let_in(&team.desk, &preview.id).await;
    assert_eq!(visitor.text("/").await, "from a fork");
    assert!(!visitor.text("/seen").await.contains("GITHUB"));

    team.repo.push_to_pull(pull, &[("page", "pushed")]);
    until("it is refreshed", async || (visitor.text("/").await == "pushed").then_some(())).await;
    team.repo.close(pull);
    until("it is gone", async || (visitor.status("/").await == 404).then_some(())).await;
}

#[tokio::test]
async fn a_close_in_the_middle_of_the_build_frees_its_fork_with_no_webhook() {
    let (team, pull) = team_with_a_pull(Link::Polling).await;
    team.desk.install.run(&["golden", "sync"]).exits(0);
    team.desk.stall_at("build");
    team.repo.comment("alice", pull, "/forq preview");
    until("it builds", async || (team.desk.stalled_processes() > 0).then_some(())).await;
    let run = team.desk.previews().await.remove(0).run_id;
    team.repo.close(pull);
    until("its processes end", async || (team.desk.stalled_processes() == 0).then_some(())).await;
    assert_eq!(team.desk.ended(&run).await.status, RunStatus::Aborted);
    until("it is gone", async || team.desk.previews().await.is_empty().then_some(())).await;
}
