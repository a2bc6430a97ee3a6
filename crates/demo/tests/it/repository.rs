use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use forq_demo::{create_repository, issues};

use crate::sh;

#[test]
fn the_repository_is_the_whole_app_and_is_made_once() {
    let parent = tempfile::tempdir().unwrap();
    let repo = parent.path().join("new/halfsies");
    create_repository(&repo).unwrap();
    let app = concat!(env!("CARGO_MANIFEST_DIR"), "/app");
    assert_eq!(
        sh(&repo, &format!("diff -r -x .git -x '*cache*' . '{app}'")),
        (true, String::new())
    );
    let state = "git branch --show-current; git rev-list --count HEAD; git status --porcelain";
    assert_eq!(sh(&repo, state).1, "main\n8\n");

    fs::write(repo.join("README.md"), "mine").unwrap();
    create_repository(&repo).unwrap();
    assert_eq!(fs::read_to_string(repo.join("README.md")).unwrap(), "mine");
}

#[test]
fn a_directory_with_other_files_is_left_alone() {
    let parent = tempfile::tempdir().unwrap();
    sh(parent.path(), "mkdir taken; touch taken/mine");
    let error = create_repository(&parent.path().join("taken")).unwrap_err().to_string();
    assert!(error.contains("Use an empty"), "{error}");
    assert_eq!(sh(parent.path(), "find .").1, ".\n./taken\n./taken/mine\n");
}

#[test]
fn the_app_serves_its_page_on_the_port_it_is_given() {
    let repo = tempfile::tempdir().unwrap();
    create_repository(repo.path()).unwrap();
    let mut app = Command::new("python3");
    app.args(["-m", "halfsies"]).envs([("HOST", "127.0.0.1"), ("PORT", "0")]).current_dir(&repo);
    let mut app = app.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut fetch = || {
        let (mut banner, mut page) = (String::new(), String::new());
        BufReader::new(app.stdout.take().unwrap()).read_line(&mut banner)?;
        let mut stream = TcpStream::connect(banner.trim().rsplit('/').next().unwrap())?;
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
        stream.read_to_string(&mut page).map(|_| page)
    };
    let page = fetch();
    app.kill().unwrap();
    app.wait().unwrap();
    assert!(page.unwrap().contains("Cabin by the lake"));
}

#[test]
fn the_queue_is_numbered_in_order_of_age_and_lies_in_the_past() {
    let issues = issues();
    assert!(issues.iter().map(|issue| issue.number.unwrap()).eq(1..=20));
    assert!(issues.is_sorted_by_key(|issue| issue.created_at));
    assert!(issues.iter().all(|issue| issue.updated_at.unwrap() < chrono::Utc::now()));
}
