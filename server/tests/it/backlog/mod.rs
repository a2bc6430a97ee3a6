//! Saved reproductions, and what is done with them.

mod backtest;
mod pulls;
mod sweeps;

use forq_testkit::{Install, Project};
use serde_json::Value;

use crate::desk::calculator_with;
use crate::scenario::*;

/// The calculator, with so many issues about `add`, and no server.
struct Backlog {
    project: Project,
    forq: Install,
}

impl Backlog {
    fn with(forq: Install, config: &str, issues: usize) -> Self {
        let project = calculator_with(config);
        forq.run(&["repos", "add", project.path_str()]).exits(0);
        forq.run_with_stdin(
            &["issues", "import", "calc", "-"],
            "{\"title\": \"add subtracts\"}\n".repeat(issues),
        )
        .exits(0);
        Self { project, forq }
    }

    fn reproduced(reproduce: &str, config: &str) -> Self {
        let backlog = Self::with(scripted(reproduce, FIX), config, 1);
        backlog
            .forq
            .run(&["implement", "calc", "1", "--reproduce-only"])
            .exits(0)
            .says("Reproduced");
        backlog
    }

    /// Commits a change to `calc.py`, and gives the commit.
    fn edit(&self, from: &str, to: &str) -> String {
        let source = std::fs::read_to_string(self.project.path().join("calc.py")).unwrap();
        assert!(source.contains(from));
        self.commit(&[("calc.py", &source.replacen(from, to, 1))])
    }

    fn commit(&self, files: &[(&str, &str)]) -> String {
        self.project.commit(files);
        self.project.git(&["rev-parse", "HEAD"])
    }

    fn on_branch<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        self.project.git(&["switch", "-qc", name]);
        let made = work();
        self.project.git(&["switch", "-q", "main"]);
        made
    }

    fn json(&self, args: &[&str]) -> Value {
        self.forq.run(&[args, &["--json"]].concat()).exits(0).json()
    }

    /// The first issue's reproduction, after a sweep.
    fn sweep(&self) -> Value {
        self.json(&["sweep", "--repo", self.project.path_str()])["items"][0].clone()
    }
}
