//! The hashes of browsers' cookies and of one-time links, each with the credential it was issued for.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::tokens::TokenHash;
use crate::error::Result;
use crate::sql::params;
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BrowserTokenKind {
    Cookie,
    Link,
}

/// A cookie or link is valid only as long as the credential that it was issued for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credential {
    /// The `lorekeep` command on the server's machine.
    Command,
    Token(TokenHash),
    /// The password, or the token of the settings. Either may be guessable, so it is hashed together
    /// with the cookie or link, which is not stored.
    Setting(TokenHash),
}

impl Reader<'_> {
    /// Finds nothing once the cookie or link has expired.
    pub fn browser_credential(
        &self,
        kind: BrowserTokenKind,
        hash: &TokenHash,
        now: Timestamp,
    ) -> Result<Option<Credential>> {
        let sql =
            "SELECT voucher FROM browsers WHERE hash = ?1 AND is_link = ?2 AND expires_at > ?3";
        self.optional_json(sql, params![hash, kind == BrowserTokenKind::Link, now])
    }
}

impl Writer<'_> {
    pub fn add_browser_token(
        &self,
        kind: BrowserTokenKind,
        hash: &TokenHash,
        credential: &Credential,
        valid: std::ops::Range<Timestamp>,
    ) -> Result<()> {
        self.sql.execute("DELETE FROM browsers WHERE expires_at <= ?1", params![valid.start])?;
        let sql =
            "INSERT INTO browsers (hash, is_link, expires_at, voucher) VALUES (?1, ?2, ?3, ?4)";
        let sealed = self.codec.seal_json(credential)?;
        self.sql.execute(sql, params![hash, kind == BrowserTokenKind::Link, valid.end, &sealed])
    }

    pub fn remove_browser_token(&self, hash: &TokenHash) -> Result<()> {
        self.sql.execute("DELETE FROM browsers WHERE hash = ?1", params![hash])
    }
}
