//! Git over HTTP, by `git http-backend`.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Shared;
use super::credentials::{BOT, Identity};
use super::http::{Call, Reply};

/// `rest` is what follows `OWNER/NAME.git/`.
pub fn serve(shared: &Shared, call: &Call, full_name: &str, rest: &str) -> Reply {
    let world = shared.lock();
    let Some(Identity::Installation(id)) = password(call).and_then(|it| world.identify(&it)) else {
        return Reply::text(401, "Invalid username or token.")
            .header("www-authenticate", "Basic realm=\"GitHub\"");
    };
    let repo = world.repo_named(full_name);
    let Some(repo) = repo.filter(|repo| world.repos[*repo].installation == Some(id)) else {
        return Reply::text(404, "Repository not found.");
    };
    let root = world.repos[repo].bare.path.clone();
    drop(world);
    if let Some(object) = rest.strip_prefix("info/lfs/objects/") {
        return large_files(&root, call, object);
    }
    let reply = backend(&root, call, rest);
    if rest == "git-receive-pack" {
        shared.lock().notice_pushes(repo, BOT);
    }
    reply
}

/// The download half of Git LFS's batch API.
fn large_files(root: &Path, call: &Call, object: &str) -> Reply {
    if let Ok(body) = std::fs::read(root.join(format!("lfs-{object}"))) {
        return Reply { status: 200, headers: Vec::new(), body };
    }
    let mut batch: Value = serde_json::from_slice(&call.body).unwrap_or_default();
    let folder =
        format!("http://{}{}", call.header("host"), call.uri.path().trim_end_matches("batch"));
    for wanted in batch["objects"].as_array_mut().into_iter().flatten() {
        let href = format!("{folder}{}", wanted["oid"].as_str().unwrap());
        wanted["actions"] = json!({ "download": { "href": href, "header": { "Authorization": call.header("authorization") } } });
    }
    Reply::json(200, &json!({ "objects": batch["objects"] }))
}

pub fn backend(root: &Path, call: &Call, rest: &str) -> Reply {
    let mut body = tempfile::tempfile().unwrap();
    body.write_all(&call.body).unwrap();
    body.rewind().unwrap();
    let mut backend = Command::new("git");
    backend.arg("http-backend").env("GIT_PROJECT_ROOT", root).stdin(body).envs([
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_HTTP_EXPORT_ALL", "1"),
        ("REMOTE_USER", BOT),
        ("REQUEST_METHOD", &call.method),
        ("PATH_INFO", &format!("/{rest}")),
        ("QUERY_STRING", call.uri.query().unwrap_or_default()),
        ("CONTENT_TYPE", call.header("content-type")),
        ("HTTP_CONTENT_ENCODING", call.header("content-encoding")),
        ("GIT_PROTOCOL", call.header("git-protocol")),
    ]);
    let output = backend.output().unwrap().stdout;
    from_cgi(&output)
}

fn password(call: &Call) -> Option<String> {
    let pair = BASE64_STANDARD.decode(call.header("authorization").strip_prefix("Basic ")?).ok()?;
    Some(String::from_utf8(pair).ok()?.strip_prefix("x-access-token:")?.to_owned())
}

fn from_cgi(output: &[u8]) -> Reply {
    let end = output.windows(4).position(|it| it == b"\r\n\r\n").expect("git's headers");
    let mut reply = Reply { status: 200, headers: Vec::new(), body: output[end + 4..].to_vec() };
    for line in String::from_utf8_lossy(&output[..end]).lines() {
        match line.split_once(": ").unwrap() {
            ("Status", status) => reply.status = status.split(' ').next().unwrap().parse().unwrap(),
            (name, value) => reply = reply.header(name, value),
        }
    }
    reply
}
