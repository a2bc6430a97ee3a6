//! The operator's CA settings and package mirrors, so that an install in a fork works wherever
//! one on the host does. A mirror whose address holds a credential is left out.

use std::collections::BTreeMap;
use std::path::Path;

const CERTIFICATE_VARIABLES: [&str; 8] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CURL_CA_BUNDLE",
    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO",
    "CARGO_HTTP_CAINFO",
];

const MIRROR_VARIABLES: [&str; 7] = [
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "NPM_CONFIG_REGISTRY",
    "npm_config_registry",
    "COREPACK_NPM_REGISTRY",
    "GOPROXY",
];

/// A settings file (relative ones are in the home folder), its key, and the variable that means the same.
const MIRROR_SETTINGS: [(&str, &str, &str); 5] = [
    ("/etc/pip.conf", "index-url", "PIP_INDEX_URL"),
    (".pip/pip.conf", "index-url", "PIP_INDEX_URL"),
    (".config/pip/pip.conf", "index-url", "PIP_INDEX_URL"),
    (".npmrc", "registry", "NPM_CONFIG_REGISTRY"),
    (".config/go/env", "GOPROXY", "GOPROXY"),
];

pub fn certificates(host_env: &BTreeMap<String, String>) -> Vec<(String, String)> {
    let set = variables(host_env, &CERTIFICATE_VARIABLES);
    set.filter(|(_, path)| Path::new(path).is_absolute() && Path::new(path).exists()).collect()
}

/// Later entries win, as they do for the package managers.
pub fn mirrors(host_env: &BTreeMap<String, String>) -> Vec<(String, String)> {
    let home = Path::new(host_env.get("HOME").map_or("/", String::as_str));
    let from_files = MIRROR_SETTINGS.into_iter().filter_map(|(file, key, variable)| {
        let settings = std::fs::read_to_string(home.join(file)).ok()?;
        let (_, address) = settings
            .lines()
            .filter_map(|line| line.split_once('='))
            .find(|(k, _)| k.trim() == key)?;
        Some((variable.to_owned(), address.trim().to_owned()))
    });
    let all = from_files.chain(variables(host_env, &MIRROR_VARIABLES));
    all.filter(|(_, address)| !address.contains(['@', '?'])).collect()
}

fn variables(
    host_env: &BTreeMap<String, String>,
    names: &[&str],
) -> impl Iterator<Item = (String, String)> {
    names.iter().filter_map(|&name| Some((name.to_owned(), host_env.get(name)?.clone())))
}
