use serde_json::Value;

use super::{Detected, Steps, all_of, quoted};
use crate::files::{own_code, split};
use crate::language::is_written_in;
use crate::{ConfigError, RepoFiles};

const MANIFEST: &str = "package.json";
const PNPM_LOCK: &str = "pnpm-lock.yaml";
pub(super) const WANTED: &[&str] = &[MANIFEST, PNPM_LOCK];

const DEPENDENCY_KEYS: &[&str] =
    &["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const RUNNERS: &[(&str, &str)] = &[("vitest", "vitest run"), ("jest", "jest"), ("mocha", "mocha")];

pub(super) fn detect(files: &RepoFiles) -> Detected {
    let test_file = own_code(&files.paths).find(|path| is_found_by_node(path));
    let node_test = test_file.map(|_| "node --test".to_owned());
    if !files.has(MANIFEST) {
        let clues = files.among(test_file.as_slice());
        return Ok(node_test.map(|test| Steps { test: Some(test), clues, ..Steps::default() }));
    }
    let manifest: Value = serde_json::from_str(files.text(MANIFEST))
        .map_err(|error| ConfigError::BadManifest { path: MANIFEST, cause: error.to_string() })?;
    let script =
        |name| manifest.get("scripts")?.get(name)?.as_str().filter(|text| !text.trim().is_empty());
    let dependencies: Vec<_> = DEPENDENCY_KEYS
        .iter()
        .filter_map(|key| manifest.get(key)?.as_object())
        .flat_map(|list| list.keys())
        .collect();
    let needs_install = !dependencies.is_empty()
        || manifest.get("workspaces").is_some()
        || files.has("pnpm-workspace.yaml");
    let (manager, install) =
        if needs_install { package_manager(files, &manifest) } else { ("npm", None) };

    let test = match script("test").filter(|text| !text.contains("no test specified")) {
        // Starting npm takes longer than a small suite does, and adds nothing to such a script.
        Some(text)
            if !needs_install
                && stands_alone(text)
                && script("pretest").or(script("posttest")).is_none() =>
        {
            Some(text.to_owned())
        }
        Some(_) => Some(format!("{manager} test")),
        None => {
            let runner =
                RUNNERS.iter().find(|(package, _)| dependencies.iter().any(|name| name == package));
            let launcher = if manager == "npm" { "npx" } else { manager };
            runner.map(|(_, command)| format!("{launcher} {command}")).or(node_test)
        }
    };
    Ok(Some(Steps {
        install,
        build: script("build").map(|_| format!("{manager} run build")),
        test,
        clues: files.among(&[MANIFEST, PNPM_LOCK, "yarn.lock", "package-lock.json"]),
    }))
}

pub(super) fn start(files: &RepoFiles) -> Option<String> {
    let manifest: Value = serde_json::from_str(files.text(MANIFEST)).ok()?;
    manifest.pointer("/scripts/start")?.as_str().map(|_| "npm start".to_owned())
}

fn stands_alone(script: &str) -> bool {
    script.starts_with("node --test") && !script.contains('$')
}

/// Whether a bare `node --test` runs this file.
fn is_found_by_node(path: &str) -> bool {
    let (folder, name) = split(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let named_as_test = stem == "test"
        || stem.starts_with("test-")
        || [".test", "-test", "_test"].iter().any(|end| stem.ends_with(end));
    is_written_in(path, &["JavaScript"])
        && (named_as_test || folder.split('/').any(|part| part == "test"))
}

/// The program that runs scripts, and an install that leaves the lockfile as it is where the tool allows.
/// A patch can change package.json without its lockfile, so a mismatch is not an error.
fn package_manager(files: &RepoFiles, manifest: &Value) -> (&'static str, Option<String>) {
    let declared = manifest
        .get("packageManager")
        .and_then(Value::as_str)
        .and_then(|text| text.split_once('@'));
    let version = declared.and_then(|(_, version)| version.split('+').next());
    let uses = |name, lockfile| {
        declared.map_or_else(|| files.has(lockfile), |(declared, _)| declared == name)
    };
    let with_tool = |package: String, install: &str| {
        all_of([
            format!("npm install --global --prefix \"$HOME/.local\" {}", quoted(&package)),
            install.to_owned(),
        ])
    };

    if uses("pnpm", PNPM_LOCK) {
        let package =
            format!("pnpm@{}", version.unwrap_or_else(|| pnpm_for(files.text(PNPM_LOCK))));
        ("pnpm", with_tool(package, "pnpm install --frozen-lockfile || pnpm install --no-lockfile"))
    } else if uses("yarn", "yarn.lock") {
        let version = version.unwrap_or(if files.has(".yarnrc.yml") { "4" } else { "1" });
        if version.split('.').next() == Some("1") {
            ("yarn", with_tool(format!("yarn@{version}"), "yarn install --pure-lockfile"))
        } else {
            (
                "yarn",
                with_tool(
                    format!("@yarnpkg/cli-dist@{version}"),
                    "yarn install --immutable || yarn install --no-immutable",
                ),
            )
        }
    } else {
        let install = "npm install --no-save --no-audit --no-fund";
        let locked = files.has("package-lock.json") || files.has("npm-shrinkwrap.json");
        (
            "npm",
            Some(if locked {
                format!("npm ci --no-audit --no-fund || {install}")
            } else {
                install.to_owned()
            }),
        )
    }
}

/// The major version of pnpm that reads this lockfile.
fn pnpm_for(lockfile: &str) -> &'static str {
    let format = lockfile.lines().find_map(|line| line.strip_prefix("lockfileVersion:"));
    match format.and_then(|format| format.chars().find(char::is_ascii_digit)) {
        Some('5') => "7",
        Some('6') => "8",
        _ => "10",
    }
}
