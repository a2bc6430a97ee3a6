//! Text from a file or, for `-`, from standard input.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::Path;

use forq_shared::ApiErrorCode;

use crate::Failure;
use crate::render::terminal;

pub const STDIN: &str = "-";

/// What messages call `source`.
pub fn name(source: &Path) -> String {
    if source == STDIN { "standard input".to_owned() } else { source.display().to_string() }
}

/// Reads at most `max_bytes` of text: UTF-8, or the UTF-16 of a PowerShell redirection.
pub fn read(source: &Path, max_bytes: usize) -> Result<String, Failure> {
    let name = name(source);
    let unreadable = |error| Failure::bad_input(format!("Cannot read {name}: {error}."));
    let too_large = || {
        let limit = match max_bytes >> 20 {
            0 => format!("{} KiB", max_bytes >> 10),
            mebibytes => format!("{mebibytes} MiB"),
        };
        let message = format!("{name} is larger than the limit of {limit}.");
        Failure::new(ApiErrorCode::PayloadTooLarge, message)
    };

    let reader: Box<dyn Read> = if source == STDIN {
        if std::io::stdin().is_terminal() {
            terminal::note("Reading standard input; end it with Ctrl-D.");
        }
        Box::new(std::io::stdin())
    } else {
        let file = File::open(source).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > max_bytes as u64 {
            return Err(too_large());
        }
        Box::new(file)
    };
    let mut bytes = Vec::new();
    reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > max_bytes {
        return Err(too_large());
    }

    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        let valid = text.chars().take_while(|c| *c != char::REPLACEMENT_CHARACTER);
        let line = valid.filter(|c| *c == '\n').count() + 1;
        return Err(Failure::bad_input(format!(
            "{name}, line {line}: this is not UTF-8 text. Save it as UTF-8 or, if it is \
             compressed, unpack it."
        )));
    }
    Ok(text.into_owned())
}

/// Asks on a terminal, where only a yes agrees. With no terminal, there is nobody to ask.
pub fn agrees(question: &str) -> bool {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return true;
    }
    terminal::prompt(&format!("{question} [y/N] "));
    let mut answer = String::new();
    let is_read = std::io::stdin().read_line(&mut answer).is_ok();
    terminal::note("");
    is_read && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

/// An argument's own text, or standard input for `-`.
pub fn argument(value: String, max_bytes: usize) -> Result<String, Failure> {
    if value == STDIN { read(Path::new(STDIN), max_bytes) } else { Ok(value) }
}
