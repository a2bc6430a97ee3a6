//! A person's own key, as the server draws it. It never fills in the key.

use forq_shared::{PersonalKey, Provider, ProviderAddress};
use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::model::card;
use crate::api::RemovePersonalKey;
use crate::text::visible;
use crate::ui::{Button, Glyph, Notice, Select, Size, TextInput, Tone, Variant};

pub fn stored(PersonalKey { stored, problem, .. }: &PersonalKey) -> AnyView {
    let removal = view! {
        <form method="post" action=RemovePersonalKey::PATH>
            <Button variant=Variant::Danger size=Size::Sm>"Remove your key"</Button>
        </form>
    };
    match (stored, problem.as_deref().map(visible)) {
        (Some(model), _) => card(model.clone(), true, Some(removal.into_any())),
        (None, Some(problem)) => {
            view! { <Notice tone=Tone::Error>{problem}</Notice> {removal} }.into_any()
        }
        (None, None) => ().into_any(),
    }
}

pub fn fields(PersonalKey { stored, addresses, .. }: &PersonalKey) -> AnyView {
    let option = |ProviderAddress { provider, base_url }: &ProviderAddress| {
        let host = base_url.split('/').nth(2).unwrap_or(base_url);
        (format!("{provider} {base_url}"), visible(&format!("{}, at {host}", provider.label())))
    };
    let options: Vec<_> = addresses.iter().map(option).collect();
    let chosen =
        stored.as_ref().map(|it| format!("{} {}", it.provider, it.base_url)).unwrap_or_default();
    // A default is left out, so that it does not go along to another provider.
    let is_default = |model: &str| Provider::ALL.iter().any(|it| it.default_model() == model);
    let model = stored.as_ref().map(|it| it.model.clone()).filter(|model| !is_default(model));
    let verb = if stored.is_some() { "Replace your key" } else { "Add your key" };
    view! {
        <div class="key-form">
            <Select label="Sent to" name="address" options value=chosen />
            <TextInput label="Your key" name="key" kind="password" />
            <TextInput label="Your model" name="model" value=model placeholder="The provider's default" optional=true />
            <footer>
                <Button variant=Variant::Primary icon_left=Glyph::Key>{verb}</Button>
                <p class="weak">"forq makes one small call with it first. It is never shown again."</p>
            </footer>
        </div>
    }
    .into_any()
}
