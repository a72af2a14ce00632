# shellcheck shell=bash
# Sourced by scripts/test, after tools.sh. Finds or installs PostgreSQL with pgvector, and runs a
# throwaway server until the script exits.

postgres_scratch=

# PostgreSQL will not run as root.
as_postgres() {
  if [[ $EUID -eq 0 ]]; then
    (cd / && setpriv --reuid=65534 --regid=65534 --clear-groups "$@")
  else
    "$@"
  fi
}

# Usage: is_usable_postgres BIN_FOLDER
is_usable_postgres() {
  as_postgres "$1/initdb" --version >/dev/null 2>&1 &&
    grep -qsE "default_version = '(0\.([5-9]|[1-9][0-9])|[1-9])" \
      "$("$1/pg_config" --sharedir 2>/dev/null)/extension/vector.control"
}

remove_postgres() {
  if [[ -f $postgres_scratch/data/postmaster.pid ]]; then
    as_postgres "$TEST_POSTGRES_BIN/pg_ctl" stop --silent -D "$postgres_scratch/data" -m immediate
  fi
  rm -rf "$postgres_scratch"
}

need_scratch() {
  [[ -n $postgres_scratch ]] && return
  postgres_scratch=$(mktemp -d)
  trap remove_postgres EXIT
  [[ $EUID -ne 0 ]] || chown 65534:65534 "$postgres_scratch"
}

# Exports TEST_POSTGRES_BIN, or fails.
find_postgres() {
  local bin prefix=$PWD/target/tools/postgres
  for bin in "${TEST_POSTGRES_BIN:-}" "$prefix/bin" "$(pg_config --bindir 2>/dev/null)"; do
    if [[ -n $bin ]] && is_usable_postgres "$bin"; then
      export TEST_POSTGRES_BIN=$bin
      return
    fi
  done
  has micromamba || return 1
  if ! as_postgres test -x "$PWD"; then
    need_scratch
    prefix=$postgres_scratch/programs
  fi
  step "Installing PostgreSQL with pgvector"
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" \
    --override-channels --channel conda-forge 'postgresql>=15' 'pgvector>=0.8' &&
    is_usable_postgres "$prefix/bin" && export TEST_POSTGRES_BIN=$prefix/bin
}

# Exports TEST_DATABASE_URL. The server has only a socket, in a folder that no one else can enter.
start_postgres() {
  step "Starting a throwaway PostgreSQL"
  need_scratch
  local data=$postgres_scratch/data
  as_postgres "$TEST_POSTGRES_BIN/initdb" -D "$data" -U tests -A trust --no-sync --no-locale \
    -E UTF8 >/dev/null
  as_postgres "$TEST_POSTGRES_BIN/pg_ctl" start --silent --wait -D "$data" \
    -l "$postgres_scratch/log" -o "-h '' -k '$postgres_scratch' -c max_connections=400 -c fsync=off"
  export TEST_DATABASE_URL="postgres://tests@${postgres_scratch//\//%2F}/postgres"
}

# Exports TEST_PGBOUNCER, or fails. Only root on Debian can have it installed.
find_pgbouncer() {
  local path=$PATH:/usr/sbin
  if ! PATH=$path has "${TEST_PGBOUNCER:-pgbouncer}" && has apt-get && [[ $EUID -eq 0 ]]; then
    step "Installing PgBouncer"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends pgbouncer >/dev/null
  fi
  TEST_PGBOUNCER=$(PATH=$path command -v "${TEST_PGBOUNCER:-pgbouncer}") && export TEST_PGBOUNCER
}
