//! Every route, page and server function, as nobody, a stranger, a reader and a writer.
//!
//! A row of `table.txt` has what the call needs, its method, its path, and a body in JSON or as a form.

use std::collections::BTreeSet;
use std::path::Path;

use forq_shared::{API_BASE_PATH, GITHUB_SETUP_PATH};
use reqwest::Method;
use serde_json::json;

use super::team::{TITLE, Team, until};
use crate::scenario::entries;

/// Any answer that is not a refusal, a malformed request or a crash.
const LET_IN: u16 = 0;

fn expected(need: &str) -> [u16; 4] {
    match need {
        "open" => [LET_IN; 4],
        "signature" => [401; 4],
        "signed-in" => [401, 200, 200, 200],
        "alices" => [401, 404, 404, 200],
        "read" => [401, 404, 200, 200],
        "visit" => [401, 404, 303, 303],
        "write" => [401, 404, 403, LET_IN],
        "operator" => [401, 403, 403, 403],
        other => panic!("`{other}` is no need"),
    }
}

fn rows(table: &str) -> Vec<[&str; 4]> {
    let rows = table.lines().filter(|line| !line.is_empty()).map(str::split_whitespace);
    rows.map(|mut words| [(); 4].map(|()| words.next().unwrap_or_default())).collect()
}

#[tokio::test]
async fn each_call_lets_in_exactly_those_who_may_make_it() {
    let team = Team::start().await;
    let people = [
        team.browser(""),
        team.sign_in("sam").await,
        team.sign_in("rita").await,
        team.sign_in("alice").await,
    ];
    let alice = &people[3];
    let [batch, run] = alice.burn(&team.calc).await;
    let of_run = format!("runs/{run}");
    until("the run ends", async || alice.get(&of_run).await["finishedAt"].is_string()).await;
    let issue = json!({ "type": "issue", "number": 1 });
    let made = async |path, body| alice.post(path, body).await["id"].as_str().unwrap().to_owned();
    let main = json!({ "type": "pr", "ref": "main" });
    made("actions/preview", json!({ "repoId": team.calc, "target": main })).await;
    let previews = alice.get(&format!("repos/{}/previews", team.calc)).await;
    let folder = team.forq.dir().display().to_string();
    let values = [
        ("{repo}", team.calc.clone()),
        ("{preview}", previews["items"][0]["id"].as_str().unwrap().to_owned()),
        ("{run}", run.clone()),
        ("{batch}", batch.clone()),
        ("{agent}", "script".to_owned()),
        ("{node}", "root".to_owned()),
        ("{number}", "1".to_owned()),
        ("{issue}", issue.to_string()),
        ("{filter}", json!({ "pulls": false, "show": "Open", "sort": "newest" }).to_string()),
        (
            "{change}",
            made(
                "actions/github",
                json!({ "repoId": team.calc, "op": "label", "target": issue, "labels": ["bug"] }),
            )
            .await,
        ),
        ("{token}", made("tokens", json!({ "name": "first" })).await),
        ("{second_token}", made("tokens", json!({ "name": "second" })).await),
        ("{folder}", folder.clone()),
        ("{hub}", team.hub.url()),
    ];
    let table = values.iter().fold(include_str!("table.txt").to_owned(), |table, (name, value)| {
        table.replace(name, value)
    });

    let mut faults = Vec::new();
    for [need, method, path, body] in rows(&table) {
        let kind = if body.starts_with('{') {
            "application/json"
        } else {
            "application/x-www-form-urlencoded"
        };
        let callers = ["nobody", "a stranger", "a reader", "a writer"].into_iter().zip(&people);
        for (place, ((who, browser), expected)) in callers.zip(expected(need)).enumerate() {
            let request = browser.request(method.parse::<Method>().unwrap(), path);
            let response =
                request.header("content-type", kind).body(body.to_owned()).send().await.unwrap();
            let status = response.status().as_u16();
            let is_endless = status == 200 && path.contains("runs/changes");
            let text = if is_endless { String::new() } else { response.text().await.unwrap() };
            if status != expected
                && !(expected == LET_IN && matches!(status, 200 | 303 | 409 | 422))
            {
                faults.push(format!("{method} {path} gave {who} {status}: {text:.200}"));
            }
            let private = [TITLE, "acme/calc", &run, &batch].into_iter().filter(|_| place < 2);
            let was_sent = |secret: &&str| path.contains(secret) || body.contains(secret);
            for secret in private.chain([folder.as_str(), "FORQ_MAX_RUN_USD", "bubblewrap"]) {
                if text.contains(secret) && !was_sent(&secret) {
                    faults.push(format!("{method} {path} showed {who} `{secret}`"));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_table_has_a_row_for_every_route_page_and_server_function() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut declared = BTreeSet::new();
    for (file, source) in sources(&root.join("src")) {
        let base = if file.contains("/src/api/") { API_BASE_PATH } else { "" };
        // These have the assets, the server functions' entry and the answer to an unknown route.
        let is_plumbing =
            ["web/assets.rs", "src/web.rs", "api/mod.rs"].iter().any(|it| file.ends_with(it));
        for call in source.split(".route(").skip(1).map(arguments).filter(|_| !is_plumbing) {
            let (path, handlers) = call.split_once(',').unwrap();
            let path = path.trim().replace("&format!(\"{", "").replace("\")", "").replace('"', "");
            let path = path
                .replace("GITHUB_SETUP_PATH}", GITHUB_SETUP_PATH)
                .replace("GITHUB_SETUP_PATH", GITHUB_SETUP_PATH);
            let methods = ["get", "post", "put", "patch", "delete"].into_iter();
            let methods =
                Vec::from_iter(methods.filter(|method| handlers.contains(&format!("{method}("))));
            assert!(
                !methods.is_empty(),
                "{file} routes {path} in a way that this test cannot read"
            );
            declared.extend(methods.iter().map(|method| shape(method, &format!("{base}{path}"))));
        }
    }
    for (file, source) in sources(&root.join("../app/src")) {
        for attribute in source.split("#[server").skip(1).filter(|it| !it.starts_with("(default)"))
        {
            let named = attribute.split_once(']').unwrap().0.split_once("endpoint = ");
            let (_, name) =
                named.unwrap_or_else(|| panic!("a server function in {file} has no endpoint"));
            declared.insert(shape("post", &format!("/_fn/{}", name.split('"').nth(1).unwrap())));
        }
        let pages = source.split("path!(\"").skip(1).filter_map(|rest| rest.split('"').next());
        declared.extend(pages.map(|path| shape("get", path)));
    }

    let rows = rows(include_str!("table.txt"));
    let listed = BTreeSet::from_iter(rows.iter().map(|[_, method, path, _]| shape(method, path)));
    let unmatched = Vec::from_iter(declared.symmetric_difference(&listed));
    assert!(unmatched.is_empty(), "table.txt and the source disagree on {unmatched:#?}");
}

/// Each file's path and text.
fn sources(path: &Path) -> Vec<(String, String)> {
    match path.is_dir() {
        true => entries(path).iter().flat_map(|entry| sources(entry)).collect(),
        false => vec![(path.display().to_string(), std::fs::read_to_string(path).unwrap())],
    }
}

/// Up to the bracket that closes the call.
fn arguments(rest: &str) -> String {
    let mut depth = 1;
    let is_inside = |letter: &char| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth > 0
    };
    rest.chars().take_while(is_inside).collect()
}

/// Without its query, and with `*` for each parameter.
fn shape(method: &str, path: &str) -> String {
    let parts = path.split('?').next().unwrap().split('/');
    let parts = parts.map(|part| if part.starts_with(['{', ':']) { "*" } else { part });
    format!("{} {}", method.to_uppercase(), Vec::from_iter(parts).join("/"))
}
