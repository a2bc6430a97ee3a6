//! forq's own settings: everyone's account, tokens and theme, and what is the operator's alone.

#[cfg(feature = "ssr")]
pub mod account;
#[cfg(feature = "ssr")]
pub mod agent_list;
mod agents;
#[cfg(feature = "ssr")]
pub mod audit;
#[cfg(feature = "ssr")]
pub mod boxd;
pub mod key_form;
#[cfg(feature = "ssr")]
pub mod machine;
mod model;
#[cfg(feature = "ssr")]
pub mod personal_key;
#[cfg(feature = "ssr")]
pub mod token_list;
mod tokens;

use leptos::prelude::*;

use super::loaded;
use crate::api::{
    self, CreateToken, FormAction, RemoveModelKey, SetModelKey, SetPersonalKey, SettingsPage,
};
use crate::ui::{Drawn, FormError, PageTitle, PostForm, TopBar};

#[component]
pub fn SettingsView() -> impl IntoView {
    let (set, remove) = (FormAction::to::<SetModelKey>(), FormAction::to::<RemoveModelKey>());
    let saves = key_form::saves(set);
    let set_own = FormAction::to::<SetPersonalKey>();
    let own_saves = key_form::saves(set_own);
    let set_boxd = FormAction::to::<api::SetBoxdKey>();
    let boxd_saves = key_form::saves(set_boxd);
    let changes =
        move || (saves.get() + own_saves.get() + boxd_saves.get(), remove.version().get());
    let page = api::resource(changes, |_| api::get_settings_page());
    let checks = api::resource(changes, |_| api::run_checks());
    let create = FormAction::to::<CreateToken>();
    let tokens = api::resource(move || create.version().get(), |_| api::list_tokens());
    let audit = api::resource(move || (changes(), create.version().get()), |_| api::list_audit());
    let github = api::resource(|| (), |()| api::get_github());
    let runtimes = api::resource(changes, |_| api::list_runtimes());
    let (check, run) =
        (FormAction::to::<api::CheckRuntimes>(), FormAction::to::<api::TryRuntime>());
    let first_groups = move |SettingsPage { account, personal_key, model, .. }| {
        let about = match model {
            Some(_) => "Whoever has the server's token is its owner.",
            None => "You see what you can read on GitHub, and act where you can write.",
        };
        let model = model.map(|model| {
            view! {
                <Group title="Model" about="What agents think with. They reach it through forq, and never see the key.">
                    {model::model(model, set, remove)}
                </Group>
                <Group title="GitHub" about="The App through which forq reads issues, opens pull requests and signs people in.">
                    <crate::views::GitHubSettings sheet=github />
                </Group>
            }
        });
        let personal_key = personal_key.map(|(stored, fields)| {
            view! {
                <Group title="Personal key" about="It pays for the runs that you ask for, where a repository's funding.mode is contributor-byo.">
                    {stored.show()}
                    <div class="card key-card">
                        <PostForm action=set_own>{fields.show()}</PostForm>
                        <FormError title="Your key was not saved" result=set_own.value() />
                    </div>
                </Group>
            }
            .into_any()
        });
        view! { {model} {personal_key} <Group title="Account" about>{account.show()}</Group> }
            .into_any()
    };
    let last_groups = move |page: Option<SettingsPage>| {
        let groups = |(boxd, limits): (Drawn, Drawn)| {
            view! {
                <Group title="Forks" about="They run on this machine, or with a key in boxd's microVMs.">
                    <PostForm action=set_boxd>{boxd.show()}</PostForm>
                    <FormError title="Nothing was changed" result=set_boxd.value() />
                </Group>
                <Group title="Budgets and limits" about="They cap what any forq.yml asks for. To change one, set its variable and restart forq.">
                    {limits.show()}
                </Group>
                <Group title="Machine" about="What forq doctor checks, as of now.">
                    {loaded::part(checks, |checks: Option<Drawn>| checks.map(Drawn::show).into_any())}
                </Group>
            }
        };
        page.and_then(|page| page.machine).map(groups).into_any()
    };
    view! {
        <PageTitle text="Settings" />
        <TopBar title="Settings" />
        <div class="sheet groups">
            {loaded::part(page, first_groups)}
            <Group title="Agents" about="Who writes the fixes. A manifest in $COVEN_HOME/adapters adds another.">
                {loaded::part(runtimes, move |parts| agents::agents(parts, check, run))}
            </Group>
            <Group title="API tokens" about="For the CLI and for scripts. Each has your access, as it is at the time.">
                {loaded::part(tokens, Drawn::show)}
                {tokens::form(create)}
            </Group>
            <Group title="Theme" about="For this browser.">{theme()}</Group>
            {loaded::quietly(page, None, last_groups)}
            <Group title="Audit log" about="Who asked for what, where you can write.">{loaded::part(audit, Drawn::show)}</Group>
        </div>
    }
}

#[component]
fn Group(title: &'static str, about: &'static str, children: Children) -> impl IntoView {
    view! {
        <section class="group" aria-label=title>
            <header><h2>{title}</h2> <p>{about}</p></header>
            <div class="stack">{children()}</div>
        </section>
    }
}

/// `public/theme.js` handles the clicks, and says which is chosen.
fn theme() -> AnyView {
    let choice = |(choice, name): (&'static str, &'static str)| {
        view! { <button type="button" data-theme-choice=choice>{name} <span class="chosen">" (chosen)"</span></button> }
    };
    let choices = [("dark", "Dark"), ("light", "Light"), ("system", "System")];
    view! {
        <div class="theme-choices">{choices.into_iter().map(choice).collect_view()}</div>
        <p class="theme-needs-script weak">"Choosing a theme needs JavaScript."</p>
    }
    .into_any()
}
