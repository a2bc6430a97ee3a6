//! A repository's overview, golden and configuration.

use forq_shared::{Repo, RepoId};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::api::request::as_caller,
    crate::paths,
    crate::views::{overview, repo_settings},
    forq_shared::{ApiError, ForgeKind, ListRunsQuery},
};

use crate::api::Failure;
use crate::ui::Drawn;

/// What a page shows of a repository. Whatever happens after `last_change` reaches its stream.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Snapshot<T> {
    pub repo: Repo,
    pub last_change: u64,
    pub shown: T,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DrawnOverview {
    pub figures: Drawn,
    pub runs: Drawn,
    pub aside: Drawn,
}

#[server(prefix = "/_fn", endpoint = "get_overview", protocol = crate::api::Wire)]
pub async fn get_overview(id: RepoId) -> Result<Snapshot<DrawnOverview>, Failure> {
    const WAITING_SHOWN: u32 = 5;
    const RECENT_SHOWN: u32 = 8;
    as_caller(async |caller| {
        let last_change = caller.work_status().await?.last_change;
        let repo = caller.find_repo(&id).await?;
        let newest = |count| ListRunsQuery {
            repo_id: Some(id.clone()),
            limit: Some(count),
            ..Default::default()
        };
        let facts = overview::sheet::Overview {
            open_issues: repo.open_issues,
            totals: caller.get_totals(&id).await?,
            outcomes: match repo.forge {
                ForgeKind::GitHub => Some(caller.get_outcomes(&id).await?),
                ForgeKind::Local => None,
            },
            golden: caller.get_last_golden(&id).await?,
            waiting: caller.list_runs(paths::needing_you(newest(WAITING_SHOWN))).await?.items,
            recent: caller.list_runs(newest(RECENT_SHOWN)).await?.items,
        };
        Ok(Snapshot { shown: overview::sheet::draw(&repo, &facts), repo, last_change })
    })
    .await
}

/// A repository that has moved still has its page, which says why there is no configuration.
#[server(prefix = "/_fn", endpoint = "get_repo_settings", protocol = crate::api::Wire)]
pub async fn get_repo_settings(id: RepoId) -> Result<(Repo, Drawn), Failure> {
    as_caller(async |caller| {
        let repo = caller.find_repo(&id).await?;
        let config = caller.review_config(&id).await.map_err(|error| ApiError::from(error).message);
        Ok((repo.clone(), repo_settings::sheet::draw(&repo, config)))
    })
    .await
}
