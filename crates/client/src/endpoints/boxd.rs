use forq_shared::{BoxdKey, BoxdStatus};
use reqwest::Method;

use crate::{Client, Error};

const KEY: &[&str] = &["settings", "boxd"];

impl Client {
    pub async fn boxd_status(&self) -> Result<BoxdStatus, Error> {
        self.get(&["boxd", "status"]).await
    }

    /// The server tries the key before it stores it.
    pub async fn set_boxd_key(&self, key: &BoxdKey) -> Result<BoxdStatus, Error> {
        self.json(self.request(Method::PUT, KEY).json(key)).await
    }

    pub async fn remove_boxd_key(&self) -> Result<BoxdStatus, Error> {
        self.json(self.request(Method::DELETE, KEY)).await
    }
}
