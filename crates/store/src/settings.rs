//! Small facts about the store itself. None of them is users' text.

use crate::sql::params;
use crate::{Reader, Result, Writer};

impl Reader<'_> {
    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        self.sql.optional("SELECT value FROM settings WHERE name = ?1", params![name], |mut row| {
            Ok(row.text()?.to_owned())
        })
    }
}

impl Writer<'_> {
    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        self.sql.execute(
            "INSERT INTO settings (name, value) VALUES (?1, ?2)
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            params![name, value],
        )
    }
}
