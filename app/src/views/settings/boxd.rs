//! Where forks run, and the fields for a boxd key. It never fills in the key.

use forq_shared::{BoxdStatus, KeySource};
use leptos::prelude::*;

use crate::text::visible;
use crate::ui::{Button, Glyph, TextInput, Variant};

/// What is inside the form. The demo keeps no key, and so has no fields.
pub fn sheet(status: &BoxdStatus, keeps_keys: bool) -> AnyView {
    let row = |(name, value): (&'static str, String)| view! { <div><dt>{name}</dt> <dd>{visible(&value)}</dd></div> };
    let rows = [("Now", status.headline().to_owned())]
        .into_iter()
        .chain(status.details())
        .map(row)
        .collect_view();
    let removal = status.key_source.is_some().then(|| {
        view! { <Button variant=Variant::Danger attr:name="remove" attr:value="true" attr:formnovalidate=true>"Remove the boxd key"</Button> }
    });
    let fields = (keeps_keys && status.key_source != Some(KeySource::Environment)).then(|| {
        view! {
            <div class="card key-card">
                <div class="key-form">
                    <TextInput label="boxd key" name="key" kind="password" />
                    <TextInput label="boxd address" name="base_url" placeholder="https://boxd.sh:9443" optional=true />
                    <footer>
                        <Button variant=Variant::Primary icon_left=Glyph::Key>"Use boxd"</Button>
                        {removal}
                        <p class="weak">"Goldens are built anew after a change."</p>
                    </footer>
                </div>
            </div>
        }
    });
    view! { <div class="stack"><dl class="card entries">{rows}</dl> {fields} {(!keeps_keys).then(|| view! { <p class="weak">"The demo keeps no key."</p> })}</div> }.into_any()
}
