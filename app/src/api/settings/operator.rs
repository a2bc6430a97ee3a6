//! The model's key, the account, the limits and the machine's checks.

use forq_shared::{ModelSettings, Provider};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use {
    crate::api::request::{as_caller, inspect},
    crate::views::settings::{account, boxd, machine, personal_key},
    forq_shared::{BoxdKey, SetModelKeyRequest},
    http::header::HOST,
};

use crate::api::Failure;
use crate::ui::Drawn;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SettingsPage {
    pub account: Drawn,
    /// The stored key, and the fields of its form. The demo has neither.
    pub personal_key: Option<(Drawn, Drawn)>,
    /// These two are for the operator alone.
    pub model: Option<ModelSettings>,
    /// Where forks run, and the limits.
    pub machine: Option<(Drawn, Drawn)>,
}

#[server(prefix = "/_fn", endpoint = "get_settings_page", protocol = crate::api::Wire)]
pub async fn get_settings_page() -> Result<SettingsPage, Failure> {
    let host = inspect(|request| Some(request.headers.get(HOST)?.to_str().ok()?.to_owned()));
    as_caller(async |caller| {
        let account = caller.account();
        let direct = || format!("http://{}", host.flatten().unwrap_or_else(|| "HOST".to_owned()));
        let url = account.public_url.clone().unwrap_or_else(direct);
        let key = caller.get_personal_key().await?;
        let machine = match caller.list_limits() {
            Ok(limits) => {
                let status = caller.boxd_status().await;
                Some((
                    Drawn::of(boxd::sheet(&status, caller.may_have_personal_key())),
                    Drawn::of(machine::limits(limits)),
                ))
            }
            Err(_) => None,
        };
        Ok(SettingsPage {
            personal_key: caller.may_have_personal_key().then(|| {
                (Drawn::of(personal_key::stored(&key)), Drawn::of(personal_key::fields(&key)))
            }),
            account: Drawn::of(account::account(account, &url)),
            model: caller.get_model().ok(),
            machine,
        })
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "run_checks", protocol = crate::api::Wire)]
pub async fn run_checks() -> Result<Option<Drawn>, Failure> {
    as_caller(async |caller| {
        // Everyone's settings page asks, and a refusal would become that page's status.
        Ok(caller.run_checks().await.ok().map(machine::checks).map(Drawn::of))
    })
    .await
}

/// Whether any agent could work now: one that has its model, or one that needs none.
#[server(prefix = "/_fn", endpoint = "has_ready_agent", protocol = crate::api::Wire)]
pub async fn has_ready_agent() -> Result<bool, Failure> {
    as_caller(async |caller| Ok(!caller.list_agents().await?.is_empty())).await
}

/// The failure of a plain form ends up in a URL, so none may hold the key.
#[server(prefix = "/_fn", endpoint = "set_model_key")]
pub async fn set_model_key(
    provider: Provider,
    #[server(default)] key: String,
    base_url: Option<String>,
    model: Option<String>,
) -> Result<(), Failure> {
    let request = SetModelKeyRequest { provider, key, base_url, model };
    as_caller(async |caller| caller.set_model_key(request).await.map(drop)).await
}

#[server(prefix = "/_fn", endpoint = "remove_model_key")]
pub async fn remove_model_key() -> Result<(), Failure> {
    as_caller(async |caller| caller.remove_model_key().await.map(drop)).await
}

#[server(prefix = "/_fn", endpoint = "set_boxd_key")]
pub async fn set_boxd_key(
    #[server(default)] key: String,
    base_url: Option<String>,
    #[server(default)] remove: bool,
) -> Result<(), Failure> {
    let change = async |caller: forq_engine::Caller| match remove {
        true => caller.remove_boxd_key().await,
        false => caller.set_boxd_key(BoxdKey { key, base_url }).await,
    };
    as_caller(change).await.map(drop)
}
