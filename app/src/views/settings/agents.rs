//! The forms that check the agents, and that try one.

use leptos::prelude::*;

use crate::api::FormAction;
use crate::ui::{Button, Drawn, FormError, PostForm};

pub fn agents(parts: Vec<Drawn>, check: FormAction<String>, run: FormAction<String>) -> AnyView {
    let mut parts = parts.into_iter().map(Drawn::show);
    let list = parts.next();
    let forms = parts.next().map(|fields| {
        view! {
            {form(check, "Check the agents", None)}
            <div class="card key-card"><h3>"Try an agent"</h3> {form(run, "Send the prompt", Some(fields))}</div>
        }
    });
    view! { {list} {forms} }.into_any()
}

fn form(action: FormAction<String>, label: &'static str, fields: Option<AnyView>) -> AnyView {
    let result = Signal::derive(move || action.value().get().map(|reply| reply.map(drop)));
    let reply = move || {
        let text = action.value().get()?.ok()?;
        Some(view! { <pre class="code-block agent-reply" role="status" tabindex="0">{text}</pre> })
    };
    view! {
        <PostForm action attr:class="agent-form">{fields} <Button loading=action.pending()>{label}</Button></PostForm>
        <FormError title="That did not work" result />
        {reply}
    }
    .into_any()
}
