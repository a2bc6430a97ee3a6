//! The golden and backlog pages, and all that their buttons do.

use forq_shared::RepoId;
use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    super::{replies::go_to, request::as_caller},
    crate::views::backlog::Backlog,
    crate::views::golden::{controls::Order, sheet},
    forq_engine::{Caller, Error},
    forq_shared::{
        ActionKind, ActionTarget, BacktestRequest, GoldenSetupRequest, ListRunsQuery,
        PreviewActionRequest, SyncGoldenRequest, TargetType,
    },
};

use super::{Failure, Snapshot};
use crate::ui::Drawn;

#[server(prefix = "/_fn", endpoint = "get_sheet", protocol = crate::api::Wire)]
pub async fn get_sheet(id: RepoId, backlog: bool) -> Result<Snapshot<Drawn>, Failure> {
    as_caller(async |caller| {
        let (last_change, repo) =
            (caller.work_status().await?.last_change, caller.find_repo(&id).await?);
        let shown = if backlog {
            draw_backlog(&caller, &id).await?
        } else {
            draw_golden(&caller, &id).await?
        };
        Ok(Snapshot { repo, last_change, shown })
    })
    .await
}

#[cfg(feature = "ssr")]
async fn draw_golden(caller: &Caller, id: &RepoId) -> Result<Drawn, Error> {
    let golden = caller.get_golden(id).await?;
    let latest = match &golden.run_id {
        Some(run) => Some(caller.get_run(run).await?),
        None => None,
    };
    let previews = (caller.list_previews(id).await?, caller.other_branches(id).await?);
    Ok(sheet::draw(&golden, latest, previews, caller.writes(id)))
}

#[cfg(feature = "ssr")]
async fn draw_backlog(caller: &Caller, id: &RepoId) -> Result<Drawn, Error> {
    let latest = |action| async move {
        let query = ListRunsQuery {
            repo_id: Some(id.clone()),
            action: Some(action),
            limit: Some(1),
            ..ListRunsQuery::default()
        };
        caller.list_runs(query).await.map(|mut runs| runs.items.pop())
    };
    let page = Backlog { repo: id, may_write: caller.writes(id) };
    Ok(page.draw(
        (caller.list_reproductions(id).await?, latest(ActionKind::Sweep).await?),
        (caller.get_pull_checks(id).await?, latest(ActionKind::Check).await?),
        (caller.get_backtest(id).await?, latest(ActionKind::Backtest).await?),
    ))
}

/// `order` is the value of the button that was pressed.
#[server(prefix = "/_fn", endpoint = "use_sheet")]
pub async fn use_sheet(
    repo: RepoId,
    #[server(default)] order: String,
    #[server(default)] branch: String,
    #[server(default)] public: bool,
    #[server(default)] budget: String,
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
            Order::Sweep => drop(caller.sweep(&repo).await?),
            Order::CheckPulls => drop(caller.check_pulls(&repo, Default::default()).await?),
            Order::Backtest => {
                let request = BacktestRequest {
                    budget_usd: super::work::dollars(Some(&budget))?,
                    ..BacktestRequest::default()
                };
                drop(caller.backtest(&repo, request).await?);
            }
            Order::Stop(preview) => drop(caller.stop_preview(&preview).await?),
        }
        Ok(())
    })
    .await
}
