//! The real git-lfs, against the stand-in for GitHub.

use crate::github::{Link, Team, honest};
use crate::goldens::attachments::*;

#[tokio::test]
async fn large_files_come_from_github_whatever_the_repository_names() {
    let team = Team::with(honest(), Link::Polling, READS_LARGE).await;
    team.repo.store_large_file(LARGE_ID, LARGE);
    let [attributes, pointer] = large_file();
    let elsewhere = format!("[lfs]\nurl = {}/elsewhere\n", team.hub.url());
    team.repo.push(
        "main",
        &[(attributes.0, &attributes.1), (pointer.0, &pointer.1), (".lfsconfig", &elsewhere)],
    );
    team.desk.install.run(&["golden", "sync"]).exits(0).says("2 passed");
}
