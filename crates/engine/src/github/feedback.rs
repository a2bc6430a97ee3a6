//! Reviews and failed checks on forq's pull requests, which start a follow-up.

use chrono::Utc;
use forq_forge::github::{CheckOutput, CheckRun, CheckRuns, Listing, Remote, Review, User};
use forq_shared::limits::MAX_REPLY_BYTES;
use forq_shared::{Repo, head};
use forq_store::OwnPull;

use super::follow_up::FollowUp;
use super::is_passing;
use super::walk::{Walk, patiently};
use crate::run::{Exchange, Job};
use crate::{Caller, Engine, Error, Result};

const MAX_CHECK_BYTES: usize = 2_000;
const CHECKS_QUOTED: usize = 4;

#[derive(Default)]
pub struct Feedback {
    /// By maintainers, and so for the agent to follow.
    remarks: Vec<String>,
    commented_files: Vec<String>,
    /// CI's own words, which are not.
    failed_checks: Vec<String>,
}

impl Feedback {
    pub fn said(text: &str) -> Self {
        Self { remarks: vec![text.to_owned()], ..Self::default() }
    }
}

impl Engine {
    /// What comes while the issue has a live run is read once that has ended.
    pub(super) async fn heed_feedback(
        &self,
        repo: &Repo,
        remote: &Remote,
        pull: OwnPull,
    ) -> Result<()> {
        let latest = self.store.runs_of_issue(&repo.id, pull.issue, 1).await?;
        if latest.iter().any(|run| !run.status.is_terminal()) {
            return Ok(());
        }
        let (mut feedback, mut heeded, mut reviewer) = (Feedback::default(), Vec::new(), None);
        let mut reviews = Walk::new(&self.github, remote, Listing::Reviews(pull.number), None)?;
        while let Some(page) = reviews.page::<Vec<Review>>().await? {
            reviews.note_length(page.len());
            for review in page.into_iter().filter(|review| {
                matches!(review.state.to_lowercase().as_str(), "changes_requested" | "commented")
            }) {
                let kind = format!("review-{}", review.id);
                if self.store.asked_at(&repo.id, pull.number, &kind).await?.is_none() {
                    reviewer = feedback.take_review(remote, &pull, review).await?.or(reviewer);
                    heeded.push(kind);
                }
            }
        }
        let (mut checks, kind) = (
            Walk::new(&self.github, remote, Listing::Checks { commit: &pull.head }, None)?,
            format!("checks-{}", pull.head),
        );
        let runs = match checks.page::<CheckRuns>().await {
            // The permission to read checks is optional.
            Err(error) if !is_passing(&error) => None,
            page => page?,
        };
        let runs = runs
            .map(|runs| runs.check_runs)
            .filter(|runs| runs.iter().all(|run| run.conclusion.is_some()));
        if let Some(runs) = runs.filter(|runs| runs.iter().any(CheckRun::has_failed))
            && self.store.asked_at(&repo.id, pull.number, &kind).await?.is_none()
        {
            feedback.take_checks(remote, &pull, runs).await?;
            heeded.push(kind);
        }

        if !feedback.remarks.is_empty() || !feedback.failed_checks.is_empty() {
            let most = self.settings.github.max_follow_ups;
            if pull.follow_ups >= most {
                let why = format!(
                    "#{} has had its {most} follow-ups. For another, write `/forq fix` and what to change.",
                    pull.number
                );
                self.show_status(&repo.id, pull.issue, Some((why, Some(pull.run_id.clone()))))
                    .await?;
            } else {
                let caller = match &reviewer {
                    Some(reviewer) => self.writer(reviewer, &repo.id),
                    None => self.itself(&repo.id),
                };
                match caller.follow_up(repo, &pull, feedback).await {
                    Err(Error::IssueIsBusy(_) | Error::Superseded(_)) => return Ok(()),
                    Err(error) if is_passing(&error) => return Err(error),
                    Err(error @ (Error::NoModel(_) | Error::Config(_))) => {
                        let why = self.public_refusal(repo, pull.issue, &error).await?;
                        let issue = self.store.issue(&repo.id, pull.issue).await?;
                        let run = issue.and_then(|issue| issue.item.latest_run).map(|run| run.id);
                        self.show_status(&repo.id, pull.issue, Some((why, run))).await?
                    }
                    Err(error) => {
                        self.audit(
                            "forq",
                            Some(&repo.id),
                            &format!("could not follow up on #{}: {error}", pull.number),
                        )
                        .await?
                    }
                    Ok(()) => {}
                }
            }
        }
        for kind in heeded {
            self.store.record_ask(&repo.id, pull.number, &kind, Utc::now()).await?;
        }
        reviews.finish();
        checks.finish();
        Ok(())
    }
}

impl Feedback {
    /// Gives the reviewer, if theirs counts.
    async fn take_review(
        &mut self,
        remote: &Remote,
        pull: &OwnPull,
        review: Review,
    ) -> Result<Option<User>> {
        let Some(user) = review.user.filter(|user| !user.is_bot()) else { return Ok(None) };
        if !remote.is_writer(&user.login).await? {
            return Ok(None);
        }
        self.remarks.extend(review.body.filter(|body| !body.trim().is_empty()));
        for comment in remote.review_comments(pull.number).await? {
            if comment.pull_request_review_id == Some(review.id)
                && comment.user.is_some_and(|author| author.login == user.login)
            {
                let line = comment.line.map(|line| format!(", line {line}")).unwrap_or_default();
                self.remarks.push(format!("On {}{line}: {}", comment.path, comment.body));
                self.commented_files.push(comment.path);
            }
        }
        Ok(Some(user))
    }

    /// A check that fails on the base too is not the fix's doing, and a person who has pushed has taken over.
    async fn take_checks(
        &mut self,
        remote: &Remote,
        pull: &OwnPull,
        runs: Vec<CheckRun>,
    ) -> Result<()> {
        let current = remote.pull(pull.number).await?;
        if current.head.sha != pull.head {
            return Ok(());
        }
        let on_base = patiently::<CheckRuns>(
            &*remote.session()?,
            &remote.path_of(Listing::Checks { commit: &current.base.sha }),
            None,
        )
        .await?;
        let on_base = on_base.map(|page| page.content.check_runs).unwrap_or_default();
        let is_new = |run: &CheckRun| {
            run.has_failed() && !on_base.iter().any(|old| old.name == run.name && old.has_failed())
        };
        for CheckRun { name, output, .. } in runs.into_iter().filter(is_new).take(CHECKS_QUOTED) {
            let CheckOutput { title, summary, text } = output.unwrap_or_default();
            let output = Vec::from_iter([title, summary, text].into_iter().flatten()).join("\n");
            self.failed_checks.push(format!(
                "The check \"{}\" failed on it:\n{}",
                head(&name, 200),
                head(&output, MAX_CHECK_BYTES)
            ));
        }
        Ok(())
    }
}

impl Caller {
    pub(super) async fn follow_up(
        &self,
        repo: &Repo,
        pull: &OwnPull,
        feedback: Feedback,
    ) -> Result<()> {
        self.may_write(&repo.id, &format!("asked for a follow-up on #{}", pull.number)).await?;
        let (store, Feedback { remarks, commented_files, failed_checks }) =
            (&self.engine.store, feedback);
        let earlier: Job = store.checkpoint(&pull.run_id).await?.unwrap_or_default();
        if earlier.draft.is_some() {
            return Err(Error::BadRequest("a draft has no proof to build on".to_owned()));
        }
        let issue = self.get_issue(&repo.id, pull.issue).await?;
        let latest = self.get_run(&issue.item.latest_run.ok_or(Error::IncompleteJob)?.id).await?;
        let round = pull.follow_ups + 1;
        let exchange = Exchange {
            ending: [
                vec![format!("forq opened pull request #{} with a proven fix.", pull.number)],
                failed_checks,
            ]
            .concat()
            .join("\n\n"),
            reply: Some(head(&remarks.join("\n\n"), MAX_REPLY_BYTES).to_owned())
                .filter(|reply| !reply.is_empty()),
        };
        let job = Job {
            issue: earlier.issue,
            conversation: vec![exchange],
            earlier_spend: earlier.earlier_spend.plus(&store.run_spend(&pull.run_id).await?),
            follow_up: Some(FollowUp {
                pull: pull.number,
                round,
                proven_by: pull.run_id.clone(),
                commented_files,
                start: None,
            }),
            ..Job::default()
        };
        let plan = self.engine.current_plan(repo).await?;
        let approach =
            self.approach(&repo.id, latest.agent.clone(), latest.strategy, &plan).await?;
        self.continue_run(&latest, Some(approach), job, None).await?;
        Ok(store.put_open_pull(&repo.id, &OwnPull { follow_ups: round, ..pull.clone() }).await?)
    }
}
