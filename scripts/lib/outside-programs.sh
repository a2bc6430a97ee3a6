# shellcheck shell=bash
# The test runners and coding agents that forq is tested against, and what others have written of GitHub and boxd.
# Source setup.sh first.

# Installs what is missing, and exports FORQ_OUTSIDE, where the tests find it:
# one folder per entry below, so that two versions of a runner can stand side by side.
set_up_outside_programs() {
  export FORQ_OUTSIDE="$FORQ_CACHE/outside"
  install_package go golang-go go go_is_recent
  install_package git-lfs git-lfs git-lfs
  install_into "$FORQ_OUTSIDE/boxd" pip_into boxd==0.3.5
  install_into "$FORQ_OUTSIDE/pytest" pip_into pytest==9.2.0 pytest-xdist==3.9.0
  install_into "$FORQ_OUTSIDE/pytest-7" pip_into pytest==7.4.4
  install_into "$FORQ_OUTSIDE/jest" npm_into jest@30.5.2
  install_into "$FORQ_OUTSIDE/jest-27" npm_into jest@27.5.1
  install_into "$FORQ_OUTSIDE/vitest" npm_into vitest@5.1.2 vite@8.4.6
  install_into "$FORQ_OUTSIDE/vitest-1" npm_into vitest@1.6.1
  install_into "$FORQ_OUTSIDE/mocha" npm_into mocha@12.0.3
  install_into "$FORQ_OUTSIDE/mocha-4" npm_into mocha@4.0.1
  # Later versions of `emulate` are another author's CSS library.
  install_into "$FORQ_OUTSIDE/emulate" npm_into emulate@0.12.2
  install_into "$FORQ_OUTSIDE/webhooks" npm_into @octokit/webhooks-examples@7.6.1
  install_into "$FORQ_OUTSIDE/ajv" npm_into ajv@8.21.0 ajv-formats@3.0.1
  install_into "$FORQ_OUTSIDE/openapi" description_into @octokit/openapi@24.0.0
  set_up_agents
  export FORQ_GITEA=${FORQ_GITEA:-$FORQ_CACHE/gitea/bin/gitea}
  [[ -x $FORQ_GITEA ]] || conda_install gitea gitea=1.25.5 ||
    die "Could not install Gitea. Install micromamba, or name Gitea's binary in FORQ_GITEA."
}

# The coding agents that forq has profiles for.
set_up_agents() {
  export FORQ_OUTSIDE="$FORQ_CACHE/outside"
  install_into "$FORQ_OUTSIDE/claude-code" npm_into @anthropic-ai/claude-code@2.1.361
  install_into "$FORQ_OUTSIDE/opencode" npm_into opencode-ai@1.19.6
  install_into "$FORQ_OUTSIDE/codex" npm_into @openai/codex@0.182.0
  install_into "$FORQ_OUTSIDE/aider" pip_into aider-chat==0.86.2
}

# One file of a package that unpacks to 400 MB.
description_into() {
  local archive
  archive=$1/$(npm pack --silent --pack-destination "$1" "$2") &&
    tar -xzf "$archive" -C "$1" --strip-components=2 package/generated/api.github.com.json &&
    rm "$archive"
}

# Before 1.20, go could not tell a result from text that a test prints.
go_is_recent() { is_at_least "$(go env GOVERSION)" go1.20; }
