//! Which store a data folder has, and under which key. Open it only under the daemon's lock.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use lorekeep_engine::audit_local_command;
use lorekeep_store::files::{remove_database, write_atomically};
use lorekeep_store::{
    BackupReason, Backups, Key, Location, PostgresUrl, Progress, Store, StoreError,
};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::folder::{DataFolder, open_private, read_json, write_json};

/// MCP clients strip the environment, so without this a daemon that one starts could open a new,
/// empty store in place of the real one.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Marker {
    pub(crate) backend: Backend,
    /// This is set only once the backups are encrypted too.
    pub(crate) encrypted: bool,
    /// A store that is not in the folder could be mistaken for another, so its id is kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) store_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Backend {
    Sqlite,
    Postgres,
}

impl Marker {
    /// A folder that has never had a store has no marker.
    pub(crate) fn read(folder: &DataFolder) -> Result<Option<Self>> {
        let path = folder.marker();
        read_json(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    pub(crate) fn write(&self, folder: &DataFolder) -> Result<()> {
        write_json(&folder.marker(), self)
    }
}

pub(crate) struct Storage {
    pub(crate) folder: DataFolder,
    pub(crate) key: Option<Key>,
    pub(crate) backups: Backups,
    database_url: Option<PostgresUrl>,
}

impl Storage {
    /// A command that opens the store itself cannot do so for a remote server.
    pub(crate) fn local(config: &Config) -> Result<Self> {
        let is_local = config.url.is_none();
        ensure!(is_local, "url is set, but this is done on the server's own machine. Run it there");
        Self::new(config)
    }

    pub(crate) fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            folder: config.folder.clone(),
            key: config.encryption.key()?,
            backups: Backups(config.backups.folder.clone()),
            database_url: config.database_url.clone(),
        })
    }

    /// Where the settings say that the store is, if the folder agrees.
    pub(crate) fn location(&self) -> Result<Location> {
        let recorded = Marker::read(&self.folder)?;
        let (marker, config) = (self.folder.marker(), self.folder.config());
        let (marker, config) = (marker.display(), config.display());
        // A shared store says so itself, and may have been decrypted from another folder.
        let is_locked = |marker: &Marker| marker.encrypted && marker.backend == Backend::Sqlite;
        ensure!(
            self.key.is_some() || !recorded.as_ref().is_some_and(is_locked),
            "this folder's store is encrypted, and no key was given. Set encryption_key_file in {config}"
        );
        match (recorded.map(|recorded| recorded.backend), &self.database_url) {
            (Some(Backend::Sqlite), Some(_)) => bail!(
                "database_url is set, but this folder's store is in SQLite. Move it with `lorekeep migrate --to URL`, \
                 or delete {marker} to leave it behind"
            ),
            (Some(Backend::Postgres), None) => bail!(
                "this folder's store is in PostgreSQL. Set database_url in {config}, or delete {marker} to use SQLite instead"
            ),
            (_, Some(url)) => Ok(Location::Postgres(url.clone())),
            (_, None) => Ok(Location::Sqlite(self.folder.database())),
        }
    }

    /// Creates it, migrates it or encrypts it, as need be.
    pub(crate) fn open(&self) -> Result<Store> {
        let (location, recorded) = (self.location()?, Marker::read(&self.folder)?);
        if let Location::Sqlite(file) = &location {
            ensure!(
                recorded.is_none() || has_content(file),
                "the database {} is missing or empty. Put it back, run `lorekeep restore`, or delete {} to start with no memories",
                file.display(),
                self.folder.marker().display()
            );
            // SQLite gives its log files the mode of the database.
            open_private(file).with_context(|| format!("cannot create {}", file.display()))?;
        }
        self.clear_leftovers(&location)?;
        let opened = match self.open_under(&location, self.key.as_ref()) {
            Err(StoreError::NotEncrypted) => {
                let plain = self.open_under(&location, None)?;
                self.check_is_ours(&plain)?;
                tracing::info!("encrypting the store");
                self.change_key(plain, &location, self.key.as_ref(), &mut |_, _, _| {})
                    .with_context(|| format!("cannot encrypt {location}; it is as it was"))?;
                Store::open(&location, self.key.as_ref())
            }
            opened => opened,
        };
        let store = opened.with_context(|| format!("cannot open {location}"))?;
        self.check_is_ours(&store)?;
        self.record(&store)?;
        Ok(store)
    }

    /// Makes a backup first, if opening it would migrate it.
    pub(crate) fn open_under(
        &self,
        location: &Location,
        key: Option<&Key>,
    ) -> Result<Store, StoreError> {
        if let Some(old) = Store::open_if_outdated(location, key)? {
            tracing::info!("making a backup, and then migrating the store");
            let reason = BackupReason::BeforeMigration;
            self.backups.make(&old, reason, Timestamp::now(), &mut |_, _, _| {})?;
        }
        Store::open(location, key)
    }

    /// A store that is about to be copied or replaced need not be encrypted first.
    pub(crate) fn open_either(&self, location: &Location) -> Result<Store, StoreError> {
        match self.open_under(location, self.key.as_ref()) {
            Err(StoreError::NotEncrypted) => self.open_under(location, None),
            opened => opened,
        }
    }

    pub(crate) fn check_is_ours(&self, store: &Store) -> Result<()> {
        match Marker::read(&self.folder)?.and_then(|marker| marker.store_id) {
            Some(recorded) if recorded != store.id()? => bail!(
                "database_url leads to another store than the one that this folder has used, or was moved to. \
                 Correct it, or delete {} to use this one",
                self.folder.marker().display()
            ),
            _ => Ok(()),
        }
    }

    /// Makes it this folder's store, and encrypts the backups if it newly is.
    pub(crate) fn record(&self, store: &Store) -> Result<()> {
        let recorded = Marker::read(&self.folder)?;
        let marker = Marker {
            backend: if store.is_shared() { Backend::Postgres } else { Backend::Sqlite },
            encrypted: store.is_encrypted(),
            store_id: store.is_shared().then(|| store.id()).transpose()?,
        };
        if marker.encrypted && !recorded.as_ref().is_some_and(|recorded| recorded.encrypted) {
            let unopened = self.backups.change_key(None, self.key.as_ref());
            for file in unopened.context("cannot encrypt the backups")? {
                tracing::warn!(file, "this backup was not encrypted along with the store");
            }
        }
        if marker.encrypted {
            for file in self.folder.disused_databases(store.is_shared()) {
                tracing::warn!(file, "this file is no longer used, and may not be encrypted");
            }
        }
        if recorded.as_ref() == Some(&marker) { Ok(()) } else { marker.write(&self.folder) }
    }

    /// Whenever this is cut short, the store is whole under one key or the other.
    pub(crate) fn change_key(
        &self,
        store: Store,
        location: &Location,
        key: Option<&Key>,
        progress: Progress<'_>,
    ) -> Result<()> {
        store.refuse_other_servers()?;
        match location {
            Location::Sqlite(file) => {
                store.scrub()?;
                write_atomically(file, move |draft| {
                    let draft = Location::Sqlite(draft.to_owned());
                    store.copy_to(&draft, key, progress)?;
                    Ok(audit_local_command(&Store::open(&draft, key)?, "change_key", None)?)
                })
            }
            Location::Postgres(_) => {
                // The copy has a key of its own, so that no plain one is ever on this disk.
                let (scratch, own_key) = (Scratch::new(&self.folder)?, Key::generate()?);
                store.back_up(&scratch.path, Some(&own_key), progress)?;
                let (copy, _) = Store::open_backup(&scratch.path, Some(&own_key), progress)?;
                audit_local_command(&copy, "change_key", None)?;
                Ok(store.replace_with(&copy, key, progress).map(drop)?)
            }
        }
    }

    /// Files from work that was cut short may hold text that has since been purged or encrypted.
    fn clear_leftovers(&self, location: &Location) -> Result<()> {
        // A restore checks its backup while a server may start.
        let lock = Scratch::lock(&self.folder)?;
        if lock.try_lock().is_ok() {
            for entry in fs::read_dir(self.folder.path())?.flatten() {
                if entry.file_name().to_string_lossy().starts_with("lorekeep.db.draft") {
                    remove_database(&entry.path())?;
                }
            }
        }
        // Replicas may share a backup folder.
        if matches!(location, Location::Sqlite(_))
            && let Err(error) = self.backups.remove_temp_files()
        {
            tracing::warn!(%error, "cannot use the backup folder");
        }
        Ok(())
    }
}

pub(crate) fn has_content(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|file| file.len() > 0)
}

/// A database file that is removed when this is dropped, or else at the next start.
pub(crate) struct Scratch {
    pub(crate) path: PathBuf,
    _in_use: File,
}

impl Scratch {
    pub(crate) fn new(folder: &DataFolder) -> Result<Self> {
        folder.create()?;
        let lock = Self::lock(folder)?;
        lock.lock_shared()?;
        let path = folder.database().with_added_extension(format!("draft-{}", std::process::id()));
        remove_database(&path)?;
        open_private(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self { path, _in_use: lock })
    }

    fn lock(folder: &DataFolder) -> Result<File> {
        let path = folder.path().join("draft.lock");
        open_private(&path).with_context(|| format!("cannot create {}", path.display()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = remove_database(&self.path);
    }
}
