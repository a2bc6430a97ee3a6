//! Whose key pays. alice and bob write, rita reads, and every call to the stand-in costs ten cents.

use forq_client::Client;
use forq_shared::{
    ActionTarget, BatchStatus, Hold, ImplementActionRequest, IssueNumber, Outcome, Provider,
    RetryRequest, Run, RunStatus, SetModelKeyRequest,
};
use forq_testkit::Install;
use forq_testkit::model::{Reply, Request, StandInModel};
use reqwest::Method;
use serde_json::json;

use crate::access::team::{Browser, stores};
use crate::budgets::{honest, paying};
use crate::desk::calculator_with;
use crate::github::{Link, Team, number, text, until};
use crate::scenario::*;

const BYO: &str = "actions: {}\nfunding: {mode: contributor-byo}";

fn key_of(login: &str) -> String {
    format!("sk-personal-key-of-{login}")
}

/// The agent hangs in its fix stage while the test stalls at `fix`.
fn model() -> StandInModel {
    StandInModel::start(|request: &Request| {
        match (request.turn(), request.prompt().starts_with("Stage: fix")) {
            (0, true) => Reply::shell(format!("stall fix\n{FIX}echo \"# $(date +%N)\" >>calc.py")),
            _ => honest(request),
        }
    })
}

/// The operator's key would work too.
fn install(model: &StandInModel) -> Install {
    paying(model).env("OPENAI_API_KEY", key_of("operator")).personal_keys_at(model)
}

struct Shop {
    team: Team,
    model: StandInModel,
    calls_seen: std::cell::Cell<usize>,
}

impl Shop {
    async fn open(config: &str, settings: &[(&str, &str)]) -> Self {
        let model = model();
        let install =
            settings.iter().fold(install(&model), |it, (name, value)| it.env(name, *value));
        let team = Team::with(install, Link::Both, config).await;
        team.hub.set_permission("acme/calc", "bob", "write");
        Self { team, model, calls_seen: 0.into() }
    }

    async fn browser(&self, login: &str) -> Browser {
        Browser::sign_in(&self.team.desk.server, &self.team.hub, login).await
    }

    async fn keyless(&self, login: &str) -> Client {
        let browser = self.browser(login).await;
        let token = text(&browser.post("tokens", json!({ "name": "test" })).await["token"]);
        Client::new(&browser.url, Some(&token)).unwrap()
    }

    async fn with_key(&self, login: &str) -> Client {
        let client = self.keyless(login).await;
        let (key, model) = (key_of(login), Some("m".to_owned()));
        let request = SetModelKeyRequest { provider: Provider::OpenAi, key, base_url: None, model };
        client.set_personal_key(&request).await.unwrap();
        assert_eq!(self.payers(), [login]);
        client
    }

    /// Of the calls since the last look.
    fn payers(&self) -> Vec<String> {
        let calls = self.model.requests();
        let new = calls.iter().skip(self.calls_seen.replace(calls.len()));
        let mut payers = Vec::from_iter(
            new.map(|call| call.authorization.replace(&format!("Bearer {}", key_of("")), "")),
        );
        payers.dedup();
        payers
    }

    async fn ask(&self, who: &Client, issue: IssueNumber) -> Result<Run, forq_client::Error> {
        let (repo_id, target) = (self.team.desk.repo.clone(), ActionTarget::issue(issue));
        who.implement(&ImplementActionRequest {
            repo_id,
            target,
            strategy: None,
            agent: None,
            reproduce_only: false,
        })
        .await
    }

    async fn fix(&self, who: &Client) -> Run {
        let run = self.ask(who, self.team.issue().await).await.unwrap();
        self.team.desk.ended(&run.id).await
    }

    async fn stalled_run(&self, who: &Client) -> Run {
        self.team.desk.stall_at("fix");
        let run = self.ask(who, self.team.issue().await).await.unwrap();
        until("the agent stalls", async || (self.team.desk.stalled_processes() > 0).then_some(()))
            .await;
        run
    }
}

#[track_caller]
fn refused<T: std::fmt::Debug>(result: Result<T, forq_client::Error>, words: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(words), "{error}");
}

fn held(run: &Run) -> Option<Hold> {
    run.result.as_ref()?.held
}

const NOBODY: [&str; 0] = [];

#[tokio::test]
async fn by_default_the_operator_pays_and_a_readers_key_opens_no_door() {
    let shop = Shop::open("actions: {}", &[]).await;
    let (alice, rita) = (shop.with_key("alice").await, shop.with_key("rita").await);
    refused(shop.ask(&rita, shop.team.issue().await).await, "write access");
    assert_eq!(shop.fix(&alice).await.paid_with().unwrap(), "the operator's key");
    assert_eq!(shop.payers(), ["operator"]);
}

#[tokio::test]
async fn whoever_asks_pays_and_with_no_key_nothing_starts() {
    let shop = Shop::open(BYO, &[]).await;
    let (alice, bob, desk) =
        (shop.with_key("alice").await, shop.keyless("bob").await, &shop.team.desk);
    let issue = shop.team.issue().await;
    for keyless in [&bob, &desk.client] {
        refused(shop.ask(keyless, issue).await, "has no personal key");
        refused(keyless.start_batch(&desk.whole_queue()).await, "has no personal key");
        assert_eq!(keyless.get_personal_key().await.unwrap().stored, None);
    }

    let run = shop.fix(&alice).await;
    assert_eq!(
        (run.status, run.paid_with().unwrap().as_str()),
        (RunStatus::PrOpened, "alice's personal key")
    );
    assert_eq!(shop.payers(), ["alice"]);
    assert!(!stores(&desk.install, &key_of("alice")));
}

#[tokio::test]
async fn a_readers_fix_is_pushed_only_once_a_writer_approves() {
    let shop = Shop::open(BYO, &[("FORQ_HOLD_STRANGERS", "false")]).await;
    let (rita, alice, team) =
        (shop.with_key("rita").await, shop.keyless("alice").await, &shop.team);
    let run = shop.fix(&rita).await;
    assert_eq!((held(&run), shop.payers()), (Some(Hold::Reader), vec!["rita".to_owned()]));
    refused(rita.approve_run(&run.id).await, "write access");
    refused(rita.draft_run(&run.id).await, "write access");
    refused(rita.start_batch(&team.desk.whole_queue()).await, "write access");
    assert_eq!(team.repo.git(&["branch", "--list", "forq/*"]).trim(), "");

    let released = alice.approve_run(&run.id).await.unwrap();
    assert_eq!(team.desk.ended(&released.id).await.status, RunStatus::PrOpened);
    assert_eq!((team.repo.pulls().len(), shop.payers().len()), (1, 0));
    refused(shop.ask(&rita, run.target.number).await, "someone else's run");
}

#[tokio::test]
async fn a_reader_has_few_live_runs_and_steers_only_their_own() {
    let shop = Shop::open(BYO, &[("FORQ_MAX_READER_RUNS", "1")]).await;
    let (rita, alice, desk) =
        (shop.with_key("rita").await, shop.with_key("alice").await, &shop.team.desk);
    desk.client.set_work_paused(true).await.unwrap();
    let issues = [shop.team.issue().await, shop.team.issue().await, shop.team.issue().await];
    let (hers, other) =
        (shop.ask(&rita, issues[0]).await.unwrap(), shop.ask(&alice, issues[1]).await.unwrap());
    refused(shop.ask(&rita, issues[2]).await, "1 live run at a time");
    refused(rita.abort_run(&other.id).await, "write access");
    alice.abort_run(&other.id).await.unwrap();
    refused(rita.retry_run(&other.id, &RetryRequest::default()).await, "write access");
    rita.abort_run(&hers.id).await.unwrap();
    let again = rita.retry_run(&hers.id, &RetryRequest::default()).await.unwrap();
    rita.abort_run(&again.id).await.unwrap();

    // Whoever replies pays, and what a reader has guided still waits for approval.
    refused(
        desk.client.retry_run(&again.id, &RetryRequest::default()).await,
        "has no personal key",
    );
    let retried = alice.retry_run(&again.id, &RetryRequest::default()).await.unwrap();
    desk.client.set_work_paused(false).await.unwrap();
    assert_eq!(held(&desk.ended(&retried.id).await), Some(Hold::Reader));
    assert_eq!(shop.payers(), ["alice"]);
}

#[tokio::test]
async fn a_run_resumes_after_a_crash_on_the_same_persons_key() {
    // The crash may leave a call charged at its estimate of five dollars.
    let shop = Shop::open("actions: {}\nfunding: {mode: contributor-byo, run_usd: 20}", &[]).await;
    let run = shop.stalled_run(&shop.with_key("rita").await).await;
    assert_eq!(shop.payers(), ["rita"]);
    shop.team.desk.stop_stalling_at("fix");
    let shop = Shop { team: shop.team.restart("KILL"), ..shop };
    let run = shop.team.desk.ended(&run.id).await;
    assert_eq!(held(&run), Some(Hold::Reader), "{run:#?}");
    assert_eq!(shop.payers(), ["rita"]);
}

#[tokio::test]
async fn a_queued_run_fails_unpaid_once_its_key_or_its_askers_access_is_gone() {
    let shop = Shop::open(BYO, &[]).await;
    let (alice, bob, desk) =
        (shop.with_key("alice").await, shop.with_key("bob").await, &shop.team.desk);
    desk.client.set_work_paused(true).await.unwrap();
    let hers = shop.ask(&alice, shop.team.issue().await).await.unwrap();
    let his = shop.ask(&bob, shop.team.issue().await).await.unwrap();
    alice.remove_personal_key().await.unwrap();
    shop.team.hub.set_permission("acme/calc", "bob", "read");
    shop.browser("bob").await;
    desk.client.set_work_paused(false).await.unwrap();

    for (run, cause) in [(hers, "alice has no personal key"), (his, "lost that access")] {
        let error = desk.ended(&run.id).await.error.unwrap();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(shop.payers(), NOBODY);
}

#[tokio::test]
async fn a_queued_run_does_not_spend_the_operators_key_once_the_mode_has_changed() {
    let shop = Shop::open("actions: {}", &[]).await;
    let Team { desk, repo, .. } = &shop.team;
    desk.client.set_work_paused(true).await.unwrap();
    let run = desk.implement(shop.team.issue().await).await;
    repo.push("main", &[("forq.yml", &format!("test: {{command: python3 -m unittest}}\n{BYO}"))]);
    desk.client.set_work_paused(false).await.unwrap();
    assert!(desk.ended(&run).await.error.unwrap().contains("changes who pays"));
    assert_eq!(shop.payers(), NOBODY);
}

#[tokio::test]
async fn a_batch_spends_its_starters_key_and_only_they_resume_it() {
    let shop = Shop::open(BYO, &[]).await;
    let (alice, bob, desk) =
        (shop.with_key("alice").await, shop.with_key("bob").await, &shop.team.desk);
    desk.client.set_work_paused(true).await.unwrap();
    let [_, taken] = [shop.team.issue().await, shop.team.issue().await];
    let batch = alice.start_batch(&desk.whole_queue()).await.unwrap().batch.unwrap();
    assert_eq!(batch.paid_by.as_deref(), Some("alice"));
    bob.pause_batch(&batch.id).await.unwrap();
    refused(bob.resume_batch(&batch.id, &Default::default()).await, "alone may resume");

    let his = shop.ask(&bob, taken).await.unwrap();
    desk.client.set_work_paused(false).await.unwrap();
    assert_eq!(desk.ended(&his.id).await.status, RunStatus::PrOpened);
    assert_eq!(shop.payers(), ["bob"]);
    alice.resume_batch(&batch.id, &Default::default()).await.unwrap();
    desk.until_batch(&batch.id, |batch| batch.status == BatchStatus::Completed).await;
    assert_eq!(shop.payers(), ["alice"]);
}

#[tokio::test]
async fn each_key_has_its_own_daily_budget() {
    let shop = Shop::open("actions: {}\nfunding: {mode: contributor-byo, day_usd: 0.4}", &[]).await;
    let (rita, alice) = (shop.with_key("rita").await, shop.with_key("alice").await);
    assert_eq!(shop.fix(&rita).await.outcome(), Some(Outcome::Proven));
    assert_eq!(shop.fix(&rita).await.outcome(), Some(Outcome::OverBudget));
    assert_eq!(shop.fix(&alice).await.outcome(), Some(Outcome::Proven));
}

#[tokio::test]
async fn on_github_the_author_of_a_request_pays_and_a_failed_check_has_none() {
    let shop = Shop::open(BYO, &[]).await;
    let (team, issue) = (&shop.team, shop.team.issue().await);
    shop.with_key("alice").await;
    team.repo.comment("bob", issue, "/forq fix");
    team.status(issue, "bob has no personal key").await;
    team.repo.label("alice", issue, "forq");
    assert_eq!(team.run(1).await.status, RunStatus::PrOpened);
    assert_eq!(shop.payers(), ["alice"]);

    let (pull, branch) = (number(&team.pull()), text(&team.pull()["head"]["ref"]));
    team.repo.check(team.repo.git(&["rev-parse", &branch]).trim(), "lint", "failure", "too long");
    team.status(issue, "a check failed").await;
    team.repo.review("bob", pull, "COMMENTED", "Say more", &[]);
    team.status(issue, "bob has no personal key").await;
    assert_eq!((team.run_count().await, shop.payers().len()), (1, 0));

    shop.with_key("bob").await;
    team.repo.review("bob", pull, "COMMENTED", "Say more, please", &[]);
    assert_eq!(team.run(2).await.status, RunStatus::PrOpened);
    assert_eq!(shop.payers(), ["bob"]);
}

#[tokio::test]
async fn a_reader_adds_a_key_and_asks_for_a_fix_in_the_dashboard() {
    let shop = Shop::open(BYO, &[]).await;
    let (rita, issue) = (shop.browser("rita").await, shop.team.issue().await);
    let page = async |path: &str| {
        rita.request(Method::GET, path).send().await.unwrap().text().await.unwrap()
    };
    let submit = async |name: &str, form: String| {
        let request = rita.request(Method::POST, &format!("/_fn/{name}")).body(form);
        let reply = request
            .header("content-type", "application/x-www-form-urlencoded")
            .send()
            .await
            .unwrap();
        assert!(reply.status().as_u16() < 400, "{:?}", reply.text().await);
    };
    submit(
        "set_personal_key",
        format!("address=openai+{}&key={}&model=m", shop.model.base_url(), key_of("rita")),
    )
    .await;
    let settings = page("/settings").await;
    assert!(settings.contains("Replace your key") && !settings.contains(&key_of("rita")));

    submit("start_fix", format!("repo={}&issue={issue}", shop.team.desk.repo)).await;
    let path = format!("/runs/{}", shop.team.run(1).await.id);
    let report = page(&path).await;
    assert!(report.contains("personal key") && !report.contains("/_fn/approve"), "{report}");
    assert_eq!(shop.payers(), ["rita"]);

    submit("remove_personal_key", String::new()).await;
    assert!(page("/settings").await.contains("Add your key"));
}

#[test]
fn the_command_line_keeps_a_personal_key_which_goes_only_where_the_operator_allows() {
    let (model, operators) = (model(), model());
    let install = paying(&operators).personal_keys_at(&model);
    let project = calculator_with(BYO);
    let fix = || install.run(&["fix", "--json", "--repo", project.path_str(), "add subtracts"]);
    let set = |install: &Install, more: &[&str]| {
        let args = [&["model", "set", "--personal", "--provider", "openai"], more].concat();
        install.run_with_stdin(&args, key_of("owner"))
    };
    fix().exits(1).says("forq model set --personal");
    set(&install, &["--base-url", &operators.base_url()]).exits(1).says("only to openai at");
    set(&install, &[]).exits(0).says("ends in wner");
    Attempt::of(&project, fix()).is_proven();
    assert!(operators.requests().is_empty());

    let install = install.personal_keys_at(&operators);
    install.run(&["model", "--personal"]).exits(0).says("must be saved again");
    install.run(&["model", "remove", "--personal"]).exits(0).says("no personal key");
    let with_password = format!("openai={}", model.base_url().replace("//", "//me:secret@"));
    let install = install.env("FORQ_PERSONAL_PROVIDERS", with_password);
    install.run(&["model", "--personal"]).exits(1).says("no password");
}
