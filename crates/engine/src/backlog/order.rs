//! An order in which pull requests can be merged, with the suite green after each.

use forq_shared::{Clash, MergeFault, MergeOrder, PullCheck};

use crate::Result;
use crate::golden::Lab;

impl Lab<'_> {
    /// Each of `ready` is green by itself. An earlier one wins a clash.
    pub(super) async fn order(&self, ready: &[PullCheck]) -> Result<MergeOrder> {
        let (base, mirror) = (&self.golden.base.commit, &self.golden.base.mirror);
        let (mut merged, mut clashes, mut top) =
            (Vec::<&PullCheck>::new(), Vec::new(), base.clone());
        for pull in ready {
            let next = match merged.is_empty() {
                true => mirror.merge(base, &pull.head).await?.map_err(MergeFault::Conflicts),
                false => self
                    .tested(self.merge(&top, &pull.head).await?)
                    .await?
                    .map(|built| built.commit),
            };
            match next {
                Ok(commit) => {
                    top = commit;
                    merged.push(pull);
                }
                Err(fault) => clashes.push(self.blame(pull, &merged, fault).await?),
            }
        }
        for clash in &clashes {
            self.log.warn(format!("{clash}.")).await;
        }
        Ok(MergeOrder {
            base: base.clone(),
            pulls: merged.iter().map(|it| it.name.clone()).collect(),
            clashes,
            left_out: 0,
        })
    }

    async fn blame(
        &self,
        pull: &PullCheck,
        merged: &[&PullCheck],
        fault: MergeFault,
    ) -> Result<Clash> {
        let (base, mirror) = (&self.golden.base.commit, &self.golden.base.mirror);
        for other in merged.iter().rev().filter(|_| merged.len() > 1) {
            let Ok(with_other) = mirror.merge(base, &other.head).await? else { continue };
            let of_pair = match &fault {
                MergeFault::Conflicts(_) => {
                    mirror.merge(&with_other, &pull.head).await?.err().map(MergeFault::Conflicts)
                }
                _ => self.tested(self.merge(&with_other, &pull.head).await?).await?.err(),
            };
            if let Some(fault) = of_pair {
                return Ok(Clash {
                    pull: pull.name.clone(),
                    with: vec![other.name.clone()],
                    fault,
                });
            }
        }
        Ok(Clash {
            pull: pull.name.clone(),
            with: merged.iter().map(|it| it.name.clone()).collect(),
            fault,
        })
    }
}
