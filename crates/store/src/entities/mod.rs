//! One module for each table.

macro_rules! table {
    ($(#[$meta:meta])* $module:ident, $name:tt, { $($fields:tt)+ }) => {
        $(#[$meta])*
        pub mod $module {
            use sea_orm::entity::prelude::*;

            #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
            #[sea_orm(table_name = $name)]
            pub struct Model { $($fields)+ }

            #[derive(Clone, Copy, Debug, EnumIter, DeriveRelation)]
            pub enum Relation {}

            impl ActiveModelBehavior for ActiveModel {}
        }
    };
}

mod access;
mod events;
mod github;
mod issues;

pub use access::*;
pub use events::*;
pub use github::*;
pub use issues::*;

table!(repo, "repos", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub name: String,
    pub forge: String,
    /// A path, or the id that GitHub keeps through a rename.
    pub location: String,
    pub full_name: String,
    pub html_url: Option<String>,
    pub installation_id: Option<i64>,
    pub sync_marks: Option<String>,
    pub synced_at: Option<i64>,
    pub sync_error: Option<String>,
    pub default_branch: String,
    pub golden_status: String,
    /// Kept beside the issues so that no page has to count them.
    pub open_issues: i64,
    pub created_at: i64,
});

table!(run, "runs", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub repo_id: String,
    pub action: String,
    pub status: String,
    pub target_type: String,
    pub target_number: i64,
    /// A branch, or empty.
    pub target_ref: String,
    /// True while the run is live and null after, so that a unique index allows one live run for a target and an action.
    pub live: Option<bool>,
    /// Started by a command that runs it itself, so no other process resumes it.
    pub attended: bool,
    /// The line that it waits in: its batch's id, or that of the writers' fixes, the readers' fixes or single triages.
    pub queue: String,
    pub lease_token: Option<String>,
    pub lease_expires_at: i64,
    pub claims: i64,
    pub last_seq: i64,
    /// The number of its latest change, among those of all runs.
    pub change: i64,
    pub strategy: Option<String>,
    pub agent: Option<String>,
    pub funding: Option<String>,
    pub asker_id: String,
    pub asker_login: String,
    pub title: Option<String>,
    pub batch_id: Option<String>,
    pub parent_run_id: Option<String>,
    pub continued_by: Option<String>,
    pub idempotency_key: Option<String>,
    pub outcome: Option<String>,
    pub error: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub started_at: Option<i64>,
    pub finished_at: Option<i64>,
    pub has_full_log: bool,
    pub spend: String,
    pub timeline: String,
    pub brief_result: Option<String>,
});

table!(
    /// The bulky part of a run, which lists never read and heartbeats never rewrite.
    run_detail, "run_details", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub run_id: String,
    /// The engine's record of the steps that are done.
    pub checkpoint: String,
    pub result: Option<String>,
});

table!(golden, "goldens", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub name: String,
    pub repo_id: String,
    pub commit_sha: String,
    pub hosts: String,
    pub lineage: String,
    pub bytes: i64,
    pub built_at: i64,
    pub used_at: i64,
    pub baseline_key: Option<String>,
    pub baseline: Option<String>,
});

table!(
    /// The golden that each repository was last asked for, built or not.
    golden_target, "golden_targets", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    pub target: String,
});

table!(
    /// Hosts that a repository's own install has reached.
    egress_host, "egress_hosts", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub host: String,
});

table!(
    /// What stands in for the `forq.yml` of a repository that has none.
    stored_config, "stored_configs", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    pub yaml: String,
});

table!(
    /// A preview that is wanted, running or not.
    preview, "previews", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub repo_id: String,
    /// 0 for a branch.
    pub number: i64,
    /// Empty for a pull request on GitHub.
    pub branch: String,
    pub commit_sha: Option<String>,
    pub is_public: bool,
    pub run_id: String,
    pub built_at: i64,
    pub expires_at: i64,
});

table!(run_node, "run_nodes", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub run_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub node: String,
    pub spend: String,
});

table!(
    /// The bulky part of a node, which the tree never reads.
    node_detail, "node_details", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub run_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub state: String,
    pub result: Option<String>,
});

table!(batch, "batches", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub repo_id: String,
    pub action: String,
    pub status: String,
    pub note: Option<String>,
    /// The person whose own key pays, as JSON.
    pub payer: Option<String>,
    pub live_runs: i64,
    pub failures_in_a_row: i64,
    pub budget: Option<i64>,
    pub run_budget: i64,
    pub day_budget: i64,
    pub spend: String,
    pub created_at: i64,
    pub finished_at: Option<i64>,
});

table!(day_spend, "day_spends", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub day: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    /// The id of the person whose own key paid, or empty for the operator's.
    #[sea_orm(primary_key, auto_increment = false)]
    pub payer: String,
    pub spend: String,
});

table!(request_key, "request_keys", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub key: String,
    pub fingerprint: String,
    pub answer: String,
    pub created_at: i64,
});

table!(control, "control", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub paused: bool,
    pub last_change: i64,
});
