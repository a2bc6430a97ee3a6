//! New files that are no part of anyone's change: caches, backups, build output, tools' own state.

use std::sync::LazyLock;

use forq_forge::RepoPath;
use forq_runtimes::Runtime;

use super::roles::{Patterns, is_test_data};
use crate::golden::Golden;

static CACHES: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(
        "**/__pycache__/** **/.pytest_cache/** **/.mypy_cache/** **/.ruff_cache/** **/.hypothesis/** **/.tox/** **/.nox/**
         **/.venv/** **/node_modules/** **/.cache/** **/.nyc_output/** **/*.egg-info/** **/.gradle/** **/.DS_Store
         **/.coverage **/.coverage.* **/.eslintcache **/*.tsbuildinfo **/nohup.out .*history*",
    )
});

static AGENTS: LazyLock<Patterns> = LazyLock::new(|| Patterns::of(forq_runtimes::shipped_litter()));

/// A fixture may have such a name on purpose.
static LEFTOVERS: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(
        "**/*.pyc **/*.o **/*.orig **/*.rej **/*.bak **/*.backup **/*.old **/*~ **/*.swp **/*.swo **/*.tmp **/#*# *.log",
    )
});

const OUTPUT_FOLDERS: [&str; 8] =
    ["build", "dist", "out", "target", "coverage", "htmlcov", "venv", "tmp"];

/// The state of a common tool, or of an agent that forq ships.
pub fn is_cache(path: &str) -> bool {
    CACHES.matches(path) || AGENTS.matches(path)
}

pub fn is_own_litter(path: &RepoPath, agent: &Runtime) -> bool {
    Patterns::of(agent.litter().iter().map(String::as_str)).matches(&path.text())
}

/// For a file that the base does not have.
pub fn is_litter(path: &RepoPath, golden: &Golden) -> bool {
    let path = path.text();
    // A new hidden folder at the top is how an unknown tool keeps its state.
    let is_in_stray_folder = path.split_once('/').is_some_and(|(top, _)| {
        let is_suspect =
            (top.starts_with('.') && top != ".github") || OUTPUT_FOLDERS.contains(&top);
        is_suspect && golden.base.files_under(top.as_bytes()).next().is_none()
    });
    is_in_stray_folder
        || is_cache(&path)
        || (LEFTOVERS.matches(&path) && !is_test_data(&path))
        || golden.baseline.touched.contains(path.as_ref())
}
