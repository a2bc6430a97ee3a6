//! A person's own model key.

use leptos::prelude::*;
#[cfg(feature = "ssr")]
use {
    crate::api::request::as_caller,
    forq_shared::{Provider, SetModelKeyRequest},
};

use crate::api::Failure;

/// `address` is a provider and a base URL, with a space between them. The failure of a plain form
/// ends up in a URL, so none may hold the key.
#[server(prefix = "/_fn", endpoint = "set_personal_key")]
pub async fn set_personal_key(
    address: String,
    #[server(default)] key: String,
    model: Option<String>,
) -> Result<(), Failure> {
    as_caller(async |caller| {
        let (provider, base_url) = address.split_once(' ').unwrap_or((&address, ""));
        let provider = provider
            .parse::<Provider>()
            .map_err(|_| forq_engine::Error::BadRequest("choose a provider".to_owned()))?;
        let request =
            SetModelKeyRequest { provider, key, base_url: Some(base_url.to_owned()), model };
        caller.set_personal_key(request).await.map(drop)
    })
    .await
}

#[server(prefix = "/_fn", endpoint = "remove_personal_key")]
pub async fn remove_personal_key() -> Result<(), Failure> {
    as_caller(async |caller| caller.remove_personal_key().await.map(drop)).await
}
