use forq_shared::{Check, Items, Limit, ModelSettings, PersonalKey, SetModelKeyRequest};
use reqwest::Method;

use crate::{Client, Error};

const MODEL: &[&str] = &["settings", "model"];
const PERSONAL_KEY: &[&str] = &["settings", "personal-key"];

impl Client {
    pub async fn get_model(&self) -> Result<ModelSettings, Error> {
        self.get(MODEL).await
    }

    /// The server tries the key before it stores it.
    pub async fn set_model_key(
        &self,
        request: &SetModelKeyRequest,
    ) -> Result<ModelSettings, Error> {
        self.json(self.request(Method::PUT, MODEL).json(request)).await
    }

    pub async fn remove_model_key(&self) -> Result<ModelSettings, Error> {
        self.json(self.request(Method::DELETE, MODEL)).await
    }

    pub async fn get_personal_key(&self) -> Result<PersonalKey, Error> {
        self.get(PERSONAL_KEY).await
    }

    /// The server tries the key before it stores it.
    pub async fn set_personal_key(
        &self,
        request: &SetModelKeyRequest,
    ) -> Result<PersonalKey, Error> {
        self.json(self.request(Method::PUT, PERSONAL_KEY).json(request)).await
    }

    pub async fn remove_personal_key(&self) -> Result<PersonalKey, Error> {
        self.json(self.request(Method::DELETE, PERSONAL_KEY)).await
    }

    pub async fn list_limits(&self) -> Result<Items<Limit>, Error> {
        self.get(&["settings", "limits"]).await
    }

    pub async fn run_checks(&self) -> Result<Items<Check>, Error> {
        self.get(&["settings", "checks"]).await
    }
}
