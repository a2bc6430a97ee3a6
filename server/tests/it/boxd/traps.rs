//! What boxd does that a local fork does not.

use async_trait::async_trait;
use forq_sandbox::{Command, Output, PUBLIC_PORT, Sandbox, Stream};
use forq_testkit::boxd::StandInBoxd;
use tempfile::TempDir;

use crate::conformance::{on_boxd, sh};

/// Between them, this and the conformance suite make every call that the client has.
pub async fn sleeping_and_crowded_machines_are_forked(boxd: &StandInBoxd, sandbox: &dyn Sandbox) {
    boxd.world().max_machines = 2;
    boxd.world().lost_replies.extend(["CreateVm", "ForkVm", "DestroyVm"]);
    let mut snapshots = vec![sandbox.blank().await.unwrap().seal().await.unwrap()];
    boxd.world().machines.values_mut().for_each(|it| it.record.status = "hibernated".to_owned());
    for depth in 0..3 {
        let mut fork = snapshots[depth].fork().await.unwrap();
        sh(fork.as_mut(), &format!("touch {depth}")).await;
        snapshots.push(fork.seal().await.unwrap());
    }
    assert_eq!(boxd.world().snapshots.len(), 2);
    for (snapshot, files) in snapshots.iter().zip(["", "0\n", "0\n1\n", "0\n1\n2\n"]) {
        assert_eq!(sh(snapshot.fork().await.unwrap().as_mut(), "ls").await, files);
    }
    assert!(boxd.world().used.values().all(|it| it.record.is_shut_in() && !it.booted_cold));

    let mut fork = snapshots[0].fork().await.unwrap();
    let url = fork.publish().await.unwrap().unwrap();
    let name = url.strip_prefix("https://").unwrap().strip_suffix(".boxd.invalid").unwrap();
    assert_eq!(boxd.world().machines[name].route, PUBLIC_PORT.to_string());
    drop((fork, snapshots));
    sandbox.settle().await;
    assert_eq!(boxd.names(), [""; 0]);
}

#[tokio::test]
async fn lost_replies_sleep_and_the_machine_limit_do_no_harm() {
    let (boxd, root) = (StandInBoxd::start(), TempDir::new().unwrap());
    sleeping_and_crowded_machines_are_forked(&boxd, &on_boxd(&boxd.url, root.path())).await;
}

struct Cuts<'a>(&'a StandInBoxd);

#[async_trait]
impl Output for Cuts<'_> {
    async fn take(&mut self, _: Stream, _: &[u8]) {
        self.0.cut_streams();
    }
}

#[tokio::test]
async fn a_dropped_stream_is_never_success() {
    let (boxd, root) = (StandInBoxd::start(), TempDir::new().unwrap());
    let mut fork = on_boxd(&boxd.url, root.path()).blank().await.unwrap();
    let ended =
        fork.exec(Command::shell("echo all is well; tail -f /dev/null"), &mut Cuts(&boxd)).await;
    assert!(ended.unwrap_err().to_string().contains("ended before the command did"));
    assert!(fork.seal().await.is_err());
}

#[tokio::test]
async fn nothing_runs_on_a_machine_that_is_not_shut_in_and_a_full_account_is_named() {
    let (boxd, root) = (StandInBoxd::start(), TempDir::new().unwrap());
    let sandbox = on_boxd(&boxd.url, root.path());
    boxd.world().ignores_isolation = true;
    assert!(sandbox.blank().await.err().unwrap().to_string().contains("was not isolated"));
    sandbox.settle().await;
    assert!(boxd.names().is_empty() && boxd.world().used.is_empty());

    boxd.world().max_machines = 0;
    assert!(sandbox.blank().await.err().unwrap().to_string().contains("has 0 of 0"));
}
