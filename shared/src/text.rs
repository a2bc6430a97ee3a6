//! Small text helpers that every side needs.

/// The first `max_bytes` of `text` or fewer, cut between characters.
pub fn head(text: &str, max_bytes: usize) -> &str {
    text.get(..text.floor_char_boundary(max_bytes)).unwrap_or_default()
}

/// The last `max_bytes` of `text` or fewer, cut between characters.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    text.get(text.ceil_char_boundary(text.len().saturating_sub(max_bytes))..).unwrap_or_default()
}

/// `1 test`, `2 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The prefix by which people name a commit or a tree.
pub fn short_sha(sha: &str) -> &str {
    head(sha, 10)
}

/// One word of a shell command that a person will paste.
pub fn shell_word(word: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-+:@,".contains(&byte);
    if !word.is_empty() && word.bytes().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `$1.20`, with more digits for what is less than a cent.
pub fn usd(amount: f64) -> String {
    if amount > 0.0 && amount < 0.01 { format!("${amount:.4}") } else { format!("${amount:.2}") }
}

/// `1,204 MB`, rounded up.
pub fn megabytes(bytes: u64) -> String {
    format!("{} MB", grouped(bytes.div_ceil(1 << 20)))
}

/// `11,107`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The first and the last lines of a command's output, which is where commands put their verdict.
pub fn abridged(output: &str) -> Vec<std::borrow::Cow<'_, str>> {
    const FIRST: usize = 5;
    const LAST: usize = 20;
    let filled = output.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let mut lines: Vec<_> = filled.map(Into::into).collect();
    let hidden = lines.len().saturating_sub(FIRST + LAST);
    if hidden > 1 {
        lines.splice(FIRST..FIRST + hidden, [format!("… {}", counted(hidden, "more line")).into()]);
    }
    lines
}
