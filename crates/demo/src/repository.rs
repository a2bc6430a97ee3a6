//! Writes the sample app, with a short history, as a git repository.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::DemoError;

struct Commit {
    days_ago: i64,
    subject: &'static str,
    /// Paths and contents.
    files: &'static [(&'static str, &'static str)],
}

macro_rules! app_files {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("../app/", $path)))),*] };
}

const HISTORY: [Commit; 8] = [
    Commit {
        days_ago: 120,
        subject: "Read and write amounts and dates",
        files: app_files![
            ".gitignore",
            "halfsies/__init__.py",
            "halfsies/money.py",
            "halfsies/dates.py"
        ],
    },
    Commit {
        days_ago: 119,
        subject: "Keep the books and settle up",
        files: app_files![
            "halfsies/ledger.py",
            "halfsies/settle.py",
            "tests/__init__.py",
            "tests/test_dates.py",
            "tests/test_ledger.py",
            "tests/test_money.py"
        ],
    },
    Commit {
        days_ago: 106,
        subject: "Add totals, search and an export",
        files: app_files!["halfsies/listing.py", "halfsies/reports.py", "tests/test_reports.py"],
    },
    Commit {
        days_ago: 92,
        subject: "Put it on the web",
        files: app_files![
            "halfsies/__main__.py",
            "halfsies/home.html",
            "halfsies/pages.py",
            "halfsies/web.py",
            "tests/test_web.py"
        ],
    },
    Commit { days_ago: 85, subject: "Set up forq", files: app_files!["AGENTS.md", "forq.yml"] },
    // Between these two, the issue about 29 February was filed.
    Commit {
        days_ago: 70,
        subject: "Say which part of a date is wrong",
        files: &[(
            "halfsies/dates.py",
            concat!(include_str!("../app/halfsies/dates.py"), include_str!("strict_dates.txt")),
        )],
    },
    Commit {
        days_ago: 31,
        subject: "Tidy up the date helpers",
        files: app_files!["halfsies/dates.py"],
    },
    Commit { days_ago: 15, subject: "Explain how to run it", files: app_files!["README.md"] },
];

/// Two branches that wait for review. Each can be previewed, and they clash.
const PROPOSALS: [(&str, Commit); 2] = [
    (
        "night-theme",
        Commit {
            days_ago: 6,
            subject: "Add a night theme",
            files: &[(
                "halfsies/home.html",
                concat!(include_str!("../app/halfsies/home.html"), include_str!("night.html")),
            )],
        },
    ),
    (
        "forest-theme",
        Commit {
            days_ago: 3,
            subject: "Make it green",
            files: &[(
                "halfsies/home.html",
                concat!(include_str!("../app/halfsies/home.html"), include_str!("forest.html")),
            )],
        },
    ),
];

/// Does nothing if `dir` is a repository already. Otherwise `dir` must be absent or empty.
pub fn create_repository(dir: &Path) -> Result<(), DemoError> {
    if dir.join(".git").exists() {
        return Ok(());
    }
    let unwritable = |source| DemoError::Write { path: dir.to_owned(), source };
    // Built beside its place and then renamed, so that an interruption leaves no half of it there.
    let dir = std::path::absolute(dir).map_err(unwritable)?;
    let parent = dir.parent().unwrap_or(&dir);
    let draft = fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent));
    let draft = draft.map_err(unwritable)?;

    run(git(draft.path()).args(["init", "--initial-branch=main"]))?;
    let commit = |Commit { days_ago, subject, files }| {
        let date = (chrono::Utc::now() - chrono::TimeDelta::days(days_ago)).to_rfc3339();
        for (path, content) in files {
            write(&draft.path().join(path), content).map_err(unwritable)?;
        }
        run(git(draft.path()).args(["add", "--all"]))?;
        run(git(draft.path())
            .args(["commit", "--message", subject])
            .envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)]))
    };
    HISTORY.into_iter().try_for_each(commit)?;
    for (branch, proposal) in PROPOSALS {
        run(git(draft.path()).args(["switch", "--create", branch]))?;
        commit(proposal)?;
        run(git(draft.path()).args(["switch", "main"]))?;
    }
    fs::rename(draft.path(), &dir).map_err(unwritable)
}

fn write(path: &Path, content: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, content)
}

/// Without `HOME` or any `GIT_` variable, git finds none of the user's settings or hooks.
fn git(dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(dir)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .args(["-c", "user.name=forq demo", "-c", "user.email=demo@forq.invalid"])
        .args(["-c", "maintenance.auto=false"]);
    git
}

fn run(git: &mut Command) -> Result<(), DemoError> {
    let output = git.output().map_err(DemoError::NoGit)?;
    if output.status.success() {
        return Ok(());
    }
    Err(DemoError::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
}
