//! Every change of state, whoever makes it, with the webhooks that tell of it.
//! `index` is a repository's place in the world, and `by` is a login.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::bare::Bare;
use super::shapes::merged;
use super::world::{Comment, Issue, IssueEvent, Pull, Repo, World, now};

const DAY: i64 = 24 * 3600;

impl World {
    pub fn install(&mut self, full_name: &str, bare: impl FnOnce() -> Bare) -> usize {
        let index =
            self.repo_named(full_name).unwrap_or_else(|| self.create_repo(full_name, bare()));
        let (owner, new_id) = (self.repos[index].owner().to_owned(), self.new_id());
        let id = *self.installations.entry(owner).or_insert(new_id);
        self.repos[index].installation = Some(id);
        self.tell_of_installation(index, id, if id == new_id { "created" } else { "added" });
        index
    }

    fn create_repo(&mut self, full_name: &str, bare: Bare) -> usize {
        let repo = Repo {
            id: self.new_id(),
            full_name: full_name.to_owned(),
            installation: None,
            default_branch: bare.git(&["symbolic-ref", "--short", "HEAD"]),
            branches: bare.branches(),
            bare,
            created_at: now() - 365 * DAY,
            pushed_at: now() - DAY,
            permissions: Default::default(),
            issues: Vec::new(),
            comments: Vec::new(),
            events: Vec::new(),
            checks: Vec::new(),
        };
        self.repos.push(repo);
        self.repos.len() - 1
    }

    /// An installation ends with its last repository.
    pub fn uninstall(&mut self, full_name: &str) {
        let index = self.repo_named(full_name).expect("a known repository");
        let id = self.repos[index].installation.take().expect("an installed repository");
        let is_last = self.repos_of(id).next().is_none();
        self.tell_of_installation(index, id, if is_last { "deleted" } else { "removed" });
        self.installations.retain(|_, other| !is_last || *other != id);
    }

    fn tell_of_installation(&mut self, index: usize, id: u64, action: &str) {
        let repo = &self.repos[index];
        let list = json!([{ "id": repo.id, "name": repo.name(), "full_name": repo.full_name, "private": true }]);
        let (event, lists) = match action {
            "added" => (
                "installation_repositories",
                json!({ "repositories_added": list, "repositories_removed": [] }),
            ),
            "removed" => (
                "installation_repositories",
                json!({ "repositories_added": [], "repositories_removed": list }),
            ),
            _ => ("installation", json!({ "repositories": list })),
        };
        let payload = json!({ "action": action, "installation": self.installation_json(id), "sender": self.user_json("alice") });
        self.webhooks.send(event, &merged(payload, lists));
    }

    pub fn tell(&mut self, index: usize, by: &str, event: &str, payload: Value) {
        let repo = &self.repos[index];
        let Some(installation) = repo.installation else { return };
        let mut repository = self.repo_json(repo);
        if event == "push" {
            repository = merged(
                repository,
                json!({ "created_at": repo.created_at, "pushed_at": repo.pushed_at }),
            );
        }
        let envelope = json!({ "repository": repository, "sender": self.user_json(by), "installation": { "id": installation } });
        self.webhooks.send(event, &merged(envelope, payload));
    }

    /// Marks an issue or a pull request as changed now.
    fn touch(&mut self, index: usize, by: &str, number: u32, payload: Value) {
        self.repos[index].issue_mut(number).updated_at = now();
        let repo = &self.repos[index];
        let issue = repo.issue(number);
        let (event, subject) = match issue.pull {
            Some(_) => (
                "pull_request",
                json!({ "number": number, "pull_request": self.pull_json(repo, issue) }),
            ),
            None => ("issues", json!({ "issue": self.issue_json(repo, issue) })),
        };
        self.tell(index, by, event, merged(subject, payload));
    }

    fn record(
        &mut self,
        index: usize,
        by: &str,
        issue: u32,
        name: &'static str,
        label: Option<&str>,
    ) {
        let (id, actor, label) = (self.new_id(), by.to_owned(), label.map(str::to_owned));
        self.repos[index].events.push(IssueEvent { id, issue, actor, name, label, at: now() });
    }

    /// Gives it the next number, and tells nobody.
    pub fn add_issue(&mut self, index: usize, issue: Issue) -> u32 {
        let id = self.new_id();
        let issues = &mut self.repos[index].issues;
        let number = u32::try_from(issues.len() + 1).unwrap();
        issues.push(Issue { id, number, updated_at: issue.created_at, ..issue });
        number
    }

    pub fn open_issue(
        &mut self,
        index: usize,
        by: &str,
        title: &str,
        body: &str,
        pull: Option<Pull>,
    ) -> u32 {
        let (author, title, body) = (by.to_owned(), title.to_owned(), body.to_owned());
        let number = self.add_issue(
            index,
            Issue { author, title, body, pull, created_at: now(), ..Issue::default() },
        );
        self.repos[index].point_pull_ref(number);
        self.touch(index, by, number, json!({ "action": "opened" }));
        number
    }

    pub fn edit_issue(
        &mut self,
        index: usize,
        by: &str,
        number: u32,
        title: Option<&str>,
        body: Option<&str>,
    ) {
        let (issue, mut changes) = (self.repos[index].issue_mut(number), json!({}));
        for (name, field, text) in
            [("title", &mut issue.title, title), ("body", &mut issue.body, body)]
        {
            if let Some(text) = text {
                changes[name] = json!({ "from": std::mem::replace(field, text.to_owned()) });
            }
        }
        self.touch(index, by, number, json!({ "action": "edited", "changes": changes }));
    }

    pub fn set_closed(&mut self, index: usize, by: &str, number: u32, is_closed: bool) {
        let issue = self.repos[index].issue_mut(number);
        if issue.closed_at.is_some() != is_closed {
            issue.closed_at = is_closed.then(now);
            let action = if is_closed { "closed" } else { "reopened" };
            self.record(index, by, number, action, None);
            self.touch(index, by, number, json!({ "action": action }));
        }
    }

    /// Whether that changed anything.
    pub fn set_label(
        &mut self,
        index: usize,
        by: &str,
        number: u32,
        name: &str,
        is_on: bool,
    ) -> bool {
        let labels = &mut self.repos[index].issue_mut(number).labels;
        match labels.iter().position(|label| label.eq_ignore_ascii_case(name)) {
            None if is_on => labels.push(name.to_owned()),
            Some(place) if !is_on => drop(labels.remove(place)),
            _ => return false,
        }
        let action = if is_on { "labeled" } else { "unlabeled" };
        self.record(index, by, number, action, Some(name));
        let label = self.label_json(&self.repos[index], name);
        self.touch(index, by, number, json!({ "action": action, "label": label }));
        true
    }

    pub fn add_comment(&mut self, index: usize, by: &str, issue: u32, body: &str) -> Value {
        let (id, author, body, at) = (self.new_id(), by.to_owned(), body.to_owned(), now());
        let comment = Comment { id, issue, author, body, created_at: at, updated_at: at };
        self.repos[index].comments.push(comment.clone());
        self.tell_of_comment(index, by, "created", &comment)
    }

    pub fn edit_comment(&mut self, index: usize, by: &str, place: usize, body: &str) -> Value {
        let comment = &mut self.repos[index].comments[place];
        (comment.body, comment.updated_at) = (body.to_owned(), now());
        let comment = comment.clone();
        self.tell_of_comment(index, by, "edited", &comment)
    }

    pub fn delete_comment(&mut self, index: usize, by: &str, place: usize) {
        let comment = self.repos[index].comments.remove(place);
        self.tell_of_comment(index, by, "deleted", &comment);
    }

    fn tell_of_comment(
        &mut self,
        index: usize,
        by: &str,
        action: &str,
        comment: &Comment,
    ) -> Value {
        self.repos[index].issue_mut(comment.issue).updated_at = now();
        let repo = &self.repos[index];
        let (issue, comment) =
            (self.issue_json(repo, repo.issue(comment.issue)), self.comment_json(repo, comment));
        self.tell(
            index,
            by,
            "issue_comment",
            json!({ "action": action, "issue": issue, "comment": comment }),
        );
        comment
    }

    /// Compares the branches with what they were. A pull request follows its branch, and closes without it.
    pub fn notice_pushes(&mut self, index: usize, by: &str) {
        let after = self.repos[index].bare.branches();
        let before = std::mem::replace(&mut self.repos[index].branches, after.clone());
        for name in BTreeSet::from_iter(before.keys().chain(after.keys())) {
            let (old, new, none) = (before.get(name), after.get(name), "0".repeat(40));
            if old == new {
                continue;
            }
            self.repos[index].pushed_at = now();
            let moved = json!({ "before": old.unwrap_or(&none), "after": new.unwrap_or(&none) });
            let push = json!({ "ref": format!("refs/heads/{name}"), "created": old.is_none(), "deleted": new.is_none(), "commits": [] });
            self.tell(index, by, "push", merged(push, moved));

            let open = self.repos[index]
                .pulls()
                .filter(|it| it.closed_at.is_none() && it.pull().head.name == *name);
            for number in Vec::from_iter(open.map(|issue| issue.number)) {
                let Some(sha) = new else {
                    self.set_closed(index, by, number, true);
                    continue;
                };
                self.move_head(index, by, number, sha);
            }
        }
    }

    pub fn move_head(&mut self, index: usize, by: &str, number: u32, sha: &str) {
        let head = &mut self.repos[index].issue_mut(number).pull_mut().head.sha;
        let before = std::mem::replace(head, sha.to_owned());
        self.repos[index].point_pull_ref(number);
        self.touch(
            index,
            by,
            number,
            json!({ "action": "synchronize", "before": before, "after": sha }),
        );
    }

    pub fn merge(&mut self, index: usize, by: &str, number: u32) {
        let repo = &mut self.repos[index];
        let issue = repo.issue(number);
        assert_eq!(issue.state(), "open", "#{number} cannot be merged");
        let Pull { head, base, .. } = issue.pull();
        let commit = repo.bare.advance(&base.name, &repo.branches[&base.name], |copy| {
            copy.git(&[
                "merge",
                "-q",
                "--no-ff",
                "-m",
                &format!("Merge pull request #{number}"),
                &head.sha,
            ]);
        });
        let mut fixed = closed_by(&issue.body);
        fixed.retain(|it| {
            base.name == repo.default_branch && (1..=repo.issues.len()).contains(&(*it as usize))
        });
        repo.issue_mut(number).pull_mut().merge = Some((now(), commit));
        self.record(index, by, number, "merged", None);
        self.set_closed(index, by, number, true);
        self.notice_pushes(index, by);
        for issue in fixed {
            self.set_closed(index, by, issue, true);
        }
    }
}

impl Repo {
    fn point_pull_ref(&self, number: u32) {
        if let Some(pull) = &self.issue(number).pull {
            self.bare.git(&["update-ref", &format!("refs/pull/{number}/head"), &pull.head.sha]);
        }
    }
}

/// The issues after GitHub's closing keywords, outside code.
fn closed_by(body: &str) -> Vec<u32> {
    const KEYWORDS: &str = "close closes closed fix fixes fixed resolve resolves resolved";
    let prose =
        Vec::from_iter(body.split("```").step_by(2).flat_map(|it| it.split('`').step_by(2)));
    let prose = prose.join(" ` ").to_lowercase();
    let words = Vec::from_iter(prose.split_whitespace());
    let closed = words.windows(2).filter_map(|pair| {
        KEYWORDS.split(' ').find(|keyword| *keyword == pair[0].trim_end_matches(':'))?;
        pair[1]
            .strip_prefix('#')?
            .trim_end_matches(|it: char| it.is_ascii_punctuation())
            .parse()
            .ok()
    });
    closed.collect()
}
