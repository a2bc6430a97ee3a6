use axum::extract::rejection::JsonRejection;
use axum::routing::get;
use axum::{Json, Router};
use forq_shared::{
    ApiErrorCode, Check, Items, Limit, ModelSettings, PersonalKey, Provider, SetModelKeyRequest,
};

use super::{Refusal, Reply, SignedIn};

pub fn routes() -> Router {
    Router::new()
        .route("/settings/model", get(model).put(set_key).delete(remove_key))
        .route(
            "/settings/personal-key",
            get(personal_key).put(set_personal_key).delete(remove_personal_key),
        )
        .route("/settings/limits", get(limits))
        .route("/settings/checks", get(checks))
}

async fn model(SignedIn(caller): SignedIn) -> Reply<ModelSettings> {
    Ok(Json(caller.get_model()?))
}

type SentKey = Result<Json<SetModelKeyRequest>, JsonRejection>;

/// The parser's own words could quote the key.
fn parsed(request: SentKey) -> Result<SetModelKeyRequest, Refusal> {
    request.map(|Json(request)| request).map_err(|_| {
        let providers: Vec<_> = Provider::ALL.iter().map(|provider| provider.as_str()).collect();
        let message = format!(
            "Send a JSON object with `provider` ({}) and `key`, and optionally `baseUrl` and `model`.",
            providers.join(", ")
        );
        Refusal::new(ApiErrorCode::BadRequest, message)
    })
}

async fn set_key(SignedIn(caller): SignedIn, request: SentKey) -> Reply<ModelSettings> {
    Ok(Json(caller.set_model_key(parsed(request)?).await?))
}

async fn remove_key(SignedIn(caller): SignedIn) -> Reply<ModelSettings> {
    Ok(Json(caller.remove_model_key().await?))
}

async fn personal_key(SignedIn(caller): SignedIn) -> Reply<PersonalKey> {
    Ok(Json(caller.get_personal_key().await?))
}

async fn set_personal_key(SignedIn(caller): SignedIn, request: SentKey) -> Reply<PersonalKey> {
    Ok(Json(caller.set_personal_key(parsed(request)?).await?))
}

async fn remove_personal_key(SignedIn(caller): SignedIn) -> Reply<PersonalKey> {
    Ok(Json(caller.remove_personal_key().await?))
}

async fn limits(SignedIn(caller): SignedIn) -> Reply<Items<Limit>> {
    Ok(Json(Items { items: caller.list_limits()? }))
}

async fn checks(SignedIn(caller): SignedIn) -> Reply<Items<Check>> {
    Ok(Json(Items { items: caller.run_checks().await? }))
}
