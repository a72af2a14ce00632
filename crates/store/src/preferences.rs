//! What an admin has set while the server ran.

use lorekeep_types::Defaults;

use crate::sql::params;
use crate::{Reader, Result, Writer};

const DEFAULTS: &str = "defaults";

impl Reader<'_> {
    pub fn defaults(&self) -> Result<Defaults> {
        let sql = "SELECT value FROM preferences WHERE name = ?1";
        let stored = self
            .sql
            .optional(sql, params![DEFAULTS], |mut row| self.codec.open_json(row.blob()?))?;
        Ok(stored.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn set_defaults(&self, defaults: &Defaults) -> Result<()> {
        self.sql.execute(
            "INSERT INTO preferences (name, value) VALUES (?1, ?2)
             ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            params![DEFAULTS, &self.codec.seal_json(defaults)?],
        )
    }
}
