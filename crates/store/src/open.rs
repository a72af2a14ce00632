//! Opens a store, and refuses one that is unfinished, a backup, or under another key.

use std::hash::{BuildHasher, RandomState};

use crate::backend::Location;
use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::schema::{
    self, BACKUP_CHECKSUM, FORMAT, KEY_FINGERPRINT, MIGRATIONS, STORE_ID, UNFINISHED,
};
use crate::transaction::{Reader, Store};

impl Store {
    /// Opens or creates the store, and migrates it. A new store is encrypted if there is a key.
    pub fn open(location: &Location, key: Option<&Key>) -> Result<Self> {
        let store = Self::connect(location, key, MIGRATIONS)?;
        store.record_key_if_new()?;
        store.read(|reader| {
            if reader.setting(UNFINISHED)?.is_some() {
                Err(StoreError::Unfinished)
            } else if reader.setting(BACKUP_CHECKSUM)?.is_some() {
                Err(StoreError::Backup)
            } else {
                store.check_key(reader)
            }
        })?;
        if !store.is_shared() {
            // Any job that is claimed was claimed by a process that is gone.
            store.write(|writer| writer.release_all_jobs())?;
        }
        Ok(store)
    }

    /// Opens the store without migrating it, if it needs that. It is then good only for a backup.
    pub fn open_if_outdated(location: &Location, key: Option<&Key>) -> Result<Option<Self>> {
        let store = Self::connect(location, key, &[])?;
        if !(1..FORMAT).contains(&store.format()?) {
            return Ok(None);
        }
        store.read(|reader| store.check_key(reader))?;
        Ok(Some(store))
    }

    /// The id tells this store from every other, a copy of it included. It is made on first use.
    pub fn id(&self) -> Result<String> {
        if let Some(id) = self.read(|reader| reader.setting(STORE_ID))? {
            return Ok(id);
        }
        let new = format!("{:016x}", RandomState::new().hash_one(STORE_ID));
        self.write(|writer| match writer.setting(STORE_ID)? {
            Some(id) => Ok(id),
            None => writer.set_setting(STORE_ID, &new).map(|()| new),
        })
    }

    /// An empty store may still have tokens and settings.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(!self.read(|reader| schema::has_user_data(reader.sql))?)
    }

    fn check_key(&self, reader: &Reader<'_>) -> Result<()> {
        if self.is_shared() { schema::check_key(reader.sql, self.key.as_ref()) } else { Ok(()) }
    }

    /// A shared store that no server has used yet takes the key of the first that opens it.
    fn record_key_if_new(&self) -> Result<()> {
        let Some(key) = self.key.as_ref().filter(|_| self.is_shared()) else { return Ok(()) };
        self.commit_with_codec(&self.codec, |writer| {
            let is_used = writer.sql.exists("SELECT 1 FROM settings", &[])?
                || schema::has_user_data(writer.sql)?;
            if is_used { Ok(()) } else { writer.set_setting(KEY_FINGERPRINT, &key.fingerprint()) }
        })
    }
}
