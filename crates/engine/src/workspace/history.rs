//! Gives a fork a commit with its history and tags, and nothing later.

use forq_sandbox::Fork;

use super::{run, script};
use crate::Result;
use crate::base::Base;

const SEED: &str = r#"
    set -e
    git init -q --bare --template= --object-format="$3" "$OWN"
    git --git-dir="$OWN" index-pack --stdin >/dev/null
    git init -q --template= --object-format="$3" --initial-branch="$2"
    echo "$OWN/objects" >.git/objects/info/alternates
    printf '[user]\n\tname = forq\n\temail = forq@localhost\n' >>.git/config
    if [ -s /tmp/shallow ]; then cp /tmp/shallow .git/ && cp /tmp/shallow "$OWN/"; fi
    git update-ref --stdin </tmp/refs
    git reset -q --hard "$1"
    # Caches that compare whole seconds, as Python's does, must see any later edit as newer.
    git ls-files -z | xargs -0 -r touch -h -c -d "@$(($(date +%s) - 60))" --
    git update-index -q --refresh
    cp -p .git/index "$OWN/index"
"#;

const ADVANCE: &str = r#"
    set -e
    git --git-dir="$OWN" index-pack --stdin >/dev/null
    git --git-dir="$OWN" --work-tree=. read-tree --reset -u "$3" "$1"
    cp -p "$OWN/index" .git/index
    git update-ref --stdin </tmp/refs
    git symbolic-ref HEAD "refs/heads/$2"
    git update-ref HEAD "$1"
    rm -f "$OWN/info/exclude"
"#;

/// In an empty fork.
pub async fn seed(fork: &mut dyn Fork, base: &Base, branch: &str) -> Result<()> {
    let format = if base.commit.len() == 64 { "sha256" } else { "sha1" };
    send(fork, base, None, SEED, [branch, format]).await
}

/// In a fork that has the commit `from`. It writes only the files that differ.
pub async fn advance(fork: &mut dyn Fork, base: &Base, from: &str, branch: &str) -> Result<()> {
    send(fork, base, Some(from), ADVANCE, [branch, from]).await
}

async fn send(
    fork: &mut dyn Fork,
    base: &Base,
    known: Option<&str>,
    text: &str,
    args: [&str; 2],
) -> Result<()> {
    let history = base.mirror.history(&base.commit, known).await?;
    let refs: String =
        history.tags.iter().map(|(name, id)| format!("update {name} {id}\n")).collect();
    fork.write("/tmp/refs", refs.into_bytes()).await?;
    fork.write("/tmp/shallow", history.shallow).await?;
    let pack = tokio::fs::File::from_std(history.pack);
    run(fork, script(text).args([&base.commit]).args(args).stdin(pack)).await.map(drop)
}
