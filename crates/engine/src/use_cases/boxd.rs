//! Whether boxd runs the forks, and its stored key.

use std::cmp::Reverse;

use forq_shared::{BoxdKey, BoxdStatus, KeySource};

use crate::backend::{self, BOXD_SECRET, Choice, connect};
use crate::workers::report;
use crate::{Caller, Error, Result};

impl Caller {
    /// It asks boxd each time.
    pub async fn boxd_status(&self) -> BoxdStatus {
        let (source, account) = match self.engine.backend_choice() {
            Choice::Local => {
                return BoxdStatus {
                    mock: true,
                    backend: "local".to_owned(),
                    ..BoxdStatus::default()
                };
            }
            Choice::Boxd(key, source) => {
                (source, async { Ok(connect(&key)?.account().await?) }.await)
            }
            Choice::Undecryptable => (KeySource::Stored, Err(Error::Undecryptable)),
        };
        let (connected, backend) = (account.is_ok(), "boxd".to_owned());
        let status = BoxdStatus { connected, mock: !connected, backend, ..BoxdStatus::default() };
        match account {
            _ if !self.is_operator() => status,
            Ok(account) => BoxdStatus {
                key_source: Some(source),
                account: Some(account.name),
                machines: Some(account.machines),
                max_machines: Some(account.max_machines),
                ..status
            },
            Err(error) => {
                BoxdStatus { key_source: Some(source), problem: Some(error.to_string()), ..status }
            }
        }
    }

    /// Stores the key only if boxd takes it.
    pub async fn set_boxd_key(&self, BoxdKey { key, base_url }: BoxdKey) -> Result<BoxdStatus> {
        self.may_operate(Some("stored a boxd key")).await?;
        self.key_file()?;
        let base_url = base_url.map(|url| url.trim().to_owned()).filter(|url| !url.is_empty());
        let key = BoxdKey { key: key.trim().to_owned(), base_url };
        connect(&key)?.account().await?;
        self.change_backend(Some(key)).await
    }

    pub async fn remove_boxd_key(&self) -> Result<BoxdStatus> {
        self.may_operate(Some("removed the boxd key")).await?;
        if !self.engine.uses_boxd() {
            return Ok(self.boxd_status().await);
        }
        self.change_backend(None).await
    }

    /// The goldens of the old back end go, since nothing could reach them afterwards.
    async fn change_backend(&self, key: Option<BoxdKey>) -> Result<BoxdStatus> {
        let engine = &self.engine;
        if engine.settings.boxd.is_some() {
            return Err(Error::BackendStays(
                "the server has BOXD_API_KEY, which wins. Change or unset that, and restart forq.",
            ));
        }
        if engine.workers.use_forks() {
            return Err(Error::BackendStays(
                "runs are at work in forks. Let them end, or abort them, and try again.",
            ));
        }
        engine.previews.sleep_all().await;
        backend::settle(&engine.backend).await;
        let mut goldens = engine.store.kept_goldens().await?;
        goldens.sort_by_key(|golden| Reverse(golden.lineage.ancestors.len()));
        for golden in goldens {
            // A key that no longer works must still be removable.
            report(engine.remove_golden(&golden.repo_id, &golden.name).await);
        }
        backend::settle(&engine.backend).await;
        match key {
            Some(key) => {
                engine.store.put_secret(BOXD_SECRET, engine.vault.seal(BOXD_SECRET, &key)?).await?
            }
            None => engine.store.remove_secret(BOXD_SECRET).await?,
        }
        engine.load_backend().await?;
        Ok(self.boxd_status().await)
    }
}
