//! What people do in a repository, and what they see there.

use serde_json::{Value, json};

use super::Shared;
use super::bare::Bare;
use super::world::{Branch, Pull};
use super::world::{Check, Issue, Remark, Review, now};

/// Does whatever names no one.
const MAINTAINER: &str = "alice";

#[derive(Clone)]
pub struct HubRepo {
    pub(super) world: Shared,
    pub(super) index: usize,
}

impl HubRepo {
    pub fn id(&self) -> u64 {
        self.world.lock().repos[self.index].id
    }

    pub fn open_issue(&self, by: &str, title: &str, body: &str) -> u32 {
        self.world.lock().open_issue(self.index, by, title, body, None)
    }

    /// Open issues from the past, a minute apart. No webhook tells of them.
    pub fn seed_issues(&self, count: u32) {
        let (mut world, end) = (self.world.lock(), now() - 3600);
        for place in 1..=count {
            let issue = Issue {
                author: MAINTAINER.to_owned(),
                title: format!("Seeded issue {place}"),
                body: format!("Case {place} gives the wrong answer."),
                created_at: end - 60 * i64::from(count - place),
                ..Issue::default()
            };
            world.add_issue(self.index, issue);
        }
    }

    /// As its author.
    pub fn edit_issue(&self, number: u32, body: &str) {
        let mut world = self.world.lock();
        let author = world.repos[self.index].issue(number).author.clone();
        world.edit_issue(self.index, &author, number, None, Some(body));
    }

    pub fn comment(&self, by: &str, number: u32, text: &str) {
        self.world.lock().add_comment(self.index, by, number, text);
    }

    pub fn delete_last_comment_of(&self, by: &str) {
        let mut world = self.world.lock();
        let place = world.repos[self.index].comments.iter().rposition(|it| it.author == by);
        world.delete_comment(self.index, by, place.unwrap());
    }

    pub fn label(&self, by: &str, number: u32, name: &str) {
        self.world.lock().set_label(self.index, by, number, name, true);
    }

    pub fn close(&self, number: u32) {
        self.world.lock().set_closed(self.index, MAINTAINER, number, true);
    }

    /// `state` is `approved`, `changes_requested` or `commented`. Each remark is a path and a text.
    pub fn review(&self, by: &str, pull: u32, state: &str, body: &str, remarks: &[(&str, &str)]) {
        let mut world = self.world.lock();
        let remark = |&(path, body): &(&str, &str)| Remark {
            id: world.new_id(),
            path: path.to_owned(),
            body: body.to_owned(),
        };
        let review = Review {
            remarks: remarks.iter().map(remark).collect(),
            id: world.new_id(),
            author: by.to_owned(),
            state: state.to_uppercase(),
            body: body.to_owned(),
            commit: world.repos[self.index].issue(pull).pull().head.sha.clone(),
            at: now(),
        };
        world.repos[self.index].issue_mut(pull).updated_at = review.at;
        let repo = &world.repos[self.index];
        let issue = repo.issue(pull);
        let mut payload = json!({ "action": "submitted", "review": world.review_json(repo, issue, &review), "pull_request": world.listed_pull_json(repo, issue) });
        // Only the API has it in capitals.
        payload["review"]["state"] = state.to_lowercase().into();
        world.repos[self.index].issue_mut(pull).pull_mut().reviews.push(review);
        world.tell(self.index, by, "pull_request_review", payload);
    }

    /// It takes the place of an earlier run of the same check.
    pub fn check(&self, sha: &str, name: &str, conclusion: &str, summary: &str) {
        let mut world = self.world.lock();
        let [commit, name, conclusion, summary] =
            [sha, name, conclusion, summary].map(str::to_owned);
        let check = Check { id: world.new_id(), commit, name, conclusion, summary, at: now() };
        let payload = json!({ "action": "completed", "check_run": world.check_json(&world.repos[self.index], &check) });
        let checks = &mut world.repos[self.index].checks;
        checks.retain(|old| (&old.commit, &old.name) != (&check.commit, &check.name));
        checks.push(check);
        world.tell(self.index, "other[bot]", "check_run", payload);
    }

    pub fn merge(&self, pull: u32) {
        self.world.lock().merge(self.index, MAINTAINER, pull);
    }

    /// A person's commit, whose hash it gives. A new branch starts from the default one.
    pub fn push(&self, branch: &str, files: &[(&str, &str)]) -> String {
        let mut world = self.world.lock();
        let repo = &world.repos[self.index];
        let start =
            repo.branches.get(branch).unwrap_or_else(|| &repo.branches[&repo.default_branch]);
        let commit = repo.bare.advance(branch, start, |copy| copy.commit(files));
        world.notice_pushes(self.index, MAINTAINER);
        commit
    }

    /// From someone's fork: its commit is only under `refs/pull/`. It gives the number.
    pub fn open_pull(&self, by: &str, files: &[(&str, &str)]) -> u32 {
        let mut world = self.world.lock();
        let repo = &world.repos[self.index];
        let base = Branch {
            name: repo.default_branch.clone(),
            sha: repo.branches[&repo.default_branch].clone(),
        };
        let head =
            Branch { name: "in-a-fork".to_owned(), sha: in_a_fork(&repo.bare, &base.sha, files) };
        let pull = Pull {
            id: world.new_id(),
            head,
            base,
            is_draft: false,
            merge: None,
            reviews: Vec::new(),
        };
        world.open_issue(self.index, by, "A change", "", Some(pull))
    }

    /// It gives the new head.
    pub fn push_to_pull(&self, number: u32, files: &[(&str, &str)]) -> String {
        let mut world = self.world.lock();
        let repo = &world.repos[self.index];
        let sha = in_a_fork(&repo.bare, &repo.issue(number).pull().head.sha, files);
        world.move_head(self.index, MAINTAINER, number, &sha);
        sha
    }

    /// Gives Git LFS an object under its SHA-256.
    pub fn store_large_file(&self, id: &str, content: &str) {
        std::fs::write(
            self.world.lock().repos[self.index].bare.path.join(format!("lfs-{id}")),
            content,
        )
        .unwrap();
    }

    /// In the bare repository. Moving a branch counts as a push.
    pub fn git(&self, args: &[&str]) -> String {
        let mut world = self.world.lock();
        let output = world.repos[self.index].bare.git(args);
        world.notice_pushes(self.index, MAINTAINER);
        output
    }

    pub fn issue(&self, number: u32) -> Value {
        let world = self.world.lock();
        let repo = &world.repos[self.index];
        world.issue_json(repo, repo.issue(number))
    }

    pub fn comments(&self, number: u32) -> Vec<Value> {
        let world = self.world.lock();
        let repo = &world.repos[self.index];
        repo.comments_on(number).map(|comment| world.comment_json(repo, comment)).collect()
    }

    /// Open or not, oldest first.
    pub fn pulls(&self) -> Vec<Value> {
        let world = self.world.lock();
        let repo = &world.repos[self.index];
        repo.pulls().map(|issue| world.pull_json(repo, issue)).collect()
    }
}

fn in_a_fork(bare: &Bare, start: &str, files: &[(&str, &str)]) -> String {
    let commit = bare.advance("in-a-fork", start, |copy| copy.commit(files));
    bare.git(&["branch", "-D", "in-a-fork"]);
    commit
}
