//! What a database records about itself: its format, its key, and whether it is whole.

use crate::encryption::Key;
use crate::error::{Result, StoreError};
use crate::sql::{Transaction, params};

/// This setting tells a store from every other, a copy of it included.
pub(crate) const STORE_ID: &str = "store_id";
/// A copy has this setting from its first row until it has been checked.
pub(crate) const UNFINISHED: &str = "copy_is_unfinished";
/// Only a backup has this setting.
pub(crate) const BACKUP_CHECKSUM: &str = "backup_checksum";
/// This setting identifies the key with which a shared store's values are encrypted.
pub(crate) const KEY_FINGERPRINT: &str = "key_fingerprint";
pub(crate) const UNCOPIED_SETTINGS: [&str; 4] =
    [STORE_ID, UNFINISHED, BACKUP_CHECKSUM, KEY_FINGERPRINT];

/// How many migrations the database has had.
pub(crate) fn format(sql: &dyn Transaction) -> Result<i64> {
    sql.value("SELECT COALESCE(MAX(version), 0) FROM lorekeep_format", &[])
}

pub(crate) fn setting(sql: &dyn Transaction, name: &str) -> Result<Option<String>> {
    sql.optional_value("SELECT value FROM settings WHERE name = ?1", params![name])
}

/// Only a shared store records its key. SQLite cannot open a file under a wrong one at all.
pub(crate) fn check_key(sql: &dyn Transaction, key: Option<&Key>) -> Result<()> {
    match (setting(sql, KEY_FINGERPRINT)?, key) {
        (Some(recorded), Some(key)) if recorded != key.fingerprint() => Err(StoreError::KeyWrong),
        (Some(_), None) => Err(StoreError::KeyMissing),
        (None, Some(_)) => Err(StoreError::NotEncrypted),
        _ => Ok(()),
    }
}

/// Tokens and settings do not count, since a server writes those by merely starting.
pub(crate) fn has_user_data(sql: &dyn Transaction) -> Result<bool> {
    let rows = "SELECT (SELECT COUNT(*) FROM memories) + (SELECT COUNT(*) FROM entities)
        + (SELECT COUNT(*) FROM sessions) + (SELECT COUNT(*) FROM projects WHERE id <> 0)";
    sql.value(rows, &[])
}
