//! `forq verify`: measures a receipt's proof again, trusting none of its results.

use std::convert::Infallible;
use std::path::Path;

use forq_forge::{Forge, LocalForge};
use forq_shared::{Evidence, LogLine, RECEIPT_VERSION, Receipt, RepoId, Verification};

use super::repos::identify;
use crate::log::Log;
use crate::plan::GoldenPlan;
use crate::proof::{Prover, Standing};
use crate::{Caller, Error, Result};

impl Caller {
    /// Without `repo`, the receipt's own repository is used if it is known here, or else the current folder.
    pub async fn verify(
        &self,
        receipt: &Receipt,
        repo: Option<&Path>,
        on_log: impl Fn(LogLine) + Send + Sync + 'static,
    ) -> Result<Verification> {
        self.must_be_operator()?;
        if receipt.version != RECEIPT_VERSION {
            return Err(Error::UnknownReceiptVersion(receipt.version));
        }
        let known = self.engine.store.repo(&receipt.repo_id).await?;
        let (repo_id, forge): (_, Box<dyn Forge>) = match (repo, &known) {
            (None, Some(known)) if known.path.is_none() => {
                (known.id.clone(), self.engine.forge(known))
            }
            _ => {
                let known = known.as_ref().and_then(|known| known.path.as_deref()).map(Path::new);
                let folder = repo.or(known.filter(|path| path.is_dir())).unwrap_or(Path::new("."));
                let forge = LocalForge::discover(folder).await?;
                (identify(&forge).0, Box::new(forge))
            }
        };

        let (log, reader) = Log::new(self.engine.secrets());
        let show = reader.drain(|lines| {
            lines.into_iter().for_each(&on_log);
            std::future::ready(Ok::<(), Infallible>(()))
        });
        let (reason, evidence) = match tokio::join!(
            async move { self.replay(receipt, &repo_id, &*forge, &log).await },
            show
        )
        .0
        {
            Err(
                fault @ (Error::ForbiddenEdit { .. }
                | Error::Forge(forq_forge::Error::PatchDoesNotApply(_))),
            ) => (Some(fault.to_string()), None),
            replayed => replayed?,
        };
        let (base_commit, tree) = (receipt.base_commit.clone(), receipt.tree.clone());
        Ok(Verification { verified: reason.is_none(), reason, base_commit, tree, evidence })
    }

    /// Why the proof does not hold, if it does not, and what was measured.
    async fn replay(
        &self,
        receipt: &Receipt,
        repo_id: &RepoId,
        forge: &dyn Forge,
        log: &Log,
    ) -> Result<(Option<String>, Option<Evidence>)> {
        let engine = &self.engine;
        let base = engine.base(repo_id, forge, &receipt.base_commit).await?;
        let other_tree = |tree: &str| {
            format!("The patch gives the tree {tree}, which is not the one that the receipt names.")
        };
        let patched = base.mirror.apply(&base.commit, &receipt.patch).await?;
        if patched != receipt.tree {
            return Ok((Some(other_tree(&patched)), None));
        }

        let plan = GoldenPlan {
            branch: receipt.base_branch.clone(),
            recipe: receipt.commands.clone(),
            installs_from_manifests: false,
            app: None,
        };
        log.info(format!("The receipt's test command is: {}", plan.recipe.test)).await;
        let golden = engine.golden(repo_id, base, &plan, log).await?;
        let prover = Prover { engine, golden: &golden, log };
        let red = match prover.load_red(&receipt.reproduction).await? {
            Ok(red) => red,
            Err(not_red) => {
                return Ok((Some(not_red.shortfall.to_string()), Some(not_red.evidence)));
            }
        };
        let fix = prover.load_fix(&red, &receipt.patch).await?;
        let verdict = prover.prove(&red, &fix, receipt.test_edits_approved_by.is_some()).await?;
        let reason = match verdict.standing {
            Standing::Proven if verdict.revision.tree == receipt.tree => None,
            Standing::Proven => Some(
                "The patch edits existing tests, and the receipt records no approval of that."
                    .to_owned(),
            ),
            Standing::NeedsApproval(reason) => Some(reason),
            Standing::Unproven(shortfall) => Some(shortfall.to_string()),
        };
        Ok((reason, Some(verdict.evidence)))
    }
}
