//! Starts and stops the server from a client. `start.lock` lets one client at a time do either.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::log_file::LogFile;
use super::record::{self, Build, Record};
use crate::config::{Config, Overrides, variable};
use crate::folder::{DataFolder, open_private};

/// A start may have to migrate a large store.
const START_TIMEOUT: Duration = Duration::from_secs(120);
const STOP_TIMEOUT: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(3);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reason {
    /// `lorekeep start`: with exactly the settings given.
    Asked,
    /// A client needs it: as it last ran, and on any port if the default one is taken.
    Needed,
}

pub(crate) fn running(folder: &DataFolder) -> Option<Record> {
    record::is_locked(folder).then(|| Record::read(folder))?
}

/// The running server, and whether this call started it.
pub(crate) fn ensure(config: &Config, reason: Reason) -> Result<(Record, bool)> {
    let (folder, build) = (&config.folder, Build::current()?);
    let is_outdated = |record: &Record| record.is_replaceable && build.replaces(&record.build);
    if let Some(record) = running(folder).filter(|record| !is_outdated(record)) {
        return Ok((record, false));
    }
    folder.create()?;
    let _only_starter = start_lock(folder)?;
    let predecessor = match settled(folder)? {
        Some(record) if !is_outdated(&record) => return Ok((record, false)),
        Some(record) => {
            tracing::info!(old = %record.build.version, "replacing a daemon of an older build");
            shut_down(folder, &record)?;
            Some(record)
        }
        None => Record::read(folder).filter(|_| reason == Reason::Needed),
    };
    let mut overrides = predecessor.map(|record| record.overrides).unwrap_or_default();
    overrides.extend(config.overrides.clone());
    spawn(folder, &overrides, reason).map(|record| (record, true))
}

/// Returns whether a server was running.
pub(crate) fn stop(folder: &DataFolder) -> Result<bool> {
    if !folder.path().is_dir() {
        return Ok(false);
    }
    let _only_starter = start_lock(folder)?;
    let Some(record) = settled(folder)? else {
        Record::remove(folder);
        return Ok(false);
    };
    shut_down(folder, &record).map(|()| true)
}

/// Stops the server, and keeps any from starting until the locks are dropped.
pub(crate) fn keep_stopped(folder: &DataFolder) -> Result<[File; 2]> {
    folder.create()?;
    let only_starter = start_lock(folder)?;
    settled(folder)?.map(|record| shut_down(folder, &record)).transpose()?;
    Record::remove(folder);
    Ok([record::lock(folder)?, only_starter])
}

fn start_lock(folder: &DataFolder) -> Result<File> {
    let path = folder.path().join("start.lock");
    let lock = open_private(&path).and_then(|file| file.lock().map(|()| file));
    lock.with_context(|| format!("cannot lock {}", path.display()))
}

fn wait_for<T>(timeout: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + timeout;
    loop {
        match look() {
            None if Instant::now() < deadline => std::thread::sleep(POLL),
            outcome => return outcome,
        }
    }
}

/// Waits out a server that is starting or stopping.
fn settled(folder: &DataFolder) -> Result<Option<Record>> {
    wait_for(START_TIMEOUT, || {
        if record::is_locked(folder) { Record::read(folder).map(Some) } else { Some(None) }
    })
    .with_context(|| {
        format!("a server holds {} but takes no requests; see its log", folder.path().display())
    })
}

fn shut_down(folder: &DataFolder, record: &Record) -> Result<()> {
    // It may be stopping already, so only the lock tells whether this worked.
    let timeout = Duration::from_secs(5);
    if let Err(error) = record.connection().send("POST", "/api/v1/daemon/stop", &[], &[], timeout) {
        tracing::debug!(%error, "the request to stop failed");
    }
    let has_gone = || {
        !record::is_locked(folder) || Record::read(folder).is_some_and(|now| now.pid != record.pid)
    };
    wait_for(STOP_TIMEOUT, || has_gone().then_some(())).with_context(|| {
        format!("the server did not stop. End process {}; no saved memory will be lost", record.pid)
    })
}

fn spawn(folder: &DataFolder, overrides: &Overrides, reason: Reason) -> Result<Record> {
    let log_path = folder.log();
    let log = LogFile::new(log_path.clone()).file().and_then(|file| file.try_clone());
    let mut log = log.with_context(|| format!("cannot open {}", log_path.display()))?;
    let log_start = log.seek(SeekFrom::End(0))?;
    let mut command = Command::new(record::program()?);
    command
        .args(["serve", "--daemon"])
        .args((reason == Reason::Needed).then_some("--or-any-port"))
        // Settings go in variables, since other users can see flags.
        .envs(overrides.iter().map(|(name, value)| (variable(name), value)))
        .env(variable("data_dir"), folder.path())
        .current_dir(folder.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log.try_clone()?);
    let mut child =
        lorekeep_platform::spawn_daemon(&mut command).context("cannot start the server")?;
    let outcome = wait_for(START_TIMEOUT, || match child.try_wait() {
        Ok(None) => running(folder).filter(|record| record.pid == child.id()).map(Some),
        // A foreground server may have got there first.
        _ => Some(running(folder)),
    });
    // A long-lived bridge would otherwise collect a zombie for each daemon that ends.
    std::thread::spawn(move || child.wait());
    match outcome {
        Some(Some(record)) => Ok(record),
        Some(None) => bail!("the server did not start: {}", logged_error(log, log_start)),
        None => bail!("the server is still starting; see {}", log_path.display()),
    }
}

fn logged_error(mut log: File, start: u64) -> String {
    let mut bytes = Vec::new();
    let read = log.seek(SeekFrom::Start(start)).and_then(|_| log.read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    let error =
        read.ok().and_then(|_| text.lines().rev().find_map(|line| line.strip_prefix("lorekeep: ")));
    error.unwrap_or("see daemon.log in the data folder").to_owned()
}
