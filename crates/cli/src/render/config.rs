//! The settings in force, and where each came from.

use forq_shared::{ConfigProblem, ConfigValue};

use super::layout::table;
use super::terminal::{BAD, line, paint};

/// `place` follows the file's name in the heading.
pub fn settings(
    path: Option<&str>,
    place: &str,
    values: &[ConfigValue],
    problem: Option<&ConfigProblem>,
) -> String {
    let row = |ConfigValue { key, value, origin }: &ConfigValue| {
        [key, &origin.to_string(), value.as_deref().unwrap_or("-")].map(line)
    };
    let heading = line(&format!("{}{place}", path.unwrap_or("No forq.yml")));
    let values = table(["KEY", "ORIGIN", "VALUE"], values.iter().map(row));
    let problem = problem.map(|problem| format!("\n{}", paint(BAD, &problem.message)));
    format!("{heading}\n\n{values}\n{}", problem.unwrap_or_default())
}
