# shellcheck shell=bash
# Sourced by the other scripts. Moves to the repository's root and offers the need_* functions,
# which install what is missing into target/tools (npm packages: beside the client tests).

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=$PWD/target/tools
clients=tests/clients
export PYTHONDONTWRITEBYTECODE=1

step() { printf '\n==> %s\n' "$*"; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

need_cargo() {
  # A shell opened before rustup was installed lacks this folder.
  has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  has cargo || die "cargo is missing. Install Rust from https://rustup.rs and run this again."
}

# Usage: need_component SUBCOMMAND RUSTUP_COMPONENT
need_component() {
  cargo "$1" --version >/dev/null 2>&1 && return
  has rustup || die "cargo $1 is missing. Install $2 the way you installed Rust."
  rustup component add "$2"
}

# The Inspector needs 22.19, which also runs TypeScript without a flag.
node_is_new_enough() {
  has node && node -e '
    const [major, minor] = process.versions.node.split(".").map(Number);
    process.exit(major > 23 || (major === 22 && minor >= 19) ? 0 : 1);'
}

need_node() {
  node_is_new_enough && return
  PATH=$tools/node/bin:$tools/node/node_modules/.bin:$PATH
  node_is_new_enough && return
  step "Installing Node.js 22 into target/tools"
  rm -rf "$tools/node"
  if has micromamba; then
    micromamba create --quiet --yes --prefix "$tools/node" \
      --override-channels --channel conda-forge 'nodejs>=22.19,<23'
  elif has npm; then
    npm install --prefix "$tools/node" --no-audit --no-fund node@22.23.3
  fi
  hash -r
  node_is_new_enough ||
    die "Node.js 22.19+ or 24+ is needed. Install it from https://nodejs.org and run this again."
}

# Each install ends by keeping a copy of its lock file, so a matching copy means it is complete.
need_node_packages() {
  need_node
  local folder
  for folder in "$clients" clients/typescript; do
    cmp -s "$folder/package-lock.json" "$folder/node_modules/.installed-lock" && continue
    has npm || die "npm is missing. Install it with Node.js and run this again."
    step "Installing npm packages"
    (cd "$folder" && npm ci --no-audit --no-fund)
    cp "$folder/package-lock.json" "$folder/node_modules/.installed-lock"
  done
  PATH=$PWD/$clients/node_modules/.bin:$PATH
}

find_python() {
  local python
  for python in python3 python3.{14,13,12,11}; do
    if "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  die "Python 3.11+ is needed, with its venv module (Debian: apt install python3-venv)."
}

need_python_packages() {
  local venv=$tools/venv python
  # A venv also breaks when its folder moves or its Python is removed.
  if ! cmp -s "$clients/requirements.txt" "$venv/installed.txt" ||
    ! "$venv/bin/pytest" --version >/dev/null 2>&1; then
    python=$(find_python)
    step "Installing Python packages into target/tools"
    "$python" -m venv --clear "$venv"
    "$venv/bin/python" -m pip install --quiet --requirement "$clients/requirements.txt"
    cp "$clients/requirements.txt" "$venv/installed.txt"
  fi
  PATH=$venv/bin:$PATH
}

# Sets TEST_CHROMIUM. This is the one tool that comes from the system's packages.
need_chromium() {
  local name
  for name in "${TEST_CHROMIUM:-chromium}" chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    TEST_CHROMIUM=$(command -v "$name") && export TEST_CHROMIUM && return
  done
  if ! has apt-get || [[ $EUID -ne 0 ]]; then
    die "Chromium or Chrome is needed (Debian: apt install chromium). TEST_CHROMIUM can name one."
  fi
  step "Installing Chromium"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
  export TEST_CHROMIUM=/usr/bin/chromium
}
