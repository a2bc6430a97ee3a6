//! The golden page, and all that its one form can do.

use forq_shared::RepoId;
use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    super::{replies::go_to, request::as_caller},
    crate::views::golden::{controls::Order, sheet},
    forq_engine::Error,
    forq_shared::{
        ActionTarget, GoldenSetupRequest, PreviewActionRequest, SyncGoldenRequest, TargetType,
    },
};

use super::{Failure, Snapshot};
use crate::ui::Drawn;

#[server(prefix = "/_fn", endpoint = "get_golden", protocol = crate::api::Wire)]
pub async fn get_golden(id: RepoId) -> Result<Snapshot<Drawn>, Failure> {
    as_caller(async |caller| {
        let last_change = caller.work_status().await?.last_change;
        let (repo, golden) = (caller.find_repo(&id).await?, caller.get_golden(&id).await?);
        let latest = match &golden.run_id {
            Some(run) => Some(caller.get_run(run).await?),
            None => None,
        };
        let previews = (caller.list_previews(&id).await?, caller.other_branches(&id).await?);
        let shown = sheet::draw(&golden, latest, previews, caller.writes(&id));
        Ok(Snapshot { repo, last_change, shown })
    })
    .await
}

/// `order` is the value of the button that was pressed.
#[server(prefix = "/_fn", endpoint = "use_golden")]
pub async fn use_golden(
    repo: RepoId,
    #[server(default)] order: String,
    #[server(default)] branch: String,
    #[server(default)] public: bool,
) -> Result<(), Failure> {
    as_caller(async |caller| {
        let unknown = |_| Error::BadRequest("Press one of the buttons.".to_owned());
        match serde_json::from_str(&order).map_err(unknown)? {
            Order::Sync { rebuild } => {
                drop(caller.sync_golden(&repo, SyncGoldenRequest { rebuild }).await?)
            }
            Order::SetUp => {
                let request = GoldenSetupRequest { repo_id: repo, branch: None, agent: None };
                go_to(caller.get_run(&caller.set_up_golden(request).await?.job_id).await?);
            }
            Order::Store(settings) => drop(caller.put_golden(&repo, *settings).await?),
            Order::Preview => {
                let target = ActionTarget {
                    kind: TargetType::Pr,
                    number: 0,
                    git_ref: Some(branch.trim().to_owned()),
                };
                go_to(
                    caller.preview(PreviewActionRequest { repo_id: repo, target, public }).await?,
                );
            }
            Order::Stop(preview) => drop(caller.stop_preview(&preview).await?),
        }
        Ok(())
    })
    .await
}
