use std::path::Path;

use forq_runtimes::Registry;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{adapter, load, manifest, problems};

/// Only ever add a line here.
const ACCEPTED: &[(&str, &str)] = &[
    ("aider/1.0.0.json", "c83a46da80d57d7751f3b95f5e74ae63fbc4a55b530d4aa49fa897d5bacf651b"),
    ("claude-code/1.0.0.json", "6a804447ad04b71df76ce07f261b95e829efe8e4caea5ba722eab0118a470bbc"),
    ("codex-cli/1.0.0.json", "d1b3ba1030ca585928d13332e48441053a26c1a7972a7af8e65524b48ab2d83d"),
    ("coven-code/1.0.2.json", "df592e691226515307d240fe0cd15696f4408e639b679a6fcded4f88a3885e8e"),
    ("forq/1.0.0.json", "0f9e4d6860ee7d017d09e39d365ab0f0449c3e51f866531437cbfce337bd5351"),
    ("opencode/1.0.0.json", "8cd6f77dcb43252266745f1e02952c48f0295fa6aa80d48b25a4012edf250deb"),
];

#[test]
fn an_accepted_version_never_changes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("registry");
    let registry = Registry::load(None);
    for (name, digest) in ACCEPTED {
        let file = folder.join(name);
        assert_eq!(hex::encode(Sha256::digest(std::fs::read(&file).unwrap())), *digest, "{name}");
        let pin = name.replace('/', "@").replace(".json", "");
        assert_eq!(registry.get(&pin.as_str().into()).unwrap().name().as_str(), pin);
        assert_eq!(forq_runtimes::check_file(&file).unknown_keys, [""; 0]);
    }
    let shipped = registry.all().flat_map(|it| registry.versions(it.id().as_str()));
    assert_eq!(shipped.count(), ACCEPTED.len());
}

#[test]
fn an_id_means_the_highest_version_and_a_pin_its_own() {
    let newer = manifest(json!({ "id": "aider", "version": "1.10.0" }));
    let changed = manifest(json!({ "id": "aider", "version": "1.0.0" }));
    let registry = load(&[("a.json", &newer), ("b.json", &changed)]);
    let program = |name: &str| registry.get(&name.into()).map(|it| it.executable().to_owned());
    assert_eq!(program("aider").unwrap(), "my-agent");
    assert_eq!(program("aider@1.0.0").unwrap(), "aider");
    assert_eq!(program("Codex@1.0.0").unwrap(), "codex");
    assert!(program("aider@2").unwrap_err().to_string().ends_with("aider@1.0.0, aider@1.10.0"));
    assert!(problems(&registry)[0].contains("a version never changes"));
}

#[test]
fn a_yanked_version_of_an_index_is_only_found_by_its_pin() {
    let entry = |version, yanked| json!({ "adapter": adapter(json!({ "version": version })), "yanked": yanked });
    let index = json!({ "format": "1", "runtimes": { "mine": [entry("1.0.0", false), entry("1.1.0", true)] } });
    let registry = load(&[("index.json", &index.to_string())]);
    let version = |name: &str| registry.get(&name.into()).unwrap().version().unwrap().to_string();
    assert_eq!([version("mine"), version("mine@1.1.0")], ["1.0.0", "1.1.0"]);
}
