mod access;
mod events;
mod github;
mod issues;

use sea_orm_migration::prelude::*;
use sea_orm_migration::schema::{
    big_integer, big_integer_null, boolean, boolean_null, text, text_null,
};

pub struct Migration;

impl MigrationName for Migration {
    fn name(&self) -> &str {
        "m0001_create_tables"
    }
}

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        for table in
            [tables(), issues::tables(), events::tables(), github::tables(), access::tables()]
                .concat()
        {
            manager.create_table(table).await?;
        }
        for index in [indexes(), issues::indexes(), github::indexes(), access::indexes()].concat() {
            manager.create_index(index).await?;
        }
        let mut control = Query::insert();
        control.into_table("control").columns(["id", "paused", "last_change"]);
        control
            .values([1_i64.into(), false.into(), 0_i64.into()])
            .map_err(|error| DbErr::Migration(error.to_string()))?;
        manager.execute(control).await
    }
}

fn tables() -> Vec<TableCreateStatement> {
    vec![
        table(
            "repos",
            &["id"],
            [
                text("id"),
                text("name"),
                text("forge"),
                text("location"),
                text("full_name"),
                text_null("html_url"),
                big_integer_null("installation_id"),
                text_null("sync_marks"),
                big_integer_null("synced_at"),
                text_null("sync_error"),
                text("default_branch"),
                text("golden_status"),
                big_integer("open_issues"),
                big_integer("created_at"),
            ],
        ),
        table(
            "runs",
            &["id"],
            [
                text("id"),
                text("repo_id"),
                text("action"),
                text("status"),
                text("target_type"),
                big_integer("target_number"),
                text("target_ref"),
                boolean_null("live"),
                boolean("attended"),
                text("queue"),
                text_null("lease_token"),
                big_integer("lease_expires_at"),
                big_integer("claims"),
                big_integer("last_seq"),
                big_integer("change"),
                text_null("strategy"),
                text_null("agent"),
                text_null("funding"),
                text("asker_id"),
                text("asker_login"),
                text_null("title"),
                text_null("batch_id"),
                text_null("parent_run_id"),
                text_null("continued_by"),
                text_null("idempotency_key"),
                text_null("outcome"),
                text_null("error"),
                big_integer("created_at"),
                big_integer("updated_at"),
                big_integer_null("started_at"),
                big_integer_null("finished_at"),
                boolean("has_full_log"),
                text("spend"),
                text("timeline"),
                text_null("brief_result"),
            ],
        ),
        table(
            "run_details",
            &["run_id"],
            [text("run_id"), text("checkpoint"), text_null("result")],
        ),
        table(
            "goldens",
            &["name"],
            [
                text("name"),
                text("repo_id"),
                text("commit_sha"),
                text("hosts"),
                text("lineage"),
                big_integer("bytes"),
                big_integer("built_at"),
                big_integer("used_at"),
                text_null("baseline_key"),
                text_null("baseline"),
            ],
        ),
        table(
            "run_nodes",
            &["run_id", "id"],
            [text("run_id"), text("id"), text("node"), text("spend")],
        ),
        table(
            "node_details",
            &["run_id", "id"],
            [text("run_id"), text("id"), text("state"), text_null("result")],
        ),
        table(
            "batches",
            &["id"],
            [
                text("id"),
                text("repo_id"),
                text("action"),
                text("status"),
                text_null("note"),
                text_null("payer"),
                big_integer("live_runs"),
                big_integer("failures_in_a_row"),
                big_integer_null("budget"),
                big_integer("run_budget"),
                big_integer("day_budget"),
                text("spend"),
                big_integer("created_at"),
                big_integer_null("finished_at"),
            ],
        ),
        table(
            "day_spends",
            &["day", "repo_id", "payer"],
            [big_integer("day"), text("repo_id"), text("payer"), text("spend")],
        ),
        table(
            "request_keys",
            &["key"],
            [text("key"), text("fingerprint"), text("answer"), big_integer("created_at")],
        ),
        table(
            "control",
            &["id"],
            [big_integer("id"), boolean("paused"), big_integer("last_change")],
        ),
        table("stored_configs", &["repo_id"], [text("repo_id"), text("yaml")]),
        table(
            "previews",
            &["id"],
            [
                text("id"),
                text("repo_id"),
                big_integer("number"),
                text("branch"),
                text_null("commit_sha"),
                boolean("is_public"),
                text("run_id"),
                big_integer("built_at"),
                big_integer("expires_at"),
            ],
        ),
        table("golden_targets", &["repo_id"], [text("repo_id"), text("target")]),
        table("egress_hosts", &["repo_id", "host"], [text("repo_id"), text("host")]),
    ]
}

fn indexes() -> Vec<IndexCreateStatement> {
    vec![
        index("repos", &["forge", "location"]).unique().take(),
        index("runs", &["repo_id", "target_number", "action", "live", "target_ref"])
            .unique()
            .take(),
        index("runs", &["live", "attended", "queue", "repo_id", "id"]),
        index("runs", &["batch_id", "status"]),
        index("runs", &["batch_id", "id"]),
        index("runs", &["change"]),
        index("runs", &["batch_id", "change"]),
        index("runs", &["repo_id", "change"]),
        index("runs", &["has_full_log", "finished_at"]),
        index("runs", &["repo_id", "action", "id"]),
        index("runs", &["action", "id"]),
        index("runs", &["status", "id"]),
        index("runs", &["repo_id", "status", "continued_by", "id", "outcome"]),
        index("day_spends", &["repo_id"]),
        index("batches", &["finished_at"]),
        index("request_keys", &["created_at"]),
        index("previews", &["repo_id", "number", "branch"]).unique().take(),
        index("goldens", &["repo_id", "used_at"]),
    ]
}

fn table(
    name: &'static str,
    key: &[&'static str],
    columns: impl IntoIterator<Item = ColumnDef>,
) -> TableCreateStatement {
    let mut table = Table::create();
    for column in columns {
        table.col(column);
    }
    table.table(name).primary_key(&mut over(key)).take()
}

fn index(table: &'static str, columns: &[&'static str]) -> IndexCreateStatement {
    over(columns).name(format!("{table}_by_{}", columns.join("_"))).table(table).take()
}

fn over(columns: &[&'static str]) -> IndexCreateStatement {
    let mut index = Index::create();
    for column in columns {
        index.col(*column);
    }
    index
}
