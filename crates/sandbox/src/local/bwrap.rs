//! bubblewrap's command line, and what to tell the operator when it fails.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tokio::process::Command;

use super::layer::{Layer, OVERLAYS};
use super::{Host, find_program};
use crate::driver::GUEST_PATH;
use crate::protocol::{FORK_UID, GUEST_ARGUMENT};
use crate::{Error, Result};

const INSTALL: &str = "Install bubblewrap 0.11 or newer, from your distribution or from conda-forge, and put it on \
                       PATH or name it in FORQ_BWRAP.";

pub fn locate(host_env: &BTreeMap<String, String>) -> Result<PathBuf> {
    let named = host_env.get("FORQ_BWRAP").filter(|path| !path.is_empty()).map(PathBuf::from);
    let missing = || Error::Unusable { cause: "bwrap is not on PATH".to_owned(), remedy: INSTALL };
    named.or_else(|| find_program(host_env, "bwrap")).ok_or_else(missing)
}

/// `lowers` is oldest first.
pub fn command(host: &Host, lowers: &[Arc<Layer>], top: &Layer) -> Command {
    let mut bwrap = Command::new(&host.bwrap);
    // Its own process group keeps a Ctrl-C at forq's terminal from looking like a broken fork.
    bwrap.env_clear().process_group(0);
    bwrap.args([
        "--unshare-ipc",
        "--unshare-pid",
        "--unshare-net",
        "--unshare-uts",
        "--unshare-cgroup-try",
    ]);
    bwrap.args([
        "--die-with-parent",
        "--new-session",
        "--as-pid-1",
        "--hostname",
        "fork",
        "--cap-drop",
        "ALL",
    ]);
    let is_root = rustix::process::geteuid().is_root();
    if is_root {
        // The guest uses these once, to become an ordinary user.
        bwrap.args(["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]);
    } else {
        let id = FORK_UID.to_string();
        bwrap.args(["--unshare-user", "--uid", &id, "--gid", &id]);
    }
    bwrap.args(["--proc", "/proc", "--dev", "/dev"]);
    bwrap.args([
        "--perms",
        "1777",
        "--size",
        &(host.limits.memory_bytes / 4).to_string(),
        "--tmpfs",
        "/dev/shm",
    ]);
    bwrap.arg("--bind").arg(top.tmp()).arg("/tmp");
    bwrap.args(host.view.mounts());
    for (name, mount_point) in OVERLAYS {
        if lowers.is_empty() {
            bwrap.arg("--bind").arg(top.upper(name)).arg(mount_point);
            continue;
        }
        for lower in lowers {
            bwrap.arg("--overlay-src").arg(lower.upper(name));
        }
        bwrap.arg("--overlay").arg(top.upper(name)).arg(top.overlay_scratch(name)).arg(mount_point);
    }
    // Under root they belong to root, and the fork's user cannot write to them as it is.
    if !is_root {
        for mount in host
            .view
            .scratch_mounts
            .iter()
            .map(PathBuf::as_path)
            .chain(["/dev", "/"].map(Path::new))
        {
            bwrap.arg("--remount-ro").arg(mount);
        }
    }
    bwrap.args(["--chdir", "/", "--", GUEST_PATH, GUEST_ARGUMENT]);
    bwrap
}

pub fn cannot_start(host: &Host, error: &std::io::Error) -> Error {
    Error::Unusable {
        cause: format!("cannot start {}: {error}", host.bwrap.display()),
        remedy: INSTALL,
    }
}

/// Turns what bubblewrap printed before it gave up into a remedy.
pub fn diagnose(complaint: &str) -> Error {
    let mentions = |words: &[&str]| words.iter().any(|word| complaint.contains(word));
    let remedy = if mentions(&["Unknown option"]) {
        INSTALL
    } else if mentions(&["overlay"]) {
        "Forks need Linux 5.11 or newer, and FORQ_DATA_DIR on a local file system such as ext4, xfs or btrfs \
         (in a container: on a volume)."
    } else if mentions(&["namespace", "uid map", "RTM_NEWADDR", "Operation not permitted"]) {
        "Allow unprivileged user namespaces: set the sysctl kernel.unprivileged_userns_clone=1, or on Ubuntu load \
         AppArmor's bwrap-userns-restrict profile. A container needs --privileged."
    } else {
        "Check that `bwrap --version` works and is 0.11 or newer, and that FORQ_DATA_DIR has free space."
    };
    let cause = match complaint.trim().trim_end_matches('.') {
        "" => "bwrap ended without a word",
        complaint => complaint,
    };
    Error::Unusable { cause: cause.to_owned(), remedy }
}
