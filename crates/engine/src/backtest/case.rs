//! Past commits that can judge an agent.

use forq_forge::{Mirror, PlainCommit};
use forq_shared::{Commit, IssueDetail, IssueState, QueueItem, TargetType};
use forq_suite::TestStatus::{Failed, Passed};

use crate::Result;
use crate::backlog::{Probe, Sight};
use crate::golden::Lab;
use crate::patch::{Role, Sorter, role_by_name};

const COMMITS_READ: usize = 5000;
/// A larger commit is hardly one fix.
const MAX_FILES: usize = 20;

/// The latest first. Whether a Rust file's tests have changed shows only later.
pub async fn candidates(mirror: &Mirror, tip: &str) -> Result<Vec<PlainCommit>> {
    let is_prose = |path: &str| [".md", ".rst", ".txt"].iter().any(|end| path.ends_with(end));
    let is_source = |path: &String| role_by_name(path) == Role::Source && !is_prose(path);
    let has_tests = |path: &String| role_by_name(path) == Role::Test || path.ends_with(".rs");
    let mut all = mirror.plain_commits(tip, COMMITS_READ).await?;
    all.retain(|it| {
        it.paths.len() <= MAX_FILES
            && it.paths.iter().any(is_source)
            && it.paths.iter().any(has_tests)
    });
    Ok(all)
}

pub struct Case {
    pub commit: Commit,
    /// All that the agent is told.
    pub issue: IssueDetail,
    /// The real tests: those that the fix turned green, and those that it left so.
    judge: Probe,
}

impl Case {
    /// The lab's golden is at the commit's parent.
    pub async fn prepare(
        lab: &Lab<'_>,
        commit: &Commit,
    ) -> Result<std::result::Result<Self, &'static str>> {
        let (golden, base) = (lab.golden, &lab.golden.base);
        let edits = base.mirror.edits_between(&base.commit, &commit.sha).await?;
        let files = Sorter::new(golden, &lab.log.secrets).reproduction(&edits).await?.tests;
        if files.is_empty() {
            return Ok(Err("it changes no test"));
        }
        let mut judge = Probe {
            files,
            script: golden.recipe.test.clone(),
            tests: Vec::new(),
            fails_to_load: true,
            lacks_a_name: true,
        };
        let Ok(fixed) = lab.build_change(&commit.sha).await? else {
            return Ok(Err("it does not build"));
        };
        let unfixed = lab.base();
        let (before, after) = tokio::try_join!(lab.run(&judge, &unfixed), lab.run(&judge, &fixed))?;
        let (before, Ok(after)) = (before.ok(), after) else {
            return Ok(Err("its tests do not build"));
        };
        let was_red = |test: &str| {
            before.as_ref().is_none_or(|run| {
                run.status(test) == Some(Failed) || run.report.failed_to_load(test)
            })
        };
        let was_green =
            |test: &str| before.as_ref().is_some_and(|run| run.status(test) == Some(Passed));
        judge.tests = after
            .with_status(Passed)
            .filter(|test| was_red(test) || was_green(test))
            .cloned()
            .collect();
        let has_turned = match after.has_results() {
            true => judge.tests.iter().any(|test| !was_green(test)),
            false => {
                after.result.passed() && before.as_ref().is_none_or(|run| !run.result.passed())
            }
        };
        if !has_turned {
            return Ok(Err("it turns no test green"));
        }
        Ok(Ok(Self { commit: commit.clone(), issue: issue_of(lab, commit).await?, judge }))
    }

    /// `diff` is against the parent. The suite gets two tries, since any of its tests may flake.
    pub async fn is_solved_by(&self, lab: &Lab<'_>, diff: &str) -> Result<bool> {
        let base = &lab.golden.base;
        let tree = base.mirror.apply(&base.commit, diff).await?;
        let commit =
            base.mirror.commit_tree(&tree, &[&base.commit], "", Default::default()).await?;
        let Ok(built) = lab.build_change(&commit).await? else { return Ok(false) };
        Ok(lab.see(&self.judge, &built).await? == Sight::Green
            || lab.see(&self.judge, &built).await? == Sight::Green)
    }
}

/// The issue that the message names, as it was filed, or else the message itself.
async fn issue_of(lab: &Lab<'_>, commit: &Commit) -> Result<IssueDetail> {
    let message = lab.golden.base.mirror.message_of(&commit.sha).await?;
    let (mut title, mut body) =
        (commit.subject.clone(), message.split_once('\n').unwrap_or_default().1.trim().to_owned());
    let numbers = message
        .split('#')
        .skip(1)
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    let named = lab.engine.store.items(&lab.repo.id, &Vec::from_iter(numbers)).await?;
    if let Some(item) =
        named.iter().find(|it| it.kind == TargetType::Issue && it.state == IssueState::Closed)
        && let Some(issue) = lab.engine.store.issue(&lab.repo.id, item.number).await?
    {
        (title, body) = (issue.item.title, issue.body);
    }
    let now = chrono::Utc::now();
    let item = QueueItem {
        repo_id: lab.repo.id.clone(),
        kind: TargetType::Issue,
        number: 0,
        title,
        state: IssueState::Open,
        author: None,
        labels: Vec::new(),
        comment_count: 0,
        html_url: None,
        created_at: now,
        updated_at: now,
        latest_run: None,
        triage: None,
        reproduction: None,
        pull: None,
    };
    Ok(IssueDetail { item, body, comments: Vec::new() })
}
