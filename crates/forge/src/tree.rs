//! Files and changes to them, as bytes.

use std::borrow::Cow;
use std::collections::BTreeMap;

/// A path in a repository. Git allows any bytes but NUL.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(Vec<u8>);

impl RepoPath {
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }

    /// Whether a checkout on any system keeps it inside the working tree, and out of `.git`.
    pub fn is_safe(&self) -> bool {
        let is_git_dir = |name: &str| {
            // HFS+ ignores some invisible characters; NTFS ignores trailing dots and stream names.
            let visible: String = name.chars().filter(char::is_ascii).collect();
            let stem = visible.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
            stem.eq_ignore_ascii_case(".git") || stem.eq_ignore_ascii_case("git~1")
        };
        let text = self.text();
        !text.contains('\0')
            && text.split('/').all(|name| !matches!(name, "" | "." | ".."))
            && !text.split(['/', '\\']).any(is_git_dir)
    }
}

impl From<&[u8]> for RepoPath {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileMode {
    Regular,
    Executable,
    /// The content is the link's target.
    Symlink,
    Submodule,
}

impl FileMode {
    pub(crate) const ALL: [Self; 4] =
        [Self::Regular, Self::Executable, Self::Symlink, Self::Submodule];

    pub fn octal(self) -> &'static str {
        match self {
            Self::Regular => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    pub mode: FileMode,
    pub content: Vec<u8>,
}

impl File {
    pub fn text(&self) -> Option<&str> {
        std::str::from_utf8(&self.content).ok()
    }
}

/// What each path becomes; `None` deletes it.
pub type Edits = BTreeMap<RepoPath, Option<File>>;
