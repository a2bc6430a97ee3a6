//! The manifests and profiles that are built in.

use std::sync::LazyLock;

use crate::profile::Profile;

macro_rules! manifests {
    ($($path:literal),+ $(,)?) => {
        &[$(($path, include_str!(concat!("../registry/", $path)))),+]
    };
}

macro_rules! profiles {
    ($($id:literal),+ $(,)?) => {
        [$(($id, include_str!(concat!("../profiles/", $id, ".json")))),+]
    };
}

/// An accepted version never changes. A change is a new file, with a higher version.
pub const MANIFESTS: &[(&str, &str)] = manifests![
    "forq/1.0.0.json",
    "claude-code/1.0.0.json",
    "opencode/1.0.0.json",
    "aider/1.0.0.json",
    "codex-cli/1.0.0.json",
    "coven-code/1.0.2.json",
];

const PROFILES: [(&str, &str); 6] =
    profiles!["forq", "claude-code", "opencode", "aider", "codex-cli", "coven-code"];

/// For an agent that forq does not know, that of a plain command.
pub fn profile_text(id: &str) -> &'static str {
    let known = PROFILES.iter().find(|(known, _)| *known == id);
    known.map_or(include_str!("../profiles/plain.json"), |(_, text)| text)
}

pub fn profile(id: &str) -> Profile {
    Profile::parse(&[profile_text(id)]).unwrap_or_default()
}

/// What any of these agents leaves behind, as globs. One agent may well run another.
pub fn litter() -> impl Iterator<Item = &'static str> {
    static ALL: LazyLock<Vec<String>> =
        LazyLock::new(|| PROFILES.iter().flat_map(|(id, _)| profile(id).litter).collect());
    ALL.iter().map(String::as_str)
}
