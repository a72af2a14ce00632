//! The files of an embedded database, replaced whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// This marks a file that is still being written, or was left unfinished.
pub(super) const TEMP_SUFFIX: &str = ".draft";
const LOGS: [&str; 2] = ["-wal", "-shm"];

/// Has `write` make a database under another name, for its owner alone, and renames it once it is whole.
/// Whatever was there stays until then.
pub fn write_atomically<T, E: From<std::io::Error>>(
    path: &Path,
    write: impl FnOnce(&Path) -> Result<T, E>,
) -> Result<T, E> {
    let temp = with_suffix(path, TEMP_SUFFIX);
    remove_database(&temp)?;
    lorekeep_platform::private_file().write(true).create_new(true).open(&temp)?;
    let outcome = write(&temp).and_then(|outcome| {
        OpenOptions::new().write(true).open(&temp)?.sync_all()?;
        // A log that is left of the old file would be played into the new.
        LOGS.iter().try_for_each(|log| remove_if_exists(&with_suffix(path, log)))?;
        fs::rename(&temp, path)?;
        // Not every file system can sync a folder.
        _ = path.parent().map(lorekeep_platform::sync_folder);
        Ok(outcome)
    });
    remove_database(&temp)?;
    outcome
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Removes the database and its logs, if they exist.
pub fn remove_database(path: &Path) -> std::io::Result<()> {
    LOGS.iter().chain(&[""]).try_for_each(|suffix| remove_if_exists(&with_suffix(path, suffix)))
}

fn remove_if_exists(path: &Path) -> std::io::Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
