//! Working out a repository's settings.

use forq_testkit::{Install, Project};

use crate::scenario::*;

const TEST: &str = "const { test } = require('node:test');\ntest('it works', () => {});\n";

fn added(install: Install, project: &Project) -> Install {
    install.run(&["repos", "add", project.path_str()]).exits(0);
    install
}

#[test]
fn detection_needs_no_model_and_its_answer_is_a_valid_file() {
    let manifest = r#"{"scripts": {"test": "node --test", "start": "node app.js"}}"#;
    let app = "require('node:http').createServer().listen(process.env.PORT);";
    let project =
        Project::with(&[("package.json", manifest), ("a.test.js", TEST), ("app.js", app)]);
    let install = added(forq(), &project);
    let run = install.run(&["golden", "setup", "--json"]).exits(0).json();
    let yaml = run["result"]["setup"]["yaml"].as_str().unwrap();
    assert!(yaml.contains("npm start") && yaml.contains("3000"), "{yaml}");
    install.run(&["golden"]).says("ready").says("1 passed");

    project.commit(&[("forq.yml", yaml)]);
    assert!(!install.run(&["golden", "sync"]).exits(0).stderr.contains("Building the golden"));
}

#[test]
fn an_agents_answer_counts_only_once_it_works_from_nothing() {
    // The first answer relies on a file that the agent made by hand.
    let answers = r#"
        test "$FORQ_STAGE" = setup || exit 1
        case "$*" in *"did not work"*"Your last"*|*"Your last"*) install='cp suite.txt a.test.js';; *) install=false; cp suite.txt a.test.js;; esac
        printf 'golden: {install: %s}\ntest: {command: node --test a.test.js}\n' "$install" >.forq/forq.yml"#;
    let project = Project::with(&[("suite.txt", TEST)]);
    let install = added(scripted("", answers), &project);
    install.run(&["golden", "setup"]).exits(1).says("An agent could take over");

    let run = install.run(&["golden", "setup", "--agent", "script", "--json"]).exits(0).json();
    assert_eq!(run["result"]["setup"]["settings"]["install"], "cp suite.txt a.test.js");
    install.run(&["golden", "use", run["id"].as_str().unwrap()]).exits(0);
    install.run(&["golden", "sync"]).exits(0).says("1 passed");
    install.run(&["golden", "forget"]).exits(0);
    install.run(&["golden", "sync"]).exits(1);

    project.commit(&[("forq.yml", "test: {command: 'true'}")]);
    install.run(&["golden", "use", run["id"].as_str().unwrap()]).exits(1).says("forq.yml");
}
