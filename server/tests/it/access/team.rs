//! A forq on two repositories. In `acme/calc` alice writes and rita reads; in `acme/docs` sam writes too.

use std::time::{Duration, Instant};

use forq_testkit::github::StandInGitHub;
use forq_testkit::model::{Reply, StandInModel};
use forq_testkit::{Install, Project, Server};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::api::anonymous;
use crate::scenario::{FIX, REPRODUCE, scripted};

pub const TITLE: &str = "add subtracts in secret";

pub struct Team {
    pub server: Server,
    pub hub: StandInGitHub,
    pub forq: Install,
    pub calc: String,
    pub docs: String,
    _model: StandInModel,
}

/// A browser on one of forq's pages.
pub struct Browser {
    pub url: String,
    pub cookie: String,
}

impl Team {
    pub async fn start() -> Self {
        Self::with_access_time("15m").await
    }

    pub async fn with_access_time(time: &str) -> Self {
        let (hub, project) = (StandInGitHub::start(), Project::calculator());
        project.commit(&[(
            "forq.yml",
            "golden: {start: exit 1}\ntest: {command: python3 -m unittest}",
        )]);
        let [calc, docs] = ["acme/calc", "acme/docs"].map(|name| hub.install(name, &project));
        calc.open_issue("alice", TITLE, "add(2, 3) gives -1");
        docs.open_issue("alice", "add is wrong", "add(2, 3) gives -1");
        hub.set_permission("acme/docs", "sam", "write");
        let model = StandInModel::start(|_| Reply::text("ok"));
        let forq = scripted(REPRODUCE, FIX)
            .github(&hub)
            .env("FORQ_ACCESS_TIME", time)
            .personal_keys_at(&model);
        let [calc, docs] = [calc, docs].map(|repo| format!("gh-{}", repo.id()));
        let team = Self { server: forq.serve(), hub, forq, calc, docs, _model: model };
        let owner = team.owner().await;
        for repo in [&team.calc, &team.docs] {
            for path in ["issues/1", "config"].map(|part| format!("repos/{repo}/{part}")) {
                until("the repository is mirrored", async || owner.status(&path).await == 200)
                    .await;
            }
        }
        team
    }

    pub fn browser(&self, cookie: &str) -> Browser {
        Browser { url: self.server.url.clone(), cookie: cookie.to_owned() }
    }

    pub async fn owner(&self) -> Browser {
        self.browser(&cookie(&get(&self.server.sign_in_link, "").await))
    }

    pub async fn visit_github(&self, login: &str, next: &str) -> (String, String) {
        visit_github(&self.server, &self.hub, login, next).await
    }

    pub async fn sign_in(&self, login: &str) -> Browser {
        Browser::sign_in(&self.server, &self.hub, login).await
    }

    pub fn stores(&self, text: &str) -> bool {
        stores(&self.forq, text)
    }
}

/// Whether any file of the database holds the text.
pub fn stores(forq: &Install, text: &str) -> bool {
    let files = ["forq.db", "forq.db-wal"].map(|name| std::fs::read(forq.data_dir().join(name)));
    files.iter().flatten().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
}

/// The browser's cookie, and the address that GitHub sends it back to.
async fn visit_github(
    server: &Server,
    hub: &StandInGitHub,
    login: &str,
    next: &str,
) -> (String, String) {
    hub.sign_in_as(login);
    let started = get(&format!("{}/auth/github?next={next}", server.url), "").await;
    (cookie(&started), location(&get(&location(&started), "").await))
}

impl Browser {
    pub async fn sign_in(server: &Server, hub: &StandInGitHub, login: &str) -> Self {
        let (pending, callback) = visit_github(server, hub, login, "/").await;
        let back = get(&callback, &pending).await;
        assert_eq!(location(&back), "/");
        Self { url: server.url.clone(), cookie: cookie(&back) }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        anonymous(method, &format!("{}{path}", self.url))
            .header("cookie", &self.cookie)
            .header("origin", &self.url)
    }

    pub fn api(&self, method: Method, path: &str) -> RequestBuilder {
        self.request(method, &format!("/api/v1/{path}"))
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.api(Method::GET, path).send().await.unwrap().status().as_u16()
    }

    pub async fn get(&self, path: &str) -> Value {
        succeed(self.api(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        succeed(self.api(Method::POST, path).json(&body)).await
    }

    /// One field of each item of a list.
    pub async fn list(&self, path: &str, field: &str) -> Vec<Value> {
        self.get(path).await["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[field].clone())
            .collect()
    }

    /// Starts a batch on issue 1, and gives its id and that of its run.
    pub async fn burn(&self, repo: &str) -> [String; 2] {
        let started = self
            .post("actions/batch", json!({ "repoId": repo, "all": true, "agent": "script" }))
            .await;
        [&started["batch"], &started["runs"][0]].map(|it| it["id"].as_str().unwrap().to_owned())
    }
}

pub async fn succeed(request: RequestBuilder) -> Value {
    let response = request.send().await.unwrap();
    let (status, body) = (response.status(), response.text().await.unwrap());
    assert_eq!(status, 200, "{body}");
    serde_json::from_str(&body).unwrap()
}

pub async fn get(url: &str, cookie: &str) -> Response {
    anonymous(Method::GET, url).header("cookie", cookie).send().await.unwrap()
}

pub fn location(response: &Response) -> String {
    response.headers()["location"].to_str().unwrap().to_owned()
}

pub fn cookie(response: &Response) -> String {
    response.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}

pub async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds().await {
        assert!(Instant::now() < deadline, "it never came to be that {what}");
    }
}
