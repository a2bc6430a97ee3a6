#![allow(clippy::expect_used, clippy::indexing_slicing, clippy::panic, clippy::unwrap_used)]

mod dialects;
mod launch;
mod loading;
mod versions;

use forq_runtimes::Registry;
use serde_json::{Value, json};

/// A valid adapter with the id `mine`, and `fields` laid over it.
fn adapter(fields: Value) -> Value {
    let mut adapter = json!({ "id": "mine", "label": "Mine", "executable": "my-agent", "install_hint": "Build it." });
    adapter.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    adapter
}

fn manifest(fields: Value) -> String {
    json!({ "adapters": [adapter(fields)] }).to_string()
}

fn load(files: &[(&str, &str)]) -> Registry {
    let home = tempfile::tempdir().unwrap();
    let adapters = home.path().join("adapters");
    std::fs::create_dir(&adapters).unwrap();
    std::fs::create_dir(home.path().join("forq-profiles")).unwrap();
    for (name, text) in files {
        std::fs::write(adapters.join(name), text).unwrap();
    }
    Registry::load(Some(home.path()))
}

fn problems(registry: &Registry) -> Vec<String> {
    registry.reports().iter().flat_map(|report| report.violations.clone()).collect()
}

/// The programs of the agents that forq does not ship.
fn added(registry: &Registry) -> Vec<&str> {
    registry.all().filter(|it| !it.is_shipped()).map(|it| it.executable()).collect()
}
