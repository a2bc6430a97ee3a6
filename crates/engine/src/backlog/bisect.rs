//! Finds the commit at which a result changed, also inside a merge.

use std::collections::HashSet;

use forq_forge::Mirror;
use forq_shared::{Commit, CommitRange};

use crate::Result;

/// Where little builds, a range is the answer sooner.
const MAX_TRIES: usize = 40;

/// `has_turned` says whether a commit is like `new` and not like `old`, or gives `None` if it cannot be tried.
pub async fn bisect<F: Future<Output = Result<Option<bool>>>>(
    mirror: &Mirror,
    (old, new): (&str, &str),
    has_turned: impl Fn(String) -> F,
) -> Result<Option<CommitRange>> {
    let (mut olds, mut new, mut tried) =
        (vec![old.to_owned()], new.to_owned(), HashSet::from([new.to_owned()]));
    loop {
        let (line, suspects) =
            (mirror.commits(&new, &olds, true).await?, mirror.commits(&new, &olds, false).await?);
        // The main line first: its commits are the likeliest to build, and to have had the bug.
        let next = nearest_middle(&line, &tried)
            .or_else(|| suspects.iter().find(|it| !tried.contains(&it.sha)));
        let Some(Commit { sha, .. }) = next.filter(|_| tried.len() <= MAX_TRIES) else {
            let range = |(last, first): (&Commit, &Commit)| CommitRange {
                first: first.clone(),
                last: last.clone(),
                count: suspects.len() as u32,
            };
            return Ok(suspects.first().zip(suspects.last()).map(range));
        };
        tried.insert(sha.clone());
        match has_turned(sha.clone()).await? {
            Some(true) => new.clone_from(sha),
            Some(false) => olds.push(sha.clone()),
            None => {}
        }
    }
}

/// Of the untried ones, so that a stretch that does not build is stepped over.
fn nearest_middle<'a>(line: &'a [Commit], tried: &HashSet<String>) -> Option<&'a Commit> {
    let untried = Vec::from_iter(line.iter().filter(|it| !tried.contains(&it.sha)));
    untried.get(untried.len() / 2).copied()
}
