//! `scripts/bench`: each figure beside its peer or its limit, measured in the same run.

#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod agents;
mod events;
mod fixes;
mod forks;
mod gitea;
mod goldens;
mod load;
mod memory;
mod pages;
mod sample;
mod sweep;
mod table;
mod tracker;
mod triage;

#[tokio::main]
async fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_wanted = |group: &str| wanted.is_empty() || wanted.iter().any(|name| name == group);
    table::header();
    if is_wanted("fork") {
        forks::measure().await;
    }
    if is_wanted("fix") {
        fixes::one_fix();
    }
    if is_wanted("agent") {
        agents::one_edit();
    }
    if is_wanted("batch") {
        fixes::batches();
    }
    if is_wanted("preview") {
        goldens::previews().await;
    }
    if is_wanted("sync") {
        goldens::many_syncs().await;
    }
    if is_wanted("sweep") {
        sweep::measure();
    }
    if is_wanted("pages") {
        pages::measure().await;
    }
    if is_wanted("triage") {
        triage::measure().await;
    }
    if is_wanted("events") {
        events::storing().await;
        events::viewers().await;
    }
}
