//! Runs open pull requests against the suite and the reproductions, and proves forq's own again.

use forq_shared::{
    ActionKind, MergeOrder, PullCheck, PullChecks, Receipt, Reproduction, RunResult, RunStatus,
    counted, short_sha,
};
use forq_store::{Cover, IssueFilter, KeptReproduction};

use super::changes::Change;
use crate::github::inert::inert;
use crate::golden::Lab;
use crate::proof::{Prover, Standing};
use crate::run::{Ending, Job, RunContext};
use crate::{Error, Result};

/// In one run, the latest first.
const MAX_PULLS: usize = 50;

pub async fn check(context: &RunContext, job: &Job) -> Result<Ending> {
    let RunContext { engine, run, log, .. } = context;
    let (repo, plan, golden) = &context.golden_at_tip(job).await?;
    let (lab, store) = (Lab { engine, repo, golden, plan, log }, &engine.store);
    let is_of_one = !job.checks_own_only && (run.target.number > 0 || run.target.git_ref.is_some());
    let open = lab.open_changes(true).await?;
    let is_wanted = |it: &&Change| {
        if is_of_one {
            it.is(&run.target)
        } else {
            !it.is_draft && (it.run_id.is_some() || !job.checks_own_only)
        }
    };
    let mut wanted = Vec::from_iter(open.iter().filter(is_wanted));
    let left_out = wanted.drain(wanted.len().min(MAX_PULLS)..).count() as u32;
    let red = store.red_reproductions(&repo.id, &IssueFilter::default()).await?;

    let mut ready = Vec::new();
    for change in wanted.iter().rev() {
        context.advance(RunStatus::Testing, &format!("Running {}", change.name), job).await?;
        // After each push, only what it claims to fix is tried again.
        let is_claimed = |it: &&KeptReproduction| {
            [Some(&it.run_id), it.cover.as_ref().and_then(|it| it.run_id.as_ref())]
                .contains(&change.run_id.as_ref())
        };
        let tried =
            Vec::from_iter(red.iter().filter(|it| !job.checks_own_only || is_claimed(it)).cloned());
        let checked = lab.check(change, &tried).await?;
        log.info(format!("{} {}.", change.name, checked.account())).await;
        ready.extend(checked.is_ready().then(|| checked.clone()));
        let put = |all: &mut PullChecks| {
            all.items.retain(|it| it.name != change.name);
            all.items.push(checked);
        };
        store.change_report(&repo.id, ActionKind::Check, put).await?;
    }
    let mut reason = format!(
        "{} of {} can be merged alone.",
        ready.len(),
        counted(wanted.len(), "pull request")
    );
    let mut order = None;
    if !is_of_one && !job.checks_own_only {
        context.advance(RunStatus::Testing, "Merging them one after another", job).await?;
        let found = order.insert(MergeOrder { left_out, ..lab.order(&ready).await? });
        reason += &format!(" {} can be merged together.", found.pulls.len());
    }
    let finish = |all: &mut PullChecks| {
        all.items.retain(|it| open.iter().any(|change| change.name == it.name));
        all.order = order.or(all.order.take());
    };
    store.change_report(&repo.id, ActionKind::Check, finish).await?;
    Ok(Ending::Completed(RunResult {
        commit: Some(golden.base.commit.clone()),
        reason: Some(reason),
        ..RunResult::default()
    }))
}

impl Lab<'_> {
    async fn check(&self, change: &Change, red: &[KeptReproduction]) -> Result<PullCheck> {
        let (base, head) = (self.golden.base.commit.clone(), self.head_of(change).await?);
        let build = self.merge(&base, &head).await?;
        let receipt = match &change.run_id {
            Some(run) => self.engine.store.run(run).await?.result.and_then(|result| result.receipt),
            None => None,
        };
        let (mut fixes, mut objection) = (Vec::new(), None);
        if let Ok(built) = &build {
            fixes = self.fixed_by(red, built).await?;
            if let Some(receipt) = &receipt {
                objection = self.prove_again(receipt, &built.commit).await?;
            }
        }
        // A proof has just run the suite.
        let is_proven = receipt.map(|_| build.is_ok() && objection.is_none());
        let tested = if is_proven == Some(true) { build } else { self.tested(build).await? };
        let (fault, lost_tests) =
            tested.map_or_else(|fault| (Some(fault), Vec::new()), |built| (None, built.lost_tests));
        let (name, title) = (change.name.clone(), self.log.secrets.redact(&change.title));
        let checked = PullCheck {
            name,
            title,
            head,
            base,
            fault,
            lost_tests,
            fixes,
            is_proven,
            unproven_because: objection,
        };
        let covered = if checked.is_ready() { checked.fixes.as_slice() } else { &[] };
        self.note_cover(
            red,
            covered,
            &Cover { name: change.name.clone(), run_id: change.run_id.clone() },
        )
        .await?;
        if let Some(number) = change.number.filter(|_| is_proven.is_some()) {
            self.tell_of_proof(number, &checked).await?;
        }
        Ok(checked)
    }

    /// Why the proof does not hold for `merged`, if it does not.
    async fn prove_again(&self, receipt: &Receipt, merged: &str) -> Result<Option<String>> {
        let (base, prover) =
            (&self.golden.base, Prover { engine: self.engine, golden: self.golden, log: self.log });
        let (mirror, tree) = (&base.mirror, base.mirror.tree_of(merged).await?);
        if (&receipt.base_commit, &receipt.tree) == (&base.commit, &tree) {
            return Ok(None);
        }
        let tests = mirror.apply(&receipt.base_commit, &receipt.reproduction.patch).await?;
        let tests =
            mirror.commit_tree(&tests, &[&receipt.base_commit], "", Default::default()).await?;
        let Ok(tests) = mirror.merge(&base.commit, &tests).await? else {
            return Ok(Some("its reproduction conflicts with the base".to_owned()));
        };
        let reproduction = Reproduction {
            script: receipt.reproduction.script.clone(),
            patch: base.diff_to(&tests).await?,
        };
        let prove = async {
            let red = match prover.load_red(&reproduction).await? {
                Ok(red) => red,
                Err(not_red) => return Ok(Some(not_red.shortfall.to_string())),
            };
            let fix = prover.load_fix(&red, &base.diff_to(&tree).await?).await?;
            Ok(
                match prover
                    .prove(&red, &fix, receipt.test_edits_approved_by.is_some())
                    .await?
                    .standing
                {
                    Standing::Proven => None,
                    Standing::NeedsApproval(reason) => Some(reason),
                    Standing::Unproven(shortfall) => Some(shortfall.to_string()),
                },
            )
        };
        match prove.await {
            Err(fault @ Error::ForbiddenEdit { .. }) => Ok(Some(fault.to_string())),
            proven => proven.map(|why| why.map(|why| why.trim_end_matches('.').to_owned())),
        }
    }

    /// A proof that goes on holding needs no comment.
    async fn tell_of_proof(
        &self,
        number: forq_shared::IssueNumber,
        checked: &PullCheck,
    ) -> Result<()> {
        let (Self { engine, repo, .. }, base) = (self, short_sha(&checked.base));
        let was_told = engine
            .store
            .status_comment(&repo.id, number)
            .await?
            .is_some_and(|it| it.proof.is_some());
        let text = match checked.is_ready() {
            true if !was_told => return Ok(()),
            true => "**The proof holds again** on the base as it now is.".to_owned(),
            false => {
                format!("**The proof does not hold on {base}:** it {}.", inert(&checked.account()))
            }
        };
        engine
            .store
            .change_status_comment(&repo.id, number, |status| status.proof = Some(text))
            .await?;
        engine.show_status(&repo.id, number, None).await
    }
}
