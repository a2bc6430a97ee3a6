//! Edits to existing tests, which await a person's approval.

use forq_shared::RunStatus;
use leptos::prelude::*;

use crate::api::{FormAction, RunReport};
use crate::ui::{Button, FormError, Glyph, Hidden, PostForm, Section, Variant};

pub fn test_edits(report: &RunReport, approve: FormAction) -> Option<AnyView> {
    let diff = report
        .findings
        .test_edits
        .clone()
        .filter(|_| report.run.status == RunStatus::NeedsHuman)?;
    let id = report.run.id.clone();
    let approval = report.rights.write.then(|| {
        view! {
            <PostForm action=approve attr:class="approval">
                <Hidden name="id" value=id />
                <p>"Approve only if the tests were wrong before. forq then verifies the whole patch in a new run."</p>
                <Button variant=Variant::Primary icon_left=Glyph::Check loading=approve.pending()>"Approve"</Button>
            </PostForm>
        }
    });
    let section = view! {
        <Section title="Edits awaiting approval">
            <div class="stack">
                {diff.show()}
                {approval}
                <FormError title="The edits were not approved" result=approve.value() />
            </div>
        </Section>
    };
    Some(section.into_any())
}
