//! What a doctor has found.

use forq_shared::{Check, counted};

use super::terminal::{BAD, CAUTION, GOOD, STRONG, line, paint, text};

/// A check that passed is marked if it `needs_a_look`.
pub fn report(checks: &[Check], if_well: &str, needs_a_look: impl Fn(&Check) -> bool) -> String {
    let verdict = match checks.iter().filter(|check| !check.ok).count() {
        0 => if_well.to_owned(),
        failed => format!("{} to mend.", counted(failed, "problem")),
    };
    let width = checks.iter().map(|check| check.name.len()).max().unwrap_or(0);
    let mut report = String::new();
    for check in checks {
        let mark = match check.ok {
            true if needs_a_look(check) => paint(CAUTION, "!"),
            true => paint(GOOD, "✓"),
            false => paint(BAD, "✗"),
        };
        let detail = text(&check.detail).replace('\n', &format!("\n  {:width$}  ", ""));
        report += &format!("{mark} {:width$}  {detail}\n", line(&check.name));
    }
    format!("{report}\n{}", paint(STRONG, &verdict))
}
