//! Questions about the mirror's history, and merges in it.

use forq_shared::{Commit, head};

use crate::{Error, Mirror, Result};

const MAX_SUBJECT_BYTES: usize = 200;

/// A commit with one parent.
pub struct PlainCommit {
    pub commit: Commit,
    pub parent: String,
    pub paths: Vec<String>,
}

pub(crate) fn commit(sha: &str, subject: &str) -> Commit {
    Commit { sha: sha.to_owned(), subject: head(subject, MAX_SUBJECT_BYTES).to_owned() }
}

impl Mirror {
    /// Those that lead up to `tip` and to none of `known`, each before its parents.
    pub async fn commits(
        &self,
        tip: &str,
        known: &[String],
        first_parent: bool,
    ) -> Result<Vec<Commit>> {
        let options = ["--topo-order", "--format=%H %s"]
            .into_iter()
            .chain(first_parent.then_some("--first-parent"));
        let listed = self
            .git("log")
            .args(options)
            .args([tip, "--not"])
            .args(known)
            .args(["--"])
            .text()
            .await?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(sha, subject)| commit(sha, subject))
            .collect())
    }

    /// Where the branch of `tip` stood at that time.
    pub async fn commit_at(&self, tip: &str, at: forq_shared::Timestamp) -> Result<Option<String>> {
        let before = format!("--min-age={}", at.timestamp());
        let found =
            self.git("rev-list").args(["-1", "--first-parent", &before, tip]).text().await?;
        Ok(Some(found).filter(|found| !found.is_empty()))
    }

    /// The latest first.
    pub async fn plain_commits(&self, tip: &str, most: usize) -> Result<Vec<PlainCommit>> {
        let options = [
            "--min-parents=1",
            "--max-parents=1",
            "--no-renames",
            "--name-only",
            "--format=%x00%H %P %s",
        ];
        let listed =
            self.git("log").args(options).args([&format!("-{most}"), tip, "--"]).text().await?;
        let read = |entry: &str| {
            let mut lines = entry.lines();
            let mut words = lines.next()?.splitn(3, ' ');
            let (sha, parent) = (words.next()?, words.next()?.to_owned());
            let paths = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
            Some(PlainCommit { commit: commit(sha, words.next()?), parent, paths })
        };
        Ok(listed.split('\0').filter_map(read).collect())
    }

    pub async fn message_of(&self, commit: &str) -> Result<String> {
        self.git("log").args(["-1", "--format=%B", commit, "--"]).text().await
    }

    /// A commit that no ref names, or else the files that conflict.
    pub async fn merge(
        &self,
        ours: &str,
        theirs: &str,
    ) -> Result<std::result::Result<String, Vec<String>>> {
        let options = ["--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories"];
        let answer = self
            .git("merge-tree")
            .args(options)
            .feed(format!("{ours} {theirs}\n").as_bytes())
            .await?;
        let answer = String::from_utf8_lossy(&answer);
        match Vec::from_iter(answer.split('\0').filter(|part| !part.is_empty())).as_slice() {
            ["1", tree] => {
                Ok(Ok(self.commit_tree(tree, &[ours, theirs], "", Default::default()).await?))
            }
            ["0", _, files @ ..] => Ok(Err(files.iter().map(|file| (*file).to_owned()).collect())),
            _ => Err(Error::Malformed),
        }
    }
}
