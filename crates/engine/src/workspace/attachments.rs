//! Fills in what a commit only names: submodules, and files in Git LFS.

use std::time::Duration;

use forq_forge::{FileMode, Forge, RepoPath, Submodule};
use forq_sandbox::Fork;
use forq_shared::{counted, tail};

use super::{run, script};
use crate::Result;
use crate::base::Base;
use crate::log::Log;
use crate::network::Network;

const TRANSFER_TIME: Duration = Duration::from_mins(30);

/// As git-lfs's own filter does, this makes an edit to such a file show as a changed pointer.
const POINTER_FILTER: &str = r#"
    set -e
    cat >"$OWN/lfs-clean" <<'END'
file=$(mktemp) && cat >"$file"
if head -c 23 "$file" | grep -q '^version https://git-lfs'; then cat "$file"; else
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %s\n' \
        "$(sha256sum <"$file" | cut -c -64)" "$(wc -c <"$file")"
fi
rm "$file"
END
    for dir in "$OWN" .git; do git --git-dir="$dir" config filter.lfs.clean "sh $OWN/lfs-clean"; done
    git -c core.quotePath=false grep -z -I -E '^oid sha256:[0-9a-f]{64}$' -- ':(attr:filter=lfs)' || true
"#;

/// The index has each pointer's size, by which git would take the file for changed unread.
const NOTE_LARGE_FILES: &str = r#"
    set -e
    git --git-dir="$OWN" --work-tree=. update-index -z --stdin
    cp -p "$OWN/index" .git/index
"#;

const UNPACK_SUBMODULE: &str = r#"
    set -e
    mkdir -p -- "$1" && cd -- "./$1"
    git init -q --template= --object-format="$3"
    git index-pack --stdin >/dev/null
    echo "$2" >>.git/shallow
    git checkout -q --force --detach "$2"
"#;

const CLONE_SUBMODULES: &str = r#"
    if [ -n "$1" ]; then set -- -c "remote.origin.url=$1"; else set --; fi
    exec git "$@" -c url.https://github.com/.insteadOf=git@github.com: \
        submodule -q update --init --recursive --depth 1
"#;

/// What cannot be had is left out with a warning: the tests may not need it. `network` and `origin`
/// are for the submodules that the forge does not have.
pub async fn attach(
    fork: &mut dyn Fork,
    base: &Base,
    forge: &dyn Forge,
    (network, origin): (&Network, Option<&str>),
    log: &Log,
) -> Result<()> {
    large_files(fork, base, forge, log).await?;
    let link = |path: &RepoPath| {
        let entry = base.entry(path).filter(|entry| entry.mode == FileMode::Submodule)?;
        Some((path.clone(), entry.id.clone()))
    };
    let links = Vec::from_iter(base.files().filter_map(link));
    if links.is_empty() {
        return Ok(());
    }
    for Submodule { path, commit, pack } in forge.submodules(links).await? {
        let format = if commit.len() == 64 { "sha256" } else { "sha1" };
        let unpack = script(UNPACK_SUBMODULE).args([&path.text(), commit.as_str(), format]);
        run(fork, unpack.stdin(tokio::fs::File::from_std(pack))).await?;
    }
    let clone = script(CLONE_SUBMODULES).args(origin).envs([("GIT_TERMINAL_PROMPT", "0")]);
    let (exit, output) = fork.capture(network.connect(clone).timeout(TRANSFER_TIME)).await?;
    if !exit.succeeded() {
        log.warn(format!("A submodule is left empty: {}", tail(&output.errors(), 500))).await;
    }
    Ok(())
}

async fn large_files(fork: &mut dyn Fork, base: &Base, forge: &dyn Forge, log: &Log) -> Result<()> {
    let is_attributes = |path: &&RepoPath| path.as_bytes().ends_with(b".gitattributes");
    let attributes = base.read(Vec::from_iter(base.files().filter(is_attributes).cloned())).await?;
    let mut texts = attributes.values().flatten().filter_map(forq_forge::File::text);
    if !texts.any(|text| text.contains("filter=lfs")) {
        return Ok(());
    }
    let pointers = run(fork, script(POINTER_FILTER)).await?;
    if pointers.is_empty() {
        return Ok(());
    }
    // The fork says where its pointers are, but gets only what this commit names.
    let (folder, named) =
        (forge.large_files(&base.commit).await?, base.mirror.large_file_ids(&base.commit).await?);
    let (mut filled, mut missing) = (String::new(), 0);
    for line in String::from_utf8_lossy(&pointers).lines() {
        let Some((path, id)) =
            line.split_once("\0oid sha256:").filter(|(_, id)| named.contains(*id))
        else {
            continue;
        };
        let shard = |range| id.get(range).unwrap_or_default();
        match tokio::fs::File::open(folder.join(shard(0..2)).join(shard(2..4)).join(id)).await {
            Ok(object) => {
                run(
                    fork,
                    script(r#"exec cat >"./$1""#).args([path]).stdin(object).timeout(TRANSFER_TIME),
                )
                .await?;
                filled.extend([path, "\0"]);
            }
            Err(_) => missing += 1,
        }
    }
    if missing > 0 {
        log.warn(format!(
            "{} of Git LFS stay pointers. `git lfs fetch` gets them.",
            counted(missing, "file")
        ))
        .await;
    }
    run(fork, script(NOTE_LARGE_FILES).stdin_bytes(filled.into()).timeout(TRANSFER_TIME))
        .await
        .map(drop)
}
