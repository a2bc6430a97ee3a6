//! The model in use, and the stored key.

use forq_shared::{ModelSettings, ModelSource, ModelSummary, Provider};
use leptos::prelude::*;

use super::key_form::KeyForm;
use crate::api::FormAction;
use crate::text::visible;
use crate::ui::{Badge, Button, FormError, Notice, PostForm, Size, Tone, Variant};

pub fn model(
    ModelSettings { in_use, stored, problem }: ModelSettings,
    set: FormAction,
    remove: FormAction,
) -> AnyView {
    let source = in_use.as_ref().map(|model| model.source);
    let notice = match (source, in_use.as_ref().and_then(|model| model.variable.as_ref())) {
        (Some(ModelSource::Demo), _) => Some((
            Tone::Neutral,
            "The demo runs on its scripted model, and keeps no key. For your own, use forq serve or forq demo --live.".to_owned(),
        )),
        (_, Some(variable)) => Some((
            if stored.is_some() { Tone::Warning } else { Tone::Neutral },
            format!("The environment wins: a stored key is not used while the server has {variable}."),
        )),
        (None, _) if problem.is_none() => {
            Some((Tone::Warning, "No model key is set, so forq's own agent cannot run.".to_owned()))
        }
        _ => None,
    };
    let removal = move || {
        view! {
            <PostForm action=remove>
                <Button variant=Variant::Danger size=Size::Sm loading=remove.pending()>"Remove the stored key"</Button>
            </PostForm>
        }
        .into_any()
    };
    let problem = problem.map(|problem| {
        let removal = stored.is_none().then(removal);
        view! { <Notice tone=Tone::Error>{visible(&problem)}</Notice> {removal} }
    });
    let title = if stored.is_some() { "Replace the stored key" } else { "Add a key" };
    let given = in_use.filter(|model| model.source != ModelSource::Stored);
    view! {
        {given.map(|model| card(model, true, None))}
        {stored.clone().map(|model| card(model, source == Some(ModelSource::Stored), Some(removal())))}
        {notice.map(|(tone, text)| view! { <Notice tone>{text}</Notice> })}
        {problem}
        <FormError title="The key was not removed" result=remove.value() />
        {(source != Some(ModelSource::Demo)).then(|| view! {
            <div class="card key-card"><h3>{title}</h3> <KeyForm action=set stored /></div>
        })}
    }
    .into_any()
}

pub(super) fn card(model: ModelSummary, is_in_use: bool, action: Option<AnyView>) -> AnyView {
    let ModelSummary { source, provider, base_url, model, key_ending, variable, price } = model;
    let (variant, state) =
        if is_in_use { (Tone::Success, "in use") } else { (Tone::Neutral, "not in use") };
    let place = match (source, variable) {
        (ModelSource::Demo, _) => "none needed".to_owned(),
        (_, Some(variable)) => format!("from {variable}"),
        (_, None) => "stored encrypted".to_owned(),
    };
    let key = key_ending.map(|ending| visible(&format!("••••{ending} ")));
    let provider =
        provider.parse::<Provider>().map_or(provider.as_str(), |known| known.label()).to_owned();
    let price = price
        .map_or("unknown, so costs show in tokens; FORQ_PRICES sets it".to_owned(), |price| {
            price.to_string()
        });
    view! {
        <dl class="card entries">
            <div>
                <dt>"Model"</dt>
                <dd class="with-action"><span>{visible(&model)} " " <Badge variant>{state}</Badge></span> {action}</dd>
            </div>
            <div><dt>"Provider"</dt> <dd>{provider} " " <span class="weak">{visible(&base_url)}</span></dd></div>
            <div><dt>"Key"</dt> <dd>{key} <span class="weak">{place}</span></dd></div>
            <div><dt>"Price"</dt> <dd>{price}</dd></div>
        </dl>
    }
    .into_any()
}
