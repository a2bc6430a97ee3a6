//! The scripts, played by the real agent as its manifest launches it.

use std::sync::Mutex;
use std::time::Duration;

use clap::Parser;
use forq_agent::{Agent, AgentArgs};
use forq_demo::{MODEL, ScriptedModel, create_repository};
use forq_runtimes::{LaunchRequest, ModelAccess, Registry, SessionUse};
use forq_shared::ModelApi;
use tempfile::TempDir;

use crate::sh;

const REPRODUCTION: &str = "sh .forq/repro.sh";
const SUITE: &str = "python3 -m unittest";
/// The issues that one attempt fixes, without the second of each pair of twins.
const BUGS: [u32; 15] = [1, 2, 3, 4, 6, 7, 8, 10, 11, 13, 15, 16, 18, 19, 20];

#[derive(Parser)]
struct Forq {
    #[command(flatten)]
    args: AgentArgs,
}

struct Checkout {
    repo: TempDir,
    home: TempDir,
    model: ScriptedModel,
}

impl Checkout {
    async fn new() -> Self {
        let (repo, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        create_repository(repo.path()).unwrap();
        Self { repo, home, model: ScriptedModel::start(Duration::ZERO).await.unwrap() }
    }

    async fn reproduce(&self, issue: u32) {
        self.prompt(SessionUse::New("s"), &format!("Stage: reproduce\n<issue number=\"{issue}\">"))
            .await;
    }

    async fn fix(&self, issue: u32, attempt: u32, continues: Option<u32>) {
        let (session, line) = match continues {
            Some(parent) => (SessionUse::Resume("s"), format!("Continues: attempt {parent}\n")),
            None => (SessionUse::New("s"), String::new()),
        };
        self.prompt(
            session,
            &format!("Stage: fix\nAttempt: {attempt}\n{line}<issue number=\"{issue}\">"),
        )
        .await;
    }

    async fn prompt(&self, session: SessionUse<'_>, prompt: &str) {
        let base_url = self.model.base_url();
        let gateway = base_url.trim_end_matches("/v1");
        let model = Some(ModelAccess { gateway, token: "none", model: MODEL, api: ModelApi::Chat });
        let request = LaunchRequest {
            system_prompt: "- Rules",
            prompt,
            reading: &[],
            home: "",
            model,
            session,
        };
        let mut launch = Registry::load(None).get(&"forq".into()).unwrap().launch(&request);
        launch.env.push(("HOME".to_owned(), self.home.path().display().to_string()));

        launch.args.retain(|arg| arg != "agent");
        let Forq { args } = Forq::parse_from(["forq".to_owned()].iter().chain(&launch.args));
        let var = |name: &str| Some(launch.env.iter().find(|(key, _)| key == name)?.1.clone());
        let log = Mutex::new(Vec::new());
        let agent = Agent::new(&args, self.repo.path(), var).unwrap();
        agent.answer(prompt, &|line| log.lock().unwrap().push(line.to_owned())).await.unwrap();
        let log = log.into_inner().unwrap().join("\n");
        assert!(!log.contains("\n  Error: "), "a tool failed on {prompt}:\n{log}");
    }

    #[track_caller]
    fn passes(&self, command: &str) -> String {
        let (passed, output) = sh(self.repo.path(), command);
        assert!(passed, "{command}: {output}");
        output
    }

    /// The test must run and fail: one that cannot be loaded shows nothing.
    #[track_caller]
    fn fails_one_test(&self, command: &str) -> String {
        let (passed, output) = sh(self.repo.path(), command);
        assert!(
            !passed && output.ends_with("=1)\n") && !output.contains("_FailedTest"),
            "{output}"
        );
        output
    }
}

#[tokio::test]
async fn each_bug_is_red_on_the_base_and_green_after_its_fix() {
    for issue in BUGS {
        let checkout = Checkout::new().await;
        checkout.reproduce(issue).await;
        checkout.passes("git diff --exit-code");
        checkout.fails_one_test(REPRODUCTION);
        checkout.fix(issue, 1, None).await;
        assert!(checkout.passes(SUITE).contains("Ran 23 tests"));
        assert!(checkout.passes("head -n 1 .forq/summary.md").len() > 20);
    }
}

#[tokio::test]
async fn the_bugs_are_independent_and_a_twin_goes_with_its_fix() {
    let checkout = Checkout::new().await;
    for issue in BUGS.into_iter().rev() {
        checkout.reproduce(issue).await;
        checkout.fails_one_test(REPRODUCTION);
        checkout.fix(issue, 1, None).await;
    }
    for twin in [14, 17] {
        checkout.passes("rm .forq/repro.sh");
        checkout.reproduce(twin).await;
        checkout.passes(REPRODUCTION);
    }
    assert!(checkout.passes(SUITE).contains("Ran 37 tests"));
}

#[tokio::test]
async fn the_two_step_bug_yields_only_to_continuing_the_second_attempt() {
    let checkout = Checkout::new().await;
    checkout.reproduce(12).await;
    checkout.fails_one_test(REPRODUCTION);
    let mut diffs = std::collections::BTreeSet::new();
    for attempt in [1, 3, 4] {
        checkout.fix(12, attempt, None).await;
        checkout.fix(12, 5, Some(attempt)).await;
        checkout.fails_one_test(REPRODUCTION);
        diffs.insert(checkout.passes("git diff && git checkout -q ."));
    }
    assert_eq!(diffs.len(), 3);

    checkout.fix(12, 2, None).await;
    checkout.passes(REPRODUCTION);
    assert!(checkout.fails_one_test(SUITE).contains("test_paying_back_clears_a_debt"));
    checkout.fix(12, 5, Some(2)).await;
    checkout.passes(SUITE);
}

#[tokio::test]
async fn the_unreproducible_issue_gets_a_passing_test_and_an_explanation() {
    let checkout = Checkout::new().await;
    checkout.reproduce(5).await;
    checkout.passes("sh .forq/repro.sh && rm .forq/summary.md");
    checkout.prompt(SessionUse::Resume("s"), "Your test passes on the base.").await;
    assert!(checkout.passes("cat .forq/summary.md").starts_with("Cannot reproduce"));
}

#[tokio::test]
async fn a_question_and_an_unknown_issue_are_handed_to_a_person() {
    let checkout = Checkout::new().await;
    for (issue, expected) in [(9, "currency"), (21, "forq demo --live")] {
        checkout.reproduce(issue).await;
        assert!(checkout.passes("cat .forq/question.md").contains(expected));
        assert_eq!(checkout.passes("ls .forq"), "question.md\n");
    }
}

fn answered(stage: &str, answer: &str) -> String {
    format!(
        "Stage: {stage}\n<issue number=\"9\">\n<maintainers-reply>\n{answer}\n</maintainers-reply>"
    )
}

#[tokio::test]
async fn either_answer_to_the_question_leads_to_its_own_fix() {
    for (answer, title) in [
        ("One currency for each group.", "Let each group"),
        ("the first, no exchange rates", "Let each group"),
        ("Each expense should have its own", "Accept expenses"),
        ("Not per group: the second", "Accept expenses"),
    ] {
        let checkout = Checkout::new().await;
        checkout.prompt(SessionUse::New("s"), &answered("reproduce", answer)).await;
        checkout.fails_one_test(REPRODUCTION);
        checkout.prompt(SessionUse::New("s"), &answered("fix", answer)).await;
        assert!(checkout.passes(SUITE).contains("Ran 23 tests"));
        assert!(checkout.passes("cat .forq/summary.md").starts_with(title), "{answer}");
    }
}

#[tokio::test]
async fn an_answer_that_makes_no_choice_is_asked_about_again() {
    for answer in ["Whatever you think", "Per group or per expense"] {
        let checkout = Checkout::new().await;
        checkout.prompt(SessionUse::New("s"), &answered("reproduce", answer)).await;
        assert!(checkout.passes("cat .forq/question.md").contains("could not tell"));
    }
}
