//! The data folder: what is in it, and who may read it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lorekeep_store::{Location, PostgresUrl, Store};
use serde::{Deserialize, Serialize};

const SENDS_TITLES: &str = "sends-titles";

#[derive(Debug, Clone)]
pub(crate) struct DataFolder(PathBuf);

/// Which store the folder has. MCP clients strip the environment, so without this a daemon that
/// one starts could open a new, empty store in place of the real one.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct StoreMarker {
    backend: Backend,
    encrypted: bool,
    /// Of a store that is not in the folder, and so could be mistaken for another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    store_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    Sqlite,
    Postgres,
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

    pub(crate) fn database(&self) -> PathBuf {
        self.0.join("lorekeep.db")
    }

    fn marker(&self) -> PathBuf {
        self.0.join("store.json")
    }

    /// `None` if it has never had a store.
    pub(crate) fn backend(&self) -> Result<Option<Backend>> {
        let marker = self.marker();
        match read_json::<StoreMarker>(&marker)
            .with_context(|| format!("cannot read {}", marker.display()))?
        {
            Some(StoreMarker { encrypted: true, .. }) => {
                bail!(
                    "{} says that this folder's store is encrypted, which these settings do not open",
                    marker.display()
                )
            }
            recorded => Ok(recorded.map(|recorded| recorded.backend)),
        }
    }

    pub(crate) fn record_backend(&self, backend: Backend, store_id: Option<String>) -> Result<()> {
        write_json(&self.marker(), &StoreMarker { backend, encrypted: false, store_id })
    }

    pub(crate) fn check_is_ours(&self, store: &Store) -> Result<()> {
        match read_json::<StoreMarker>(&self.marker())?.and_then(|marker| marker.store_id) {
            Some(recorded) if recorded != store.id()? => bail!(
                "database_url leads to another store than the one that this folder has used, or was moved to. \
                 Correct it, or delete {} to use this one",
                self.marker().display()
            ),
            _ => Ok(()),
        }
    }

    /// Call only while holding the daemon's lock.
    pub(crate) fn open_store(&self, url: Option<PostgresUrl>) -> Result<Store> {
        let (database, marker, recorded) = (self.database(), self.marker(), self.backend()?);
        let marker = marker.display();
        let (backend, location) = match (recorded, url) {
            (Some(Backend::Sqlite), Some(_)) => bail!(
                "database_url is set, but this folder's store is in SQLite. Move it with `lorekeep migrate --to URL`, \
                 or delete {marker} to leave it behind"
            ),
            (Some(Backend::Postgres), None) => bail!(
                "this folder's store is in PostgreSQL. Set database_url in {}, or delete {marker} to use SQLite instead",
                self.config().display()
            ),
            (_, Some(url)) => (Backend::Postgres, Location::Postgres(url)),
            (Some(_), None) if fs::metadata(&database).map_or(true, |file| file.len() == 0) => {
                bail!(
                    "the database {} is missing or empty. Put it back, or delete {marker} to start with no memories",
                    database.display()
                )
            }
            (_, None) => {
                // SQLite gives its log files the mode of the database.
                open_private(&database)
                    .with_context(|| format!("cannot create {}", database.display()))?;
                (Backend::Sqlite, Location::Sqlite(database))
            }
        };
        let store =
            Store::open(&location, None).with_context(|| format!("cannot open {location}"))?;
        self.check_is_ours(&store)?;
        if recorded.is_none() {
            self.record_backend(backend, store.is_shared().then(|| store.id()).transpose()?)?;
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
