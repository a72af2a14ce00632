//! Access tokens, of which only hashes are kept.

use itertools::Itertools;
use jiff::Timestamp;
use lorekeep_types::{Choice, Permission};

use crate::encryption::LookupKey;
use crate::error::{Result, StoreError};
use crate::model::{ProjectKey, UserKey};
use crate::sql::{Row, params};
use crate::transaction::{Reader, Writer};

pub type TokenHash = [u8; 32];

#[derive(Debug, Clone, PartialEq)]
pub struct TokenRecord {
    pub name: String,
    pub scopes: Vec<Permission>,
    /// `None` means every project.
    pub projects: Option<Vec<ProjectKey>>,
    pub user: Option<UserKey>,
    /// It stands for whichever user a call names.
    pub any_user: bool,
    pub created_at: Timestamp,
    pub rotated_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
}

const COLUMNS: &str =
    "name, scopes, projects, user_id, any_user, created_at, rotated_at, expires_at";

impl Reader<'_> {
    /// Lists the oldest first.
    pub fn tokens(&self) -> Result<Vec<TokenRecord>> {
        let sql = format!("SELECT {COLUMNS} FROM tokens ORDER BY id");
        self.sql.all(&sql, &[], |row| self.read_token(row))
    }

    pub fn token_with_hash(&self, hash: &TokenHash) -> Result<Option<TokenRecord>> {
        let sql = format!("SELECT {COLUMNS} FROM tokens WHERE hash = ?1");
        self.sql.optional(&sql, params![hash], |row| self.read_token(row))
    }

    fn read_token(&self, row: &Row<'_>) -> Result<TokenRecord> {
        fn list<T>(words: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Vec<T>> {
            let items = words.split_whitespace().map(parse);
            items.collect::<Option<_>>().ok_or(StoreError::Damaged("a token"))
        }
        let projects = |keys| list(keys, |key| key.parse().ok().map(ProjectKey));
        Ok(TokenRecord {
            name: self.codec.open_text(row.get("name")?)?,
            scopes: list(row.get("scopes")?, Permission::from_name)?,
            projects: row.get::<Option<_>>("projects")?.map(projects).transpose()?,
            user: row.get("user_id")?,
            any_user: row.get("any_user")?,
            created_at: row.get("created_at")?,
            rotated_at: row.get("rotated_at")?,
            expires_at: row.get("expires_at")?,
        })
    }

    fn token_name_key(&self, name: &str) -> LookupKey {
        self.codec.key(&["token", &name.to_lowercase()])
    }
}

impl Writer<'_> {
    /// Returns false if the name is taken.
    pub fn add_token(&self, token: &TokenRecord, hash: &TokenHash) -> Result<bool> {
        let TokenRecord { ref name, ref scopes, ref projects, created_at, expires_at, .. } = *token;
        let (key, name) = (self.token_name_key(name), self.codec.seal(name.as_str()));
        let scopes = scopes.iter().map(|scope| scope.name()).join(" ");
        let projects = projects.as_ref().map(|keys| keys.iter().map(|key| key.0).join(" "));
        let sql =
            "INSERT INTO tokens (name_key, name, hash, scopes, projects, created_at, expires_at, user_id, any_user)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (name_key) DO NOTHING RETURNING id";
        let params = params![
            &key,
            &name,
            hash,
            &*scopes,
            projects.as_deref(),
            created_at,
            expires_at,
            token.user,
            token.any_user
        ];
        Ok(self.sql.row_count(sql, params)? > 0)
    }

    pub fn rotate_token(
        &self,
        name: &str,
        hash: &TokenHash,
        now: Timestamp,
    ) -> Result<Option<TokenRecord>> {
        let sql = format!(
            "UPDATE tokens SET hash = ?2, rotated_at = ?3 WHERE name_key = ?1 RETURNING {COLUMNS}"
        );
        let name_key = self.token_name_key(name);
        self.sql.optional(&sql, params![&name_key, hash, now], |row| self.read_token(row))
    }

    pub fn remove_token(&self, name: &str) -> Result<Option<TokenRecord>> {
        let sql = format!("DELETE FROM tokens WHERE name_key = ?1 RETURNING {COLUMNS}");
        self.sql.optional(&sql, params![&self.token_name_key(name)], |row| self.read_token(row))
    }
}
