//! How soon a fork answers its first command.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use forq_sandbox::local::{LocalConfig, LocalSandbox};
use forq_sandbox::{Command, Limits, Sandbox, Snapshot};

use crate::table::{Target, median, row};

const ROUNDS: usize = 101;

pub async fn measure() {
    for files in [40_000, 400_000] {
        on_tree_of(files).await;
    }
}

pub fn sandbox_in(root: &Path) -> LocalSandbox {
    let config = LocalConfig {
        root: root.to_owned(),
        guest_program: env!("CARGO_BIN_EXE_forq").into(),
        host_env: std::env::vars().collect(),
        private_dirs: Vec::new(),
        programs: Vec::new(),
        tools: vec![("tool".to_owned(), String::new())],
        limits: Limits::default(),
    };
    LocalSandbox::open(&config).unwrap()
}

async fn on_tree_of(files: u32) {
    let dir = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let sandbox = sandbox_in(dir.path());
    // Ten files to a folder, as in a typical node_modules.
    let fill = r#"for d in $(seq $(($1 / 10))); do echo p$((d % 100))/d$d; done >/tmp/dirs; xargs mkdir -p </tmp/dirs
                  while read -r d; do for f in 0 1 2 3 4 5 6 7 8 9; do echo $d >$d/$f.js; done; done </tmp/dirs"#;
    let mut fork = sandbox.start_golden("bench").await.unwrap();
    assert!(
        fork.capture(Command::shell(fill).args([files.to_string()])).await.unwrap().0.succeeded()
    );
    let golden = fork.seal().await.unwrap();
    let mut deep = golden.clone();
    for depth in 1..8 {
        let mut fork = deep.fork().await.unwrap();
        fork.write(&format!("p0/layer-{depth}"), vec![0; 4096]).await.unwrap();
        deep = fork.seal().await.unwrap();
    }
    let tree = dir.path().join("goldens/bench/workspace");

    // In turns, so that drift touches all three alike.
    let (mut shallow, mut deeper, mut bare) = (Vec::new(), Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        shallow.push(first_answer(&sandbox, golden.as_ref()).await);
        bare.push(bare_bwrap(&tree, &dir.path().join(format!("bare-{round}"))));
        deeper.push(first_answer(&sandbox, deep.as_ref()).await);
    }
    let linked =
        (0..3).map(|round| link_copy(&tree, &dir.path().join(format!("linked-{round}")))).collect();

    let (work, shallow) = (format!("Fork ready, {files} files"), median(shallow));
    row(&work, shallow, "bare `bwrap` with an overlay", median(bare), Target::AtMost(2.0));
    row(&work, shallow, "`cp -al`", median(linked), Target::TimesBetter(50.0));
    row(&format!("{work}, depth 8"), median(deeper), "depth 1", shallow, Target::AtMost(1.5));
    drop(deep);
    sandbox.settle().await;
}

pub async fn first_answer(sandbox: &dyn Sandbox, snapshot: &dyn Snapshot) -> Duration {
    let started = Instant::now();
    let mut fork = snapshot.fork().await.unwrap();
    let (_, output) = fork.capture(Command::new(["/bin/echo", "ready"])).await.unwrap();
    let time = started.elapsed();
    assert_eq!(output.stdout, b"ready\n");
    drop(fork);
    sandbox.settle().await;
    time
}

/// The least that bubblewrap needs to run a command in an overlay. As with forq, the clock stops
/// at the answer, before the teardown.
fn bare_bwrap(tree: &Path, scratch: &Path) -> Duration {
    let started = Instant::now();
    let (upper, work) = (scratch.join("upper"), scratch.join("work"));
    for dir in [&upper, &work] {
        std::fs::create_dir_all(dir).unwrap();
    }
    let mut bwrap = std::process::Command::new("bwrap");
    bwrap.args([
        "--unshare-all",
        "--die-with-parent",
        "--new-session",
        "--ro-bind",
        "/usr",
        "/usr",
    ]);
    bwrap.args([
        "--symlink",
        "usr/bin",
        "/bin",
        "--symlink",
        "usr/lib",
        "/lib",
        "--symlink",
        "usr/lib64",
        "/lib64",
    ]);
    bwrap
        .args(["--proc", "/proc", "--dev", "/dev", "--overlay-src"])
        .arg(tree)
        .arg("--overlay")
        .args([upper, work]);
    let mut child =
        bwrap.args(["/workspace", "/bin/echo", "ready"]).stdout(Stdio::piped()).spawn().unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().next();
    let time = started.elapsed();
    assert!(child.wait().unwrap().success() && answer.is_some());
    time
}

fn link_copy(tree: &Path, copy: &Path) -> Duration {
    let started = Instant::now();
    assert!(
        std::process::Command::new("cp").arg("-al").args([tree, copy]).status().unwrap().success()
    );
    started.elapsed()
}
