//! forq as a GitHub App, against the stand-in.

mod follow_ups;
mod mirror;
mod publishing;
mod triggers;
mod writes;

use std::time::Duration;

use forq_client::Client;
use forq_shared::{IssueNumber, ListRunsQuery, RepoId, Run};
use forq_testkit::github::{HubRepo, StandInGitHub};
use forq_testkit::{Install, Project};
use serde_json::Value;

use crate::desk::*;
use crate::scenario::*;

/// `acme/calc`, with the App installed, and a forq that has read it.
pub struct Team {
    pub desk: Desk,
    pub hub: StandInGitHub,
    pub repo: HubRepo,
    _project: Project,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    /// Polls are so rare that only webhooks can explain what happens.
    Webhooks,
    Polling,
    Both,
}

pub fn honest() -> Install {
    scripted(&format!("stall reproduce\n{REPRODUCE}"), &format!("stall fix\n{FIX}"))
}

impl Team {
    pub async fn with(install: Install, link: Link, config: &str) -> Self {
        let (hub, project) = (StandInGitHub::start(), calculator_with(config));
        let repo = hub.install("acme/calc", &project);
        let install = install.github(&hub);
        let install =
            if link == Link::Webhooks { install.env("FORQ_GITHUB_POLL", "1h") } else { install };
        let desk = Desk::serve(install, format!("gh-{}", repo.id()).into());
        if link != Link::Polling {
            hub.send_webhooks_to(&desk.server.url);
        }
        synced(&desk.client, &desk.repo).await;
        Self { desk, hub, repo, _project: project }
    }

    pub fn restart(self, signal: &str) -> Self {
        Self { desk: self.desk.restart(signal), ..self }
    }

    /// An issue of a maintainer's, once forq has it.
    pub async fn issue(&self) -> IssueNumber {
        self.issue_by("alice").await
    }

    pub async fn issue_by(&self, author: &str) -> IssueNumber {
        let number = self.repo.open_issue(author, "add subtracts", "add(2, 3) gives -1");
        until("the issue arrives", async || {
            self.desk.client.get_issue(&self.desk.repo, number).await.ok()
        })
        .await;
        number
    }

    /// Counted from 1, once it has ended.
    pub async fn run(&self, nth: usize) -> Run {
        let run =
            until("a run starts", async || self.desk.runs().await.into_iter().nth(nth - 1)).await;
        self.desk.ended(&run.id).await
    }

    pub async fn run_count(&self) -> usize {
        self.desk.client.list_runs(&ListRunsQuery::default()).await.unwrap().items.len()
    }

    /// forq's only comment on the issue, once it has these words.
    pub async fn status(&self, issue: IssueNumber, words: &str) -> String {
        until(words, async || {
            let own: Vec<_> = self
                .repo
                .comments(issue)
                .into_iter()
                .filter(|it| it["user"]["login"] == "forq-test[bot]")
                .collect();
            assert!(own.len() <= 1, "{own:#?}");
            own.first().map(|comment| text(&comment["body"])).filter(|body| body.contains(words))
        })
        .await
    }

    pub fn pull(&self) -> Value {
        let pulls = self.repo.pulls();
        assert_eq!(pulls.len(), 1, "{pulls:#?}");
        pulls[0].clone()
    }

    /// Agents wait at each `stall` until `go_on`.
    pub fn make_agents_wait(&self) {
        let waits = "#!/bin/sh\necho waiting >&2\nwhile command -v hold-on >/dev/null; do sleep 0.05; hash -r; done\n";
        self.desk.install.program_on_path("stall", waits);
        self.desk.install.program_on_path("hold-on", "");
    }

    pub fn go_on(&self) {
        std::fs::remove_file(self.desk.install.dir().join("bin/hold-on")).unwrap();
    }

    /// Requests are dealt with in order, so once this one has its answer, all before it were.
    pub async fn settle(&self) {
        let marker = self.issue().await;
        self.repo.close(marker);
        self.repo.comment("alice", marker, "/forq approve");
        self.status(marker, "Not started").await;
    }
}

pub async fn synced(client: &Client, id: &RepoId) {
    until("the first sync ends", async || client.get_repo(id).await.ok()?.repo.synced_at).await;
}

pub async fn until<T>(what: &str, found: impl AsyncFn() -> Option<T>) -> T {
    let looking = async {
        let mut looks = tokio::time::interval(Duration::from_millis(25));
        loop {
            looks.tick().await;
            if let Some(found) = found().await {
                return found;
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(90), looking)
        .await
        .unwrap_or_else(|_| panic!("never: {what}"))
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

pub fn number(pull: &Value) -> IssueNumber {
    pull["number"].as_u64().unwrap() as IssueNumber
}
