//! Finding similar issues, and a whole backlog's verdicts.

use std::time::{Duration, Instant};

use forq_client::Client;
use forq_shared::{NewIssue, RepoId};
use forq_testkit::model::{Reply, StandInModel};
use forq_testkit::{Install, Project};

use crate::table::{Target, row};
use crate::{sample, tracker};

const VERDICT: &str = r#"{"action":"implement","reason":"r","worth":50,"confidence":0.9}"#;
/// What a fast hosted model takes.
const MODEL_TIME: Duration = Duration::from_millis(500);
const WORKERS: u32 = 16;

pub async fn measure() {
    let (issues, many) = (tracker::issues(10_000), tracker::issues(100_000));
    let (export, started) = (serde_json::to_vec(&issues).unwrap(), Instant::now());
    sample::forq().run_with_stdin(&["triage", "--file", "-", "--json"], export).exits(0);
    row(
        "`forq triage --file` on 10,000 issues",
        started.elapsed(),
        "Its budget",
        Duration::from_secs(20),
        Target::AtMost(1.0),
    );

    let (first, slowest) = lookups(&many).await;
    row(
        "Similar issues among 100,000, over REST, p99",
        slowest,
        "Its budget",
        Duration::from_millis(50),
        Target::AtMost(1.0),
    );
    let (usual, _) = lookups(&issues).await;
    row(
        "The first lookup, which builds the index",
        first,
        "Among 10,000",
        usual,
        Target::AtMost(12.0),
    );

    let (usual, tenfold) = (batch(500, Duration::ZERO), batch(5_000, Duration::ZERO));
    row(
        "Triage of 5,000 issues by an instant model",
        tenfold,
        "Of 500",
        usual,
        Target::AtMost(12.0),
    );
    let waiting = MODEL_TIME * 800 / WORKERS;
    row(
        "Of 800 by a model that takes 0.5 s",
        batch(800, MODEL_TIME),
        "Its calls alone, 16 at once",
        waiting,
        Target::AtMost(1.5),
    );
}

fn import(install: &Install, project: &Project, issues: &[NewIssue]) -> RepoId {
    let repo = install.run(&["repos", "add", project.path_str(), "--json"]).exits(0).json();
    let repo = repo["id"].as_str().unwrap();
    install
        .run_with_stdin(&["issues", "import", repo, "-"], serde_json::to_vec(issues).unwrap())
        .exits(0);
    repo.into()
}

/// The first, and the 99th percentile of the newest 300 issues'.
async fn lookups(issues: &[NewIssue]) -> (Duration, Duration) {
    let (install, project) = (sample::forq(), sample::project());
    let repo = import(&install, &project, issues);
    let server = install.serve();
    let client = Client::new(&server.url, Some(&server.token)).unwrap();
    let mut times = Vec::new();
    for issue in issues.iter().rev().take(301) {
        let started = Instant::now();
        let found = client.similar_issues(&repo, issue.number.unwrap()).await.unwrap();
        times.push(started.elapsed());
        assert_eq!(found.items.len(), 10);
    }
    let first = times.remove(0);
    times.sort();
    (first, times[296])
}

fn batch(count: u32, model_time: Duration) -> Duration {
    let model = StandInModel::start(move |_| {
        std::thread::sleep(model_time);
        Reply::text(VERDICT)
    });
    let (install, project) = (sample::forq().model(&model, "a-key"), sample::project());
    import(&install, &project, &tracker::issues(count));
    let (_server, started) = (install.serve(), Instant::now());
    install.run(&["triage"]).exits(0).says(&format!("{count} triaged"));
    started.elapsed()
}
