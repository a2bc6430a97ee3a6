table!(issue, "issues", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub kind: String,
    pub pull: Option<String>,
    pub state: String,
    pub imported: bool,
    pub title: String,
    pub author: Option<String>,
    pub labels: String,
    pub comment_count: i64,
    pub html_url: Option<String>,
    pub latest_run_id: Option<String>,
    /// That of its latest run, kept here so that lists can filter by it.
    pub progress: String,
    pub progress_at: i64,
    /// These two are its latest verdict's, kept here so that lists can show and sort by them.
    pub advice: Option<String>,
    pub worth: i64,
    /// The state of its saved reproduction, likewise.
    pub reproduction: Option<String>,
    pub created_at: i64,
    pub updated_at: i64,
    pub closed_at: Option<i64>,
});

table!(
    /// The bulky part of an issue, which lists never read.
    issue_text, "issue_texts", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    /// Rises, within the repository, when the title, the body or the comments change.
    pub revision: i64,
    pub body: String,
    pub comments: String,
});

table!(
    /// Lower-case label names, for filtering.
    issue_label, "issue_labels", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub name: String,
    /// The whole label, as the issue has it.
    pub label: String,
});

table!(
    /// An issue's distinct words in lower case, for searching.
    issue_words, "issue_words", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub words: String,
});

table!(
    /// What was done to an issue in forq, which a later import must not lose.
    issue_overlay, "issue_overlays", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub overlay: String,
});

table!(issue_change, "issue_changes", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: String,
    pub repo_id: String,
    pub change: String,
});

table!(
    /// The edits that take one issue back to before a change.
    issue_undo, "issue_undos", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub change_id: String,
    pub edits: String,
});

table!(
    /// Counts the writes to a repository's issues, so that totals can be kept until the next.
    queue_version, "queue_versions", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    pub version: i64,
});

table!(
    /// An issue's latest verdict, and what has become of its proposal.
    triage, "triages", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub run_id: String,
    /// A digest of all that the verdict rests on.
    pub question: String,
    /// Of the text that was judged.
    pub revision: i64,
    pub verdict: String,
    /// Of the issue that it is a duplicate of.
    pub original_title: Option<String>,
    /// Null if it proposes nothing.
    pub kind: Option<String>,
    pub state: String,
    pub note: Option<String>,
    pub change_id: Option<String>,
});

table!(reproduction, "reproductions", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub run_id: String,
    pub frozen: String,
    pub finding: String,
    pub cover: Option<String>,
});

table!(
    /// A repository's latest check of its pull requests, and its latest backtest.
    report, "reports", {
    #[sea_orm(primary_key, auto_increment = false)]
    pub repo_id: String,
    #[sea_orm(primary_key, auto_increment = false)]
    pub kind: String,
    pub report: String,
});
