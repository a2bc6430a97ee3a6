//! Starting, listing, opening and stopping previews.

use forq_shared::{
    ActionKind, ActionTarget, FundingMode, IssueState, PlannedIssue, Preview, PreviewActionRequest,
    PreviewId, PreviewStatus, Repo, RepoId, Run, TargetType,
};
use forq_store::{PreviewRecord, RunOrder};

use crate::preview::Pass;
use crate::run::Job;
use crate::{Caller, Error, Result};

const MAX_SUGGESTED: usize = 200;

impl Caller {
    /// The run ends with the preview's address. A target has one preview, which this builds anew.
    pub async fn preview(&self, request: PreviewActionRequest) -> Result<Run> {
        let (engine, PreviewActionRequest { repo_id, target, public }) = (&self.engine, &request);
        let what = target.git_ref.clone().unwrap_or_else(|| format!("#{}", target.number));
        let kind = if *public { "public" } else { "private" };
        let repo = &self.may_write(repo_id, &format!("started a {kind} preview of {what}")).await?;
        if !engine.workers.is_serving() {
            return Err(Error::PreviewNeedsServer);
        }
        let start = |key| async move {
            let (target, title) = self.what_to_preview(repo, target).await?;
            engine.current_plan(repo).await?.golden.app.ok_or(Error::NoStartCommand)?;
            let order =
                self.plain_order(repo_id, ActionKind::Preview, FundingMode::OwnerFunded, key)?;
            let checkpoint = serde_json::to_value(Job { is_public: *public, ..Job::default() })?;
            let order = RunOrder { git_ref: target.git_ref.clone(), checkpoint, ..order };
            let subject = PlannedIssue {
                kind: TargetType::Pr,
                number: target.number,
                title: engine.secrets().redact(&title),
            };
            let run = engine.start_on(order, subject, None).await?;
            engine
                .store
                .claim_preview(repo_id, &target, &run, engine.settings.previews.life, *public)
                .await?;
            Ok(run)
        };
        self.get_run(&self.once(("preview", &request), start).await?).await
    }

    /// An issue stands for the branch of its fix.
    async fn what_to_preview(
        &self,
        repo: &Repo,
        target: &ActionTarget,
    ) -> Result<(ActionTarget, String)> {
        let found = |number, git_ref| ActionTarget { kind: TargetType::Pr, number, git_ref };
        if target.number == 0 {
            let unnamed =
                || Error::BadRequest("a preview's target needs a `number` or a `ref`".to_owned());
            let branch = target.git_ref.clone().ok_or_else(unnamed)?;
            self.engine.check_branch(repo, Some(&branch)).await?;
            return Ok((found(0, Some(branch.clone())), branch));
        }
        let item = self.get_issue(&repo.id, target.number).await?.item;
        let branch = match (item.state, item.kind, &item.latest_run) {
            (IssueState::Open, TargetType::Pr, _) => {
                return Ok((found(item.number, None), item.title));
            }
            (IssueState::Open, _, Some(run)) => {
                self.get_run(&run.id).await?.result.and_then(|it| it.branch)
            }
            _ => None,
        };
        Ok((
            found(item.number, Some(branch.ok_or(Error::NothingToPreview(item.number))?)),
            item.title,
        ))
    }

    /// The latest to be built first.
    pub async fn list_previews(&self, repo: &RepoId) -> Result<Vec<Preview>> {
        self.may_read(repo).await?;
        let mut previews = Vec::new();
        for record in self.engine.store.previews(Some(repo)).await? {
            previews.push(self.engine.describe_preview(record).await?);
        }
        Ok(previews)
    }

    pub async fn get_preview(&self, id: &PreviewId) -> Result<Preview> {
        self.engine.describe_preview(self.may_read_preview(id).await?).await
    }

    /// The first of those that are not the default one.
    pub async fn other_branches(&self, id: &RepoId) -> Result<Vec<String>> {
        let repo = self.may_read(id).await?;
        let all = self.engine.forge(&repo).branches().await.unwrap_or_default().into_iter();
        Ok(all.filter(|branch| *branch != repo.default_branch).take(MAX_SUGGESTED).collect())
    }

    /// Whether the caller could start a preview there.
    pub async fn may_preview(&self, id: &RepoId) -> Result<bool> {
        let repo = self.may_read(id).await?;
        Ok(self.writes(id)
            && self.engine.current_plan(&repo).await.is_ok_and(|plan| plan.golden.app.is_some()))
    }

    pub async fn stop_preview(&self, id: &PreviewId) -> Result<Preview> {
        let record = self.may_read_preview(id).await?;
        let preview = self.engine.describe_preview(record.clone()).await?;
        self.may_write(&record.repo_id, &format!("stopped the preview of {}", preview.subject()))
            .await?;
        self.engine.end_preview(&record).await?;
        Ok(Preview { status: PreviewStatus::Stopped, ..preview })
    }

    /// The preview's origin, and a ticket that lets the caller in there.
    pub async fn preview_ticket(&self, id: &PreviewId) -> Result<(String, String)> {
        self.may_read_preview(&id.after()).await?;
        Ok((self.engine.settings.previews.url(id), self.engine.issue_pass(Pass::Ticket, id)))
    }

    async fn may_read_preview(&self, id: &PreviewId) -> Result<PreviewRecord> {
        self.engine
            .store
            .preview(id)
            .await?
            .filter(|it| self.sees(&it.repo_id))
            .ok_or(Error::NoSuchPreview)
    }
}
