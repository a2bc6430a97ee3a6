//! What every back end of the `Sandbox` trait must do.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use forq_sandbox::boxd::{BoxdConfig, BoxdSandbox};
use forq_sandbox::local::{LocalConfig, LocalSandbox};
use forq_sandbox::tunnel::Tunnels;
use forq_sandbox::{Command, Connection, Exit, Fork, Gateway, Limit, Limits, Sandbox, Snapshot};
use forq_testkit::boxd::{KEY, StandInBoxd};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

const FORQ: &str = env!("CARGO_BIN_EXE_forq");
const LIMITS: Limits = Limits { memory_bytes: 256 << 20, disk_bytes: 1 << 30, processes: 64 };

fn tools() -> Vec<(String, String)> {
    vec![("bin/hello".to_owned(), "#!/bin/sh\necho hello\n".to_owned())]
}

pub fn on_boxd(url: &str, root: &Path) -> BoxdSandbox {
    let config = BoxdConfig {
        client: forq_boxd::Client::new(url, KEY).unwrap(),
        root: root.to_owned(),
        guest_program: FORQ.into(),
        host_env: [("SECRET".to_owned(), "mine".to_owned())].into(),
        image: None,
        programs: Vec::new(),
        tools: tools(),
        limits: LIMITS,
    };
    BoxdSandbox::open(config).unwrap()
}

#[tokio::test]
async fn the_local_back_end_conforms() {
    let root = TempDir::new().unwrap();
    let env = [
        ("PATH", std::env::var("PATH")),
        ("FORQ_BWRAP", std::env::var("FORQ_BWRAP")),
        ("SECRET", Ok("mine".into())),
    ];
    let config = LocalConfig {
        root: root.path().to_owned(),
        guest_program: FORQ.into(),
        host_env: env
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value.ok()?)))
            .collect(),
        private_dirs: Vec::new(),
        programs: Vec::new(),
        tools: tools(),
        limits: LIMITS,
    };
    conforms(&LocalSandbox::open(&config).unwrap()).await;
}

#[tokio::test]
async fn boxd_conforms_and_nothing_is_left_there() {
    let (boxd, root) = (StandInBoxd::start(), TempDir::new().unwrap());
    conforms(&on_boxd(&boxd.url, root.path())).await;
    assert_eq!(boxd.names(), [""; 0]);
}

pub async fn conforms(sandbox: &dyn Sandbox) {
    let mut fork = sandbox.start_golden("first").await.unwrap();
    fork.write("deep/kept", b"golden".to_vec()).await.unwrap();
    sh(fork.as_mut(), "echo home >~/note; echo scratch >/tmp/note").await;
    assert!(sandbox.golden("first").await.unwrap().is_none());
    let golden = fork.seal().await.unwrap();

    forks_are_apart(golden.as_ref()).await;
    let mut fork = golden.fork().await.unwrap();
    commands_end_as_they_should(fork.as_mut()).await;
    bytes_pass_unchanged(fork.as_mut()).await;
    commands_are_confined(fork.as_mut()).await;
    the_gateway_is_the_only_way_out(fork.as_mut()).await;
    a_tunnel_leads_in_and_an_abandoned_command_ends_the_fork(fork).await;
    goldens_outlive_their_users(sandbox, golden).await;
}

pub async fn sh(fork: &mut dyn Fork, script: &str) -> String {
    let (exit, output) = fork.capture(Command::shell(script)).await.unwrap();
    assert!(exit.succeeded(), "`{script}` {exit}: {}", output.errors());
    String::from_utf8(output.stdout).unwrap()
}

async fn forks_are_apart(golden: &dyn Snapshot) {
    let (mut one, mut other) = tokio::try_join!(golden.fork(), golden.fork()).unwrap();
    sh(one.as_mut(), "echo one >deep/kept; rm ~/note").await;
    assert_eq!(
        sh(other.as_mut(), "pwd; cat deep/kept ~/note; ls /tmp").await,
        "/workspace\ngoldenhome\n"
    );
    let mut child = one.seal().await.unwrap().fork().await.unwrap();
    assert_eq!(sh(child.as_mut(), "cat deep/kept; ls ~").await, "one\n");
}

async fn commands_end_as_they_should(fork: &mut dyn Fork) {
    let hog = "exec awk 'BEGIN { for (;;) all[n++] = sprintf(\"%5000d\", n) }'";
    for (command, expected) in [
        (Command::shell("exit 3"), Exit::Code(3)),
        (Command::shell("kill -TERM $$"), Exit::Signal(15)),
        (Command::new(["no-such-program"]), Exit::Code(127)),
        (
            Command::shell("tail -f /dev/null").timeout(Duration::from_millis(50)),
            Exit::Stopped(Limit::Time),
        ),
        (Command::new(["yes"]).max_output_bytes(100_000), Exit::Stopped(Limit::Output)),
        (Command::shell(hog), Exit::Stopped(Limit::Memory)),
        (
            Command::shell("for n in $(seq 99); do tail -f /dev/null & done; wait"),
            Exit::Stopped(Limit::Processes),
        ),
        (Command::shell("setsid tail -f /dev/null &"), Exit::Code(0)),
        (Command::shell("! grep -qx tail /proc/[0-9]*/comm"), Exit::Code(0)),
    ] {
        let argv = command.argv.clone();
        assert_eq!(fork.capture(command).await.unwrap().0, expected, "{argv:?}");
    }
}

async fn bytes_pass_unchanged(fork: &mut dyn Fork) {
    let bytes = Vec::from_iter((0..3_000_000_u32).map(|n| (n % 251) as u8));
    let odd = "it's \"$(id)\"\n\\ ü";
    let command = Command::shell(r#"cat; printf %s "$1$ODD" >&2"#).args([odd]).envs([("ODD", odd)]);
    let (_, output) = fork.capture(command.stdin_bytes(bytes.clone())).await.unwrap();
    assert!(output.stdout == bytes);
    assert_eq!(output.errors(), odd.repeat(2));
    assert!(fork.capture(Command::new(["true"]).stdin_bytes(bytes)).await.unwrap().0.succeeded());
    assert_eq!(fork.read("deep/kept", 4).await.unwrap(), Some(b"gold".to_vec()));
    assert_eq!(fork.read("deep", 4).await.unwrap(), None);
}

async fn commands_are_confined(fork: &mut dyn Fork) {
    let said = sh(
        fork,
        "/etc/forq/bin/hello; test $(id -u) != 0 && ! touch /forq/bin/forq && echo \"$SECRET\"",
    )
    .await;
    assert_eq!(said, "hello\n\n");
}

struct Shouts;

#[async_trait]
impl Gateway for Shouts {
    async fn serve(&self, mut connection: Box<dyn Connection>) {
        let mut word = [0; 3];
        connection.read_exact(&mut word).await.unwrap();
        connection.write_all(&word.to_ascii_uppercase()).await.unwrap();
        connection.shutdown().await.unwrap();
    }
}

async fn the_gateway_is_the_only_way_out(fork: &mut dyn Fork) {
    let call = |port: u16| {
        Command::new([
            "bash",
            "-c",
            &format!("exec 3<>/dev/tcp/127.0.0.1/{port} && printf hey >&3 && cat <&3"),
        ])
    };
    let host = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for port in [host.local_addr().unwrap().port(), forq_sandbox::GATEWAY_PORT] {
        assert!(!fork.capture(call(port)).await.unwrap().0.succeeded());
    }
    for _ in 0..2 {
        let (_, output) =
            fork.capture(call(forq_sandbox::GATEWAY_PORT).gateway(Arc::new(Shouts))).await.unwrap();
        assert_eq!(output.stdout, b"HEY");
    }
}

async fn a_tunnel_leads_in_and_an_abandoned_command_ends_the_fork(mut fork: Box<dyn Fork>) {
    let (command, tunnels) = Tunnels::to("python3 -m http.server -b 127.0.0.1 8000", 8000);
    let visit = async {
        let (mut connection, mut page) = (tunnels.open().await.unwrap(), String::new());
        connection.write_all(b"GET /deep/kept HTTP/1.0\r\n\r\n").await.unwrap();
        connection.read_to_string(&mut page).await.unwrap();
        page
    };
    tokio::select! {
        ended = fork.capture(command) => panic!("{ended:?}"),
        page = visit => assert!(page.ends_with("golden"), "{page}"),
    }
    assert!(fork.capture(Command::new(["true"])).await.is_err());
}

async fn goldens_outlive_their_users(sandbox: &dyn Sandbox, golden: Arc<dyn Snapshot>) {
    assert!(!sandbox.remove_golden("first").await.unwrap());
    assert!(sandbox.golden_bytes("first").await.unwrap() > 0);
    drop(golden);
    sandbox.remove_orphans().await.unwrap();
    assert!(sandbox.continue_golden("second", "absent").await.unwrap().is_none());
    assert!(sandbox.start_golden("../out").await.is_err());
    let mut next = sandbox.continue_golden("second", "first").await.unwrap().unwrap();
    sh(next.as_mut(), "printf ' again' >>deep/kept").await;
    drop(next.seal().await.unwrap());

    let mut fork = sandbox.golden("second").await.unwrap().unwrap().fork().await.unwrap();
    assert_eq!(sh(fork.as_mut(), "cat deep/kept").await, "golden again");
    drop(fork);
    sandbox.settle().await;
    for name in ["second", "first"] {
        assert!(sandbox.remove_golden(name).await.unwrap());
        assert!(sandbox.golden(name).await.unwrap().is_none());
    }
    sandbox.settle().await;
}
