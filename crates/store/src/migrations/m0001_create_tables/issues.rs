use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{big_integer, big_integer_null, boolean, text, text_null};

use super::{index, table};

pub fn tables() -> Vec<TableCreateStatement> {
    vec![
        table(
            "issues",
            &["repo_id", "number"],
            [
                text("repo_id"),
                big_integer("number"),
                text("kind"),
                text_null("pull"),
                text("state"),
                boolean("imported"),
                text("title"),
                text_null("author"),
                text("labels"),
                big_integer("comment_count"),
                text_null("html_url"),
                text_null("latest_run_id"),
                text("progress"),
                big_integer("progress_at"),
                text_null("advice"),
                big_integer("worth"),
                text_null("reproduction"),
                big_integer("created_at"),
                big_integer("updated_at"),
                big_integer_null("closed_at"),
            ],
        ),
        table(
            "reproductions",
            &["repo_id", "number"],
            [
                text("repo_id"),
                big_integer("number"),
                text("run_id"),
                text("frozen"),
                text("finding"),
                text_null("cover"),
            ],
        ),
        table("reports", &["repo_id", "kind"], [text("repo_id"), text("kind"), text("report")]),
        table(
            "issue_texts",
            &["repo_id", "number"],
            [
                text("repo_id"),
                big_integer("number"),
                big_integer("revision"),
                text("body"),
                text("comments"),
            ],
        ),
        table(
            "issue_labels",
            &["repo_id", "number", "name"],
            [text("repo_id"), big_integer("number"), text("name"), text("label")],
        ),
        table(
            "issue_words",
            &["repo_id", "number"],
            [text("repo_id"), big_integer("number"), text("words")],
        ),
        table(
            "issue_overlays",
            &["repo_id", "number"],
            [text("repo_id"), big_integer("number"), text("overlay")],
        ),
        table("issue_changes", &["id"], [text("id"), text("repo_id"), text("change")]),
        table(
            "issue_undos",
            &["repo_id", "number", "change_id"],
            [text("repo_id"), big_integer("number"), text("change_id"), text("edits")],
        ),
        table(
            "triages",
            &["repo_id", "number"],
            [
                text("repo_id"),
                big_integer("number"),
                text("run_id"),
                text("question"),
                big_integer("revision"),
                text("verdict"),
                text_null("original_title"),
                text_null("kind"),
                text("state"),
                text_null("note"),
                text_null("change_id"),
            ],
        ),
        table("queue_versions", &["repo_id"], [text("repo_id"), big_integer("version")]),
    ]
}

pub fn indexes() -> Vec<IndexCreateStatement> {
    vec![
        index("issues", &["repo_id", "kind", "state", "number"]),
        index("issues", &["repo_id", "kind", "state", "updated_at", "number"]),
        index("issues", &["repo_id", "kind", "state", "comment_count", "number"]),
        index("issues", &["repo_id", "kind", "progress", "state", "number"]),
        index("issues", &["repo_id", "kind", "created_at", "number"]),
        index("issues", &["repo_id", "kind", "closed_at", "number"]),
        index("issue_texts", &["repo_id", "revision", "number"]),
        index("issues", &["repo_id", "kind", "state", "worth", "number"]),
        index("triages", &["repo_id", "run_id"]),
        index("triages", &["repo_id", "state", "kind", "number"]),
        index("issue_changes", &["repo_id", "id"]),
        index("issue_undos", &["change_id", "number"]),
        index("issue_labels", &["repo_id", "name", "number"]),
    ]
}
