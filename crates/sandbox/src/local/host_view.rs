//! All that a fork sees of the host: read-only mounts, and a few variables. Each mount adds about
//! 0.1 ms to every fork, so there are as few as can be.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::LocalConfig;
use super::toolchains::Toolchains;
use crate::driver::{GUEST_PATH, basic_env};
use crate::protocol::FORK_UID;
use crate::{Error, HOME, Result, TOOLS, WORKSPACE, package_sources};

/// The folder, among a process's forks, with the files that forq writes for them.
pub const FILES_DIR: &str = "files";

const SYSTEM_DIRS: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];
/// Settings and sources, which are no programs and may hold credentials.
const HIDDEN_SYSTEM_DIRS: [&str; 3] = ["/usr/etc", "/usr/local/etc", "/usr/src"];
/// The parts of `/etc` that programs need, and that hold no secret.
const PUBLIC_ETC: [&str; 16] = [
    "alternatives",
    "ca-certificates/extracted",
    "crypto-policies",
    "fonts",
    "ld.so.cache",
    "localtime",
    "mime.types",
    "os-release",
    "pki/ca-trust/extracted",
    "pki/tls/cert.pem",
    "pki/tls/certs",
    "protocols",
    "services",
    "ssl/cert.pem",
    "ssl/certs",
    "ssl/openssl.cnf",
];
/// The fork's own paths, which nothing of the host may cover.
const RESERVED: [&str; 4] = [WORKSPACE, "/forq", "/proc", "/dev"];

#[derive(Default)]
pub struct HostView {
    mounts: Vec<OsString>,
    /// File systems in memory that only hold mount points, and that a fork must not fill.
    pub scratch_mounts: Vec<PathBuf>,
    made_dirs: BTreeSet<PathBuf>,
    env: Vec<(String, String)>,
    pub fingerprint: String,
}

impl HostView {
    pub fn prepare(config: &LocalConfig, own_dir: &Path) -> Result<Self> {
        let mut view = Self::default();
        let private: Vec<PathBuf> =
            config.private_dirs.iter().filter_map(|dir| dir.canonicalize().ok()).collect();
        view.show_system(&private);

        let toolchains = Toolchains::find(&config.host_env, &config.programs, &private);
        let certificates = package_sources::certificates(&config.host_env);
        let mut wanted = toolchains.paths;
        wanted.extend(public_etc().chain(certificates.iter().map(|(_, path)| PathBuf::from(path))));
        wanted.retain(|path| may_show(path, &private));
        let (in_etc, elsewhere): (Vec<_>, Vec<_>) =
            outermost(&wanted).partition(|path| path.starts_with("/etc"));

        let files = own_dir.join(FILES_DIR);
        view.show_etc(&files, &in_etc).map_err(Error::storage(&files))?;
        for path in elsewhere {
            view.mount("--ro-bind-try", path, path);
        }
        for (path, content) in &config.tools {
            let path = Path::new(TOOLS.trim_start_matches('/')).join(path);
            write_public(&files, &path, content.as_bytes()).map_err(Error::storage(&files))?;
        }
        view.mount("--ro-bind", &config.guest_program, GUEST_PATH);

        view.env.extend(basic_env(&toolchains.search_path));
        view.fingerprint = toolchains.fingerprint;
        view.env.extend(toolchains.env);
        view.env.extend(certificates);
        view.env.extend(package_sources::mirrors(&config.host_env));
        Ok(view)
    }

    pub fn mounts(&self) -> &[OsString] {
        &self.mounts
    }

    pub fn env(&self) -> &[(String, String)] {
        &self.env
    }

    fn mount(&mut self, option: &str, source: impl AsRef<OsStr>, target: impl AsRef<OsStr>) {
        // bubblewrap would make the folders above a mount for their owner alone.
        if let Some(parent) =
            Path::new(&target).parent().filter(|parent| self.made_dirs.insert(parent.to_path_buf()))
        {
            self.mounts.extend(["--dir".into(), parent.into()]);
        }
        self.mounts.extend([option.into(), source.as_ref().into(), target.as_ref().into()]);
    }

    fn show_system(&mut self, private: &[PathBuf]) {
        for dir in SYSTEM_DIRS.map(Path::new) {
            match dir.read_link() {
                Ok(target) => self.mount("--symlink", target, dir),
                Err(_) if dir.is_dir() => self.mount("--ro-bind", dir, dir),
                Err(_) => {}
            }
        }
        let hidden =
            HIDDEN_SYSTEM_DIRS.map(PathBuf::from).into_iter().chain(private.iter().cloned());
        let hidden: BTreeSet<PathBuf> = hidden
            .filter(|dir| {
                is_in_system(dir)
                    && dir.read_dir().is_ok_and(|mut entries| entries.next().is_some())
            })
            .collect();
        for dir in outermost(&hidden) {
            self.mounts.extend(["--tmpfs".into(), dir.into()]);
            self.scratch_mounts.push(dir.clone());
        }
    }

    /// A folder of forq's own, with copies of the single files.
    fn show_etc(&mut self, files: &Path, wanted: &[&PathBuf]) -> io::Result<()> {
        let passwd =
            format!("root:x:0:0::/root:/bin/sh\nforq:x:{FORK_UID}:{FORK_UID}::{HOME}:/bin/sh\n");
        let group = format!("root:x:0:\nforq:x:{FORK_UID}:\n");
        let hosts = "127.0.0.1 localhost fork\n::1 localhost\n";
        for (name, content) in
            [("etc/passwd", passwd.as_str()), ("etc/group", &group), ("etc/hosts", hosts)]
        {
            write_public(files, Path::new(name), content.as_bytes())?;
        }
        self.mount("--ro-bind", files.join("etc"), "/etc");
        for path in wanted {
            let relative = path.strip_prefix("/").unwrap_or(path);
            if path.is_dir() {
                make_public_dir(files, relative)?;
                self.mount("--ro-bind-try", path, path);
            } else if let Ok(content) = std::fs::read(path) {
                write_public(files, relative, &content)?;
            }
        }
        Ok(())
    }
}

fn may_show(path: &Path, private: &[PathBuf]) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let covers_fork = ["/tmp", "/etc"].iter().any(|own| Path::new(own).starts_with(path))
        || RESERVED.iter().any(|own| path.starts_with(own));
    let holds_private = private.iter().any(|dir| dir.starts_with(&real));
    !is_in_system(path) && !covers_fork && !holds_private
}

fn is_in_system(path: &Path) -> bool {
    SYSTEM_DIRS.iter().any(|dir| path.starts_with(dir))
}

fn outermost(paths: &BTreeSet<PathBuf>) -> impl Iterator<Item = &PathBuf> {
    paths.iter().filter(|path| !path.ancestors().skip(1).any(|above| paths.contains(above)))
}

fn public_etc() -> impl Iterator<Item = PathBuf> {
    // Debian keeps a part of each JDK there.
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let jdks = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("java-"));
    PUBLIC_ETC
        .into_iter()
        .map(|name| Path::new("/etc").join(name))
        .chain(jdks.map(|entry| entry.path()))
}

/// Readable and executable by the fork's user, whatever the operator's umask.
fn write_public(root: &Path, relative: &Path, content: &[u8]) -> io::Result<()> {
    make_public_dir(root, relative.parent().unwrap_or(relative))?;
    std::fs::write(root.join(relative), content)?;
    std::fs::set_permissions(root.join(relative), Permissions::from_mode(0o755))
}

fn make_public_dir(root: &Path, relative: &Path) -> io::Result<()> {
    if root.join(relative).is_dir() {
        return Ok(());
    }
    std::fs::create_dir_all(root.join(relative))?;
    relative.ancestors().try_for_each(|part| {
        std::fs::set_permissions(root.join(part), Permissions::from_mode(0o755))
    })
}
