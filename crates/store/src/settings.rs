//! Small facts about the store itself. None of them is users' text.

use std::hash::{BuildHasher, RandomState};

use crate::sql::params;
use crate::{Reader, Result, Writer};

/// Tells a store from every other, a copy of it included.
pub(crate) const STORE_ID: &str = "store_id";
/// Is there from the first row of a copy until it has been checked.
pub(crate) const UNFINISHED: &str = "copy_is_unfinished";
/// Only a backup has one.
pub(crate) const BACKUP_CHECKSUM: &str = "backup_checksum";
/// Of the key with which the values of a shared store are enciphered.
pub(crate) const KEY_FINGERPRINT: &str = "key_fingerprint";
/// Those that a copy does not take over.
pub(crate) const OWN_SETTINGS: [&str; 4] = [STORE_ID, UNFINISHED, BACKUP_CHECKSUM, KEY_FINGERPRINT];

impl Reader<'_> {
    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        self.sql.optional("SELECT value FROM settings WHERE name = ?1", params![name], |mut row| {
            Ok(row.text()?.to_owned())
        })
    }
}

impl Writer<'_> {
    pub(crate) fn new_store_id(&self) -> Result<String> {
        let id = format!("{:016x}", RandomState::new().hash_one(STORE_ID));
        self.set_setting(STORE_ID, &id).map(|()| id)
    }

    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.sql.execute(
            "INSERT INTO settings (name, value) VALUES (?1, ?2)
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            params![name, value],
        )
    }
}
