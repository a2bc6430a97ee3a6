//! aider prints plain text, and exits 0 whatever has happened.

use super::Said;

/// Its own count of tokens and cost, which is not the gateway's, and its banner.
const NOISE: [&str; 6] =
    ["Tokens: ", "Cost: $", "Aider v", "Git repo: ", "Repo-map: ", "Analytics have been"];

pub fn read(line: &str) -> Vec<Said> {
    if let Some(path) = line.strip_prefix("Applied edit to ") {
        let output = Said::Output { id: String::new(), text: String::new(), is_error: false };
        return vec![Said::Call { id: String::new(), action: format!("edit {path}") }, output];
    }
    match line {
        _ if NOISE.iter().any(|start| line.starts_with(start)) => Vec::new(),
        _ if line.starts_with("litellm.") || line.starts_with("The LLM did not conform") => {
            vec![Said::Failure(line.to_owned())]
        }
        _ => vec![Said::Line(line.to_owned())],
    }
}
