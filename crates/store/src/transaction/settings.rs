//! Small facts about the store itself. They are not sealed, so none may be users' text.

use super::reader::Reader;
use super::writer::Writer;
use crate::error::Result;
use crate::schema;
use crate::sql::params;

impl Reader<'_> {
    pub fn setting(&self, name: &str) -> Result<Option<String>> {
        schema::setting(self.sql, name)
    }
}

impl Writer<'_> {
    pub fn set_setting(&self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO settings (name, value) VALUES (?1, ?2)
            ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.sql.execute(sql, params![name, value])
    }

    pub(crate) fn remove_setting(&self, name: &str) -> Result<()> {
        self.sql.execute("DELETE FROM settings WHERE name = ?1", params![name])
    }
}
