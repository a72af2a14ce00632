//! How clients learn of the running server.
//!
//! The server holds `daemon.lock` for as long as it lives, so the system itself says whether it
//! does; a process id could have been reused. `daemon.json` exists while it takes requests.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::config::Overrides;
use crate::connection::Connection;
use crate::folder::{DataFolder, open_private, read_json, write_json};

/// Older and newer versions read this too, so fields are only ever added.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) pid: u32,
    pub(crate) url: String,
    /// Each start makes a new one.
    pub(crate) pairing_token: String,
    pub(crate) build: Build,
    /// A client must not replace `lorekeep serve`, which whoever ran it restarts, nor a daemon that
    /// was given a secret which its successor would lack.
    pub(crate) is_replaceable: bool,
    /// A client starts the daemon's successor with these.
    pub(crate) overrides: Overrides,
}

impl Record {
    pub(crate) fn connection(&self) -> Connection {
        Connection::new(&self.url, &self.pairing_token, true)
    }

    /// It may be left from a server that was killed.
    pub(super) fn read(folder: &DataFolder) -> Option<Self> {
        read_json(&Self::path(folder)).ok()?
    }

    pub(super) fn write(&self, folder: &DataFolder) -> Result<()> {
        write_json(&Self::path(folder), self)
    }

    pub(super) fn remove(folder: &DataFolder) {
        if let Err(error) = fs::remove_file(Self::path(folder))
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!(%error, "could not remove daemon.json");
        }
    }

    fn path(folder: &DataFolder) -> PathBuf {
        folder.path().join("daemon.json")
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Build {
    pub(crate) version: Version,
    program: String,
    /// The size and time of the program's file.
    stamp: String,
}

impl Build {
    pub(super) fn current() -> Result<Self> {
        let program = program()?;
        let stamp = fs::metadata(program).and_then(|file| {
            let modified = file.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
            Ok(format!("{}-{}", file.len(), modified.as_nanos()))
        });
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").parse()?,
            program: program.to_string_lossy().into_owned(),
            stamp: stamp.unwrap_or_default(),
        })
    }

    /// Two installed copies must not take turns replacing each other, so only a later version
    /// replaces one from another path.
    pub(super) fn replaces(&self, running: &Self) -> bool {
        let is_installed = !self.stamp.is_empty();
        let is_rebuilt = self.stamp != running.stamp;
        let is_later = self.version > running.version;
        is_installed && if self.program == running.program { is_rebuilt } else { is_later }
    }
}

static PROGRAM: OnceLock<Option<PathBuf>> = OnceLock::new();

/// Call early: once an upgrade has replaced the file, Linux reports our path as deleted.
pub(crate) fn remember_program() {
    PROGRAM.get_or_init(|| std::env::current_exe().ok());
}

pub(super) fn program() -> Result<&'static Path> {
    PROGRAM.get().and_then(Option::as_deref).context("cannot tell where the lorekeep program is")
}

fn lock_path(folder: &DataFolder) -> PathBuf {
    folder.path().join("daemon.lock")
}

pub(super) fn is_locked(folder: &DataFolder) -> bool {
    File::open(lock_path(folder))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The lock is held until the file is dropped.
pub(super) fn lock(folder: &DataFolder) -> Result<File> {
    let path = lock_path(folder);
    let file = open_private(&path).with_context(|| format!("cannot open {}", path.display()))?;
    // A client that is only looking holds it for an instant.
    let deadline = Instant::now() + Duration::from_secs(1);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(5))
            }
            Err(TryLockError::WouldBlock) => bail!(
                "a server is already running on {}{}. Stop it with `lorekeep stop`, or use another --data-dir",
                folder.path().display(),
                Record::read(folder)
                    .map(|record| format!(" (process {}, {})", record.pid, record.url))
                    .unwrap_or_default()
            ),
            Err(TryLockError::Error(error)) => {
                return Err(error).with_context(|| format!("cannot lock {}", path.display()));
            }
        }
    }
}
