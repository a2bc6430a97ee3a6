//! `forq fix`: a run from a repository's checked-out commit and a few typed words.

use std::path::PathBuf;

use forq_forge::LocalForge;
use forq_shared::{AgentId, FixStrategy, NewIssue, Run, head};

use super::issues::checked;
use super::repos::identify;
use crate::plan::Plan;
use crate::run::Job;
use crate::working_tree::config_in;
use crate::{Caller, Error, Result};

const MAX_TITLE_BYTES: usize = 120;

pub struct FixRequest {
    pub repo: PathBuf,
    /// The issue: its first line is the title.
    pub text: String,
    pub agent: Option<AgentId>,
    pub strategy: Option<FixStrategy>,
    /// Takes the place of the repository's test command.
    pub test: Option<String>,
}

impl Caller {
    /// Stores nothing unless the run can start.
    pub async fn fix(&self, request: FixRequest) -> Result<Run> {
        self.must_be_operator()?;
        let engine = &self.engine;
        let issue = checked(typed_issue(&request.text))
            .map_err(|fault| Error::BadRequest(format!("the issue {fault}")))?;
        let forge = LocalForge::discover(&request.repo).await?;
        let checkout = forge.checkout().await?;
        let mut config = config_in(forge.root())?.config;
        config.test.command =
            request.test.filter(|test| !test.trim().is_empty()).or(config.test.command);

        let (repo_id, _) = identify(&forge);
        let prepare = async {
            let base = engine.base(&repo_id, &forge, &checkout.commit).await?;
            let plan = Plan::new(&base, checkout.branch, &config).await?;
            let approach = self.approach(&repo_id, request.agent, request.strategy, &plan).await?;
            // A golden shows that the sandbox works.
            if engine.store.kept_goldens().await?.iter().all(|it| it.repo_id != repo_id) {
                engine.check_sandbox().await?;
            }
            Ok((approach, plan))
        };
        let is_known = engine.store.repo(&repo_id).await?.is_some();
        let (approach, plan) = prepare.await.inspect_err(|_: &Error| {
            if !is_known {
                engine.mirror(&repo_id).remove();
            }
        })?;
        if !is_known {
            engine.register(&forge).await?;
        }
        let issue = self.create_issue(&repo_id, issue).await?;
        self.may_write(&repo_id, &format!("started a fix for #{}", issue.item.number)).await?;
        let order = approach.order(
            &repo_id,
            &Job { plan: Some(plan), keeps_plan: true, ..Job::default() },
            None,
        )?;
        self.get_run(&engine.start(order, &issue.item, None).await?).await
    }
}

fn typed_issue(text: &str) -> NewIssue {
    let text = text.trim_start_matches('\u{feff}').trim();
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let first_line = first_line.trim_start_matches(['#', ' ']).trim();
    // A long first line is a paragraph, which the agent needs whole.
    let body = if first_line.len() > MAX_TITLE_BYTES { text } else { rest.trim() };
    NewIssue {
        title: head(first_line, MAX_TITLE_BYTES).to_owned(),
        body: Some(body.to_owned()),
        ..NewIssue::default()
    }
}
