//! The agents that forq knows: those that it ships, and those in `$COVEN_HOME/adapters`.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{fs, io};

use forq_shared::{AgentId, ManifestReport};

use crate::manifest::{self, Adapter, Parsed};
use crate::profile::Profile;
use crate::runtime::Runtime;
use crate::shipped;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Coven keeps these ids for agents of its own, but they are what people type.
const ALIASES: [(&str, &str); 2] = [("claude", "claude-code"), ("codex", "codex-cli")];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RuntimeError {
    #[error(
        "there is no agent `{id}`. Choose one of: {}; or add a manifest for it to \
         $COVEN_HOME/adapters{}",
        known.join(", "),
        broken.iter().map(|report| format!("\nNot loaded: {report}")).collect::<String>()
    )]
    Unknown { id: AgentId, known: Vec<String>, broken: Vec<ManifestReport> },
    #[error("there is no `{pin}`. Choose one of: {}", known.join(", "))]
    UnknownVersion { pin: AgentId, known: Vec<String> },
}

#[derive(Debug, Clone, Default)]
pub struct Registry {
    /// Every version of each.
    runtimes: Vec<Arc<Runtime>>,
    reports: Vec<ManifestReport>,
}

static SHIPPED: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    for (_, text) in shipped::MANIFESTS {
        registry.add(manifest::parse(text), None);
    }
    registry
});

/// Checks one file against the format and the shipped versions, and loads nothing.
pub fn check_file(path: &Path) -> ManifestReport {
    SHIPPED.clone().add(parse_file(path), Some(path))
}

impl Registry {
    /// Files load in name order, after the shipped agents.
    pub fn load(coven_home: Option<&Path>) -> Self {
        let mut registry = SHIPPED.clone();
        let Some(home) = coven_home else { return registry };
        for path in registry.json_files(&home.join("adapters")) {
            let report = registry.add(parse_file(&path), Some(&path));
            registry.reports.push(report);
        }
        for path in registry.json_files(&home.join("forq-profiles")) {
            let violations = registry.set_profile(&path).err().into_iter().collect();
            registry.reports.push(ManifestReport { violations, ..report_on(Some(&path)) });
        }
        registry
    }

    /// `name` is an id, which means its latest version, or a pin such as `claude-code@1.0.0`.
    pub fn get(&self, name: &AgentId) -> Result<Arc<Runtime>, RuntimeError> {
        let typed = name.as_str().trim().to_lowercase();
        let (id, pin) = typed.split_once('@').map_or((&*typed, None), |(id, it)| (id, Some(it)));
        let id = ALIASES.iter().find(|(alias, _)| *alias == id).map_or(id, |(_, id)| id);
        let found = match pin.map(str::parse) {
            None => self.latest(id).cloned(),
            Some(pin) => self
                .versions(id)
                .find(|it| pin.is_ok_and(|pin| it.version() == Some(pin)))
                .map(|it| Arc::new(it.pinned())),
        };
        found.ok_or_else(|| match self.versions(id).next() {
            Some(_) => RuntimeError::UnknownVersion {
                pin: name.clone(),
                known: self.versions(id).map(|it| it.pinned().name().to_string()).collect(),
            },
            None => RuntimeError::Unknown {
                id: name.clone(),
                known: self.all().map(|it| it.id().to_string()).collect(),
                broken: self.reports.iter().filter(|it| !it.is_valid()).cloned().collect(),
            },
        })
    }

    /// The latest version of each, in the order in which their ids first came.
    pub fn all(&self) -> impl Iterator<Item = &Arc<Runtime>> {
        let is_first = |runtime: &&Arc<Runtime>| {
            self.versions(runtime.id().as_str()).next().is_some_and(|it| Arc::ptr_eq(it, runtime))
        };
        self.runtimes.iter().filter(is_first).filter_map(|first| self.latest(first.id().as_str()))
    }

    pub fn versions<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Arc<Runtime>> {
        self.runtimes.iter().filter(move |runtime| runtime.id().as_str() == id)
    }

    /// One for each of the operator's files.
    pub fn reports(&self) -> &[ManifestReport] {
        &self.reports
    }

    fn latest(&self, id: &str) -> Option<&Arc<Runtime>> {
        self.versions(id).filter(|it| !it.adapter.is_yanked).max_by_key(|it| it.version())
    }

    fn add(&mut self, parsed: Parsed, path: Option<&Path>) -> ManifestReport {
        let Parsed { adapters, violations, unknown_keys } = parsed;
        let mut report = ManifestReport { violations, unknown_keys, ..report_on(path) };
        for adapter in adapters {
            let runtime = Runtime::new(adapter, path);
            match self.twin_of(&runtime.adapter) {
                Err(violation) => report.violations.push(violation),
                Ok(has_twin) => {
                    report.runtimes.push(runtime.pinned().name());
                    self.runtimes.extend((!has_twin).then(|| Arc::new(runtime)));
                }
            }
        }
        report
    }

    /// Whether this very version is known already. Only its wording may differ.
    fn twin_of(&self, Adapter { id, version, interface, .. }: &Adapter) -> Result<bool, String> {
        let clashes = |other: Option<_>| other == *version || other.is_none() || version.is_none();
        match (self.versions(id.as_str()).find(|it| clashes(it.version())), version) {
            (None, _) => Ok(false),
            (Some(twin), _) if twin.adapter.interface == *interface => Ok(true),
            (Some(twin), Some(version)) if twin.version().is_some() => Err(format!(
                "`{id}@{version}` is known with other flags, and a version never changes; give this one a higher version"
            )),
            _ => Err(format!("the id `{id}` is taken; choose another, or give both a version")),
        }
    }

    /// The file's name is the agent's id.
    fn set_profile(&mut self, path: &Path) -> Result<(), String> {
        let id = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let profile = Profile::parse(&[shipped::profile_text(&id), &read(path)?]);
        let profile = profile.map_err(|error| error.to_string())?;
        self.latest(&id).ok_or_else(|| format!("there is no agent `{id}` for this profile"))?;
        for runtime in self.runtimes.iter_mut().filter(|it| it.id().as_str() == id) {
            Arc::make_mut(runtime).profile = profile.clone();
        }
        Ok(())
    }

    fn json_files(&mut self, directory: &Path) -> Vec<PathBuf> {
        let listed = fs::read_dir(directory)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.unwrap_or_else(|error| {
            if error.kind() != io::ErrorKind::NotFound {
                let violations = vec![unreadable(error)];
                self.reports.push(ManifestReport { violations, ..report_on(Some(directory)) });
            }
            Vec::new()
        });
        paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")));
        paths.sort();
        paths
    }
}

fn report_on(path: Option<&Path>) -> ManifestReport {
    let path = path.map(|path| path.display().to_string()).unwrap_or_default();
    ManifestReport { path, ..ManifestReport::default() }
}

fn parse_file(path: &Path) -> Parsed {
    read(path).map_or_else(Parsed::refused, |text| manifest::parse(&text))
}

fn read(path: &Path) -> Result<String, String> {
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(format!("it must be a file of at most {} MiB", MAX_FILE_BYTES >> 20));
    }
    fs::read_to_string(path).map_err(unreadable)
}

fn unreadable(error: io::Error) -> String {
    format!("it cannot be read ({error})")
}
