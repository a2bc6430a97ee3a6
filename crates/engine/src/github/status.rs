//! The one comment that tells an issue's readers what forq is doing.

use forq_forge::github::Remote;
use forq_shared::{
    Hold, IssueNumber, Outcome, RepoId, Run, RunChangesQuery, RunId, RunResult, RunStatus, head,
};
use futures::StreamExt;

use super::inert::{inert, quoted};
use crate::workers::report;
use crate::{Engine, Result};

const MARK: &str = "<!-- forq: status -->";
/// A crash may have come between a run's change and its write.
const CHANGES_REPLAYED: u64 = 1_000;
const MAX_QUOTE_BYTES: usize = 8_000;

impl Engine {
    pub(super) async fn keep_statuses_current(&self) {
        loop {
            let latest = self.store.control().await.map_or(0, |control| control.last_change);
            let mut changes = self.follow_changes(
                RunChangesQuery::default(),
                latest.saturating_sub(CHANGES_REPLAYED),
            );
            while let Some(Ok(change)) = changes.next().await {
                if self.github.app().is_ok() {
                    report(self.renew_status(&change.run.repo_id, change.run.target.number).await);
                }
            }
            tokio::time::sleep(self.settings.github.poll_every).await;
        }
    }

    /// From here on, the issue has a status comment.
    pub(crate) async fn show_status(
        &self,
        repo: &RepoId,
        issue: IssueNumber,
        refusal: Option<(String, Option<RunId>)>,
    ) -> Result<()> {
        self.store.change_status_comment(repo, issue, |status| status.refusal = refusal).await?;
        self.renew_status(repo, issue).await
    }

    pub(super) async fn send_status(
        &self,
        remote: &Remote,
        repo: &RepoId,
        number: IssueNumber,
    ) -> Result<()> {
        let (status, issue) =
            (self.store.status_comment(repo, number).await?, self.store.issue(repo, number).await?);
        let Some((status, issue)) = status.zip(issue) else { return Ok(()) };
        let latest = issue.item.latest_run.map(|run| run.id);
        let mut paragraphs = Vec::from_iter(
            status
                .refusal
                .filter(|(_, run)| *run == latest)
                .map(|(why, _)| format!("**Not started.** {why}")),
        );
        paragraphs.extend(status.proof);
        if let Some(id) = &status.triage {
            paragraphs.push(triage_account(&self.store.run(id).await?));
        }
        if let Some(id) = &status.preview {
            let run = self.store.run(id).await?;
            paragraphs.push(match run.preview_url {
                Some(url) => {
                    format!("**Preview:** {url} It follows each push, and needs a sign-in to forq.")
                }
                None if run.status.is_terminal() => {
                    "**The preview did not start.** forq's dashboard has the cause.".to_owned()
                }
                None => "**forq is building a preview.**".to_owned(),
            });
        }
        if let Some(id) = &latest {
            paragraphs.push(account(&self.store.run(id).await?));
            paragraphs.extend(self.run_url(id).map(|url| format!("[See the run]({url})")));
        }
        let text = format!("{MARK}\n{}", paragraphs.join("\n\n"));
        if paragraphs.is_empty() || text == status.shown {
            return Ok(());
        }
        let known = match status.id {
            Some(id) => Some(id),
            None => self.find_own_comment(remote, number, MARK).await?,
        };
        let edited = match known {
            Some(id) => remote
                .edit_comment(id, &text)
                .await
                .map(Some)
                .or_else(|error| if error.is_missing() { Ok(None) } else { Err(error) })?,
            None => None,
        };
        let id = match edited {
            Some(comment) => comment.id,
            None => {
                // If this reply is lost, the next try must look for the comment.
                self.store.change_status_comment(repo, number, |status| status.id = None).await?;
                remote.add_comment(number, &text).await?.id
            }
        };
        Ok(self
            .store
            .change_status_comment(repo, number, |status| {
                (status.id, status.shown) = (Some(id), text)
            })
            .await?)
    }

    /// Only where others can reach this server.
    pub(super) fn run_url(&self, run: &RunId) -> Option<String> {
        let url = self.settings.env.get("FORQ_PUBLIC_URL")?.trim().trim_end_matches('/');
        Some(format!("{url}/runs/{run}"))
    }
}

/// Only forq's own words: the model's have been seen by no maintainer.
fn triage_account(run: &Run) -> String {
    const NAMED: usize = 3;
    let Some(verdict) = run.verdict() else {
        return match run.status.is_terminal() {
            true => "**forq's triage gave no verdict.** Its dashboard has the cause.".to_owned(),
            false => "**forq is triaging this.**".to_owned(),
        };
    };
    let mut account = match verdict.model {
        Some(_) => format!("**A model's triage:** {}.", verdict.advice()),
        None => "**No model judged this.**".to_owned(),
    };
    if verdict.proposal().is_some() {
        account += " Nothing changes unless a maintainer approves it in forq.";
    }
    let similar = Vec::from_iter(verdict.similar.iter().take(NAMED).map(|it| format!("#{it}")));
    if !similar.is_empty() {
        account += &format!(" The closest earlier issues are {}.", similar.join(", "));
    }
    account
}

/// A live run has one text, so that a run takes two writes. A failure's cause may be private.
fn account(run: &Run) -> String {
    let RunResult { outcome, held, reason, question, pr_url, draft, .. } =
        run.result.clone().unwrap_or_default();
    let pull = pr_url.unwrap_or_default();
    let reason = inert(head(reason.as_deref().unwrap_or_default(), MAX_QUOTE_BYTES));
    match (run.status, held, outcome) {
        (status, ..) if !status.is_terminal() => "**forq is working on this.** It writes a failing test first, and then a fix. `/forq stop` stops it.".to_owned(),
        (RunStatus::PrOpened, ..) if draft => format!("**forq has opened a draft that it could not prove:** {pull}"),
        (RunStatus::PrOpened, ..) => format!("**forq has a fix, verified against its tests:** {pull}"),
        (RunStatus::NeedsHuman, Some(Hold::Stranger | Hold::Reader), _) => "**forq has a verified fix, which waits for a maintainer.** Read it in forq, and approve it there or with `/forq approve`.".to_owned(),
        (RunStatus::NeedsHuman, Some(Hold::MaxOpenPrs), _) => "**forq has a verified fix, which waits** until fewer of its pull requests are open. `/forq approve` opens it now.".to_owned(),
        // A reader must not get words of their choice posted in forq's name.
        (RunStatus::NeedsHuman, ..) if run.is_a_readers() => "**A reader's run has no proven fix.** `/forq fix` starts another.".to_owned(),
        (RunStatus::NeedsHuman, _, Some(Outcome::Question)) => {
            let question = quoted(head(question.as_deref().unwrap_or_default(), MAX_QUOTE_BYTES));
            format!("**forq's agent has a question.** A maintainer's next comment here answers it.\n\n{question}")
        }
        (RunStatus::NeedsHuman, ..) => format!("**forq has no proven fix.** {reason}\n\nTo try again, write `/forq fix` and a hint."),
        (RunStatus::Completed, _, Some(Outcome::Reproduced)) => "**forq has reproduced this.** `/forq fix` goes on from there.".to_owned(),
        (RunStatus::Completed, _, Some(Outcome::Covered)) => format!("**An open pull request fixes this.** {reason}"),
        (RunStatus::Completed, ..) => "**forq has not tried to fix this,** on its triage's advice. `/forq fix` does.".to_owned(),
        (RunStatus::Aborted, ..) => "**forq was stopped.**".to_owned(),
        _ => "**forq's run failed.** Its dashboard has the cause. `/forq fix` tries again.".to_owned(),
    }
}
