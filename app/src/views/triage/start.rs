//! What is left to triage, and the most that it can cost.

use forq_shared::{ApiError, BatchPlan, counted, usd};
use leptos::prelude::*;

use super::order::Order;
use crate::text::visible;
use crate::ui::{LinkButton, Notice, Size, Tone, Variant, ticked};
use crate::{format, paths};

pub fn offer((pulls, plan): (bool, Result<BatchPlan, ApiError>)) -> AnyView {
    let plan = match plan {
        Ok(plan) if plan.issues.is_empty() => return ().into_any(),
        Ok(plan) => plan,
        Err(_) if pulls => return ().into_any(),
        Err(error) => {
            return view! { <div class="padded"><Notice tone=Tone::Error>{ticked(&error.message)}</Notice></div> }.into_any();
        }
    };
    let count = counted(plan.issues.len(), if pulls { "pull request" } else { "issue" });
    let (terms, action) = match &plan.model {
        None => (
            "With no model key, nothing can be judged. Triage on an issue still finds those like it.".to_owned(),
            view! { <LinkButton href=paths::SETTINGS size=Size::Sm>"Add a key"</LinkButton> }.into_any(),
        ),
        Some(model) => {
            let most = plan.max_cost_usd.map_or_else(|| format::tokens(plan.max_tokens.unwrap_or_default()), usd);
            let budget_usd = Some(plan.run_budget_usd * plan.issues.len() as f64).filter(|usd| *usd > 0.0);
            let variant = if pulls { Variant::Secondary } else { Variant::Primary };
            (
                format!("At most {most} with {model}. It only proposes: nothing changes until you approve."),
                Order::Start { pulls, budget_usd }.button(variant, format!("Triage {count}"), (!pulls).then_some("t")),
            )
        }
    };
    view! {
        <div class="triage-offer">
            <p><strong>{format!("{count} to triage")}</strong> <span>{visible(&terms)}</span></p>
            {action}
        </div>
    }
    .into_any()
}
