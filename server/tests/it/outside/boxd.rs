//! forq's client and its stand-in, each against boxd's own Python package.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use forq_testkit::boxd::{KEY, StandInBoxd};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::installed;
use crate::boxd::traps::sleeping_and_crowded_machines_are_forked;
use crate::conformance::{conforms, on_boxd};

fn python(script: &str, boxd: &StandInBoxd) -> Command {
    let mut python = Command::new(installed("boxd/bin/python"));
    python.env_clear().args(["-c", script, &boxd.url, KEY]);
    python
}

#[tokio::test]
async fn a_server_from_the_official_stubs_knows_every_field_that_is_sent() {
    let (boxd, root) = (StandInBoxd::start(), TempDir::new().unwrap());
    let mut oracle = python(include_str!("boxd_oracle.py"), &boxd);
    let mut oracle = oracle.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(oracle.stdout.take().unwrap()).lines().map(Result::unwrap);
    let sandbox = on_boxd(&lines.next().unwrap(), root.path());
    conforms(&sandbox).await;
    sleeping_and_crowded_machines_are_forked(&boxd, &sandbox).await;
    drop(oracle.stdin.take());
    let first: BTreeMap<String, Value> = serde_json::from_str(&lines.next().unwrap()).unwrap();
    oracle.wait().unwrap();

    assert_eq!(first["unknown"], json!([]));
    assert_eq!(first.len() - 1, 19, "{:?}", first.keys());
    let config = json!({ "srf": { "auto_suspend_timeout_secs": 0 }, "network": { "ssh": false } });
    for (method, field, expected) in [
        ("CreateVm", "/config", config.clone()),
        ("CreateVm", "/spec/isolated", json!(true)),
        ("CreateVm", "/spec/labels/forq~1state", json!("running")),
        ("CreateVm", "/delete_after_secs", json!("3600")),
        ("CreateVmFromSnapshot", "/spec/egress", json!(["none"])),
        ("CreateVmFromSnapshot", "/delete_after_secs", json!("3600")),
        ("ForkVm", "/config", config),
        ("ForkVm", "/isolated", json!(true)),
        ("ForkVm", "/source_vm_id", first["CreateVm"]["name"].clone()),
        ("ForkVm", "/delete_after_secs", json!("3600")),
        ("SetProxyPort", "", json!({ "vm": first["CreateVm"]["name"], "port": "1" })),
        ("UpdateVmLabels", "/set/forq~1state", json!("sealed")),
        ("Exec", "/vm_id", first["CreateVm"]["name"].clone()),
        ("FsWrite", "/mode", json!(0o755)),
    ] {
        assert_eq!(first[method].pointer(field), Some(&expected), "{method}: {}", first[method]);
    }
}

#[test]
fn the_official_client_works_with_the_stand_in() {
    let boxd = StandInBoxd::start();
    forq_testkit::Finished::from(python(include_str!("boxd_client.py"), &boxd).output().unwrap())
        .exits(0);
    assert_eq!(boxd.names(), [""; 0]);
    assert_eq!(boxd.world().used.len(), 2);
}
