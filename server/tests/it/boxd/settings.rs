//! Switching boxd on and off.

use forq_testkit::Project;
use forq_testkit::boxd::{KEY, StandInBoxd};
use serde_json::json;

use crate::desk::*;
use crate::scenario::*;

#[tokio::test]
async fn a_stored_key_moves_the_forks_and_the_goldens_do_not_stay_behind() {
    let (boxd, project) = (StandInBoxd::start(), Project::calculator());
    let desk = Desk::open(forq(), &project, 0).await;
    let (forq, set) = (&desk.install, ["boxd", "set", "--base-url", &boxd.url]);
    let status = || forq.run(&["boxd", "--json"]).exits(0).json();
    let local_goldens = || entries(&forq.data_dir().join("sandbox/goldens")).len();
    forq.run(&["golden", "sync"]).exits(0);
    forq.run_with_stdin(&set, "bxd_wrong").exits(1).says("does not accept the key");
    forq.run_with_stdin(&["boxd", "set", "--base-url", "http://boxd.invalid"], KEY)
        .exits(1)
        .says("plain http");
    assert_eq!(
        (&status()["backend"], &status()["mock"], local_goldens()),
        (&json!("local"), &json!(true), 1)
    );

    forq.run_with_stdin(&set, format!("{KEY}\r\n"))
        .exits(0)
        .says("Forks run on boxd")
        .says("0 of 10");
    forq.run(&["golden", "sync"]).exits(0);
    assert_eq!(
        (&status()["mock"], &status()["machines"], local_goldens()),
        (&json!(false), &json!(1), 0)
    );
    let stored = entries(&forq.data_dir()).into_iter().filter_map(|file| std::fs::read(file).ok());
    assert!(stored.into_iter().all(|bytes| !String::from_utf8_lossy(&bytes).contains(KEY)));

    forq.run(&["boxd", "remove"]).exits(0).says("on this machine");
    assert_eq!(boxd.names(), [""; 0]);
}

#[tokio::test]
async fn when_boxd_refuses_the_status_says_so_and_nothing_runs_here_instead() {
    let (boxd, project) = (StandInBoxd::start(), Project::calculator());
    let desk =
        Desk::open(forq().boxd(&boxd.url).env("BOXD_API_KEY", "bxd_revoked"), &project, 0).await;
    let status = desk.client.boxd_status().await.unwrap();
    assert_eq!((status.connected, status.mock, status.backend.as_str()), (false, true, "boxd"));
    desk.install.run(&["golden", "sync"]).exits(1).says("does not accept the key");
    desk.install.run(&["boxd", "remove"]).exits(1).says("BOXD_API_KEY");
}
