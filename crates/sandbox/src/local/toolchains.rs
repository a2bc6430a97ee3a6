//! Finds the toolchains on the operator's `PATH`. They often live in the home folder, beside
//! credentials, so this picks their program folders and never the folder above.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Programs that need more of their installation than their own file.
const KNOWN_PROGRAMS: [&str; 24] = [
    "bun", "cargo", "cc", "cmake", "deno", "git", "go", "gradle", "java", "make", "mvn", "node",
    "npm", "perl", "php", "pnpm", "poetry", "pytest", "python", "python3", "ruby", "rustc", "uv",
    "yarn",
];
/// Programs that installed dependencies are tied to.
const INTERPRETERS: [&str; 4] = ["node", "python", "python3", "ruby"];
/// What an installation keeps beside its `bin`.
const INSTALLATION_PARTS: [&str; 10] = [
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "boot",
    "pyvenv.cfg",
    "ssl/cacert.pem",
    "conf/security",
    "release",
];
/// What rbenv, asdf, mise and their like keep beside `shims`, apart from settings.
const MANAGER_PARTS: [&str; 7] =
    ["bin", "libexec", "plugins", "versions", "version", "installs", "rbenv.d"];
/// Variables that choose or locate a toolchain.
const TOOLCHAIN_VARIABLES: [&str; 7] = [
    "RUSTUP_TOOLCHAIN",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "RBENV_ROOT",
    "RBENV_VERSION",
    "JAVA_HOME",
    "GOROOT",
];

pub struct Toolchains {
    pub paths: BTreeSet<PathBuf>,
    /// The operator's `PATH`, without its relative entries.
    pub search_path: String,
    pub env: Vec<(String, String)>,
    /// Which file each interpreter is.
    pub fingerprint: String,
}

impl Toolchains {
    pub fn find(
        host_env: &BTreeMap<String, String>,
        programs: &[String],
        private: &[PathBuf],
    ) -> Self {
        let dirs: Vec<&str> =
            search_dirs(host_env).chain(["/usr/local/bin", "/usr/bin", "/bin"]).collect();
        let env = TOOLCHAIN_VARIABLES
            .iter()
            .filter_map(|&name| Some((name.to_owned(), host_env.get(name)?.clone())));
        let mut found = Self {
            paths: BTreeSet::new(),
            search_path: dirs.join(":"),
            env: env.collect(),
            fingerprint: String::new(),
        };
        for dir in dirs.iter().map(Path::new) {
            found.paths.insert(dir.to_owned());
            match dir.parent().filter(|_| dir.ends_with("shims")) {
                // pyenv keeps no settings that could hold a secret.
                Some(pyenv) if pyenv.join("pyenv.d").is_dir() => {
                    found.paths.extend([pyenv.to_owned()])
                }
                Some(manager) => found.add_parts(manager, &MANAGER_PARTS, private),
                None => {}
            }
        }
        for name in KNOWN_PROGRAMS.into_iter().chain(programs.iter().map(String::as_str)) {
            let Some(program) = find_program(host_env, name) else { continue };
            if INTERPRETERS.contains(&name) {
                found.fingerprint += &format!("{:?}\n", program.canonicalize().ok());
            }
            // A tool that pipx or uv has installed runs on the Python of its own environment.
            let real = program.canonicalize().unwrap_or_default();
            if real.parent().is_some_and(|bin| bin.with_file_name("pyvenv.cfg").is_file()) {
                found.add_installations(real.with_file_name("python"), private);
            }
            found.add_installations(program, private);
        }
        found.add_rustup(host_env);
        found
    }

    /// Follows links one at a time: a virtual environment's python needs both of its ends.
    fn add_installations(&mut self, program: PathBuf, private: &[PathBuf]) {
        let follow = |link: &PathBuf| {
            let target = link.parent()?.join(link.read_link().ok()?);
            Some(target.parent()?.canonicalize().ok()?.join(target.file_name()?))
        };
        for file in std::iter::successors(Some(program), follow).take(16) {
            let bin = file.parent().filter(|dir| dir.ends_with("bin"));
            match bin.zip(bin.and_then(Path::parent)) {
                Some((_, goroot)) if goroot.join("pkg/tool").is_dir() => {
                    self.paths.insert(goroot.to_owned());
                }
                Some((bin, installation)) => {
                    self.paths.insert(bin.to_owned());
                    self.add_parts(installation, &INSTALLATION_PARTS, private);
                }
                None => {}
            }
            let package =
                file.ancestors().find(|dir| dir.file_name() == Some(OsStr::new("node_modules")));
            self.paths.insert(package.unwrap_or(&file).to_owned());
        }
    }

    fn add_parts(&mut self, installation: &Path, parts: &[&str], private: &[PathBuf]) {
        // In the home folder and in `~/.local`, names such as `share` hold the operator's own data.
        let is_personal =
            installation.ends_with(".local") || private.iter().any(|dir| dir == installation);
        if !is_personal {
            self.paths.extend(parts.iter().map(|part| installation.join(part)));
        }
    }

    /// rustup's proxies look for toolchains under `$HOME`, which is another folder in a fork.
    fn add_rustup(&mut self, host_env: &BTreeMap<String, String>) {
        let default = || Some(format!("{}/.rustup", host_env.get("HOME")?));
        let home = host_env.get("RUSTUP_HOME").cloned().or_else(default);
        if let Some(home) = home.filter(|home| Path::new(home).join("toolchains").is_dir()) {
            self.paths.insert(home.as_str().into());
            self.env.push(("RUSTUP_HOME".to_owned(), home));
        }
    }
}

fn search_dirs(host_env: &BTreeMap<String, String>) -> impl Iterator<Item = &str> {
    let path = host_env.get("PATH").map_or("", String::as_str);
    path.split(':').filter(|dir| dir.starts_with('/') && !dir.split('/').any(|part| part == ".."))
}

/// Where the operator's `PATH` has the program `name`.
pub fn find_program(host_env: &BTreeMap<String, String>, name: &str) -> Option<PathBuf> {
    let is_executable = |path: &PathBuf| {
        path.metadata().is_ok_and(|m| m.is_file() && m.permissions().mode() & 0o111 != 0)
    };
    search_dirs(host_env).map(|dir| Path::new(dir).join(name)).find(is_executable)
}
