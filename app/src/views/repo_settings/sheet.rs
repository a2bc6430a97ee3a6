//! The values in force, and where each came from.

use forq_shared::{ConfigOrigin, ConfigProblem, ConfigValue, OriginKind, Repo, ResolvedForqConfig};
use leptos::prelude::*;

use super::file;
use crate::text::{clipped, visible};
use crate::ui::{Badge, Drawn, Notice, Section, Tone};

const MAX_VALUE_BYTES: usize = 4_000;

pub fn draw(repo: &Repo, config: Result<ResolvedForqConfig, String>) -> Drawn {
    let sections = match config {
        Ok(config) => view! {
            {config.problem.as_ref().map(problem)}
            {values(&config.values)}
            {file::file(repo, &config)}
        }
        .into_any(),
        Err(message) => problem(&ConfigProblem { message, line: None }),
    };
    Drawn::of(view! { <div class="sheet"><div class="sheet-column">{sections}</div></div> })
}

fn problem(problem: &ConfigProblem) -> AnyView {
    let message = visible(&problem.message);
    view! { <Notice tone=Tone::Error><strong>"No run can start"</strong> {message}</Notice> }
        .into_any()
}

fn values(values: &[ConfigValue]) -> Option<AnyView> {
    let rows: Vec<_> = values.iter().map(row).collect();
    (!rows.is_empty()).then(|| {
        view! {
            <Section title="In force" aside=|| view! { <span class="weak">"To change one, commit it in forq.yml"</span> }>
                <div class="card">
                    <table class="ledger origins">
                        <thead><tr><th scope="col">"Key"</th> <th scope="col">"Value"</th> <th scope="col">"From"</th></tr></thead>
                        <tbody>{rows}</tbody>
                    </table>
                </div>
            </Section>
        }
        .into_any()
    })
}

fn row(ConfigValue { key, value, origin }: &ConfigValue) -> AnyView {
    let shown =
        value.as_ref().map_or("none".to_owned(), |value| visible(&clipped(value, MAX_VALUE_BYTES)));
    view! {
        <tr>
            <th scope="row">{key.clone()}</th>
            <td class="value" class:weak=value.is_none()>
                {shown}
            </td>
            <td class="origin">{source(origin)}</td>
        </tr>
    }
    .into_any()
}

fn source(origin: &ConfigOrigin) -> AnyView {
    let (variant, name) = match origin.kind {
        OriginKind::File => (Tone::Accent, "file"),
        OriginKind::Detected => (Tone::Info, "detected"),
        OriginKind::Capped => (Tone::Warning, "capped"),
        OriginKind::Default => {
            return view! { <span class="by-default">"default"</span> }.into_any();
        }
    };
    let detail = visible(&origin.detail());
    let detail = match origin.line.and_then(file::anchor) {
        Some(anchor) => {
            view! { <a href=format!("#{anchor}") rel="external">{detail}</a> }.into_any()
        }
        None => detail.into_any(),
    };
    view! { <Badge variant>{name}</Badge> " " {detail} }.into_any()
}
