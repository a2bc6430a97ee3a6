//! Which changes fix which issues, so that no fix is paid for twice.

use forq_shared::{IssueNumber, Outcome, Progress, RunResult, RunStatus, issue_numbers};
use forq_store::{Cover, IssueFilter, KeptReproduction};
use futures::{StreamExt, TryStreamExt, stream};

use super::changes::Change;
use super::{Built, Sight};
use crate::Result;
use crate::golden::Lab;
use crate::run::{Job, Stages};

/// Before a fix: those that name the issue, and then the latest.
const PULLS_TRIED: usize = 10;
/// On each proven patch, or else a batch would take the square of its size.
const REPRODUCTIONS_TRIED: usize = 200;

impl Lab<'_> {
    /// Green twice with the change, and red without it.
    async fn is_fixed_by(&self, kept: &KeptReproduction, change: &Built) -> Result<bool> {
        let Some(probe) = self.probe(&kept.frozen).await? else { return Ok(false) };
        Ok(self.always(&Sight::Green, 2, &probe, change).await?
            && self.see(&probe, &self.base()).await? == Sight::Red)
    }

    pub(super) async fn fixed_by(
        &self,
        among: &[KeptReproduction],
        change: &Built,
    ) -> Result<Vec<IssueNumber>> {
        let checks = Vec::from_iter(among.iter().map(|kept| self.is_fixed_by(kept, change)));
        let answers: Vec<_> = stream::iter(checks).buffered(self.width()).try_collect().await?;
        Ok(among
            .iter()
            .zip(answers)
            .filter_map(|(kept, is_fixed)| is_fixed.then_some(kept.issue))
            .collect())
    }

    /// Puts the cover on those that are `fixed`, and takes it off the others.
    pub(super) async fn note_cover(
        &self,
        among: &[KeptReproduction],
        fixed: &[IssueNumber],
        cover: &Cover,
    ) -> Result<()> {
        let is_same = |it: &Cover| {
            it.name == cover.name || (it.run_id.is_some() && it.run_id == cover.run_id)
        };
        for kept in among {
            let is_fixed = fixed.contains(&kept.issue);
            if is_fixed || kept.cover.as_ref().is_some_and(is_same) {
                self.engine.store.put_cover(&self.repo.id, kept, is_fixed.then_some(cover)).await?;
            }
        }
        Ok(())
    }

    async fn names(&self, change: &Change, issue: IssueNumber) -> Result<bool> {
        let body = match change.number {
            Some(number) => {
                self.engine.store.issue(&self.repo.id, number).await?.map(|pull| pull.body)
            }
            None => Some(change.name.clone()),
        };
        let text = format!("{} {}", change.title, body.unwrap_or_default());
        Ok(text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.parse() == Ok(issue)))
    }
}

fn covered(by: &str) -> RunResult {
    let reason = format!(
        "{by} turns its reproduction green, so forq has paid for no fix. A retry writes one all the same."
    );
    RunResult { outcome: Some(Outcome::Covered), reason: Some(reason), ..RunResult::default() }
}

impl Stages<'_> {
    /// A person who retries, or who types an issue at `forq fix`, wants a fix of forq's.
    fn may_leave_it(&self, job: &Job) -> bool {
        let run = &self.context.run;
        run.is_fix() && run.parent_run_id.is_none() && !job.keeps_plan && job.follow_up.is_none()
    }

    /// The other open issues that a proven tree fixes, of those that have no fix of their own.
    pub async fn also_fixed(&self, lab: &Lab<'_>, tree: &str) -> Result<Vec<IssueNumber>> {
        let (run, base) = (&self.context.run, &self.golden.base);
        let unfixed = IssueFilter { progress: Some(Progress::ToDo), ..IssueFilter::default() };
        let mut others = lab.engine.store.red_reproductions(&run.repo_id, &unfixed).await?;
        others.retain(|it| run.is_fix() && it.issue != run.target.number);
        if others.is_empty() {
            return Ok(Vec::new());
        }
        if others.len() > REPRODUCTIONS_TRIED {
            let similar = lab.engine.similar_to(self.issue).await?;
            others.sort_by_key(|it| {
                (
                    similar.iter().all(|found| found.number != it.issue),
                    it.issue.abs_diff(run.target.number),
                )
            });
            others.truncate(REPRODUCTIONS_TRIED);
        }
        let commit = base.mirror.commit_tree(tree, &[&base.commit], "", Default::default()).await?;
        let Ok(built) = lab.build_change(&commit).await? else { return Ok(Vec::new()) };
        let cover = Cover {
            name: format!("The fix for #{}", run.target.number),
            run_id: Some(run.id.clone()),
        };
        let fixed = lab.fixed_by(&others, &built).await?;
        lab.note_cover(&others, &fixed, &cover).await?;
        if !fixed.is_empty() {
            lab.log.info(format!("It also fixes {}.", issue_numbers(&fixed))).await;
        }
        Ok(fixed)
    }

    /// An ending, if the run is in a batch and another of forq's fixes is on its way with this one.
    pub async fn covered_by_a_fix(&self, job: &Job) -> Result<Option<RunResult>> {
        let store = &self.context.engine.store;
        let is_asked =
            self.purse.batch().is_some() && self.may_leave_it(job) && job.reproduction.is_none();
        let cover = if is_asked { self.saved().await?.and_then(|it| it.cover) } else { None };
        let Some(Cover { name, run_id: Some(id) }) = cover else { return Ok(None) };
        let fix = store.run(&id).await?;
        let with_pull = IssueFilter {
            progress: Some(Progress::PrOpened),
            numbers: Some(vec![fix.target.number]),
            ..IssueFilter::default()
        };
        let is_published = fix.status == RunStatus::PrOpened
            && !store.issue_numbers(&fix.repo_id, &with_pull).await?.is_empty();
        let (base, commit) =
            (&self.golden.base, fix.result.as_ref().and_then(|result| result.commit.as_ref()));
        let merges = match commit {
            Some(commit) => {
                base.mirror.merge(&base.commit, commit).await.is_ok_and(|it| it.is_ok())
            }
            None => true,
        };
        let stands =
            merges && fix.continued_by.is_none() && fix.target.number != self.issue.item.number;
        Ok((stands && (is_published || fix.is_held() || !fix.status.is_terminal()))
            .then(|| covered(&name)))
    }

    /// An ending, if someone's open pull request fixes the issue, and breaks nothing.
    pub async fn covered_by_a_pull(&self, lab: &Lab<'_>, job: &Job) -> Result<Option<RunResult>> {
        let changes =
            if self.may_leave_it(job) { lab.open_changes(false).await? } else { Vec::new() };
        let saved = if changes.is_empty() { None } else { self.saved().await? };
        let Some(kept) = saved else { return Ok(None) };
        let mut ranked = Vec::new();
        for change in changes.into_iter().filter(|it| !it.is_draft) {
            let is_likely = kept.cover.as_ref().is_some_and(|it| it.name == change.name)
                || lab.names(&change, kept.issue).await?;
            ranked.push((!is_likely, change));
        }
        ranked.sort_by_key(|(is_unlikely, _)| *is_unlikely);
        for (_, change) in ranked.iter().take(PULLS_TRIED) {
            let key = format!("{} {}", change.name, change.version);
            let built = match self.golden.merged_pulls.get(&key, lab.merge_into_base(change)).await
            {
                Ok(Ok(built)) => built,
                // One that cannot be had or built is no reason to go without a fix.
                Ok(Err(_)) | Err(crate::Error::Forge(_)) => continue,
                Err(error) => return Err(error),
            };
            let only = std::slice::from_ref(&kept);
            let fixed = lab.fixed_by(only, &built).await?;
            if !fixed.is_empty()
                && lab.tested(Ok(built)).await?.is_ok_and(|it| it.lost_tests.is_empty())
            {
                lab.note_cover(only, &fixed, &Cover { name: change.name.clone(), run_id: None })
                    .await?;
                return Ok(Some(covered(&change.name)));
            }
        }
        Ok(None)
    }
}
