//! The REST API of a real `forq serve`, over plain HTTP and through the client.

use forq_client::Client;
use forq_shared::limits::MAX_IMPORT_BYTES;
use forq_shared::{
    ActionTarget, AddRepoRequest, ImplementActionRequest, ListIssuesQuery, ListRunsQuery, NewIssue,
    Outcome, RepoId, Run, RunChangesQuery, RunEvent, RunStatus,
};
use forq_testkit::{Project, Server};
use futures::TryStreamExt;
use reqwest::{Method, RequestBuilder, Response};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};

use crate::cli::{is_implementing, with_agents};

/// A request with no credential, which follows no redirect.
pub fn anonymous(method: Method, url: &str) -> RequestBuilder {
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let http = reqwest::Client::builder().no_proxy().tls_certs_only([]);
    http.redirect(reqwest::redirect::Policy::none()).build().unwrap().request(method, url)
}

fn as_owner(server: &Server, method: Method, path: &str) -> RequestBuilder {
    anonymous(method, &format!("{}{path}", server.url)).bearer_auth(&server.token)
}

/// The status and the error's code, once the envelope has been checked.
pub async fn refusal(response: Response) -> (u16, String) {
    let status = response.status().as_u16();
    let body: Value = response.json().await.unwrap();
    assert!(!body["error"]["message"].as_str().unwrap().is_empty());
    (status, body["error"]["code"].as_str().unwrap().to_owned())
}

/// A client, and a repository with one issue.
pub async fn stocked(server: &Server, project: &Project) -> (Client, RepoId) {
    let client = Client::new(&server.url, Some(&server.token)).unwrap();
    let repo = client.add_repo(&AddRepoRequest { path: project.path_str().into() }).await.unwrap();
    let issue = NewIssue { title: "add subtracts".into(), ..NewIssue::default() };
    client.create_issue(&repo.id, &issue).await.unwrap();
    (client, repo.id)
}

pub async fn implement(client: &Client, repo: &RepoId, agent: &str) -> Run {
    let (target, agent) = (ActionTarget::issue(1), Some(agent.into()));
    let request = ImplementActionRequest {
        repo_id: repo.clone(),
        target,
        strategy: None,
        agent,
        reproduce_only: false,
    };
    client.implement(&request).await.unwrap()
}

#[tokio::test]
async fn an_issue_becomes_a_proven_branch() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    let (client, repo) = stocked(&server, &project).await;
    assert_eq!(client.health().await.unwrap().status, "ok");
    assert!(client.session().await.unwrap().authenticated);
    assert_eq!(client.get_repo(&repo).await.unwrap().repo.open_issues, 1);
    let config = client.get_config(&repo).await.unwrap().config;
    assert_eq!(config.test.command.unwrap(), "python3 -m unittest");

    let id = implement(&client, &repo, "honest").await.id;
    let events: Vec<_> = client.events(&id, 0).try_collect().await.unwrap();

    assert!(events.last().unwrap().ends_run());
    let result = client.get_run(&id).await.unwrap().result.unwrap();
    assert_eq!(result.outcome, Some(Outcome::Proven));
    assert_eq!(project.forq_branches(), [result.branch.unwrap()]);
    assert_eq!(client.get_receipt(&id).await.ok(), result.receipt);
    let queue = client.list_issues(&repo, &ListIssuesQuery::default()).await.unwrap().items;
    assert_eq!(queue[0].latest_run.as_ref().unwrap().id, id);
    for (status, count) in [(RunStatus::PrOpened, 1), (RunStatus::Failed, 0)] {
        let query = ListRunsQuery { status: Some(status), ..ListRunsQuery::default() };
        assert_eq!(client.list_runs(&query).await.unwrap().items.len(), count);
    }
}

#[tokio::test]
async fn a_stream_resumes_where_it_is_told_to() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    let (client, repo) = stocked(&server, &project).await;
    let id = implement(&client, &repo, "honest").await.id;
    let events: Vec<_> = client.events(&id, 0).try_collect().await.unwrap();
    let last = events.last().unwrap();
    let after =
        |seq| as_owner(&server, Method::GET, &format!("/api/v1/runs/{id}/events?after={seq}"));

    for request in [after(last.seq - 1), after(1).header("last-event-id", last.seq - 1)] {
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        let body = response.text().await.unwrap();
        let data = body.strip_prefix("event: run-event\ndata: ").unwrap();
        let data = data.strip_suffix(&format!("\nid: {}\n\n", last.seq)).unwrap();
        assert_eq!(&serde_json::from_str::<RunEvent>(data).unwrap(), last);
    }
    for seq in [last.seq, last.seq + 1, u64::MAX] {
        assert_eq!(after(seq).send().await.unwrap().status(), 204);
    }
    let garbled = after(0).header("last-event-id", "soon").send().await.unwrap();
    assert_eq!(refusal(garbled).await.0, 400);
}

#[tokio::test]
async fn a_live_run_is_started_once_and_can_be_aborted() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    let (client, repo) = stocked(&server, &project).await;
    let id = implement(&client, &repo, "endless").await.id;
    let mut events = client.events(&id, 0);
    while !is_implementing(&events.try_next().await.unwrap().unwrap()) {}

    assert_eq!(implement(&client, &repo, "endless").await.id, id);
    assert_eq!(client.abort_run(&id).await.unwrap().status, RunStatus::Aborted);

    assert!(events.try_collect::<Vec<_>>().await.unwrap().last().unwrap().ends_run());
    assert!(client.get_receipt(&id).await.unwrap_err().to_string().contains("no receipt"));
}

#[tokio::test]
async fn a_subscription_outlasts_a_restart() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    let address = server.url.replace("http://", "");
    let (client, repo) = stocked(&server, &project).await;
    let id = implement(&client, &repo, "endless").await.id;
    let (mut events, mut seen) = (client.events(&id, 0), Vec::new());
    while !seen.last().is_some_and(is_implementing) {
        seen.push(events.try_next().await.unwrap().unwrap());
    }

    assert!(server.signal("TERM").success());
    let server = Server::start(forq.command(&["serve", "--listen", &address]));
    let client = Client::new(&server.url, Some(&server.token)).unwrap();
    client.abort_run(&id).await.unwrap();

    seen.extend(events.try_collect::<Vec<_>>().await.unwrap());
    assert_eq!(seen, client.events(&id, 0).try_collect::<Vec<_>>().await.unwrap());
}

#[tokio::test]
async fn every_refusal_has_the_envelope() {
    let forq = with_agents();
    let server = forq.serve();
    let get = |path| as_owner(&server, Method::GET, path);
    let post = |path| as_owner(&server, Method::POST, path);
    let as_json =
        |path, body: String| post(path).header("content-type", "application/json").body(body);

    for (request, status, code) in [
        (get("/api"), 404, "not_found"),
        (get("/api/v1"), 404, "not_found"),
        (post("/api/v2/repos"), 404, "not_found"),
        (get("/api/v1/repos/nope/golden/x"), 404, "not_found"),
        (get("/api/v1/repos/nope"), 404, "not_found"),
        (get("/api/v1/runs/nope/events"), 404, "not_found"),
        (get("/api/v1/runs/nope/tree/1"), 404, "not_found"),
        (get("/api/v1/runs/nope/log"), 404, "not_found"),
        (get("/api/v1/runs/nope/log/download"), 404, "not_found"),
        (get("/api/v1/runs/nope/log?source=me"), 400, "bad_request"),
        (get("/api/v1/runs/nope/log?from=-1"), 400, "bad_request"),
        (get("/api/v1/runs/changes?batchId=nope"), 404, "not_found"),
        (post("/api/v1/batches/nope/resume"), 404, "not_found"),
        (get("/api/v1/runs/changes?after=soon"), 400, "bad_request"),
        (get("/api/v1/runs/%ff"), 400, "bad_request"),
        (get("/api/v1/runs?status=sleeping"), 400, "bad_request"),
        (get("/api/v1/repos/x/issues/one"), 400, "bad_request"),
        (post("/api/v1/health"), 405, "method_not_allowed"),
        (post("/api/v1/repos").body("{}"), 400, "bad_request"),
        (as_json("/api/v1/repos", "{".into()), 400, "bad_request"),
        (post("/api/v1/repos").json(&json!({"paht": "/"})), 400, "bad_request"),
        (post("/api/v1/repos").json(&json!({"path": "."})), 400, "bad_request"),
        (
            as_json("/api/v1/repos/x/issues/import", " ".repeat(MAX_IMPORT_BYTES + 1)),
            413,
            "payload_too_large",
        ),
    ] {
        let response = request.send().await.unwrap();
        let url = response.url().clone();
        assert_eq!(response.headers().contains_key("allow"), status == 405, "{url}");
        assert_eq!(refusal(response).await, (status, code.to_owned()), "{url}");
    }
}

/// Reads up to the end of the next frame or frames.
async fn next_frames(stream: &mut Response) -> String {
    let mut text = String::new();
    while !text.ends_with("\n\n") {
        text += std::str::from_utf8(&stream.chunk().await.unwrap().unwrap()).unwrap();
    }
    text
}

#[tokio::test]
async fn changes_resume_from_a_first_connection_that_brought_none() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    let (client, repo) = stocked(&server, &project).await;
    let old = implement(&client, &repo, "endless").await.id;
    client.abort_run(&old).await.unwrap();
    let changes = |query| as_owner(&server, Method::GET, &format!("/api/v1/runs/changes{query}"));
    let start = next_frames(&mut changes("").send().await.unwrap()).await;
    let cursor = start.strip_prefix("id: ").unwrap().trim();

    let new = implement(&client, &repo, "endless").await.id;

    let mut resumed = changes("?after=0").header("last-event-id", cursor).send().await.unwrap();
    let mut frames = String::new();
    while !frames.contains(new.as_str()) {
        frames += &next_frames(&mut resumed).await;
    }
    assert!(frames.starts_with(&format!("{start}event: run-change\nid: ")), "{frames}");
    let all = client.run_changes(RunChangesQuery { after: Some(0), ..Default::default() });
    let mut of_old = all.try_filter(|change| std::future::ready(change.run.id == old));
    assert_eq!(of_old.try_next().await.unwrap().unwrap().run.status, RunStatus::Aborted);
}

#[tokio::test]
async fn a_thousand_streams_outgrow_the_usual_limit_on_open_files() {
    let (forq, project) = (with_agents(), Project::calculator());
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: Some(4096), maximum }).unwrap();
    let serve = forq.command(&[]);
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -Sn 256; exec \"$0\" serve --listen 0"]).arg(serve.get_program());
    limited.env_clear().envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let server = Server::start(limited);
    let (client, repo) = stocked(&server, &project).await;
    let id = implement(&client, &repo, "endless").await.id;
    let mut viewers = Vec::new();
    for _ in 0..1000 {
        let mut events = client.events(&id, 0);
        events.try_next().await.unwrap();
        viewers.push(events);
    }

    client.abort_run(&id).await.unwrap();

    // Each is read to its end while the later ones stall.
    for events in viewers {
        assert!(events.try_collect::<Vec<_>>().await.unwrap().last().unwrap().ends_run());
    }
}

#[tokio::test]
async fn a_body_of_optional_fields_may_be_absent() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    let (client, repo) = stocked(&server, &project).await;
    let id = implement(&client, &repo, "endless").await.id;
    client.abort_run(&id).await.unwrap();
    let retry = || as_owner(&server, Method::POST, &format!("/api/v1/runs/{id}/retry"));

    assert_eq!(refusal(retry().body("guidance=x").send().await.unwrap()).await.0, 400);
    let retried: Run = retry().send().await.unwrap().json().await.unwrap();

    assert_eq!(retried.parent_run_id, Some(id));
}
