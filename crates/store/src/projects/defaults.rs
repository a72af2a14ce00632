//! The defaults that an admin has set while the server ran.

use lorekeep_types::Defaults;

use crate::error::Result;
use crate::sql::params;
use crate::transaction::{Reader, Writer};

const DEFAULTS: &str = "defaults";

impl Reader<'_> {
    pub fn defaults(&self) -> Result<Defaults> {
        let sql = "SELECT value FROM preferences WHERE name = ?1";
        Ok(self.optional_json(sql, params![DEFAULTS])?.unwrap_or_default())
    }
}

impl Writer<'_> {
    pub fn set_defaults(&self, defaults: &Defaults) -> Result<()> {
        let sql = "INSERT INTO preferences (name, value) VALUES (?1, ?2)
            ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        self.sql.execute(sql, params![DEFAULTS, &self.codec.seal_json(defaults)?])
    }
}
