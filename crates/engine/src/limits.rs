//! The operator's budgets and limits, as people are shown them.

use std::time::Duration;

use forq_config::{Cap, Caps};
use forq_shared::{Limit, usd};

use crate::Settings;

const MAX_RUN: &str = "FORQ_MAX_RUN_USD";
const MAX_DAY: &str = "FORQ_MAX_DAY_USD";
const MAX_WIDTH: &str = "FORQ_MAX_WIDTH";
const COMMAND_TIME: &str = "FORQ_COMMAND_TIME";

impl Settings {
    pub(crate) fn limits_in_force(&self) -> Vec<Limit> {
        let time = |time: Duration| humantime::format_duration(time).to_string();
        let days = |kept: Duration| match (kept.as_secs() / 86_400, kept.as_secs() % 86_400) {
            (days @ 1.., 0) => format!("{days}d"),
            _ => time(kept),
        };
        let megabytes = |bytes: u64| format!("{} MB", bytes >> 20);
        let hosts = self.allowed_hosts.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let hosts = if hosts.is_empty() { "none".to_owned() } else { hosts };
        let limit = |(variable, meaning, value): (&str, &str, String)| Limit {
            is_default: self.env.get(variable).is_none_or(|value| value.trim().is_empty()),
            variable: variable.to_owned(),
            meaning: meaning.to_owned(),
            value,
        };
        [
            (MAX_DAY, "Spending in a day, all repositories", usd(self.max_day.usd())),
            (MAX_RUN, "Largest budget of a run", usd(self.max_run.usd())),
            ("FORQ_WORKERS", "Runs at once", self.workers.to_string()),
            ("FORQ_TRIAGE_WORKERS", "Triages at once", self.triage_workers.to_string()),
            ("FORQ_TRIAGE_TIME", "The wait for one verdict", time(self.triage_time)),
            ("FORQ_MAX_READER_RUNS", "Live runs of one reader", self.max_reader_runs.to_string()),
            (MAX_WIDTH, "Attempts at once in a run", self.max_width.to_string()),
            ("FORQ_AGENT_TIME", "One launch of an agent", time(self.agent_time)),
            (COMMAND_TIME, "An install, a build or a test run", time(self.command_time)),
            ("FORQ_FORK_MEMORY_MB", "A fork's memory", megabytes(self.limits.memory_bytes)),
            ("FORQ_FORK_DISK_MB", "A fork's disk", megabytes(self.limits.disk_bytes)),
            ("FORQ_FORK_PROCESSES", "A fork's processes", self.limits.processes.to_string()),
            ("FORQ_ALLOW_HOSTS", "Hosts that agents and tests may reach", hosts),
            ("FORQ_KEEP_LOGS", "A finished run keeps its log", days(self.keep_logs)),
            ("FORQ_GOLDEN_DISK_MB", "The disk of all goldens", megabytes(self.golden_disk_bytes)),
            (
                "FORQ_MAX_PREVIEWS",
                "Previews that run at once",
                self.previews.most_running.to_string(),
            ),
            ("FORQ_PREVIEW_IDLE", "An unvisited preview runs", time(self.previews.idle_time)),
            ("FORQ_PREVIEW_LIFE", "A preview lasts", days(self.previews.life)),
            ("FORQ_KEEP_GOLDENS", "An unused golden is kept", days(self.keep_goldens)),
        ]
        .map(limit)
        .into()
    }

    /// Those that lower what a `forq.yml` asks for.
    pub(crate) fn caps(&self) -> Caps {
        Caps {
            timeout_seconds: Cap { most: self.command_time.as_secs(), variable: COMMAND_TIME },
            width: Cap { most: self.max_width, variable: MAX_WIDTH },
            run_usd: Cap { most: self.max_run.usd(), variable: MAX_RUN },
            day_usd: Cap { most: self.max_day.usd(), variable: MAX_DAY },
        }
    }
}
