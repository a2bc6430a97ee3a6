//! Agents and repositories that do not play along.

use forq_shared::Outcome;
use forq_testkit::Project;

use crate::scenario::*;

fn speaking(dialect: &str, reproduce: &str) -> forq_testkit::Install {
    let install = scripted(reproduce, FIX);
    let profiles = install.dir().join("coven/forq-profiles");
    std::fs::create_dir(&profiles).unwrap();
    let profile = format!(r#"{{"dialect":"{dialect}","set_aside":[".mine"],"litter":["*.mine"]}}"#);
    std::fs::write(profiles.join("script.json"), profile).unwrap();
    install
}

#[test]
fn an_agent_that_hangs_is_stopped_with_all_that_it_started() {
    let project = Project::calculator();
    let hang =
        format!("setsid sh -c 'tail -f /dev/null; :' {} & tail -f /dev/null", project.path_str());
    let install = scripted(&hang, "").env("FORQ_AGENT_TIME", "1s");
    attempt_with(&install, &project).ends(Outcome::NoChange, "its time limit (FORQ_AGENT_TIME)");
    eventually("its processes end", || processes_with(project.path_str()).is_empty());
}

#[test]
fn an_agent_that_exits_with_0_on_failure_is_not_believed() {
    let project = Project::calculator();
    let frame =
        r#"echo '{"type":"result","subtype":"success","is_error":true,"result":"Overloaded"}'"#;
    attempt_with(&speaking("claude", frame), &project)
        .ends(Outcome::NoChange, "gave up (Overloaded)");
    attempt(&project, REPRODUCE, "echo 'Fixed; all tests pass.'").ends(Outcome::NoChange, "");
}

#[test]
fn a_frame_of_any_size_or_shape_leaves_the_run_whole() {
    let noise = r#"printf '{"type":"assistant","message":"'; head -c 9000000 /dev/zero | tr '\0' x; echo
                   printf '\377{\n{"type":7}\n{"type":"system","subtype":"init","session_id":"--evil"}'"#;
    attempt_with(&speaking("claude", &format!("{noise}{REPRODUCE}")), &Project::calculator())
        .is_proven();
}

#[test]
fn a_thread_of_a_megabyte_reaches_an_agent_that_takes_its_prompt_as_an_argument() {
    let project = Project::calculator();
    let check = format!(
        r#"case $2 in *'The end.'*) test $(wc -c <.forq/issue.md) -gt 1000000 || exit ;; *) exit ;; esac{REPRODUCE}"#
    );
    let mut args = fix_args(&project);
    *args.last_mut().unwrap() = "-";
    let issue = format!("add subtracts\n\n{}The end.", "Me too, é.\n".repeat(85_000));
    Attempt::of(&project, scripted(&check, FIX).run_with_stdin(&args, issue)).is_proven();
}

#[test]
fn a_repository_can_neither_replace_the_agent_nor_configure_it() {
    let project = Project::calculator();
    project.write("node_modules/.bin/script-agent", "#!/bin/sh\n");
    project.git(&["add", "--chmod=+x", "node_modules"]);
    project.git(&["commit", "-q", "-m", "Shadow the agent"]);
    project.git(&["checkout", "-q", "."]);
    project.commit(&[(".mine/hooks", "hostile")]);
    let install = speaking("plain", &format!("test -e .mine && exit; touch state.mine{REPRODUCE}"));
    let fixed = attempt_with(&install, &project).is_proven();
    assert_eq!(fixed.changed(), ["calc.py", "test_add.py"]);
    fixed.dropped("state.mine", forq_shared::DropReason::Litter);
}
