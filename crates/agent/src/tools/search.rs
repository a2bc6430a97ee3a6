//! The `search` tool. It starts no process, so that it is safe where nothing may change.

use std::path::Path;
use std::time::{Duration, Instant};

use forq_shared::head;
use ignore::WalkBuilder;
use ignore::overrides::OverrideBuilder;
use regex::Regex;

use super::ToolError;
use super::files::read_bytes;

const MAX_BYTES: usize = 24_000;
const MAX_LINE_BYTES: usize = 300;
const MAX_TIME: Duration = Duration::from_secs(30);
const STOPPED: &str = "[stopped here; narrow the pattern, the path or the glob]";

/// Matching lines under `root`, or without a pattern its files, named relative to `directory`.
pub async fn search(
    directory: &Path,
    root: &Path,
    pattern: Option<&str>,
    glob: Option<&str>,
) -> Result<String, ToolError> {
    root.metadata()?;
    let pattern = pattern.filter(|it| !it.is_empty()).map(Regex::new).transpose()?;
    let mut wanted = OverrideBuilder::new(directory);
    if let Some(glob) = glob.filter(|it| !it.is_empty()) {
        wanted.add(glob)?;
    }
    let wanted = wanted.build()?;
    let walk = WalkBuilder::new(root)
        .hidden(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .sort_by_file_name(Ord::cmp)
        .build();

    let (start, mut found) = (Instant::now(), String::new());
    for entry in walk.flatten() {
        if found.len() > MAX_BYTES || start.elapsed() > MAX_TIME {
            return Ok(found + STOPPED);
        }
        // Lets an interrupt through.
        tokio::task::coop::consume_budget().await;
        let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
        if !is_file || wanted.matched(entry.path(), false).is_ignore() {
            continue;
        }
        let name = entry.path().strip_prefix(directory).unwrap_or(entry.path()).display();
        let Some(pattern) = &pattern else {
            found += &format!("{name}\n");
            continue;
        };
        let bytes = read_bytes(entry.path()).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        for (number, line) in lines.filter(|(_, line)| pattern.is_match(line)) {
            if found.len() > MAX_BYTES {
                return Ok(found + STOPPED);
            }
            found += &format!("{name}:{number}:{}\n", head(line, MAX_LINE_BYTES));
        }
    }
    Ok(if found.is_empty() { "[nothing found]".to_owned() } else { found })
}
