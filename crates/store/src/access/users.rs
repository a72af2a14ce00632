//! The people who can have private memories.

use jiff::Timestamp;
use lorekeep_types::requests::Paging;

use crate::encryption::LookupKey;
use crate::error::Result;
use crate::model::UserKey;
use crate::sql::{Value, params};
use crate::transaction::{Reader, Writer};

#[derive(Debug, Clone, PartialEq)]
pub struct User {
    pub key: UserKey,
    pub name: String,
    /// A token has been made for them.
    pub is_invited: bool,
    pub created_at: Timestamp,
}

impl User {
    /// The owner goes by this name in an export. No token can be made for it.
    pub const OWNER_NAME: &str = "(owner)";

    fn owner() -> Self {
        let name = Self::OWNER_NAME.to_owned();
        Self { key: UserKey::OWNER, name, is_invited: false, created_at: Timestamp::UNIX_EPOCH }
    }

    /// The user's place in the order in which users are listed.
    pub fn position(&self) -> i64 {
        self.key.0
    }
}

impl Reader<'_> {
    pub fn user(&self, key: UserKey) -> Result<Option<User>> {
        if key == UserKey::OWNER {
            return Ok(Some(User::owner()));
        }
        Ok(self.users_where("id = ?1", params![key])?.pop())
    }

    /// Case matters, since an application's ids for two people may differ in nothing else.
    pub fn user_named(&self, name: &str) -> Result<Option<User>> {
        if name == User::OWNER_NAME {
            return Ok(Some(User::owner()));
        }
        Ok(self.users_where("name_key = ?1", params![&self.user_name_key(name)])?.pop())
    }

    /// Lists the newest first, without the owner.
    pub fn users(&self, paging: Paging) -> Result<Vec<User>> {
        self.users_where(
            "id < ?1 ORDER BY id DESC LIMIT ?2",
            params![paging.after.row, paging.fetched()],
        )
    }

    fn users_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<User>> {
        let sql = format!("SELECT id, name, invited, created_at FROM users WHERE {condition}");
        self.sql.all(&sql, params, |row| {
            Ok(User {
                key: row.get("id")?,
                name: self.codec.open_text(row.get("name")?)?,
                is_invited: row.get("invited")?,
                created_at: row.get("created_at")?,
            })
        })
    }

    fn user_name_key(&self, name: &str) -> LookupKey {
        self.codec.key(&["user", name])
    }
}

impl Writer<'_> {
    /// Adds the user unless they are known.
    pub fn register_user(&self, name: &str, now: Timestamp) -> Result<User> {
        if let Some(known) = self.user_named(name)? {
            return Ok(known);
        }
        let sql = "INSERT INTO users (name_key, name, invited, created_at) VALUES (?1, ?2, 0, ?3)";
        let key = self
            .sql
            .insert(sql, params![&self.user_name_key(name), &self.codec.seal(name), now])?;
        Ok(User { key, name: name.to_owned(), is_invited: false, created_at: now })
    }

    pub fn mark_invited(&self, user: UserKey) -> Result<()> {
        self.sql.execute("UPDATE users SET invited = 1 WHERE id = ?1", params![user])
    }

    /// The key is never used again, so a later user of this name finds nothing of this one's.
    pub fn remove_user(&self, user: UserKey) -> Result<()> {
        self.sql.execute("DELETE FROM users WHERE id = ?1", params![user])
    }
}
