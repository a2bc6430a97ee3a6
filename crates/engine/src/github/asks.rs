//! What people with write access ask of forq on GitHub.

use chrono::TimeDelta;
use forq_forge::github::{Comment, Issue, Label, Remote, User};
use forq_shared::limits::MAX_REPLY_BYTES;
use forq_shared::{
    ActionTarget, AnswerRequest, ImplementActionRequest, IssueDetail, IssueNumber, IssueState,
    Outcome, PreviewActionRequest, Repo, RetryRequest, Run, RunStatus, TargetType, Timestamp,
    TriageActionRequest, head,
};
use forq_store::StatusComment;

use super::feedback::Feedback;
use super::is_passing;
use crate::run::{Exchange, Job};
use crate::{Caller, Engine, Error, NoModel, Result};

/// A webhook and a poll can give one act times that are this far apart.
pub const SAME_MOMENT: TimeDelta = TimeDelta::seconds(2);

pub struct Ask {
    pub number: IssueNumber,
    pub at: Timestamp,
    by: User,
    /// With `at`, it tells one request from another.
    kind: String,
    command: Command,
}

enum Command {
    Fix {
        guidance: Option<String>,
    },
    Stop,
    Approve,
    Triage,
    Preview,
    /// Any other comment, which may be the answer to a question.
    Remark(String),
}

/// What is known of the issue's text at the time of a request.
pub enum Standing {
    As(Box<Issue>),
    Unchanged,
    /// At some time since the poll before.
    Rewritten,
}

/// Why a request was not carried out, in words for the issue's readers.
type Refusal = Option<String>;

impl Ask {
    /// Whether its writer can have seen how the run ended. GitHub's times are in whole seconds.
    fn follows(&self, run: &Run) -> bool {
        run.finished_at < Some(self.at + TimeDelta::seconds(1))
    }

    /// A command counts only at a comment's very start, so not in a quotation.
    pub fn in_comment(comment: &Comment) -> Option<Self> {
        let text = head(comment.text().trim(), MAX_REPLY_BYTES);
        let word = |text: &str| {
            let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
            (word.to_lowercase(), rest.trim().to_owned())
        };
        let command = match word(text) {
            (first, rest) if first == "/forq" => match word(&rest) {
                (verb, guidance) if verb == "fix" => {
                    Command::Fix { guidance: Some(guidance).filter(|text| !text.is_empty()) }
                }
                (verb, _) if verb == "triage" => Command::Triage,
                (verb, _) if verb == "preview" => Command::Preview,
                (verb, _) if verb == "stop" => Command::Stop,
                (verb, _) if verb == "approve" => Command::Approve,
                _ => return None,
            },
            _ => Command::Remark(text.to_owned()),
        };
        let by = comment.user.clone().filter(|user| !user.is_bot())?;
        Some(Self {
            number: comment.issue()?,
            at: comment.created_at,
            by,
            kind: format!("comment-{}", comment.id),
            command,
        })
    }

    pub fn in_label(
        trigger: &str,
        label: &Label,
        by: User,
        number: IssueNumber,
        at: Timestamp,
    ) -> Option<Self> {
        (label.name.to_lowercase() == trigger.to_lowercase() && !by.is_bot()).then(|| Self {
            number,
            at,
            kind: format!("label-{}", by.login),
            by,
            command: Command::Fix { guidance: None },
        })
    }
}

impl Engine {
    /// A broken `forq.yml` has one too, which is then answered with the fault.
    pub(super) async fn trigger_label(&self, repo: &Repo) -> Result<String> {
        if self.config_file(repo).await.is_err() {
            self.forge(repo).refresh().await?;
        }
        let found = self.config_file(repo).await.ok().and_then(|file| file.found);
        Ok(forq_config::trigger_label(&found.unwrap_or_default().1))
    }

    /// It fails only if it should be tried again.
    pub(super) async fn obey(
        &self,
        repo: &Repo,
        remote: &Remote,
        ask: Ask,
        standing: Standing,
    ) -> Result<()> {
        let _turn = self.github.obeying.take(&repo.id).await;
        if self
            .store
            .asked_at(&repo.id, ask.number, &ask.kind)
            .await?
            .is_some_and(|before| ask.at <= before + SAME_MOMENT)
        {
            return Ok(());
        }
        if matches!(ask.command, Command::Triage | Command::Preview) {
            self.obey_aside(repo, remote, &ask).await?;
            return Ok(self.store.record_ask(&repo.id, ask.number, &ask.kind, ask.at).await?);
        }
        let own_pulls = self.store.open_pulls(&repo.id).await?;
        let pull = own_pulls
            .into_iter()
            .find(|pull| pull.number == ask.number || pull.issue == ask.number);
        let number = pull.as_ref().map_or(ask.number, |pull| pull.issue);
        let issue = self
            .store
            .issue(&repo.id, number)
            .await?
            .filter(|issue| issue.item.kind == TargetType::Issue);
        let Some(issue) = issue else { return Ok(()) };
        let run = match &issue.item.latest_run {
            Some(latest) => Some(self.store.run(&latest.id).await?),
            None => None,
        };
        // The question of a reader's run is not on GitHub, so no comment there is meant for it.
        let is_question = |run: &Run| {
            run.outcome() == Some(Outcome::Question) && ask.follows(run) && !run.is_a_readers()
        };
        if matches!(ask.command, Command::Remark(_)) && !run.as_ref().is_some_and(is_question) {
            return Ok(());
        }

        if remote.is_writer(&ask.by.login).await? {
            let caller = self.asker_of(repo, &ask)?;
            let done = match (&ask.command, pull) {
                (Command::Fix { guidance }, Some(pull))
                    if run.as_ref().is_some_and(|run| run.status.is_terminal()) =>
                {
                    match guidance {
                        Some(text) => {
                            caller.follow_up(repo, &pull, Feedback::said(text)).await.map(|()| None)
                        }
                        None => Ok(Some(format!(
                            "#{} is open for this issue. Review it, or write what to change after `/forq fix`.",
                            pull.number
                        ))),
                    }
                }
                _ => caller.carry_out(repo, remote, &ask, issue, run.as_ref(), standing).await,
            };
            let refusal = match done {
                Err(error) if is_passing(&error) => return Err(error),
                Err(error) => Some(self.public_refusal(repo, number, &error).await?),
                Ok(refusal) => refusal,
            };
            self.show_status(&repo.id, number, refusal.map(|why| (why, run.map(|run| run.id))))
                .await?;
        }
        Ok(self.store.record_ask(&repo.id, ask.number, &ask.kind, ask.at).await?)
    }

    /// Triage and previews also take pull requests, and have no bearing on a fix.
    async fn obey_aside(&self, repo: &Repo, remote: &Remote, ask: &Ask) -> Result<()> {
        let Some(issue) = self.store.issue(&repo.id, ask.number).await? else { return Ok(()) };
        if !remote.is_writer(&ask.by.login).await? {
            return Ok(());
        }
        let (caller, repo_id, target) =
            (self.asker_of(repo, ask)?, repo.id.clone(), ActionTarget::of(&issue.item));
        let started = match ask.command {
            Command::Preview => {
                caller.preview(PreviewActionRequest { repo_id, target, public: false }).await
            }
            _ => caller.triage(TriageActionRequest { repo_id, target }).await,
        };
        let refusal = match started {
            Ok(run) => {
                let follow = |status: &mut StatusComment| match run.is_triage() {
                    true => status.triage = Some(run.id),
                    false => status.preview = Some(run.id),
                };
                self.store.change_status_comment(&repo.id, ask.number, follow).await?;
                None
            }
            Err(error) if is_passing(&error) => return Err(error),
            Err(error) => Some(self.public_refusal(repo, ask.number, &error).await?),
        };
        let latest = issue.item.latest_run.map(|run| run.id);
        self.show_status(&repo.id, ask.number, refusal.map(|why| (why, latest))).await
    }

    fn asker_of(&self, repo: &Repo, ask: &Ask) -> Result<Caller> {
        let key = format!("github/{}/{}/{}/{}", repo.id, ask.number, ask.kind, ask.at.timestamp());
        self.writer(&ask.by, &repo.id).with_idempotency_key(&key)
    }

    /// Anyone may read an issue, so only faults in the repository or the request are spelled out there.
    pub(super) async fn public_refusal(
        &self,
        repo: &Repo,
        number: IssueNumber,
        error: &Error,
    ) -> Result<String> {
        self.audit("forq", Some(&repo.id), &format!("could not act on #{number}: {error}")).await?;
        Ok(match error {
            Error::Config(_)
            | Error::NothingToApprove
            | Error::ClosedIssue(_)
            | Error::NoStartCommand
            | Error::NothingToPreview(_)
            | Error::NoModel(NoModel::NoPersonalKey { .. } | NoModel::NobodyAsked) => {
                super::inert::inert(&error.to_string())
            }
            _ => "forq could not act on that. Its audit log has the cause.".to_owned(),
        })
    }
}

impl Caller {
    async fn carry_out(
        &self,
        repo: &Repo,
        remote: &Remote,
        ask: &Ask,
        issue: IssueDetail,
        run: Option<&Run>,
        standing: Standing,
    ) -> Result<Refusal> {
        let live = run.filter(|run| !run.status.is_terminal());
        let waiting = run.filter(|run| run.status == RunStatus::NeedsHuman);
        let is_held = |run: &Run| run.outcome() == Some(Outcome::Proven);
        match (&ask.command, live, waiting) {
            (Command::Stop, Some(live), _) => drop(self.abort_run(&live.id).await?),
            (Command::Stop, None, _) | (_, Some(_), _) => {}
            (Command::Approve, _, Some(waiting)) if ask.follows(waiting) => {
                drop(self.approve_run(&waiting.id).await?)
            }
            (Command::Approve, ..) => return Err(Error::NothingToApprove),
            (Command::Remark(text), _, Some(waiting)) => {
                drop(self.answer_run(&waiting.id, AnswerRequest { text: text.clone() }).await?)
            }
            (Command::Remark(_) | Command::Triage | Command::Preview, ..) => {}
            (Command::Fix { .. }, ..) if issue.item.state == IssueState::Closed => {
                return Ok(Some("The issue is closed.".to_owned()));
            }
            (Command::Fix { guidance: None }, _, Some(waiting)) if is_held(waiting) => {}
            (Command::Fix { guidance: guidance @ Some(_) }, _, Some(waiting))
                if !is_held(waiting) =>
            {
                self.retry_run(
                    &waiting.id,
                    RetryRequest { guidance: guidance.clone(), ..RetryRequest::default() },
                )
                .await?;
            }
            (Command::Fix { guidance }, ..) => {
                let Some(issue) = as_it_stood(remote, ask, issue, standing).await? else {
                    return Ok(Some("The issue may have been edited after that request. Read it again, and ask once more.".to_owned()));
                };
                // The run fetches for itself. Only a refusal must not rest on an old copy.
                if self.engine.current_plan(repo).await.is_err() {
                    self.engine.forge(repo).refresh().await?;
                }
                let said =
                    |reply: &String| Exchange { ending: String::new(), reply: Some(reply.clone()) };
                let job = Job {
                    issue: Some(issue),
                    conversation: guidance.iter().map(said).collect(),
                    ..Job::default()
                };
                let request = ImplementActionRequest {
                    repo_id: repo.id.clone(),
                    target: ActionTarget::issue(ask.number),
                    strategy: None,
                    agent: None,
                    reproduce_only: false,
                };
                self.implement_from(request, job).await?;
            }
        }
        Ok(None)
    }
}

/// `None` if a stranger may have changed the text since the person who asked has read it.
async fn as_it_stood(
    remote: &Remote,
    ask: &Ask,
    mut issue: IssueDetail,
    standing: Standing,
) -> Result<Option<IssueDetail>> {
    match standing {
        Standing::As(then) => {
            (issue.item.title, issue.body) = (then.title, then.body.unwrap_or_default())
        }
        Standing::Rewritten if issue.item.updated_at > ask.at + SAME_MOMENT => {
            let Some(author) = &issue.item.author else { return Ok(None) };
            if !remote.is_writer(&author.login).await? {
                return Ok(None);
            }
        }
        Standing::Rewritten | Standing::Unchanged => {}
    }
    // From GitHub itself, since polling cannot tell that a comment was deleted.
    let current = remote.comments(ask.number).await?;
    let stood = |id| current.iter().any(|comment| comment.id == id && comment.updated_at <= ask.at);
    issue.comments.retain(|comment| comment.id.is_none_or(stood));
    Ok(Some(issue))
}
