//! OAuth clients, what each was granted, and the hashes of the codes and tokens of each grant.

use jiff::Timestamp;
use lorekeep_types::Permission;
use serde::{Deserialize, Serialize};

use super::tokens::TokenHash;
use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::{ProjectKey, UserKey};
use crate::sql::{Row, params};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OAuthClient {
    pub id: String,
    pub name: String,
    pub redirect_uris: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GrantTerms {
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    /// The PKCE code challenge.
    pub challenge: String,
    /// The audience of its tokens.
    pub resource: String,
    pub user: Option<String>,
    #[serde(default)]
    pub binding: Option<Binding>,
    /// If a user signed in with this token, the grant is good only while that is.
    #[serde(default)]
    pub token: Option<TokenHash>,
    pub scopes: Vec<Permission>,
    /// `None` means every project.
    pub projects: Option<Vec<ProjectKey>>,
}

/// The person whom a caller stands for, and whose private memories it can read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub user: UserKey,
    /// The owner has none, and goes by the name that the connection gives.
    pub name: Option<String>,
    /// Without this, only what is explicitly saved as private is.
    pub has_private_defaults: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredGrant {
    pub id: i64,
    pub terms: GrantTerms,
    pub created_at: Timestamp,
    pub refreshed_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OAuthTokenKind {
    Code,
    Access,
    Refresh,
}

impl OAuthTokenKind {
    fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Access => "access",
            Self::Refresh => "refresh",
        }
    }
}

impl Reader<'_> {
    pub fn oauth_client(&self, id: &str) -> Result<Option<OAuthClient>> {
        let sql = "SELECT fields FROM oauth_clients WHERE client_key = ?1";
        self.optional_json(sql, params![&self.client_key(id)])
    }

    /// Lists the grants that still have a code or a token, oldest first.
    pub fn grants(&self, now: Timestamp) -> Result<Vec<StoredGrant>> {
        let sql = "SELECT id, terms, created_at, refreshed_at FROM grants g
            WHERE EXISTS (SELECT 1 FROM credentials WHERE grant_id = g.id AND expires_at > ?1) ORDER BY id";
        self.sql.all(sql, params![now], |row| self.read_grant(row))
    }

    /// Finds the grant of a code or token that has not expired, and when that was first spent.
    pub fn grant_of(
        &self,
        kind: OAuthTokenKind,
        hash: &TokenHash,
        now: Timestamp,
    ) -> Result<Option<(StoredGrant, Option<Timestamp>)>> {
        let sql = "SELECT g.id, g.terms, g.created_at, g.refreshed_at, c.spent FROM credentials c JOIN grants g ON g.id = c.grant_id
            WHERE c.hash = ?1 AND c.sort = ?2 AND c.expires_at > ?3";
        self.sql.optional(sql, params![hash, kind.name(), now], |row| {
            // Zero means unspent. The first release wrote 1, which reads as long ago.
            let (grant, spent_at) = (self.read_grant(row)?, row.get("spent")?);
            Ok((grant, Some(spent_at).filter(|at| *at != Timestamp::UNIX_EPOCH)))
        })
    }

    fn read_grant(&self, row: &Row<'_>) -> Result<StoredGrant> {
        Ok(StoredGrant {
            id: row.get("id")?,
            terms: self.codec.open_json(row.get("terms")?)?,
            created_at: row.get("created_at")?,
            refreshed_at: row.get("refreshed_at")?,
        })
    }

    fn client_key(&self, id: &str) -> LookupKey {
        self.codec.key(&["oauth client", id])
    }
}

impl Writer<'_> {
    /// Anyone may register, so of the clients with no grant only the latest `max_idle` are kept, and
    /// none from before `oldest_idle`.
    pub fn add_oauth_client(
        &self,
        client: &OAuthClient,
        now: Timestamp,
        (max_idle, oldest_idle): (usize, Timestamp),
    ) -> Result<()> {
        self.drop_expired_grants(now)?;
        let sql = "INSERT INTO oauth_clients (client_key, created_at, fields) VALUES (?1, ?2, ?3)";
        let fields = self.codec.seal_json(client)?;
        let id: i64 = self.sql.insert(sql, params![&self.client_key(&client.id), now, &fields])?;
        let sql = "DELETE FROM oauth_clients WHERE (id <= ?1 OR created_at < ?2)
            AND NOT EXISTS (SELECT 1 FROM grants g WHERE g.client_key = oauth_clients.client_key)";
        self.sql.execute(sql, params![id - max_idle as i64, oldest_idle])
    }

    /// Returns the grant's id.
    pub fn add_grant(&self, terms: &GrantTerms, now: Timestamp) -> Result<i64> {
        self.drop_expired_grants(now)?;
        let sql = "INSERT INTO grants (client_key, created_at, refreshed_at, terms) VALUES (?1, ?2, ?2, ?3)";
        let sealed = self.codec.seal_json(terms)?;
        self.sql.insert(sql, params![&self.client_key(&terms.client_id), now, &sealed])
    }

    pub fn add_oauth_token(
        &self,
        grant: i64,
        kind: OAuthTokenKind,
        hash: &TokenHash,
        expires_at: Timestamp,
    ) -> Result<()> {
        let sql =
            "INSERT INTO credentials (hash, grant_id, sort, expires_at) VALUES (?1, ?2, ?3, ?4)";
        self.sql.execute(sql, params![hash, grant, kind.name(), expires_at])
    }

    /// A spent token stays until it expires, so that a second use is noticed. The time of its first use
    /// is kept.
    pub fn spend_oauth_token(&self, grant: i64, hash: &TokenHash, now: Timestamp) -> Result<()> {
        let sql = "UPDATE credentials SET spent = ?2 WHERE hash = ?1 AND spent = 0";
        self.sql.execute(sql, params![hash, now])?;
        let sql = "DELETE FROM credentials WHERE grant_id = ?1 AND expires_at <= ?2";
        self.sql.execute(sql, params![grant, now])?;
        self.sql.execute("UPDATE grants SET refreshed_at = ?2 WHERE id = ?1", params![grant, now])
    }

    pub fn remove_oauth_token(&self, hash: &TokenHash) -> Result<()> {
        self.sql.execute("DELETE FROM credentials WHERE hash = ?1", params![hash])
    }

    /// Its codes and tokens go with it.
    pub fn remove_grant(&self, id: i64) -> Result<()> {
        self.sql.execute("DELETE FROM grants WHERE id = ?1", params![id])
    }

    fn drop_expired_grants(&self, now: Timestamp) -> Result<()> {
        let sql = "DELETE FROM grants WHERE NOT EXISTS (SELECT 1 FROM credentials WHERE grant_id = grants.id AND expires_at > ?1)";
        self.sql.execute(sql, params![now])
    }
}
