//! Previews and syncs of real Node applications, and a golden after many syncs.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use forq_sandbox::Sandbox;
use forq_testkit::{Finished, Install, Project};
use tempfile::TempDir;

use crate::fixes::timed;
use crate::forks::{first_answer, sandbox_in};
use crate::sample;
use crate::table::{Target, median, row};

const ROUNDS: usize = 5;
const INSTALL: &str = "npm ci --no-audit --no-fund";

struct App {
    package: &'static str,
    /// The file that is changed.
    main: &'static str,
    arguments: &'static str,
}

const APPS: [App; 2] = [
    App {
        package: "ungit@1.5.30",
        main: "source/server.js",
        arguments: "--port=$PORT --ungitBindIp=127.0.0.1",
    },
    App {
        package: "node-red@5.0.12",
        main: "red.js",
        arguments: "-p $PORT -u ~/flows --no-telemetry -D uiHost=127.0.0.1",
    },
];

/// The machine's mirrors and certificates.
fn network_settings() -> impl Iterator<Item = (String, String)> {
    let registry = Command::new("npm").args(["config", "get", "registry"]).output().unwrap();
    let registry =
        ("NPM_CONFIG_REGISTRY".to_owned(), Finished::from(registry).stdout.trim().to_owned());
    std::env::vars().filter(|(name, _)| name.contains("CERT")).chain([registry])
}

fn shell(script: &str, dir: &Path, home: &Path) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(dir).env_clear().envs(network_settings());
    shell.env("PATH", std::env::var("PATH").unwrap()).env("HOME", home);
    shell
}

impl App {
    fn start(&self) -> String {
        format!("exec node {} {}", self.main, self.arguments)
    }

    /// As it was published, with a lockfile of what it needs to run.
    fn repository(&self) -> Project {
        let (project, home) = (Project::empty(), TempDir::new().unwrap());
        let unpack = format!(
            "tar -xzf ~/$(npm pack -s --pack-destination ~ {}) --strip-components=1
             npm pkg delete devDependencies scripts && npm install -s --package-lock-only",
            self.package
        );
        timed(shell(&unpack, project.path(), home.path()));
        let config = format!(
            "golden:\n  install: {INSTALL}\n  start: {}\ntest:\n  command: 'true'\n",
            self.start()
        );
        project.commit(&[("forq.yml", &config), (".gitignore", "node_modules\n")]);
        project
    }

    fn change(&self, project: &Project) {
        let source = std::fs::read_to_string(project.path().join(self.main)).unwrap();
        project.commit(&[(self.main, &format!("{source}\n// One more line.\n"))]);
    }

    /// Until it has served a page: in all, and from its start alone.
    async fn by_hand(&self, project: &Project) -> (Duration, Duration) {
        let home = TempDir::new().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut start = shell(&format!("cd app && {}", self.start()), home.path(), home.path());
        start.env("PORT", port.to_string()).stdout(Stdio::null()).stderr(Stdio::null());
        let clone = format!("git clone -q {} app && cd app && {INSTALL}", project.path_str());
        let prepared = timed(shell(&clone, home.path(), home.path()));
        let (started, mut app) = (Instant::now(), start.spawn().unwrap());
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        page(&format!("http://127.0.0.1:{port}"), "localhost").await;
        let time = started.elapsed();
        app.kill().and_then(|()| app.wait()).unwrap();
        (prepared + time, time)
    }
}

async fn page(server: &str, host: &str) {
    let response = crate::load::client().get(server).header("host", host).send().await;
    response.unwrap().error_for_status().unwrap().bytes().await.unwrap();
}

pub async fn previews() {
    for app in APPS {
        let project = app.repository();
        let install = network_settings()
            .fold(sample::forq(), |install, (name, value)| install.env(&name, value));
        let install = install.env("FORQ_WATCH_EVERY", "1h");
        let server = install.serve();
        install.run(&["repos", "add", project.path_str()]).exits(0);
        let mut rounds = Vec::new();
        for round in 0..ROUNDS {
            let rebuild = timed(install.command(&["golden", "sync", "--rebuild"]));
            app.change(&project);
            let sync = timed(install.command(&["golden", "sync"]));

            let branch = format!("change-{round}");
            project.git(&["switch", "-qc", &branch]);
            app.change(&project);
            let (by_hand, start) = app.by_hand(&project).await;
            let started = Instant::now();
            let run = install
                .run(&["preview", "calc", "--branch", &branch, "--public", "--json"])
                .exits(0)
                .json();
            page(&server.url, run["previewUrl"].as_str().unwrap().trim_start_matches("http://"))
                .await;
            rounds.push([started.elapsed(), by_hand, start, sync, rebuild]);
            install
                .run(&["previews", "stop", run["result"]["previewId"].as_str().unwrap()])
                .exits(0);
            project.git(&["switch", "-q", "main"]);
        }
        let [preview, by_hand, start, sync, rebuild] =
            std::array::from_fn(|nth| median(rounds.iter().map(|round| round[nth]).collect()));
        let work = format!("A preview of {}", app.package);
        row(&work, preview, "clone, install and start", by_hand, Target::TimesBetter(10.0));
        row(&work, preview, "its start alone", start, Target::AtMost(1.5));
        row(
            &format!("A sync of {}", app.package),
            sync,
            "a rebuild",
            rebuild,
            Target::TimesBetter(10.0),
        );
    }
}

pub async fn many_syncs() {
    let after = |syncs: usize| {
        let (project, install) = (sample::project(), sample::forq().env("FORQ_WATCH_EVERY", "1h"));
        let _server = install.serve();
        install.run(&["repos", "add", project.path_str()]).exits(0);
        let sync = |number: usize| {
            project.commit(&[(&format!("notes/{}", number % 100), &number.to_string())]);
            timed(install.command(&["golden", "sync"]))
        };
        let times = Vec::from_iter((0..=syncs).map(sync));
        (install, median(times.into_iter().rev().take(9).collect()))
    };
    let ((fresh, _), (_, early), (worn, late)) = (after(0), after(10), after(1000));
    let [fresh, worn] = [&fresh, &worn].map(Install::data_dir).map(|dir| dir.join("sandbox"));
    let mut goldens = Vec::new();
    for root in [fresh, worn] {
        let names =
            std::fs::read_dir(root.join("goldens")).unwrap().map(|it| it.unwrap().file_name());
        let (newest, sandbox) = (names.max().unwrap(), sandbox_in(&root));
        goldens.push((
            sandbox.golden(newest.to_str().unwrap()).await.unwrap().unwrap(),
            sandbox,
            Vec::new(),
        ));
    }
    for _ in 0..101 {
        for (golden, sandbox, times) in &mut goldens {
            times.push(first_answer(sandbox, golden.as_ref()).await);
        }
    }
    let [fresh, worn] = [0, 1].map(|nth| median(goldens[nth].2.clone()));
    row("Fork ready after 1,000 syncs", worn, "after none", fresh, Target::AtMost(1.25));
    row("The 1,000th sync", late, "the 10th", early, Target::AtMost(1.5));
}
