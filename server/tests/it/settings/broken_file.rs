//! A `forq.yml` that cannot be read stops every way of starting a run.

use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{AnswerRequest, ResumeBatchRequest, RetryRequest, RunStatus};
use forq_testkit::Project;

use crate::desk::*;
use crate::github::{Link, Team, honest};
use crate::scenario::*;

const BROKEN: &str = "actions:\n  agent: script\n  widht: 1\n  trigger_label: fix me\n";
const FAULT: &str = "line 3: unknown key";

#[track_caller]
fn refused<T: std::fmt::Debug>(answer: Result<T, forq_client::Error>) {
    let message = answer.unwrap_err().to_string();
    assert!(message.contains(FAULT), "{message}");
}

#[tokio::test]
async fn no_run_batch_or_retry_starts_and_a_queued_run_fails() {
    let project = calculator_with("");
    let desk = Desk::open(scripted("echo 'Why?' >.forq/question.md", ""), &project, 3).await;
    let asked = desk.ended(&desk.implement(1).await).await.id;
    desk.client.set_work_paused(true).await.unwrap();
    let queued = desk.implement(2).await;
    let batch = desk.start_batch(&desk.whole_queue()).await;
    desk.client.pause_batch(&batch).await.unwrap();

    project.commit(&[("forq.yml", BROKEN)]);

    desk.install.run(&["implement", desk.repo.as_str(), "1"]).exits(1).says(FAULT);
    refused(desk.client.start_batch(&desk.whole_queue()).await);
    refused(desk.client.resume_batch(&batch, &ResumeBatchRequest::default()).await);
    refused(desk.client.retry_run(&asked, &RetryRequest::default()).await);
    refused(desk.client.answer_run(&asked, &AnswerRequest { text: "So".to_owned() }).await);
    desk.client.set_work_paused(false).await.unwrap();
    let failed = desk.ended(&queued).await;
    assert_eq!(failed.status, RunStatus::Failed);
    assert!(format!("{failed:?}").contains(FAULT), "{failed:?}");
}

#[tokio::test]
async fn on_github_a_command_and_the_files_own_label_are_answered_with_the_fault() {
    let team = Team::with(honest(), Link::Both, BROKEN).await;
    let (commanded, labelled) = (team.issue().await, team.issue().await);
    team.repo.comment("alice", commanded, "/forq fix");
    team.repo.label("alice", labelled, "fix me");
    team.status(commanded, "unknown key").await;
    team.status(labelled, "unknown key").await;
    assert_eq!(team.run_count().await, 0);
}

#[test]
fn a_file_that_is_misnamed_linked_or_too_large_is_not_passed_over() {
    let linked = Project::empty();
    std::os::unix::fs::symlink("elsewhere.yml", linked.path().join("forq.yml")).unwrap();
    linked.commit(&[]);
    for (project, fault) in [
        (Project::with(&[("forq.YML", "")]), "does not read forq.YML. Rename it"),
        (Project::with(&[("forq.yml", &"#".repeat(MAX_CONFIG_BYTES + 1))]), "larger than 256 KiB"),
        (linked, "symbolic link"),
    ] {
        let install = forq();
        install.run(&["fix", "--repo", project.path_str(), "bug"]).exits(1).says(fault);
        install.run(&["repos", "add", project.path_str()]).exits(0);
        install.run(&["repos", "config"]).exits(1).says(fault);
    }
}
