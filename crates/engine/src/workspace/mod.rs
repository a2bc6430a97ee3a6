//! Moves code into and out of a fork, as bytes.
//!
//! forq has a git folder of its own in the fork's home, so that nothing an agent does to
//! `/workspace/.git` matters. It is not trusted either: whatever comes out is verified in another fork.

mod attachments;
mod history;

use std::collections::BTreeSet;

use forq_forge::plumbing::{content_request, nul_separated, read_changes, read_contents};
use forq_forge::{Edits, RepoPath};
use forq_sandbox::{Command, Fork, HOME, WORKSPACE};

pub use self::attachments::attach;
pub use self::history::{advance, seed};
use crate::base::Base;
use crate::{Error, Result};

pub const SUMMARY: &str = ".forq/summary.md";
pub const QUESTION: &str = ".forq/question.md";
const MAX_PATCH_BYTES: u64 = 64 << 20;

const IGNORE: &str =
    r#"mkdir -p .forq .git/info "$OWN/info" && tee "$OWN/info/exclude" >.git/info/exclude"#;

const SEED_EMPTY: &str = r#"
    set -e
    git init -q --bare --template= "$OWN"
    git --git-dir="$OWN" read-tree --empty
    git init -q --template= --initial-branch=main
"#;

const SET_ASIDE: &str = r#"
    set -e
    rm -rf "$OWN/aside" && mkdir "$OWN/aside"
    for name; do if [ -e "$name" ] || [ -L "$name" ]; then mv -- "$name" "$OWN/aside/"; fi; done
"#;

const PUT_BACK: &str = r#"
    for name; do
        kept=$OWN/aside/$name
        if [ -e "$kept" ] || [ -L "$kept" ]; then rm -rf -- "$name" && mv -- "$kept" "$name"; fi
    done
    true
"#;

const STAGE_CHANGES: &str = r#"
    set -e
    cp -p "$OWN/index" "$OWN/changes"
    export GIT_INDEX_FILE="$OWN/changes"
    git add -u
    git update-index --add --replace -z --stdin
"#;

fn own_git_dir() -> String {
    format!("{HOME}/.forq-git")
}

fn script(script: &str) -> Command {
    let own = own_git_dir();
    let env =
        [("OWN", own.as_str()), ("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")];
    Command::shell(script).envs(env).max_output_bytes(MAX_PATCH_BYTES)
}

fn with_own_git(text: &str) -> Command {
    script(text).envs([("GIT_DIR", own_git_dir().as_str()), ("GIT_WORK_TREE", WORKSPACE)])
}

async fn run(fork: &mut dyn Fork, command: Command) -> Result<Vec<u8>> {
    match fork.capture(command).await? {
        (exit, output) if exit.succeeded() => Ok(output.stdout),
        (exit, output) => Err(Error::Workspace {
            ending: exit.to_string(),
            complaint: forq_shared::tail(&output.errors(), 2000).to_owned(),
        }),
    }
}

pub async fn seed_empty(fork: &mut dyn Fork) -> Result<()> {
    run(fork, script(SEED_EMPTY)).await.map(drop)
}

/// Moves these files and folders from the top of the workspace, until [`put_back`].
pub async fn set_aside(fork: &mut dyn Fork, names: &[String]) -> Result<()> {
    for_each(fork, SET_ASIDE, names).await
}

pub async fn put_back(fork: &mut dyn Fork, names: &[String]) -> Result<()> {
    for_each(fork, PUT_BACK, names).await
}

async fn for_each(fork: &mut dyn Fork, text: &str, names: &[String]) -> Result<()> {
    if names.is_empty() { Ok(()) } else { run(fork, script(text).args(names)).await.map(drop) }
}

/// Call it between the install and the build, and hand the result to [`finish_golden`].
pub async fn installed(fork: &mut dyn Fork) -> Result<BTreeSet<Vec<u8>>> {
    let built = run(fork, script(r#"cat "$OWN/built" 2>/dev/null; true"#)).await?;
    Ok(&untracked(fork).await? - &nul_separated(&built).map(<[u8]>::to_vec).collect())
}

async fn untracked(fork: &mut dyn Fork) -> Result<BTreeSet<Vec<u8>>> {
    let listed = run(fork, with_own_git("exec git ls-files -z -o --directory")).await?;
    Ok(nul_separated(&listed).map(<[u8]>::to_vec).collect())
}

/// Few builds remove the output of a source file that is gone, and tests could go on using it.
pub async fn remove_build_output(fork: &mut dyn Fork) -> Result<()> {
    run(fork, script(r#"exec xargs -0 -r rm -rf -- <"$OWN/built""#)).await.map(drop)
}

/// Notes what the build has made, and keeps all that is untracked, and `.forq`, out of every patch.
pub async fn finish_golden(fork: &mut dyn Fork, before_build: &BTreeSet<Vec<u8>>) -> Result<()> {
    // cargo knows what is stale, and would take long to build its dependencies again.
    let built = untracked(fork)
        .await?
        .into_iter()
        .filter(|path| !before_build.contains(path) && path != b"target/");
    fork.write(
        &format!("{}/built", own_git_dir()),
        built.flat_map(|path| path.into_iter().chain([0])).collect(),
    )
    .await?;

    let untracked =
        run(fork, with_own_git("exec git ls-files -z -o --exclude-standard --directory")).await?;
    let mut patterns = b"/.forq/\n".to_vec();
    for path in nul_separated(&untracked).filter(|path| !path.contains(&b'\n')) {
        patterns.push(b'/');
        for &byte in path {
            patterns.extend(b"\\*?[ ".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
        }
        patterns.push(b'\n');
    }
    run(fork, script(IGNORE).stdin_bytes(patterns)).await.map(drop)
}

/// Writes or deletes files, whatever git makes of them.
pub async fn place(fork: &mut dyn Fork, edits: &Edits) -> Result<()> {
    const PLACE: &str = r#"
        set -e
        if [ -e "./$1" ] || [ -L "./$1" ]; then rm -rf "./$1"; fi
        case $1 in */*) [ -d "./${1%/*}" ] || mkdir -p "./${1%/*}" ;; esac
        case $2 in
            120000) ln -s -- "$(cat)" "./$1" ;;
            100755) cat >"./$1" && chmod +x "./$1" ;;
            100644) exec cat >"./$1" ;;
        esac
    "#;
    for (path, file) in edits {
        let (mode, content) =
            file.as_ref().map(|it| (it.mode.octal(), it.content.clone())).unwrap_or_default();
        run(fork, script(PLACE).args([&path.text(), mode]).stdin_bytes(content)).await?;
    }
    Ok(())
}

/// So that an attempt does not pass its parent's notes off as its own.
pub async fn forget_notes(fork: &mut dyn Fork) -> Result<()> {
    run(fork, Command::new(["rm", "-rf", SUMMARY, QUESTION])).await.map(drop)
}

/// Moves a fork from one commit to another, writing only the files that differ.
pub async fn check_out(fork: &mut dyn Fork, base: &Base, from: &str, commit: &str) -> Result<()> {
    let pack = base.mirror.pack(commit, &base.commit).await?;
    let command =
        with_own_git(r#"git unpack-objects -q && exec git read-tree --reset -u "$1" "$2""#);
    run(fork, command.args([from, commit]).stdin_bytes(pack)).await.map(drop)
}

/// Files that are neither tracked nor ignored. A nested repository ends in `/`.
pub async fn new_files(fork: &mut dyn Fork) -> Result<Vec<RepoPath>> {
    let listed = run(fork, with_own_git("exec git ls-files -z -o --exclude-standard")).await?;
    Ok(nul_separated(&listed).map(RepoPath::from).collect())
}

/// Files that differ from the commit that is checked out, or are new.
pub async fn touched_files(fork: &mut dyn Fork) -> Result<BTreeSet<String>> {
    let listed = run(fork, with_own_git("exec git ls-files -z -m -o --exclude-standard")).await?;
    Ok(nul_separated(&listed).map(|path| String::from_utf8_lossy(path).into_owned()).collect())
}

/// What has changed since `commit`: every tracked file, and these new ones.
pub async fn edits(fork: &mut dyn Fork, commit: &str, new_files: &[RepoPath]) -> Result<Edits> {
    let list = staged(new_files, r#"exec git diff-index --cached --raw -z --no-renames "$1""#);
    let changes = read_changes(&run(fork, list.args([commit])).await?)?;
    let request = content_request(&changes);
    let batch = if request.is_empty() {
        request
    } else {
        run(fork, with_own_git("exec git cat-file --batch").stdin_bytes(request)).await?
    };
    Ok(read_contents(changes, &batch)?)
}

/// The same as text, against what was checked out. It is only for showing.
pub async fn diff(fork: &mut dyn Fork, new_files: &[RepoPath]) -> Result<String> {
    let show = r#"exec git diff --cached --no-ext-diff --no-textconv "$(GIT_INDEX_FILE="$OWN/index" git write-tree)""#;
    Ok(String::from_utf8_lossy(&run(fork, staged(new_files, show)).await?).into_owned())
}

fn staged(new_files: &[RepoPath], then: &str) -> Command {
    let listed = new_files.iter().flat_map(|path| path.as_bytes().iter().copied().chain([0]));
    with_own_git(&format!("{STAGE_CHANGES}{then}")).stdin_bytes(listed.collect())
}
