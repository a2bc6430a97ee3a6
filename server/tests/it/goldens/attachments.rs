//! Submodules and Git LFS.

use forq_shared::DropReason;
use forq_testkit::Project;

use crate::desk::*;
use crate::scenario::*;

/// The SHA-256 of [`LARGE`].
pub const LARGE_ID: &str = "9a129038d9a00aed0cf6a7ea059ca50a813449061ab87848cf1a13eafdf33b2c";
pub const LARGE: &str = "weights";
pub const READS_LARGE: &str = "test: {command: grep -qx weights model.bin && python3 -m unittest}";

pub fn large_file() -> [(&'static str, String); 2] {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{LARGE_ID}\nsize 7\n");
    [(".gitattributes", "*.bin filter=lfs -text\n".to_owned()), ("model.bin", pointer)]
}

#[test]
fn tests_see_a_large_file_and_an_edit_to_it_is_refused_by_name() {
    let project = calculator_with(READS_LARGE);
    large_file().iter().for_each(|(path, content)| project.write(path, content));
    project.commit(&[]);
    project.write(
        &format!(
            ".git/lfs/objects/{}/{}/{LARGE_ID}",
            LARGE_ID.get(..2).unwrap(),
            LARGE_ID.get(2..4).unwrap()
        ),
        LARGE,
    );
    let install = scripted(REPRODUCE, FIX);
    assert_eq!(attempt_with(&install, &project).is_proven().result.dropped, []);

    project.commit(&[("README", "A sync keeps it.")]);
    let install = install.agent(
        "script",
        REPRODUCE,
        &format!("{FIX}echo more >>model.bin; echo raw >new.bin"),
    );
    let attempt = attempt_with(&install, &project).is_proven();
    let attempt = attempt
        .dropped("model.bin", DropReason::Unsupported)
        .dropped("new.bin", DropReason::Unsupported);
    assert_eq!(attempt.changed(), ["calc.py", "test_add.py"]);
}

#[test]
fn a_submodule_is_there_at_its_commit_and_stays_out_of_the_patch() {
    let library = Project::with(&[("version", "one")]);
    let project = calculator_with("test: {command: cmp lib/version wanted && python3 -m unittest}");
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "-q",
        "add",
        library.path_str(),
        "lib",
    ]);
    project.commit(&[("wanted", "one")]);
    let install = scripted(REPRODUCE, &format!("{FIX}echo edit >lib/version"));
    assert_eq!(attempt_with(&install, &project).is_proven().changed(), ["calc.py", "test_add.py"]);

    library.commit(&[("version", "two")]);
    project.git(&["-C", "lib", "-c", "protocol.file.allow=always", "pull", "-q"]);
    project.commit(&[("wanted", "two")]);
    install.run(&["golden", "sync"]).exits(0).says("2 passed");
}
