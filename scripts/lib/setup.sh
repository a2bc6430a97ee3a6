# shellcheck shell=bash
# Installs what the other scripts need, and says so. Root installs system packages.
# Any other user needs no sudo: everything then goes into $FORQ_CACHE.

FORQ_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
FORQ_CACHE=${FORQ_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/forq}
FORQ_TARGET=${CARGO_TARGET_DIR:-$FORQ_ROOT/target}
export FORQ_CACHE FORQ_TARGET
mkdir -p "$FORQ_CACHE/bin"
PATH=$FORQ_CACHE/bin:$PATH
cd "$FORQ_ROOT" || exit

say() { printf 'forq: %s\n' "$*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }

# is_at_least VERSION MINIMUM
is_at_least() { [[ $(printf '%s\n' "$2" "$1" | sort -V | head -n 1) == "$2" ]]; }

apt_install() {
  [[ $EUID == 0 ]] && have apt-get || return
  say "Installing $1 with apt-get"
  apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq -y install --no-install-recommends "$1" >/dev/null
}

# conda_install FOLDER PACKAGE...
conda_install() {
  have micromamba || return
  say "Installing ${*:2} from conda-forge into $FORQ_CACHE/$1"
  micromamba create --quiet --yes --root-prefix "$FORQ_CACHE/mamba" --prefix "$FORQ_CACHE/$1" \
    --override-channels --channel conda-forge "${@:2}" >&2
}

# apt_unpack COMMAND PACKAGE: unpacks a Debian package, and what it lacks here, without root.
apt_unpack() {
  have apt-get || return
  local folder=$FORQ_CACHE/$2 deb program
  local options=(-qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/debs" -o Debug::NoLocking=1)
  say "Unpacking Debian's $2 into $folder"
  mkdir -p "$folder/lists/partial" "$folder/debs/archives/partial"
  apt-get "${options[@]}" update 2>/dev/null
  apt-get "${options[@]}" -y install --download-only --reinstall --no-install-recommends "$2" >/dev/null || return
  for deb in "$folder"/debs/archives/*.deb; do dpkg-deb -x "$deb" "$folder"; done
  rm -rf "$folder/lists" "$folder/debs"
  # Where /usr/bin has only a launcher with fixed paths, the program itself is under /usr/lib.
  for program in "$folder/usr/lib/$1/$1" "$folder/usr/bin/$1" ""; do [[ -x $program ]] && break; done
  [[ -n $program ]] || return
  local libraries=("$folder"/{,usr/}lib/*-linux-gnu{,/pulseaudio})
  printf '#!/bin/sh\nLD_LIBRARY_PATH=%q exec %q "$@"\n' "$(IFS=: && echo "${libraries[*]}")" "$program" >"$FORQ_CACHE/bin/$1"
  chmod +x "$FORQ_CACHE/bin/$1"
}

# install_package COMMAND DEBIAN_PACKAGE [CONDA_PACKAGE [CHECK]]: CHECK says whether the installed one will do.
install_package() {
  local command=$1 debian=$2 conda=${3:-} check=${4:-true}
  is_ready() { hash -r && have "$command" && "$check"; }
  from_conda() {
    [[ -n $conda ]] && conda_install "$debian" "$conda" && ln -sf "$FORQ_CACHE/$debian/bin/$command" "$FORQ_CACHE/bin/"
  }
  is_ready || { apt_install "$debian" && is_ready; } || { from_conda && is_ready; } ||
    { apt_unpack "$command" "$debian" && is_ready; } ||
    die "Could not install ${conda:-$debian}. Install it so that \`$command\` is on PATH, and run this again."
}

bwrap_has_overlays() { bwrap --help | grep -q -- --overlay-src; }
node_is_recent() { is_at_least "$(node --version)" v26; }

set_up_sandbox() {
  [[ $(uname -s) == Linux ]] || die "forq's local sandbox needs Linux. On another system, use a Linux virtual machine."
  install_package git git git
  install_package bwrap bubblewrap 'bubblewrap>=0.11' bwrap_has_overlays
}

has_wasm_target() { [[ -d $(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown ]]; }

set_up_rust() {
  local minimum version
  minimum=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  version=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || version=0
  is_at_least "${version:-0}" "$minimum" || die "forq needs Rust $minimum or newer. Install it with rustup, and run this again."
  have cc || apt_install build-essential || die "forq needs a C compiler. Install gcc or clang, and run this again."
  has_wasm_target && return
  say "Adding the wasm32-unknown-unknown target with rustup"
  rustup target add wasm32-unknown-unknown || die "The dashboard needs Rust's wasm32-unknown-unknown target. Install it, and run this again."
}

set_up_node() {
  install_package node nodejs 'nodejs=26' node_is_recent
  have npm || ln -sf "$FORQ_CACHE"/nodejs/bin/np{m,x} "$FORQ_CACHE/bin/"
  install_package npm npm
}

set_up_browser() {
  [[ -n ${FORQ_CHROMIUM:-} ]] || install_package chromium chromium
  cmp -s end2end/package-lock.json end2end/node_modules/.installed && return
  say "Installing Playwright and the JavaScript linters into end2end/node_modules"
  npm --prefix end2end ci --silent --no-audit --no-fund
  cp end2end/package-lock.json end2end/node_modules/.installed
}

python_has_venv() { python3 -c 'import ensurepip' 2>/dev/null; }

# install_into FOLDER INSTALLER PACKAGE...: does nothing if the folder has just these packages.
install_into() {
  local folder=$1 installer=$2
  shift 2
  [[ -f $folder/installed && $(<"$folder/installed") == "$*" ]] && return
  say "Installing $* into $folder"
  rm -rf "$folder" && mkdir -p "$folder" && "$installer" "$folder" "$@" && echo "$*" >"$folder/installed"
}

pip_into() {
  install_package python3 python3-venv python=3.12 python_has_venv
  python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

npm_into() {
  npm install --silent --no-audit --no-fund --prefix "$1" "${@:2}"
}
