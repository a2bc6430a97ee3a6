//! Readers for git's machine formats. They also read what comes out of a fork, so they trust nothing.

use crate::{Edits, Error, File, FileMode, RepoPath, Result};

/// A file's mode and the id of its content.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub mode: FileMode,
    pub id: String,
}

/// Paths, each with what it now is.
pub type Entries = Vec<(RepoPath, Option<Entry>)>;

pub fn nul_separated(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

/// `git ls-tree -r -z`.
pub fn read_listing(output: &[u8]) -> Result<Vec<(RepoPath, Entry)>> {
    let read = |record| {
        let (header, path) = split_once(record, b'\t')?;
        let mut words = std::str::from_utf8(header).ok()?.split(' ');
        Some((path.into(), entry(words.next()?, words.nth(1)?)?))
    };
    nul_separated(output).map(|record| read(record).ok_or(Error::Malformed)).collect()
}

/// `git diff-tree` or `diff-index`, with `--raw -z --no-renames`.
pub fn read_changes(output: &[u8]) -> Result<Entries> {
    let mut fields = nul_separated(output);
    let mut changes = Vec::new();
    while let Some(header) = fields.next() {
        let words: Vec<&str> =
            std::str::from_utf8(header).map_err(|_| Error::Malformed)?.split(' ').collect();
        let (&[_, mode, _, id, status], Some(path)) = (words.as_slice(), fields.next()) else {
            return Err(Error::Malformed);
        };
        let now = if status == "D" { None } else { Some(entry(mode, id).ok_or(Error::Malformed)?) };
        changes.push((path.into(), now));
    }
    Ok(changes)
}

/// The input that makes `git cat-file --batch` print the entries' contents.
pub fn content_request(entries: &Entries) -> Vec<u8> {
    let present = entries.iter().filter_map(|(_, entry)| entry.as_ref());
    let blobs = present.filter(|entry| entry.mode != FileMode::Submodule);
    blobs.flat_map(|entry| entry.id.bytes().chain(*b"\n")).collect()
}

/// Joins the entries with the answer to their [`content_request`].
pub fn read_contents(entries: Entries, mut batch: &[u8]) -> Result<Edits> {
    let mut next_content = || {
        let (header, rest) = split_once(batch, b'\n')?;
        let size: usize = std::str::from_utf8(header).ok()?.split(' ').nth(2)?.parse().ok()?;
        let (content, rest) = rest.split_at_checked(size)?;
        batch = rest.strip_prefix(b"\n")?;
        Some(content.to_vec())
    };
    let mut to_file = |Entry { mode, id }| {
        let content =
            if mode == FileMode::Submodule { Some(id.into_bytes()) } else { next_content() };
        content.map(|content| File { mode, content }).ok_or(Error::Malformed)
    };
    entries
        .into_iter()
        .map(|(path, entry)| Ok((path, entry.map(&mut to_file).transpose()?)))
        .collect()
}

fn entry(mode: &str, id: &str) -> Option<Entry> {
    let mode = FileMode::ALL.into_iter().find(|known| known.octal() == mode)?;
    crate::git::is_object_id(id).then(|| Entry { mode, id: id.to_owned() })
}

fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let mut parts = bytes.splitn(2, |&byte| byte == separator);
    parts.next().zip(parts.next())
}
