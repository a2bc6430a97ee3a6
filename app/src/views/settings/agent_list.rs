//! What the server says of the coding agents.

use forq_shared::{Check, Repo, RuntimeInfo, Trial};
use leptos::prelude::*;

use crate::format;
use crate::text::visible;
use crate::ui::{Badge, Select, TextArea, Tone};

pub fn draw(runtimes: &[RuntimeInfo]) -> AnyView {
    view! { <dl class="card entries agents">{runtimes.iter().map(entry).collect_view()}</dl> }
        .into_any()
}

fn entry(runtime: &RuntimeInfo) -> AnyView {
    let RuntimeInfo { description: about, installed, model, problem, .. } = runtime;
    let (variant, state) = match (installed, problem) {
        (false, _) => (Tone::Neutral, "not installed"),
        (true, Some(_)) => (Tone::Warning, "needs a model"),
        (true, None) => (Tone::Success, "installed"),
    };
    let abilities = Some(about.abilities().join(", ")).filter(|words| !words.is_empty());
    let facts = [
        model.as_ref().map(|model| format!("on {model}")),
        about.version.as_ref().map(|version| format!("manifest {version}")),
        abilities,
        about.manifest.clone(),
    ];
    let facts = visible(&facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    let hint = (!installed).then(|| visible(&about.install_hint));
    let (id, label) = (visible(about.id.as_str()), visible(&about.label));
    view! {
        <div>
            <dt>{id}</dt>
            <dd>
                <p>{label} " " <Badge variant>{state}</Badge></p>
                <p class="weak">{facts}</p>
                {problem.as_deref().map(|problem| view! { <p>{visible(problem)}</p> })}
                {hint.map(|hint| view! { <p><code>{hint}</code></p> })}
            </dd>
        </div>
    }
    .into_any()
}

pub fn trial_fields(runtimes: &[RuntimeInfo], repos: Vec<Repo>) -> AnyView {
    let installed =
        runtimes.iter().filter(|it| it.installed).map(|it| it.description.id.to_string());
    let agents = installed.map(|id| (id.clone(), id)).collect();
    let repos = repos.into_iter().map(|repo| (repo.id.to_string(), visible(&repo.name)));
    let places = repos.chain([(String::new(), "An empty folder".to_owned())]).collect::<Vec<_>>();
    let first = places.first().map(|(id, _)| id.clone()).unwrap_or_default();
    view! {
        <div class="trial-fields">
            <Select label="Agent" name="agent" options=agents value="forq" />
            <Select label="In a fork of" name="repo" options=places value=first />
            <TextArea label="Prompt" name="prompt" rows=2 required=true placeholder="Nothing that it changes is kept." />
        </div>
    }
    .into_any()
}

pub fn checks(checks: &[Check]) -> String {
    let line = |Check { name, ok, detail }: &Check| {
        format!("{} {name}: {detail}", if *ok { "✓" } else { "✗" })
    };
    visible(&checks.iter().map(line).collect::<Vec<_>>().join("\n"))
}

pub fn trial(Trial { answer, diff, failure, cost_usd, usage, .. }: Trial) -> String {
    let cost = (usage.requests > 0).then(|| format!("Cost: {}", format::cost(cost_usd, usage)));
    let parts =
        [answer.or_else(|| Some("The agent said nothing.".to_owned())), diff, failure, cost];
    visible(&parts.iter().flatten().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n"))
}
