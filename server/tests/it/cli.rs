//! The commands, as a person or a script uses them.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use forq_shared::{EventBody, RunEvent, RunStatus};
use forq_testkit::{Finished, Install, Project, Server};

use crate::scenario::{FIX, REPRODUCE, forq as install};

/// With the agents `honest`, which fixes the calculator, and `endless`.
pub fn with_agents() -> Install {
    install().agent("honest", REPRODUCE, FIX).agent("endless", "echo thinking; sleep 600", "")
}

pub fn is_implementing(event: &RunEvent) -> bool {
    matches!(event.body, EventBody::Status { status: RunStatus::Implementing, .. })
}

fn fix(forq: &Install, project: &Project, agent: &str, more: &[&str]) -> Finished {
    forq.run(
        &[&["fix", "--repo", project.path_str(), "--agent", agent, "add subtracts"], more].concat(),
    )
}

/// The arguments of the `forq` command that a summary suggests beside `label`.
pub fn suggested<'a>(summary: &'a Finished, label: &str) -> Vec<&'a str> {
    let line = summary.stdout.lines().find(|line| line.trim_start().starts_with(label)).unwrap();
    line.split_once(" forq ").unwrap().1.split(' ').collect()
}

fn queue_one_issue(forq: &Install, project: &Project) {
    forq.run(&["repos", "add", project.path_str()]).exits(0);
    forq.run(&["issues", "new", "calc", "add subtracts"]).exits(0).says("#1");
}

/// Sends Ctrl-C once the progress has these words.
pub fn interrupted(mut command: Command, words: &str) -> Finished {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains(words)));
    Command::new("sh").args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn fix_shows_its_proof_and_how_to_replay_it() {
    let (forq, project) = (with_agents(), Project::calculator());

    let fixed = fix(&forq, &project, "honest", &[]).exits(0);

    assert!(fixed.stdout.starts_with("✓ Proven") && !fixed.stderr.contains("Traceback"));
    let review = format!("git -C {} show {}", project.path_str(), project.forq_branches()[0]);
    let fixed = fixed.says("reproduction fails").says("reproduction passes").says(&review);
    let verify = [suggested(&fixed, "Verify"), vec!["--verbose"]].concat();
    forq.run(&verify).exits(0).says("✓ Verified");
}

#[test]
fn verify_reads_a_run_or_a_receipt() {
    let (forq, project) = (with_agents(), Project::calculator());
    let run = fix(&forq, &project, "honest", &["--json", "--verbose"]).exits(0).says("Traceback");
    let mut receipt = forq.run(&["runs", "receipt", run.json()["id"].as_str().unwrap()]).json();
    let elsewhere = install();
    let verify = |text: String| {
        elsewhere.run_with_stdin(&["verify", "-", "--repo", project.path_str(), "--json"], text)
    };

    assert_eq!(verify(run.stdout).exits(0).json()["verified"], true);
    receipt["patch"] = receipt["reproduction"]["patch"].clone();
    assert_eq!(verify(receipt.to_string()).exits(1).json()["verified"], false);
    verify("{}".into()).exits(1).says("not a receipt");
    forq.run(&["verify", "nope"]).exits(1).says("neither a file nor a run");
}

#[test]
fn a_question_is_shown_as_text() {
    let ask = r"printf 'Which \033[2Jadd?' | tee .forq/question.md";
    let (forq, project) = (install().agent("asker", ask, ""), Project::calculator());

    let asked = fix(&forq, &project, "asker", &[]).exits(1).says("Which ␛[2Jadd?");

    assert!(!asked.stdout.contains('\x1b') && !asked.stderr.contains('\x1b'));
}

#[test]
fn edits_to_tests_are_shown_first_and_can_be_approved() {
    let edit_too = format!("{FIX}sed -i 's/-1)/3)/' test_old.py");
    let (forq, project) = (install().agent("editor", REPRODUCE, &edit_too), Project::calculator());
    let old = "import unittest, calc\nclass Old(unittest.TestCase):\n    def test_old(self):\n        \
               self.assertEqual(calc.add(1, 2), -1)\n";
    project.commit(&[("test_old.py", old)]);

    let waiting = fix(&forq, &project, "editor", &[]).exits(1).says("Needs your approval");

    assert!(waiting.stdout.find("test_old.py").unwrap() < waiting.stdout.find("Reason").unwrap());
    forq.run(&suggested(&waiting, "Approve")).exits(0).says("✓ Proven");
    assert_eq!(project.forq_branches().len(), 1);
}

#[test]
fn an_attempt_with_no_proof_can_be_retried_or_published_as_a_draft() {
    let wrong = "sed -i 's/a - b/a * b/' calc.py";
    let (forq, project) = (with_agents().agent("wrong", REPRODUCE, wrong), Project::calculator());
    let unproven = fix(&forq, &project, "wrong", &[]).exits(1).says("Attempt 2 is failing");

    let draft = forq.run(&suggested(&unproven, "Draft")).exits(0).says("draft, with no proof");

    assert!(!draft.stdout.contains("Proven") && !draft.stdout.contains("erif"), "{draft:?}");
    assert!(forq.run(&["runs"]).stdout.lines().nth(1).unwrap().contains(" draft "));
    let retry = [&suggested(&unproven, "Retry")[..4], &["Add", "--agent", "honest"]].concat();
    forq.run(&retry).exits(1).says("has taken over");
    let runs = forq.run(&["runs", "list", "--json"]).json();
    let draft = runs["items"][0]["id"].as_str().unwrap();
    forq.run(&["runs", "retry", draft, "--guidance", "Add", "--agent", "honest"])
        .exits(0)
        .says("✓ Proven");
}

#[test]
fn fix_says_that_it_does_not_use_uncommitted_changes() {
    let (forq, project) = (with_agents(), Project::calculator());
    let index = || std::fs::read(project.path().join(".git/index")).unwrap();
    let source = std::fs::File::open(project.path().join("calc.py")).unwrap();
    source.set_modified(std::time::UNIX_EPOCH).unwrap();
    project.write("untracked", "");
    let before = index();

    assert!(!fix(&forq, &project, "honest", &[]).exits(0).stderr.contains("uncommitted"));
    assert_eq!(index(), before);

    project.write("calc.py", "half-written");
    fix(&forq, &project, "honest", &[]).exits(0).says("uncommitted changes");
}

#[test]
fn ctrl_c_aborts_a_run_that_has_no_server() {
    let (forq, project) = (with_agents(), Project::calculator());
    queue_one_issue(&forq, &project);
    let fix = ["fix", "--repo", project.path_str(), "--agent", "endless", "--json", "text"];

    assert_eq!(interrupted(forq.command(&fix), "thinking").exits(1).json()["status"], "aborted");
    interrupted(forq.command(&["implement", "calc", "1", "--agent", "endless"]), "thinking")
        .exits(1);

    let aborted = forq.run(&["runs", "list", "--status", "aborted", "--json"]).json();
    assert_eq!(aborted["items"].as_array().unwrap().len(), 2);
}

#[test]
fn the_queue_works_with_no_server() {
    let (forq, project) = (with_agents(), Project::calculator());
    queue_one_issue(&forq, &project);
    let implement = ["implement", project.path_str(), "1", "--agent", "honest", "--json"];
    forq.run(&[&implement[..], &["--detach"]].concat()).exits(2).says("forq serve");

    let run = forq.run(&implement).exits(0).json();

    forq.run(&["issues"]).exits(0).says("proven");
    forq.run(&["runs"]).exits(0).says("calc#1");
    forq.run(&["repos", "view", "calc"]).exits(0).says("python3 -m unittest");
    let diff = forq.run(&["runs", "diff", run["id"].as_str().unwrap()]).exits(0);
    assert_eq!(diff.stdout, run["result"]["diff"]);
}

#[test]
fn commands_find_the_running_server() {
    let (forq, project) = (with_agents(), Project::calculator());
    let server = forq.serve();
    queue_one_issue(&forq, &project);

    let started = forq.run(&["implement", "calc", "1", "--agent", "honest", "--detach"]).exits(0);

    forq.run(&["runs", "watch", started.stdout.trim()]).exits(0).says("✓ Proven");
    assert!(server.signal("INT").success());
    assert!(!forq.data_dir().join("server.url").exists());
}

#[test]
fn a_repository_is_named_by_id_name_or_path() {
    let (forq, one, other) = (install(), Project::calculator(), Project::calculator());
    let added = forq.run(&["repos", "add", one.path_str(), "--json"]).exits(0).json();
    one.write("src/file", "");

    for name in [added["id"].as_str().unwrap(), "Calc", &format!("{}/src/", one.path_str())] {
        assert_eq!(forq.run(&["repos", "view", name, "--json"]).json()["id"], added["id"]);
    }
    forq.run(&["repos", "view", other.path_str()]).exits(1).says("forq repos add");
}

#[test]
fn a_title_cannot_command_the_terminal() {
    let (forq, project) = (install(), Project::calculator());
    forq.run(&["repos", "add", project.path_str()]).exits(0);
    let text = "a\x1b]0;b\x07\u{9b}2Jc";
    forq.run(&["issues", "new", "calc", text, "--body", text, "--label", text]).exits(0);

    for args in [&["issues"][..], &["issues", "view", "calc", "1"], &["issues", "--json"]] {
        let shown = forq.run(args).exits(0).says("2Jc").stdout;
        assert!(!shown.contains(|c: char| c.is_control() && c != '\n'), "{shown:?}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let forq = install();
    for args in [&["fix", "--json"][..], &["fix", "--json", " "], &["runs", "lsit", "--json"]] {
        assert_eq!(forq.run(args).exits(2).json()["error"]["code"], "bad_request");
    }
    forq.run(&["fix", "--help"]).exits(0).says("Examples:");
    assert!(!forq.data_dir().exists());
}

#[test]
fn a_closed_pipe_is_no_failure_but_a_full_disk_is() {
    let forq = install();
    let into =
        |stdout: Stdio| Finished::from(forq.command(&["repos"]).stdout(stdout).output().unwrap());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);

    assert_eq!(into(writer.into()).exits(0).stderr, "");
    into(std::fs::File::create("/dev/full").unwrap().into()).exits(1).says("Cannot write");
}

#[test]
fn a_port_in_use_leaves_nothing_behind() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let forq = install().env("FORQ_LISTEN", taken.local_addr().unwrap().to_string());

    for command in ["serve", "demo"] {
        forq.run(&[command]).exits(1).says("in use").says("--listen");
    }
    assert!(!forq.data_dir().exists());
}

#[test]
fn without_a_sandbox_serve_refuses_and_doctor_says_why() {
    let forq = install().env("FORQ_BWRAP", "/nonexistent/bwrap");

    forq.run(&["serve", "--listen", "0"]).exits(1).says("bubblewrap");

    let checks = forq.run(&["doctor", "--json"]).exits(1).json();
    let mut failed = checks["items"].as_array().unwrap().iter().filter(|it| it["ok"] == false);
    assert!(failed.any(|check| check["detail"].as_str().unwrap().contains("bubblewrap")));
}

#[test]
fn the_demo_starts_fresh_and_keeps_to_its_own_folder() {
    let forq = install();
    let args = ["demo", "--listen", "0", "--pace", "0"];
    let in_demo = install().env("FORQ_DATA_DIR", forq.data_dir().join("demo").to_str().unwrap());
    let demo = Server::start(forq.command(&args));
    let repo = in_demo.run(&["repos", "--json"]).json()["items"][0].clone();
    let id = repo["id"].as_str().unwrap();
    assert!(demo.sign_in_link.ends_with(&format!("{id}%2Ftriage")));
    in_demo.run(&["issues", "new", id, "Mine"]).exits(0);

    forq.run(&args).exits(1).says("already running").says(&demo.url);
    in_demo.run(&["issues"]).says("Mine");
    assert!(demo.signal("TERM").success());

    let _demo = Server::start(forq.command(&args));
    assert_eq!(
        in_demo.run(&["repos", "--json"]).json()["items"][0]["openIssues"],
        repo["openIssues"]
    );
    assert_eq!(std::fs::read_dir(forq.data_dir()).unwrap().count(), 1);
}

#[test]
fn the_demo_leaves_a_folder_that_is_not_its_own() {
    let forq = install();
    let mine = forq.data_dir().join("demo/slides");
    std::fs::create_dir_all(&mine).unwrap();

    forq.run(&["demo", "--listen", "0"]).exits(1).says("did not make");

    assert!(mine.exists());
}
