//! What each memory claims. Only claims are stored, and beliefs are worked out when they are read,
//! so no belief can outlast its evidence.

use jiff::Timestamp;
use lorekeep_search::facts::{claims, identity, topic};
use lorekeep_search::keys::MemoryKey;
use lorekeep_search::text::Term;
use lorekeep_types::{Claim, Kind, Memory, MemoryId};

use crate::encryption::{Codec, LookupKey};
use crate::error::Result;
use crate::model::{MemoryFields, ProjectKey, ProjectSet};
use crate::sql::{Value, in_projects, params, row_ids};
use crate::transaction::{Reader, Writer};

/// The key is the same for claims that say the same in the same words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ClaimKey(pub(crate) LookupKey);

impl ClaimKey {
    pub(crate) fn of(codec: &Codec, claim: &Claim) -> Self {
        Self(codec.key(&["claim", &identity(claim)]))
    }
}

/// A claim with the keys by which it will be found.
#[derive(Clone)]
pub(crate) struct PreparedClaim {
    pub(crate) claim: Claim,
    pub(crate) key: ClaimKey,
    topic_key: i64,
}

impl PreparedClaim {
    pub(crate) fn new(codec: &Codec, claim: Claim) -> Self {
        Self { key: ClaimKey::of(codec, &claim), topic_key: codec.term_key(topic(&claim)), claim }
    }

    /// Reads the memory's claims by rule, without an LLM.
    pub(crate) fn all_of(codec: &Codec, memory: &Memory) -> Vec<Self> {
        claims(memory).into_iter().map(|claim| Self::new(codec, claim)).collect()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct StoredClaim {
    pub id: i64,
    pub key: ClaimKey,
    pub claim: Claim,
    pub is_dismissed: bool,
    /// This and the fields below describe the memory that makes the claim.
    pub memory: MemoryKey,
    pub memory_id: MemoryId,
    pub project: ProjectKey,
    pub at: Timestamp,
    pub asserted_at: Timestamp,
    pub is_message: bool,
    pub path: Option<String>,
    /// "User" stands for the writer, unless the memory corrects a belief about someone else.
    pub user: Option<String>,
}

/// The claims of the memories in some projects that are neither trashed nor expired. Each method
/// returns the newest first.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    reader: &'a Reader<'a>,
    projects: &'a ProjectSet,
    now: Timestamp,
}

impl<'a> Reader<'a> {
    pub(crate) fn claims_of(&self, memory: MemoryKey) -> Result<Vec<StoredClaim>> {
        self.claims_where("c.memory_id = ?1", params![memory])
    }

    pub fn claims(&'a self, projects: &'a ProjectSet, now: Timestamp) -> Claims<'a> {
        Claims { reader: self, projects, now }
    }

    /// This also finds the claims of memories that are trashed or expired.
    fn claims_where(&self, condition: &str, params: &[Value<'_>]) -> Result<Vec<StoredClaim>> {
        let sql = format!(
            "SELECT c.fields, m.fields AS memory_fields, c.id, c.dismissed, c.memory_id, m.public_id, m.project_id,
                m.at, m.asserted_at, m.kind
             FROM claims c CROSS JOIN memories m WHERE m.id = c.memory_id AND {condition}"
        );
        self.sql.all(&sql, params, |row| {
            let claim = self.codec.open_json(row.get("fields")?)?;
            let MemoryFields { text, created_by, .. } =
                self.codec.open_json(row.get("memory_fields")?)?;
            Ok(StoredClaim {
                id: row.get("id")?,
                key: ClaimKey::of(self.codec, &claim),
                claim,
                is_dismissed: row.get("dismissed")?,
                memory: row.get("memory_id")?,
                memory_id: row.get("public_id")?,
                project: row.get("project_id")?,
                at: row.get("at")?,
                asserted_at: row.get("asserted_at")?,
                is_message: row.get::<Kind>("kind")? == Kind::Message,
                path: text.path,
                user: match text.metadata.get(Claim::CORRECTS_USER) {
                    Some(user) => user.as_str().map(str::to_owned),
                    None => created_by.user,
                },
            })
        })
    }
}

impl Claims<'_> {
    pub fn with_id(&self, id: i64) -> Result<Option<StoredClaim>> {
        Ok(self.select("c.id = ?1", id.into(), 1)?.pop())
    }

    pub fn of(&self, memories: &[MemoryKey]) -> Result<Vec<StoredClaim>> {
        let is_listed = self.reader.sql.is_listed("c.memory_id", "?1");
        self.select(&is_listed, (&row_ids(memories)).into(), u32::MAX as usize)
    }

    pub fn on(&self, topics: &[Term], limit: usize) -> Result<Vec<StoredClaim>> {
        let keys = row_ids(topics.iter().map(|topic| self.reader.codec.term_key(*topic)));
        match keys[..] {
            // One topic's claims are in order in the index, so no more than `limit` are read.
            [key] => self.select("c.topic_key = ?1", key.into(), limit),
            _ => {
                self.select(&self.reader.sql.is_listed("c.topic_key", "?1"), (&keys).into(), limit)
            }
        }
    }

    /// Lists claims from before the id `before`.
    pub fn page(&self, traits_only: bool, before: i64, limit: usize) -> Result<Vec<StoredClaim>> {
        let traits = if traits_only { "AND c.is_trait = 1" } else { "" };
        self.select(&format!("c.id < ?1 {traits}"), before.into(), limit)
    }

    /// `condition` refers to `value` as `?1`.
    fn select(&self, condition: &str, value: Value<'_>, limit: usize) -> Result<Vec<StoredClaim>> {
        let condition = format!(
            "{condition} AND {} AND {} AND (m.expires_at IS NULL OR m.expires_at > ?2)
             ORDER BY c.id DESC LIMIT {limit}",
            in_projects("m.project_id + 0", self.projects),
            self.reader.is_live_sql("m")?
        );
        self.reader.claims_where(&condition, params![value, self.now])
    }
}

impl Writer<'_> {
    /// A claim that is made again keeps its id, and stays dismissed if it was.
    pub(crate) fn replace_claims(
        &self,
        memory: MemoryKey,
        mut old: Vec<StoredClaim>,
        new: &[PreparedClaim],
    ) -> Result<()> {
        for PreparedClaim { claim, key, topic_key } in new {
            let fields = self.codec.seal_fields(claim)?;
            match old.iter().position(|old| old.key == *key).map(|index| old.swap_remove(index)) {
                Some(same) => self.sql.execute(
                    "UPDATE claims SET is_trait = ?2, origin = ?3, fields = ?4, topic_key = ?5 WHERE id = ?1",
                    params![same.id, claim.is_trait, claim.origin, &fields, *topic_key],
                )?,
                None => self.sql.execute(
                    "INSERT INTO claims (memory_id, topic_key, claim_key, is_trait, origin, fields)
                     VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
                    params![memory, *topic_key, &key.0, claim.is_trait, claim.origin, &fields],
                )?,
            }
        }
        let sql = "DELETE FROM claims WHERE id = ?1";
        old.iter().try_for_each(|old| self.sql.execute(sql, params![old.id]))
    }
}
