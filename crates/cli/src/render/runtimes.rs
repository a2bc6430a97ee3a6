//! The coding agents, and one's answer to a prompt.

use forq_shared::{RuntimeInfo, Trial};

use super::cost;
use super::layout::table;
use super::terminal::{BAD, CAUTION, FAINT, GOOD, line, paint, text};

pub fn list(runtimes: &[RuntimeInfo]) -> String {
    let row = |runtime: &RuntimeInfo| {
        let about = &runtime.description;
        let state = match (runtime.installed, &runtime.problem) {
            (false, _) => paint(FAINT, "not installed"),
            (true, Some(_)) => paint(CAUTION, "needs a model"),
            (true, None) => paint(GOOD, "installed"),
        };
        let next =
            if runtime.installed { runtime.model.as_ref() } else { Some(&about.install_hint) };
        [
            line(about.id.as_str()),
            line(about.version.as_deref().unwrap_or_default()),
            about.abilities().join(", "),
            state,
            line(next.map_or("", String::as_str)),
        ]
    };
    let problems = runtimes.iter().filter_map(|runtime| {
        Some(format!(
            "\n{}",
            line(&format!("{}: {}", runtime.description.id, runtime.problem.as_ref()?))
        ))
    });
    let header = ["AGENT", "MANIFEST", "CAN", "STATE", "MODEL, OR HOW TO INSTALL"];
    table(header, runtimes.iter().map(row)) + &problems.collect::<String>()
}

pub fn trial(trial: &Trial) -> String {
    let parts = [
        trial.answer.as_deref().map(text),
        trial.diff.as_deref().map(super::diff),
        trial.failure.as_deref().map(|failure| paint(BAD, failure)),
        (trial.usage.requests > 0)
            .then(|| paint(FAINT, &cost::full(trial.cost_usd, trial.usage, &trial.model))),
    ];
    let parts: Vec<_> = parts.iter().flatten().map(|part| part.trim_end()).collect();
    if parts.is_empty() {
        "The agent said and changed nothing.".to_owned()
    } else {
        parts.join("\n\n")
    }
}
