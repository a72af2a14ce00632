//! The data folder: what is in it, and who may read it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lorekeep_store::Store;
use serde::{Deserialize, Serialize};

const SENDS_TITLES: &str = "sends-titles";

#[derive(Debug, Clone)]
pub(crate) struct DataFolder(PathBuf);

/// Which store the folder has. MCP clients strip the environment, so without this a daemon that
/// one starts could open a new, empty store in place of the real one.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct StoreMarker {
    backend: String,
    encrypted: bool,
}

impl DataFolder {
    pub(crate) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub(crate) fn log(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    pub(crate) fn create(&self) -> Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(&self.0)
            .with_context(|| format!("cannot create the data folder {}", self.0.display()))
    }

    /// Whether the last server sent providers only titles. That holds until it is expressly undone,
    /// since a start without the flag would otherwise send every memory's text.
    pub(crate) fn sends_titles(&self) -> bool {
        self.0.join(SENDS_TITLES).exists()
    }

    pub(crate) fn set_sends_titles(&self, sends_titles: bool) -> Result<()> {
        let path = self.0.join(SENDS_TITLES);
        let outcome = match (sends_titles, self.sends_titles()) {
            (true, false) => open_private(&path).map(drop),
            (false, true) => fs::remove_file(&path),
            _ => Ok(()),
        };
        outcome.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Call only while holding the daemon's lock.
    pub(crate) fn open_store(&self) -> Result<Store> {
        let (database, marker) = (self.0.join("lorekeep.db"), self.0.join("store.json"));
        let ours = StoreMarker { backend: "sqlite".to_owned(), encrypted: false };
        let recorded: Option<StoreMarker> =
            read_json(&marker).with_context(|| format!("cannot read {}", marker.display()))?;
        match &recorded {
            Some(recorded) if *recorded != ours => bail!(
                "{} says that this folder's store is {}{}, which these settings do not open",
                marker.display(),
                if recorded.encrypted { "encrypted " } else { "" },
                recorded.backend
            ),
            Some(_) if fs::metadata(&database).map_or(true, |file| file.len() == 0) => bail!(
                "the database {} is missing or empty. Put it back, or delete {} to start with no memories",
                database.display(),
                marker.display()
            ),
            Some(_) => {}
            // SQLite gives its log files the mode of the database.
            None => drop(
                open_private(&database)
                    .with_context(|| format!("cannot create {}", database.display()))?,
            ),
        }
        let store = Store::open_sqlite(&database)
            .with_context(|| format!("cannot open {}", database.display()))?;
        if recorded.is_none() {
            write_json(&marker, &ours)?;
        }
        Ok(store)
    }
}

/// Opens for appending, and creates the file for its owner alone.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(serde_json::from_slice(&bytes?)?)),
    }
}

/// A reader sees the old file or the new, never a part.
pub(crate) fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let draft = path.with_added_extension("new");
    let write = || -> io::Result<()> {
        let mut file = open_private(&draft)?;
        file.set_len(0)?;
        file.write_all(&serde_json::to_vec_pretty(value)?)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
