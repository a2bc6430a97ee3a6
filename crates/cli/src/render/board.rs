//! A batch as it happens, on stderr: a line for each run that ends and, on a terminal, a live table.

use std::collections::{BTreeMap, HashSet};

use chrono::Utc;
use forq_shared::{Batch, BatchStatus, IssueNumber, Run, RunId, RunStatus};

use super::layout::{between, clipped, padded, width};
use super::live::{LiveArea, Screen};
use super::terminal::{ACCENT, FAINT, GOOD, STRONG, line, paint};
use super::{batch, cost, summary};

const BAR_WIDTH: u64 = 24;
const STATE_WIDTH: usize = 16;
/// Above and below the runs at work: a gap, the bar, the counts and "and 3 more".
const OTHER_ROWS: usize = 4;

#[derive(Default)]
pub struct Board {
    area: LiveArea,
    ended: HashSet<RunId>,
    at_work: BTreeMap<IssueNumber, Run>,
}

impl Board {
    /// Returns whether this is the first that it hears of the run's end.
    pub fn update(&mut self, run: &Run) -> bool {
        if !run.status.is_terminal() {
            if run.status != RunStatus::Queued {
                self.at_work.insert(run.target.number, run.clone());
            }
            return false;
        }
        self.at_work.remove(&run.target.number);
        let is_news = self.ended.insert(run.id.clone());
        if is_news {
            let columns =
                if LiveArea::is_possible() { LiveArea::screen().columns } else { usize::MAX };
            self.area.note(&row(run, &summary::mark(run), columns));
        }
        is_news
    }

    pub fn is_idle(&self) -> bool {
        self.at_work.is_empty()
    }

    pub fn draw(&mut self, batch: &Batch) {
        let Screen { rows, columns } = LiveArea::screen();
        // Half of the screen is left to the runs that have ended.
        let room = (rows / 2).saturating_sub(OTHER_ROWS).max(1);
        let spinner = paint(ACCENT, &self.area.spinner().to_string());
        let mut lines = vec![String::new()];
        lines.extend(self.at_work.values().take(room).map(|run| row(run, &spinner, columns)));
        if self.at_work.len() > room {
            lines.push(paint(FAINT, &format!("  and {} more at work", self.at_work.len() - room)));
        }
        lines.extend([self.bar(batch), batch::counts(batch.counts, batch.action)]);
        self.area.draw(&lines.join("\n"));
    }

    fn bar(&self, batch: &Batch) -> String {
        let (done, total) = (self.ended.len() as u64, batch.counts.total());
        let filled = (done * BAR_WIDTH / total.max(1)).min(BAR_WIDTH);
        let stretch = |style, mark: &str, length: u64| paint(style, &mark.repeat(length as usize));
        let parts = [
            stretch(GOOD, "━", filled) + &stretch(FAINT, "─", BAR_WIDTH - filled),
            paint(STRONG, &format!("{done}/{total}")),
            between(batch.created_at, Utc::now()),
            batch::spent(batch),
            if batch.status == BatchStatus::Running { String::new() } else { batch::state(batch) },
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ")
    }
}

fn row(run: &Run, mark: &str, columns: usize) -> String {
    let time = run.started_at.map(|start| between(start, run.finished_at.unwrap_or_else(Utc::now)));
    let figures =
        format!("{:>7} {:>11}", time.unwrap_or_default(), cost::brief(run.cost_usd, run.usage));
    let start = format!(
        "{mark} #{:<4} {} {}  ",
        run.target.number,
        padded(&summary::state_of(run), STATE_WIDTH),
        paint(FAINT, &figures),
    );
    let title = line(run.title.as_deref().unwrap_or_default());
    let title = clipped(&title, columns.saturating_sub(width(&start)));
    start + &title
}
