//! The hashes of browsers' cookies and of one-time links, each with what it was issued on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sql::params;
use crate::{Reader, Result, TokenHash, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    Cookie,
    Link,
}

/// A pass holds only as long as this does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voucher {
    /// The `lorekeep` command on the server's machine.
    Command,
    Token(TokenHash),
    /// The password, or the token of the settings. Either may be guessable, so it is hashed together
    /// with the pass, which is not stored.
    Setting(TokenHash),
}

impl Reader<'_> {
    /// Unless the pass has expired.
    pub fn voucher_of(
        &self,
        pass: Pass,
        hash: &TokenHash,
        now: Timestamp,
    ) -> Result<Option<Voucher>> {
        let sql =
            "SELECT voucher FROM browsers WHERE hash = ?1 AND is_link = ?2 AND expires_at > ?3";
        self.sql.optional(sql, params![hash, pass == Pass::Link, now], |mut row| {
            self.codec.open_json(row.blob()?)
        })
    }
}

impl Writer<'_> {
    pub fn add_pass(
        &self,
        pass: Pass,
        hash: &TokenHash,
        voucher: &Voucher,
        valid: std::ops::Range<Timestamp>,
    ) -> Result<()> {
        self.sql.execute("DELETE FROM browsers WHERE expires_at <= ?1", params![valid.start])?;
        self.sql.execute(
            "INSERT INTO browsers (hash, is_link, expires_at, voucher) VALUES (?1, ?2, ?3, ?4)",
            params![hash, pass == Pass::Link, valid.end, &self.codec.seal_json(voucher)?],
        )
    }

    pub fn remove_pass(&self, hash: &TokenHash) -> Result<()> {
        self.sql.execute("DELETE FROM browsers WHERE hash = ?1", params![hash])
    }
}
