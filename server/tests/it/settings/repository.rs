//! A repository's settings with their origins, and its totals.

use forq_shared::{AnswerRequest, ResolvedForqConfig};
use forq_testkit::{Install, Project};

use crate::desk::*;
use crate::scenario::*;

fn config_of(install: &Install, project: &Project) -> ResolvedForqConfig {
    install.run(&["repos", "add", project.path_str()]).exits(0);
    serde_json::from_value(install.run(&["repos", "config", "--json"]).exits(0).json()).unwrap()
}

fn explained(config: &ResolvedForqConfig, key: &str) -> String {
    let found = config.values.iter().find(|value| value.key == key).unwrap();
    format!("{}: {}", found.value.as_deref().unwrap_or("none"), found.origin)
}

#[test]
fn each_value_says_where_it_came_from() {
    let file = "golden:\n  install:\n  build: false\n  port: 80\nactions:\n  width: 20\n  maxAttempts: 2\n";
    let project = Project::with(&[("Cargo.toml", ""), ("forq.yml", file)]);
    let install = forq().env("FORQ_MAX_RUN_USD", "1");
    let config = config_of(&install, &project);
    for (key, expected) in [
        ("golden.branch", "main: default"),
        ("golden.install", "cargo fetch: detected from Cargo.toml"),
        ("golden.build", "none: file line 3"),
        ("test.timeout", "10m: default"),
        ("actions.max_attempts", "2: file line 7"),
        ("actions.width", "8: capped by FORQ_MAX_WIDTH; line 6 asks for 20"),
        ("funding.run_usd", "$1.00: capped by FORQ_MAX_RUN_USD; the default is $3.00"),
    ] {
        assert_eq!(explained(&config, key), expected);
    }
    assert_eq!(
        (config.config.actions.width, config.commit),
        (8, project.git(&["rev-parse", "HEAD"]))
    );
    install.run(&["repos", "config"]).exits(0).says("detected from Cargo.toml");
}

#[test]
fn detection_names_the_files_that_it_went_by() {
    let package = r#"{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1"}}"#;
    for (files, expected) in [
        (&[("Makefile", "test:\n\ttrue\n")][..], "make test: detected from Makefile"),
        (
            &[("package.json", package), ("yarn.lock", "")],
            "yarn test: detected from package.json, yarn.lock",
        ),
        (
            &[("requirements.txt", ""), ("test_a.py", "")],
            "python3 -m unittest: detected from requirements.txt, test_a.py",
        ),
    ] {
        assert_eq!(explained(&config_of(&forq(), &Project::with(files)), "test.command"), expected);
    }
}

#[test]
fn what_stops_every_run_is_named_with_its_line() {
    let (install, project) = (forq(), Project::with(&[("README", "")]));
    assert!(config_of(&install, &project).problem.unwrap().message.contains("No test command"));
    project.commit(&[("forq.yml", "test: {command: make}\nactions: {agent: clod}\n")]);
    assert!(config_of(&install, &project).problem.unwrap().message.contains("no agent `clod`"));
    for (file, line) in
        [("test:\n  comand: make\n", 2), ("test:\n  command: make\n junit: a: b\n", 3)]
    {
        project.commit(&[("forq.yml", file)]);
        let refused = install.run(&["repos", "config", "--json"]).exits(1).json();
        assert_eq!(refused["error"]["details"]["line"], line, "{refused}");
    }
}

#[tokio::test]
async fn totals_count_what_waits_until_it_is_answered_and_only_proofs_as_verified() {
    let reproduce = format!(
        "case \"$*\" in *'Use plus'*) ;; *) echo 'Which sign?' >.forq/question.md; exit ;; esac\n{REPRODUCE}"
    );
    let (project, other) = (calculator_with(""), calculator_with(""));
    let desk = Desk::open(scripted(&reproduce, FIX), &project, 1).await;
    let other = desk.add(&other, 1).await;
    let totals = async |repo| {
        let totals = desk.client.get_totals(repo).await.unwrap();
        (totals.needs_human, totals.verified, totals.cost_per_verified_usd)
    };

    let asked = desk.ended(&desk.implement(1).await).await;
    assert_eq!(totals(&desk.repo).await, (1, 0, None));
    let answer = AnswerRequest { text: "Use plus".to_owned() };
    desk.ended(&desk.client.answer_run(&asked.id, &answer).await.unwrap().id).await;
    // The agent used no model of forq's, which is not the same as free.
    assert_eq!(totals(&desk.repo).await, (0, 1, None));
    assert_eq!(totals(&other).await, (0, 0, None));
}
