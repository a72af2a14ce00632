#!/bin/sh
# Installs a release's lorekeep binary on Linux or macOS, after checking its checksum.
#
#   sh install.sh [URL]
#
# URL is the folder that has the archives and SHA256SUMS. A release's own copy of this script knows it.
# LOREKEEP_INSTALL_DIR is where the binary goes (default: ~/.local/bin).
set -eu

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# Usage: download NAME
download() {
  curl --fail --silent --show-error --location --retry 3 --output "$scratch/$1" -- "$url/$1" ||
    die "cannot download $url/$1."
}

platform() {
  case $(uname -m) in
    x86_64 | amd64) machine=x86_64 ;;
    aarch64 | arm64) machine=aarch64 ;;
    *) die "there is no build for the processor $(uname -m). Build from source." ;;
  esac
  case $(uname -s) in
    Linux) echo "$machine-unknown-linux-gnu" ;;
    Darwin) echo "$machine-apple-darwin" ;;
    *) die "this script is for Linux and macOS. On Windows, unpack the release's zip." ;;
  esac
}

# Nothing runs before the last line has arrived, in case the script is piped and cut short.
main() {
  url=${1:-@RELEASE@}
  url=${url%/}
  folder=${LOREKEEP_INSTALL_DIR:-$HOME/.local/bin}
  case $url in @*) die "name the release's address: sh install.sh URL" ;; esac
  has curl || die "curl is missing. Install it, and run this again."
  target=$(platform)
  scratch=$(mktemp -d)
  draft=$folder/.lorekeep.new-$$
  trap 'rm -rf "$scratch" "$draft"' EXIT

  download SHA256SUMS
  line=$(tr -d '\r' <"$scratch/SHA256SUMS" | grep -E "^[0-9a-f]{64} [ *]lorekeep-[^/]+-$target\.tar\.gz$" | tail -n 1)
  [ -n "$line" ] || die "the release has no archive for $target. Build from source."
  archive=lorekeep-${line#*lorekeep-}
  download "$archive"
  if has sha256sum; then sum=$(sha256sum <"$scratch/$archive"); else sum=$(shasum -a 256 <"$scratch/$archive"); fi
  [ "${sum%% *}" = "${line%% *}" ] || die "$archive does not match its checksum, so nothing was installed."

  mkdir -p "$folder"
  tar -xzOf "$scratch/$archive" "${archive%.tar.gz}/lorekeep" >"$draft"
  chmod 755 "$draft"
  version=$("$draft" --version) || die "the binary does not run here, so nothing was installed. Build from source."
  if [ -e "$folder/lorekeep" ] && [ "$(head -c 2 "$folder/lorekeep")" = '#!' ]; then
    die "$folder/lorekeep is a script, and may be another program. Remove it, or set LOREKEEP_INSTALL_DIR."
  fi
  # A rename does no harm to a server that is running.
  mv -f "$draft" "$folder/lorekeep"
  echo "Installed $version in $folder."
  case :$PATH: in *":$folder:"*) ;; *) echo "Add that folder to your PATH." ;; esac
  echo "Next, connect your agents: lorekeep setup"
}

main "$@"
