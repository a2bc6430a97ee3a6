//! Verbs for scenarios with a server and a queue.

use forq_client::Client;
use forq_shared::{
    ActionTarget, AddRepoRequest, Batch, BatchActionRequest, BatchId, EventBody,
    ImplementActionRequest, ImportIssuesRequest, IssueNumber, ListRunsQuery, NewIssue, RepoId, Run,
    RunChangesQuery, RunEvent, RunId,
};
use forq_testkit::{Install, Project, Server};
use futures::{StreamExt, TryStreamExt};

use crate::scenario::processes_with;

pub struct Desk {
    pub client: Client,
    pub repo: RepoId,
    pub server: Server,
    pub install: Install,
}

impl Desk {
    pub async fn open(install: Install, project: &Project, issues: u32) -> Self {
        let mut desk = Self::serve(install, "".into());
        desk.repo = desk.add(project, issues).await;
        desk
    }

    /// Scripts in forks get the program `stall NAME`, which hangs while [`Desk::stall_at`] names it.
    pub fn serve(install: Install, repo: RepoId) -> Self {
        let marker = install.dir().display().to_string();
        let stall = format!(
            "#!/bin/sh\ncommand -v stall-at-$1 >/dev/null || exit 0\nexec sh -c 'echo stalled >&2; tail -f /dev/null; :' stalled-{marker}\n"
        );
        install.program_on_path("stall", &stall);
        let install = install.env("FORQ_LEASE_TIME", "1s");
        let server = install.serve();
        Self {
            client: Client::new(&server.url, Some(&server.token)).unwrap(),
            repo,
            server,
            install,
        }
    }

    pub async fn add(&self, project: &Project, issues: u32) -> RepoId {
        let repo = self
            .client
            .add_repo(&AddRepoRequest { path: project.path_str().to_owned() })
            .await
            .unwrap()
            .id;
        let issue = |number| NewIssue {
            number: Some(number),
            title: "add subtracts".to_owned(),
            ..NewIssue::default()
        };
        self.client
            .import_issues(
                &repo,
                &ImportIssuesRequest { issues: (1..=issues).map(issue).collect() },
            )
            .await
            .unwrap();
        repo
    }

    /// `issues` is a list of `NewIssue`, as JSON or not.
    pub async fn import(&self, issues: impl serde::Serialize) {
        let request = serde_json::from_value(serde_json::json!({ "issues": issues })).unwrap();
        self.client.import_issues(&self.repo, &request).await.unwrap();
    }

    pub fn stall_at(&self, name: &str) {
        self.install.program_on_path(&format!("stall-at-{name}"), "");
    }

    pub fn stop_stalling_at(&self, name: &str) {
        std::fs::remove_file(self.install.dir().join(format!("bin/stall-at-{name}"))).unwrap();
    }

    pub fn stalled_processes(&self) -> usize {
        processes_with(&format!("stalled-{}", self.install.dir().display())).len()
    }

    /// Ends the server with a signal such as `KILL`, and starts another on the same data.
    pub fn restart(self, signal: &str) -> Self {
        let Self { repo, server, install, .. } = self;
        server.signal(signal);
        let server = install.serve();
        Self {
            client: Client::new(&server.url, Some(&server.token)).unwrap(),
            repo,
            server,
            install,
        }
    }

    pub async fn implement(&self, number: IssueNumber) -> RunId {
        let request = ImplementActionRequest {
            repo_id: self.repo.clone(),
            target: ActionTarget::issue(number),
            strategy: None,
            agent: None,
            reproduce_only: false,
        };
        self.client.implement(&request).await.unwrap().id
    }

    pub fn whole_queue(&self) -> BatchActionRequest {
        serde_json::from_value(serde_json::json!({ "repoId": self.repo, "all": true })).unwrap()
    }

    pub async fn start_batch(&self, request: &BatchActionRequest) -> BatchId {
        self.client.start_batch(request).await.unwrap().batch.unwrap().id
    }

    /// All of a run's events, once it has ended. The client refuses a gap.
    pub async fn events(&self, run: &RunId) -> Vec<RunEvent> {
        self.client.events(run, 0).try_collect().await.unwrap()
    }

    pub async fn ended(&self, run: &RunId) -> Run {
        self.events(run).await;
        self.client.get_run(run).await.unwrap()
    }

    /// Waits until the run has logged these words so many times.
    pub async fn until_logged(&self, run: &RunId, words: &str, times: usize) {
        let said = self
            .client
            .events(run, 0)
            .map(Result::unwrap)
            .filter(|event| std::future::ready(message(event).contains(words)));
        assert_eq!(said.take(times).count().await, times, "{:#?}", self.client.get_run(run).await);
    }

    pub async fn until_batch(&self, id: &BatchId, holds: impl Fn(&Batch) -> bool) -> Batch {
        let query = RunChangesQuery {
            batch_id: Some(id.clone()),
            after: Some(0),
            ..RunChangesQuery::default()
        };
        let mut changes = self.client.run_changes(query).ready_chunks(1000);
        loop {
            let batch = self.client.get_batch(id).await.unwrap();
            if holds(&batch) {
                return batch;
            }
            let changed =
                tokio::time::timeout(std::time::Duration::from_secs(60), changes.next()).await;
            changed.unwrap_or_else(|_| panic!("it stays {batch:#?}"));
        }
    }

    /// Oldest first.
    pub async fn runs(&self) -> Vec<Run> {
        let mut runs = self
            .client
            .list_runs(&ListRunsQuery { limit: Some(200), ..ListRunsQuery::default() })
            .await
            .unwrap()
            .items;
        runs.reverse();
        runs
    }
}

/// A log line's text; empty for other events.
pub fn message(event: &RunEvent) -> &str {
    if let EventBody::Log(line) = &event.body { &line.message } else { "" }
}

/// The calculator, with `script` as its agent and these further lines in forq.yml.
pub fn calculator_with(config: &str) -> Project {
    let project = Project::calculator();
    let agent = if config.contains("actions:") { "" } else { "actions: {agent: script}\n" };
    let test = if config.contains("test:") { "" } else { "test: {command: python3 -m unittest}\n" };
    project.commit(&[("forq.yml", &format!("{agent}{test}{config}\n"))]);
    project
}

pub fn lines_from(events: &[RunEvent], source: forq_shared::LogSource) -> Vec<&str> {
    let is_from =
        |event: &&RunEvent| matches!(&event.body, EventBody::Log(it) if it.source == source);
    events.iter().filter(is_from).map(message).collect()
}
